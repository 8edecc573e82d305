"""Finds mentions by the vocabularies' names, and by what was learned from marked spans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.corpus.batches import batches, collection_paused
from core.corpus.mentions import AnnotatedText, Mention
from core.detection.features import SpanBeliefs, span_features
from core.detection.mention_counts import MentionCounts
from core.detection.proposals import NameMatchLevel, find_names, propose
from core.detection.tagger import Tagger, sentence_batches, tags_of, token_features
from core.detection.tokens import Tokens, TokenSpan
from core.linking.index.lexicon import Lexicon
from core.linking.index.retrieval import Encoders
from core.linking.ranker import Ranker

_THRESHOLD = 0.45


@dataclass(frozen=True, eq=False)
class TypeModel:
    """The detector's model for one entity type. Made without arguments, it is untrained."""

    mention_counts: MentionCounts = field(default_factory=MentionCounts)
    tagger: Tagger | None = None
    judge: Ranker = field(default_factory=Ranker)


class DocumentScan:
    """Documents' tokens, with each type's names among them."""

    def __init__(
        self, documents: Sequence[AnnotatedText], lexicon: Lexicon, types: Sequence[str]
    ) -> None:
        self.tokens, self.lexicon = Tokens([document.text for document in documents]), lexicon
        self.names = {name: find_names(self.tokens, lexicon.indexes(name)) for name in types}

    @cached_property
    def _tags(self) -> dict[str, NDArray[np.int8]]:
        tags = {}
        for entity_type, names in self.names.items():
            spans = [span for span, (level, _) in names.items() if level > NameMatchLevel.DOUBTFUL]
            tags[entity_type] = tags_of(spans, len(self.tokens))
        return tags

    def features(self, entity_type: str) -> NDArray[np.int32]:
        others = [tags for other, tags in self._tags.items() if other != entity_type]
        other_tags = np.max([np.zeros(len(self.tokens), np.int8), *others], axis=0)
        indexes = self.lexicon.indexes(entity_type)
        return token_features(self.tokens, indexes, self._tags[entity_type], other_tags)

    def beliefs(
        self,
        entity_type: str,
        mention_counts: MentionCounts,
        tagged: Sequence[tuple[TokenSpan, float]] | None,
    ) -> SpanBeliefs:
        indexes, names = self.lexicon.indexes(entity_type), self.names[entity_type]
        proposals = propose(self.tokens, indexes, names, mention_counts, tagged or ())
        return SpanBeliefs(self.tokens, proposals, mention_counts, has_tagger=tagged is not None)


class Detector:
    def __init__(
        self,
        lexicon: Lexicon,
        models: Mapping[str, TypeModel],
        encoders: Mapping[str, Encoders] | None = None,
        *,
        nested: bool = False,
    ) -> None:
        self._lexicon, self._models, self._encoders = lexicon, models, encoders or {}
        self.nested = nested
        self.types = list(models)

    def detect(self, documents: Sequence[AnnotatedText]) -> list[list[Mention]]:
        """Return each document's mentions in order, without overlaps, ignoring those it has."""
        mentions = []
        for batch in batches(documents):
            with collection_paused():
                mentions += self._detect(batch)
        return mentions

    def _detect(self, documents: Sequence[AnnotatedText]) -> list[list[Mention]]:
        scan = DocumentScan(documents, self._lexicon, self.types)
        tokens, beliefs = scan.tokens, {}
        mentions: list[list[Mention]] = [[] for _ in documents]
        if not len(tokens):
            return mentions
        for entity_type, model in self._models.items():
            tagged = None
            if tagger := model.tagger:
                tagged = list(tagger.spans(scan.features(entity_type), sentence_batches(tokens)))
            beliefs[entity_type] = scan.beliefs(entity_type, model.mention_counts, tagged)
        likely = []
        for entity_type, model in self._models.items():
            if spans := beliefs[entity_type].spans:
                table = span_features(tokens, entity_type, beliefs, self._lexicon)
                scored = zip(model.judge.probabilities(table), spans, strict=True)
                likely += [(p, span, entity_type) for (p,), span in scored if p > _THRESHOLD]
        likely.sort(key=lambda item: (-item[0], item[1][0] - item[1][1]))  # likeliest, then longest
        taken = np.zeros(len(tokens), dtype=bool)
        for confidence, (first, end), entity_type in likely:
            if self.nested or not taken[first:end].any():
                taken[first:end] = True
                offsets, text = tokens.offsets(first, end), tokens.text(first, end)
                mention = Mention((offsets,), text, entity_type, span_confidence=confidence)
                mentions[tokens.document[first]].append(mention)
        return [sorted(group, key=lambda mention: mention.start) for group in mentions]
