"""Finds mentions by the vocabularies' names, and by what was learned from marked spans."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from core.corpus.batches import batches, collection_paused
from core.corpus.mentions import AnnotatedText, Mention
from core.detection.features import SpanBeliefs, span_features
from core.detection.habits import Habits
from core.detection.mention_counts import MentionCounts
from core.detection.name_matches import Variation
from core.detection.proposals import SpanProposal, propose
from core.detection.scan import DocumentScan, JudgedMatches
from core.detection.tagger import Tagger, sentence_batches
from core.detection.tokens import TokenSpan
from core.linking.index.lexicon import Lexicon
from core.linking.index.retrieval import Encoders
from core.linking.ranker import Floats, Ranker
from core.starter.models import Starter, shipped_starter

_THRESHOLD = 0.4
_SURE = 0.6


@dataclass(frozen=True, eq=False)
class TypeModel:
    """The detector's model for one entity type. Made without arguments, it is untrained."""

    mention_counts: MentionCounts = field(default_factory=MentionCounts)
    tagger: Tagger | None = None
    judge: Ranker = field(default_factory=Ranker)
    habits: Habits = field(default_factory=Habits)
    tagger_weight: float = 0.5
    """The tagger's share in a span's first probability. The names have the rest."""
    nested: bool = False
    """The documents that it learned from have mentions inside mentions."""

    @property
    def has_learned(self) -> bool:
        """Say whether a complete document has taught it what isn't marked."""
        return self.judge.is_trained or len(self.habits.buckets) > 0


class _Found(NamedTuple):
    confidence: float
    span: TokenSpan
    type: str


def span_beliefs(
    scan: DocumentScan,
    entity_type: str,
    judged: JudgedMatches,
    shifts: Floats | float,
    model: TypeModel,
    tagged: Iterable[tuple[TokenSpan, float]],
) -> SpanBeliefs:
    """Propose the type's spans. `shifts` is what the habits add to the matches' logits."""
    ratings = zip(judged.matches, expit(judged.logits + shifts).tolist(), strict=True)
    named = {span: (judged.matches[span], judged.namings[span], p) for span, p in ratings}
    indexes, counts = scan.lexicon.indexes(entity_type), model.mention_counts
    proposals = propose(scan.tokens, indexes, named, scan.short_forms, counts, tagged)
    return SpanBeliefs(scan.tokens, proposals, counts, model.tagger_weight if model.tagger else 0)


class Detector:
    def __init__(
        self,
        lexicon: Lexicon,
        models: Mapping[str, TypeModel],
        encoders: Mapping[str, Encoders] | None = None,
        *,
        nested: bool = False,
        starter: Starter | None = None,
    ) -> None:
        self._lexicon, self._models, self._encoders = lexicon, models, encoders or {}
        self._span_judge = (starter or shipped_starter()).span_judge
        self.types, self.nested = list(models), nested

    def detect(self, documents: Sequence[AnnotatedText]) -> list[list[Mention]]:
        """Return each document's mentions in order, ignoring those it has. None crosses another."""
        mentions = []
        for batch in batches(documents):
            with collection_paused():
                mentions += self._detect(batch)
        return mentions

    def _detect(self, documents: Sequence[AnnotatedText]) -> list[list[Mention]]:
        scan = DocumentScan(documents, self._lexicon, self._encoders)
        tokens = scan.tokens
        mentions: list[list[Mention]] = [[] for _ in documents]
        if not len(tokens):
            return mentions
        beliefs = self._beliefs(scan)
        likely = []
        for entity_type, model in self._models.items():
            if spans := beliefs[entity_type].spans:
                table = span_features(tokens, entity_type, beliefs)
                scored = zip(model.judge.probabilities(table), spans, strict=True)
                found = [_Found(p, span, entity_type) for (p,), span in scored if p > _THRESHOLD]
                if model.judge.is_trained:
                    found = _with_whole_names(found, entity_type, beliefs[entity_type])
                likely += found
        chosen = _outermost(likely, len(tokens))
        if self.nested:
            chosen += [inner for outer in chosen for inner in _inner(outer, beliefs)]
        for confidence, span, entity_type in chosen:
            offsets, text = tokens.offsets(*span), tokens.text(*span)
            mention = Mention((offsets,), text, entity_type, span_confidence=confidence)
            mentions[tokens.document[span[0]]].append(mention)
        return [sorted(group, key=lambda m: (m.start, -m.end)) for group in mentions]

    def _beliefs(self, scan: DocumentScan) -> dict[str, SpanBeliefs]:
        judged = {name: scan.judged(name, self._span_judge) for name in self.types}
        beliefs = {}
        for name, model in self._models.items():
            tagged: Iterable[tuple[TokenSpan, float]] = ()
            if model.tagger:
                features = scan.token_features(name, judged)
                tagged = model.tagger.spans(features, sentence_batches(scan.tokens))
            shifts = model.habits.shifts(judged[name].cues) if len(model.habits.buckets) else 0.0
            beliefs[name] = span_beliefs(scan, name, judged[name], shifts, model, tagged)
        return beliefs


