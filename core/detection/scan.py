"""A batch of documents as tokens, with each type's names and their variants among them."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core.corpus.mentions import AnnotatedText
from core.detection.habits import cues_of
from core.detection.match_features import match_features
from core.detection.name_matches import NameMatch, NameMatcher, Variation
from core.detection.naming import NameMatchLevel, naming
from core.detection.short_forms import short_form_uses
from core.detection.span_limits import span_logits
from core.detection.tagger import tags_of
from core.detection.token_features import TokenFeatures
from core.detection.tokens import Tokens, TokenSpan
from core.linking.index.lexicon import Lexicon
from core.linking.index.ngram_encoder import SPELLING_ALONE
from core.linking.index.retrieval import Encoders
from core.linking.ranker import FeatureTable, Floats, Ranker

_LEAST_LOGIT = -4.5
"""A variant that the starter judge rates lower than this is dropped."""


@dataclass(frozen=True, eq=False)
class JudgedMatches:
    tokens: Tokens
    matches: dict[TokenSpan, NameMatch]
    logits: Floats
    """The starter judge's, for each match: that it is a mention, unless a longer one holds it."""

    @cached_property
    def cues(self) -> sparse.csr_array:
        return cues_of(self.tokens, self.matches)

    @cached_property
    def namings(self) -> dict[TokenSpan, NameMatchLevel]:
        return _namings(self.tokens, self.matches)


def _namings(
    tokens: Tokens, matches: Mapping[TokenSpan, NameMatch]
) -> dict[TokenSpan, NameMatchLevel]:
    graded = cache(naming)
    return {span: graded(tokens.text(*span), match) for span, match in matches.items()}


class DocumentScan:
    def __init__(
        self, documents: Sequence[AnnotatedText], lexicon: Lexicon, encoders: Mapping[str, Encoders]
    ) -> None:
        self.tokens, self.lexicon = Tokens([document.text for document in documents]), lexicon
        self.short_forms = short_form_uses(self.tokens)
        self._encoders, self._matcher = encoders, NameMatcher(self.tokens, self.short_forms)

    def namings(self, entity_type: str) -> dict[TokenSpan, NameMatchLevel]:
        """Grade the spans that are the type's names, without seeking variants or judging any."""
        best: dict[TokenSpan, NameMatchLevel] = {}
        for index in self.lexicon.indexes(entity_type):
            graded = _namings(self.tokens, self._matcher.names(index))
            best = graded | {span: max(was, graded.get(span, was)) for span, was in best.items()}
        return best

    def featurized(
        self, entity_type: str, possible: Set[TokenSpan] | None = None
    ) -> list[tuple[dict[TokenSpan, NameMatch], FeatureTable]]:
        """Return the matches of each of the type's indexes, with their features."""
        featurized = []
        for index in self.lexicon.indexes(entity_type):
            encoder = self._encoders[index.name].words if index.name in self._encoders else None
            if matches := self._matcher.match(index, encoder, possible):
                table = match_features(self.tokens, index, matches, encoder or SPELLING_ALONE)
                featurized.append((matches, table))
        return featurized

    def judged(
        self, entity_type: str, judge: Ranker, possible: Set[TokenSpan] | None = None
    ) -> JudgedMatches:
        """Rate the type's matches. Of a span's matches in several indexes, keep the best."""
        best: dict[TokenSpan, tuple[float, NameMatch]] = {}
        for matches, table in self.featurized(entity_type, possible):
            for (span, match), logit in zip(
                matches.items(), span_logits(table, judge).tolist(), strict=True
            ):
                is_kept = logit > _LEAST_LOGIT or match.variation > Variation.NEAR
                if is_kept and (span not in best or logit > best[span][0]):
                    best[span] = logit, match
        logits = np.array([logit for logit, _ in best.values()])
        return JudgedMatches(self.tokens, {span: m for span, (_, m) in best.items()}, logits)

    def token_features(
        self,
        entity_type: str,
        namings: Mapping[str, Mapping[TokenSpan, NameMatchLevel]],
        shared: TokenFeatures,
    ) -> NDArray[np.int32]:
        length, doubtful = len(self.tokens), NameMatchLevel.DOUBTFUL
        tags = {
            name: tags_of((s for s, level in of_type.items() if level > doubtful), length)
            for name, of_type in namings.items()
        }
        named = tags.pop(entity_type)
        others = np.max([np.zeros(length, np.int8), *tags.values()], axis=0)
        return shared.of_type(self.lexicon.indexes(entity_type), named, others)
