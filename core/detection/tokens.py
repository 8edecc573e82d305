"""A batch of documents as arrays of tokens, and the spans of tokens that could be a name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from core.corpus.offsets import Block, DocumentText
from core.linking.index.name_keys import Keys, any_order_key, word_key
from core.text.sentences import sentence_spans
from core.text.words import LOOK_ALIKES, Span, fold

Integers = NDArray[np.int64]
TokenSpan = tuple[int, int]
"""The position of the first token, and that after the last."""

# A combining accent or a soft hyphen doesn't end a word.
_TOKEN = re.compile(r"['’]s\b|[^\W\d_]+(?:[\u0300-\u036f\xad]+[^\W\d_]*)*|\d+|\S")
_FUNCTION_WORDS = {"of", "the", "in"}
_LONGEST_NAME = 24
_LONGEST_SENTENCE = 300


@dataclass(frozen=True)
class SpanArrays:
    firsts: Integers
    ends: Integers
    """Exclusive, in tokens."""
    name_keys: Keys
    form_keys: Keys

    def where(self, hits: NDArray[np.bool_], keys: Keys) -> Iterator[tuple[int, int, int]]:
        """Yield the first token, the end and the key of each span that is a hit."""
        return zip(
            self.firsts[hits].tolist(), self.ends[hits].tolist(), keys[hits].tolist(), strict=True
        )


class Tokens:
    """Runs of letters, runs of digits, and single marks."""

    def __init__(self, texts: Sequence[DocumentText]) -> None:
        self.texts = texts
        self._tokens: list[str] = []
        self._blocks: list[Block] = []
        """For each token."""
        self._offsets: list[Span] = []
        """From the start of its block."""
        sentence_starts: list[int] = []
        sizes, shifts, numbers = [], [], []
        for number, text in enumerate(texts):
            for block in text.blocks:
                # The increment sign that stands for a delta is no letter.
                letters = block.text if block.text.isascii() else block.text.translate(LOOK_ALIKES)
                for start, end in sentence_spans(block.text):
                    first, matches = len(self._tokens), list(_TOKEN.finditer(letters, start, end))
                    self._tokens += map(re.Match.group, matches)
                    self._offsets += map(re.Match.span, matches)
                    # A flattened table has no full stops.
                    sentence_starts += range(first, len(self._tokens), _LONGEST_SENTENCE)
                sizes.append(len(self._tokens) - len(self._blocks))
                shifts.append(block.start)
                numbers.append(number)
                self._blocks += [block] * sizes[-1]
        self.words = list(dict.fromkeys(self._tokens))
        numbered, count = {word: n for n, word in enumerate(self.words)}, len(self._tokens)
        self.word = np.fromiter(map(numbered.__getitem__, self._tokens), np.int64, count)
        shift, self.document = np.array([shifts, numbers], np.int64).repeat(sizes, axis=1)
        within = np.fromiter(chain.from_iterable(self._offsets), np.int64, 2 * count)
        self.start, self.end = within[::2] + shift, within[1::2] + shift
        self.sentence_starts = np.array(sentence_starts, dtype=np.int64)
        self.opens_sentence = np.zeros(count, dtype=bool)
        self.opens_sentence[self.sentence_starts] = True
        self.glued = (self.start == np.roll(self.end, 1)) & ~self.opens_sentence
        """For each token, whether it follows the one before without a space."""
        keys = np.array([_keys(word) for word in self.words], dtype=np.uint64).reshape(-1, 2)
        self.word_keys = keys[:, 0]
        self._totals = np.vstack([np.zeros((1, 2), np.uint64), np.cumsum(keys[self.word], axis=0)])
        self._document_starts = np.searchsorted(self.document, np.arange(len(texts) + 1))
        self._edges = frozenset(self._document_starts.tolist())

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def folded(self) -> list[str]:
        """Fold each of the `words`."""
        return list(map(fold_token, self.words))

    def form_keys(self, spans: Iterable[TokenSpan]) -> Keys:
        """Hash spans. Unlike a name's key, this tells "NO" from "no", and counts function words."""
        firsts, ends = np.array(list(spans), dtype=np.int64).reshape(-1, 2).T
        return np.asarray(self._totals[ends, 1] - self._totals[firsts, 1])

    def forms(self, spans: Sequence[TokenSpan]) -> list[tuple[int, int]]:
        """Return each span's form key with its document, which a span shares with its repeats."""
        documents = self.document[[first for first, _ in spans]]
        return list(zip(self.form_keys(spans).tolist(), documents.tolist(), strict=True))

    def offsets(self, first: int, end: int) -> Span:
        return self.start.item(first), self.end.item(end - 1)

    def text(self, first: int, end: int) -> str:
        if (block := self._blocks[first]) is self._blocks[end - 1]:
            return block.text[self._offsets[first][0] : self._offsets[end - 1][1]]
        return self.texts[int(self.document[first])].slice(*self.offsets(first, end))

    def at(self, position: int) -> str:
        return self._tokens[position] if 0 <= position < len(self._tokens) else ""

    def around(self, first: int, end: int) -> tuple[str, str]:
        """Return the tokens before and after a span. Beyond its document, they are full stops."""
        return (
            "." if first in self._edges else self._tokens[first - 1],
            "." if end in self._edges else self._tokens[end],
        )

    def among(self, marks: str) -> NDArray[np.bool_]:
        wanted = set(marks)
        return np.array([word in wanted for word in self.words], dtype=bool)[self.word]

    def covering(self, document: int, span: Span) -> TokenSpan:
        """Return the first and the end of the tokens that a range of characters touches."""
        low, high = self._document_starts[document : document + 2]
        first = low + self.end[low:high].searchsorted(span[0], side="right")
        return int(first), int(low + self.start[low:high].searchsorted(span[1]))

    @cached_property
    def spans(self) -> SpanArrays:
        """List the spans of whole words that contain no mark that ends a phrase."""
        is_word = np.array([word[0].isalnum() for word in self.words], dtype=bool)[self.word]
        inside_word = self.glued & is_word & np.roll(is_word, 1)
        is_content = self.word_keys[self.word] != 0
        stops = self.among(",;:.()[]")
        stops &= ~(self.glued & np.roll(self.glued, -1))
        barriers = np.cumsum(stops | self.opens_sentence)
        starts = np.flatnonzero(is_content & ~inside_word)
        can_end = is_content & ~np.roll(inside_word, -1)
        room = barriers.searchsorted(barriers[starts], "right") - starts
        ahead = sliding_window_view(np.append(can_end, [False] * _LONGEST_NAME), _LONGEST_NAME)
        step, which = np.nonzero(ahead[starts].T & (np.arange(_LONGEST_NAME)[:, None] < room))
        first = starts[which]
        end = first + step + 1
        return SpanArrays(first, end, *(self._totals[end] - self._totals[first]).T)


fold_token = lru_cache(maxsize=1 << 16)(fold)


def form_key(text: str) -> int:
    """Hash a text as `Tokens.form_keys` hashes a span."""
    return sum(_keys(token)[1] for token in _TOKEN.findall(text)) % (1 << 64)


@lru_cache(maxsize=1 << 16)
def _keys(token: str) -> tuple[int, int]:
    """Return what a token adds to a name's key, and to a form's."""
    if not token[0].isalnum():
        return 0, 0
    if token.lower() in _FUNCTION_WORDS:
        return 0, word_key(token.lower())
    name = any_order_key(fold_token(token).split())
    keeps_case = len(token) <= 2 or not token[1:].islower()
    return name, word_key(f"={token}") if keeps_case else name
