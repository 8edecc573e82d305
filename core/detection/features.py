"""Proposed spans as numbers, and the score that each has before any training."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from core.detection.mention_counts import MentionCounts
from core.detection.proposals import SpanProposal
from core.detection.tokens import Tokens, TokenSpan
from core.linking.ranker import FeatureTable
from core.text.abbreviations import is_short_form


class SpanFeatures(NamedTuple):
    tagged: float
    naming: float
    coordination: float
    marked: float
    passed: float
    marked_share: float
    tokens: float
    characters: float
    short_form: float
    glued_before: float
    glued_after: float
    children: float
    names: float
    in_document: float
    document_mean: float
    document_best: float
    long_form_belief: float
    """The belief in the best span that ends with its long form; -1 if it is no abbreviation."""
    long_form_cover: float
    belief: float
    wider_belief: float
    narrower_belief: float
    crossing_belief: float
    wider_tagged: float
    narrower_tagged: float
    wider_naming: float
    wider_marked_share: float
    narrower_marked_share: float
    rival_belief: float
    """The belief that these words, or more, are a mention of another type."""
    named: float
    variation: float
    strength: float
    wider_named: float
    narrower_named: float


class SpanBeliefs:
    """A first probability for each proposal, from its own evidence alone."""

    def __init__(
        self,
        tokens: Tokens,
        proposals: Mapping[TokenSpan, SpanProposal],
        mention_counts: MentionCounts,
        tagger_weight: float,
    ) -> None:
        self.proposals, self.spans = proposals, sorted(proposals)
        self.forms = tokens.forms(self.spans)
        self.counts = [mention_counts.count(*form) for form in self.forms]
        self.shares, self.by_span = {}, {}
        self.figures: dict[TokenSpan, tuple[float, ...]] = {}
        """The belief, the share, and the proposal's `tagged`, `named` and `naming`."""
        self.by_token: dict[int, list[TokenSpan]] = defaultdict(list)
        for span, (marked, passed) in zip(self.spans, self.counts, strict=True):
            proposal = proposals[span]
            listed = 0.9 if proposal.coordination else proposal.named
            share = (marked + 0.5 * listed) / (marked + passed + 0.5)
            self.shares[span] = share
            self.by_span[span] = belief = share + tagger_weight * (proposal.tagged - share)
            self.figures[span] = belief, share, proposal.tagged, proposal.named, proposal.naming
            if belief:
                for position in range(*span):
                    self.by_token[position].append(span)

    def overlapping(self, span: TokenSpan) -> set[TokenSpan]:
        return {other for at in range(*span) for other in self.by_token.get(at, ())}


def span_features(
    tokens: Tokens, entity_type: str, beliefs: Mapping[str, SpanBeliefs]
) -> FeatureTable:
    """Tabulate the type's proposed spans in their order, each as a group of its own."""
    of_type = beliefs[entity_type]
    competitors = [other for other in beliefs.values() if other is not of_type]
    repeats: dict[tuple[int, int], list[float]] = defaultdict(list)
    for span, form in zip(of_type.spans, of_type.forms, strict=True):
        repeats[form].append(of_type.proposals[span].tagged)
    in_document = {
        form: (len(tagged), sum(tagged) / len(tagged), max(tagged))
        for form, tagged in repeats.items()
    }
    rows = []
    for span, form, counts in zip(of_type.spans, of_type.forms, of_type.counts, strict=True):
        (first, end), proposal, text = span, of_type.proposals[span], tokens.text(*span)
        near = of_type.overlapping(span) - {span}
        wider = [other for other in near if other[0] <= first and end <= other[1]]
        narrower = [other for other in near if first <= other[0] and other[1] <= end]
        wider_belief, wider_share, wider_tagged, wider_named, wider_naming = _highest(
            of_type, wider
        )
        inner_belief, inner_share, inner_tagged, inner_named, _ = _highest(of_type, narrower)
        match = proposal.match
        entry = match.vocabulary.entry(match.name.concept) if match and proposal.naming else None
        competing = [
            competitor.by_span[other]
            for competitor in competitors
            for other in competitor.by_token.get(first, ())
            if other[1] >= end
        ]
        rows.append(
            SpanFeatures(
                proposal.tagged,
                proposal.naming,
                proposal.coordination,
                *counts,
                of_type.shares[span],
                end - first,
                len(text),
                is_short_form(text),
                tokens.glued[first],
                tokens.around(*span)[1] == "-",
                entry.children if entry else -1,
                len(entry.names) if entry else 0,
                *in_document[form],
                *_by_long_form(of_type, span),
                of_type.by_span[span],
                wider_belief,
                inner_belief,
                _highest(of_type, list(near.difference(wider, narrower)))[0],
                wider_tagged,
                inner_tagged,
                wider_naming,
                wider_share,
                inner_share,
                max(competing, default=0),
                proposal.named,
                match.variation if match else 0,
                match.strength if match else 0,
                wider_named,
                inner_named,
            )
        )
    names = SpanFeatures._fields
    table = np.array(rows, dtype=np.float32).reshape(-1, len(names))
    prior = np.array(list(map(_prior, rows)))
    return FeatureTable(table, prior, np.ones(len(rows), np.int64), names)


def _highest(beliefs: SpanBeliefs, spans: Sequence[TokenSpan]) -> Sequence[float]:
    """Return the highest of each of the spans' `figures`."""
    if len(spans) < 2:
        return beliefs.figures[spans[0]] if spans else (0, 0, 0, 0, 0)
    return list(map(max, *map(beliefs.figures.__getitem__, spans)))


def _by_long_form(beliefs: SpanBeliefs, short: TokenSpan) -> tuple[float, float]:
    if (long_form := beliefs.proposals[short].long_form) is None:
        return -1, -1
    first, end = long_form
    endings = [span for span in beliefs.by_token.get(end - 1, ()) if span[1] == end]
    if not endings:
        return 0, end > first
    if (
        (concept := beliefs.proposals[short].concept)
        and beliefs.proposals[short].naming
        and any(beliefs.proposals[span].concept == concept for span in endings)
    ):
        # The vocabulary has the short form too, with the meaning that the document gives it.
        return max(0.8, *(beliefs.by_span[span] for span in endings)), 1
    best = max(endings, key=beliefs.by_span.__getitem__)
    likely = beliefs.by_span[best] / 2
    covered = end - min(
        span[0]
        for span in endings
        if beliefs.proposals[span].tagged or beliefs.by_span[span] >= likely
    )
    return beliefs.by_span[best], covered / (end - first) if end > first else 0


def _prior(features: SpanFeatures) -> float:
    """Return a logit. The longest match wins, and an abbreviation follows its long form."""
    belief = features.belief
    if features.long_form_belief >= 0:
        trust = 0.9 if features.long_form_cover >= 0.5 else 0.6 if features.long_form_cover else 0.4
        # The long form's last words may be a name, though the whole is something else.
        of_whole = features.long_form_belief * (1 if features.long_form_cover >= 1 else 0.4)
        belief = trust * of_whole + (1 - trust) * belief
    belief = min(max(belief * (1 - 0.8 * features.wider_belief), 0.01), 0.99)
    return log(belief / (1 - belief))
