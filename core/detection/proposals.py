"""The spans that might be mentions of one type, each with the evidence for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.detection.mention_counts import MentionCounts
from core.detection.name_matches import NameMatch
from core.detection.naming import NameMatchLevel
from core.detection.short_forms import ShortFormUse
from core.detection.tokens import Tokens, TokenSpan
from core.linking.index.name_index import NameIndex
from core.linking.index.name_keys import any_order_key, places
from core.text.splitting import readings
from core.text.words import fold

_JOINERS = {"and", "or", "/", ","}
_CONJUNCTIONS = {"and", "or", "/"}
_RANGE_MARKS = {"-", "–", "—", "to", "through"}
_LONGEST_REACH = 12
_LEAST_PROBABILITY = 0.03


@dataclass(slots=True)
class SpanProposal:
    tagged: float = 0.0
    naming: NameMatchLevel = NameMatchLevel.NONE
    match: NameMatch | None = None
    named: float = 0.0
    """The probability that the starter judge and the corpus's habits give the match."""
    coordination: bool = False
    long_form: TokenSpan | None = None
    """Where the document defines it, if it is an abbreviation. Where its letters spell none of
    the words before its brackets, it is the empty span at their end."""

    @property
    def concept(self) -> str:
        return self.match.name.concept if self.match else ""


def propose(
    tokens: Tokens,
    indexes: Sequence[NameIndex],
    named: Mapping[TokenSpan, tuple[NameMatch, NameMatchLevel, float]],
    short_forms: Iterable[ShortFormUse],
    mention_counts: MentionCounts,
    tagged: Iterable[tuple[TokenSpan, float]],
) -> dict[TokenSpan, SpanProposal]:
    proposals: dict[TokenSpan, SpanProposal] = defaultdict(SpanProposal)
    for span, (_, level, probability) in named.items():
        if level or probability > _LEAST_PROBABILITY:
            proposals[span] = SpanProposal()
    for span, probability in tagged:
        proposals[span].tagged = probability
    spans = tokens.spans
    likely = [span for span, proposal in proposals.items() if proposal.tagged > 0.3]
    repeated, in_document = tokens.form_keys(likely), set(tokens.forms(likely))
    hits = places(mention_counts.marked_keys, spans.form_keys) >= 0
    hits |= places(np.sort(repeated), spans.form_keys) >= 0
    for first, end, key in spans.where(hits, spans.form_keys):
        document = int(tokens.document[first])
        if mention_counts.count(key, document)[0] or (key, document) in in_document:
            proposals.setdefault((first, end), SpanProposal())
    for span in list(_coordinations(tokens, indexes, list(proposals))):
        proposals[span].coordination = True
    for use in short_forms:
        proposals[use.span].long_form = use.long_form
    for span in proposals.keys() & named.keys():
        proposal = proposals[span]
        proposal.match, proposal.naming, proposal.named = named[span]
    return dict(proposals)


def _coordinations(
    tokens: Tokens, indexes: Sequence[NameIndex], anchors: list[TokenSpan]
) -> Iterator[TokenSpan]:
    """Widen spans to coordinations whose parts are all names: "renal and hepatic failure"."""

    @cache
    def is_name(text: str) -> bool:
        key = any_order_key(fold(text).split())
        return any(index.keyed([key]) for index in indexes)

    @cache
    def lists_names(text: str) -> bool:
        return any(
            reading.coordinated
            and reading.oddness <= 1
            and any(len(fragments) > 1 for fragments in reading.parts)
            and all(map(is_name, reading.texts))
            for reading in readings(text)
        )

    widened = {wider for anchor in anchors for wider in _widenings(tokens, *anchor)}
    return (span for span in widened if lists_names(tokens.text(*span)))


def _widenings(tokens: Tokens, first: int, end: int) -> Iterator[TokenSpan]:
    def is_joined(start: int, stop: int) -> bool:
        in_range = start >= 0 and stop <= len(tokens)
        return in_range and not tokens.opens_sentence[start + 1 : stop].any()

    if tokens.at(first - 1).lower() in _CONJUNCTIONS:
        words_in_a_row = 0
        for start in range(first - 2, first - _LONGEST_REACH, -1):
            word = tokens.at(start).lower()
            words_in_a_row = 0 if word in _JOINERS else words_in_a_row + word.isalnum()
            if words_in_a_row > 2 or not is_joined(start, end):
                break
            is_hanging = tokens.at(first - 2) == "-"
            if word not in _JOINERS and word.isalnum() and (end - first > 1 or is_hanging):
                yield start, end
    if end - first > 1 and tokens.at(end) in _RANGE_MARKS and is_joined(first, end + 2):
        yield first, end + 2
    if end - first > 1 and tokens.at(end).lower() in _JOINERS:
        for stop in range(end + 2, end + _LONGEST_REACH):
            last = tokens.at(stop - 1)
            if not is_joined(first, stop) or not (last.isalnum() or last in _JOINERS):
                break
            if tokens.at(stop - 2).lower() in _CONJUNCTIONS:
                yield first, stop
                break
