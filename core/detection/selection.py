"""Chooses among likely spans that overlap."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.detection.features import SpanBeliefs
from core.detection.name_matches import Variation
from core.detection.proposals import SpanProposal
from core.detection.tokens import TokenSpan

THRESHOLD = 0.4
_SURE = 0.6


class Found(NamedTuple):
    confidence: float
    span: TokenSpan
    type: str


def with_whole_names(found: list[Found], entity_type: str, beliefs: SpanBeliefs) -> list[Found]:
    """Put a clear name in place of its pieces, which a tagger prefers when it knows only those."""
    by_token: dict[int, list[Found]] = defaultdict(list)
    for item in found:
        for position in range(*item.span):
            by_token[position].append(item)
    names, pieces = [], set[Found]()
    for (first, end), share in beliefs.shares.items():
        if _is_clear_phrase(beliefs.proposals[first, end], share):
            near = {item for position in range(first, end) for item in by_token[position]}
            if near and all(first <= item.span[0] and item.span[1] <= end for item in near):
                same = (item.confidence for item in near if item.span == (first, end))
                names.append(Found(max(same, default=max(share, 0.5)), (first, end), entity_type))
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
    if match.variation is Variation.WRITTEN_OUT and words == set(match.name.folded.split()):
        # Habits doubt it, since most corpora mark a long form and its short form apart.
        return share > 0.1
    is_numbered = any(map(str.isdigit, words)) and words <= set(match.name.folded.split())
    return share > (0.35 if is_numbered or match.variation is Variation.WRITTEN_OUT else 0.85)


def _likeliest_first(found: Iterable[Found]) -> list[Found]:
    return sorted(found, key=lambda item: (-item.confidence, item.span[0] - item.span[1], item))


def outermost(likely: Sequence[Found], length: int) -> list[Found]:
    """Choose spans that don't overlap. One gives way to a wider mention of another type."""
    sure: dict[int, list[Found]] = defaultdict(list)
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


def inner_mentions(outer: Found, beliefs: Mapping[str, SpanBeliefs]) -> list[Found]:
    """Find the names inside a mention that have a concept of their own, and cross no other."""

    def concept(found: Found) -> str:
        return beliefs[found.type].proposals[found.span].concept

    def fits(new: Found, other: Found) -> bool:
        (a, b), (c, d) = new.span, other.span
        is_nested = new.span != other.span and (a - c) * (b - d) <= 0
        return b <= c or d <= a or (is_nested and concept(new) != concept(other))

    def is_denied(found: Found) -> bool:
        """Say whether it follows a "non", as "Hodgkin lymphoma" may."""
        whole, part = (beliefs[f.type].proposals[f.span].match for f in (outer, found))
        return bool(whole and part and f" non {part.folded}" in f" {whole.folded}")

    chosen = [outer]
    for found in _likeliest_first(
        Found(of_type.shares[span], span, entity_type)
        for entity_type, of_type in beliefs.items()
        for span in of_type.overlapping(outer.span)
        if outer.span[0] <= span[0] and span[1] <= outer.span[1]
        if of_type.shares[span] > THRESHOLD and _may_be_inner(of_type.proposals[span])
    ):
        if not is_denied(found) and all(fits(found, other) for other in chosen):
            chosen.append(found)
    return chosen[1:]
