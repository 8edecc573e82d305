"""What labelled documents say about spans of their tokens."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from core.corpus.mentions import AnnotatedText, Mention, Role
from core.detection.tokens import Integers, Tokens, TokenSpan
from core.linking.ranker import Floats

_DAMPING = 0.6


def is_example(mention: Mention) -> bool:
    return not (mention.unconfirmed or mention.misplaced or mention.label.role is Role.INDIVIDUAL)


def repeat_weights(keys: Sequence[Hashable]) -> Floats:
    """Weigh examples so that the repeats of one count for less and less."""
    counts = Counter(keys)
    return np.array([counts[key] ** -_DAMPING for key in keys])


class SpanLabels:
    """One entity type's marked spans."""

    def __init__(
        self, tokens: Tokens, documents: Sequence[AnnotatedText], entity_type: str
    ) -> None:
        self.tokens = tokens
        self.marked: dict[TokenSpan, Mention] = {}
        for number, document in enumerate(documents):
            for mention in document.mentions:
                if mention.type == entity_type and is_example(mention):
                    first, end = tokens.covering(number, (mention.start, mention.end))
                    if first < end and not tokens.opens_sentence[first + 1 : end].any():
                        self.marked[first, end] = mention
        self.complete = np.array([entity_type in d.complete_for for d in documents])
        """For each document, whether all its mentions of the type are marked."""
        self.count = int(self.complete[self.documents(list(self.marked))].sum())
        """The marked spans of the complete documents."""
        firsts, ends = _edges(list(self.marked))
        self._ends = np.zeros(len(tokens), dtype=np.int64)
        np.maximum.at(self._ends, firsts, ends)
        self._reaches = np.append(0, np.maximum.accumulate(self._ends))

    def documents(self, spans: Sequence[TokenSpan]) -> Integers:
        return np.asarray(self.tokens.document[_edges(spans)[0]])

    def targets(self, spans: Sequence[TokenSpan]) -> Floats:
        return np.array([span in self.marked for span in spans], dtype=float)

    def lie_inside(self, spans: Sequence[TokenSpan]) -> NDArray[np.bool_]:
        """Say of each span whether a longer marked one holds it."""
        firsts, ends = _edges(spans)
        return np.asarray((self._reaches[firsts] >= ends) | (self._ends[firsts] > ends))

    def speak_of(self, spans: Sequence[TokenSpan], *, nested: bool) -> NDArray[np.bool_]:
        """Say of each span whether the labels tell if its words are a mention by themselves."""
        stands_alone = nested | ~self.lie_inside(spans) | (self.targets(spans) > 0)
        # A partly marked document has only mentions to show, which would make every span likelier.
        return np.asarray(self.complete[self.documents(spans)] & stands_alone)


def _edges(spans: Sequence[TokenSpan]) -> Integers:
    return np.array(spans, dtype=np.int64).reshape(-1, 2).T