def _with_whole_names(found: list[_Found], entity_type: str, beliefs: SpanBeliefs) -> list[_Found]:
    """Put a clear name in place of its pieces, which a tagger prefers when it knows only those."""
    by_token: dict[int, list[_Found]] = defaultdict(list)
    for item in found:
        for position in range(*item.span):
            by_token[position].append(item)
    names, pieces = [], set[_Found]()
    for (first, end), share in beliefs.shares.items():
        if _is_clear_phrase(beliefs.proposals[first, end], share):
            near = {item for position in range(first, end) for item in by_token[position]}
            if near and all(first <= item.span[0] and item.span[1] <= end for item in near):
                same = (item.confidence for item in near if item.span == (first, end))
                names.append(_Found(max(same, default=max(share, 0.5)), (first, end), entity_type))
                pieces |= near
    reach, outer = 0, []
    for name in sorted(names, key=lambda name: (name.span[0], -name.span[1])):
        if name.span[1] > reach:
            reach = name.span[1]
            outer.append(name)
    return [item for item in found if item not in pieces] + outer


def _is_clear_phrase(proposal: SpanProposal, share: float) -> bool:
    """Say whether it is likely by its name and its labels, or is the name with a distinction."""
    match = proposal.match
    if match is None or " " not in match.folded:
        return False
    words = set(match.folded.split())
    is_numbered = any(map(str.isdigit, words)) and words <= set(match.name.folded.split())
    return share > (0.35 if is_numbered or match.variation is Variation.WRITTEN_OUT else 0.85)


def _likeliest_first(found: Iterable[_Found]) -> list[_Found]:
    return sorted(found, key=lambda item: (-item.confidence, item.span[0] - item.span[1], item))


def _outermost(likely: Sequence[_Found], length: int) -> list[_Found]:
    """Choose spans that don't overlap. One gives way to a wider mention of another type."""
    sure: dict[int, list[_Found]] = defaultdict(list)
    for found in likely:
        for position in range(*found.span) if found.confidence > _SURE else ():
            sure[position].append(found)
    taken, chosen = np.zeros(length, dtype=bool), []
    for found in _likeliest_first(likely):
        first, end = found.span
        gives_way = any(
            other.type != found.type and other.span != found.span and other.span[1] >= end
            for other in sure[first]
        )
        if not (gives_way or taken[first:end].any()):
            taken[first:end] = True
            chosen.append(found)
    return chosen


def _may_be_inner(proposal: SpanProposal) -> bool:
    """Leave out what is only a piece of its phrase: a short form, an adjective, a near miss."""
    match = proposal.match
    if match is None or match.variation is Variation.NONE:
        return proposal.long_form is None
    return match.variation is not Variation.NEAR and " " in match.folded


def _inner(outer: _Found, beliefs: Mapping[str, SpanBeliefs]) -> list[_Found]:
    """Find the names inside a mention that have a concept of their own, and cross no other."""

    def concept(found: _Found) -> str:
        return beliefs[found.type].proposals[found.span].concept

    def fits(new: _Found, other: _Found) -> bool:
        (a, b), (c, d) = new.span, other.span
        is_nested = new.span != other.span and (a - c) * (b - d) <= 0
        return b <= c or d <= a or (is_nested and concept(new) != concept(other))

    chosen = [outer]
    for found in _likeliest_first(
        _Found(of_type.shares[span], span, entity_type)
        for entity_type, of_type in beliefs.items()
        for span in of_type.overlapping(outer.span)
        if outer.span[0] <= span[0] and span[1] <= outer.span[1]
        if of_type.shares[span] > _THRESHOLD and _may_be_inner(of_type.proposals[span])
    ):
        if all(fits(found, other) for other in chosen):
            chosen.append(found)
    return chosen[1:]
