"""Lets each way of splitting a mention compete with keeping it whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from core.linking.candidate_index import CandidateIndex
from core.linking.candidates import Query
from core.linking.evidence import Evidence
from core.linking.ranker import FeatureTable
from core.linking.word_match import WordMatch
from core.text.splitting import Construction, Decomposition
from core.vocabulary.identifiers import Link, distinct

_PER_PART = 3
_EAGERNESS = 2.0
"""A bonus for splits without a conjunction, which trained trees seldom choose. On dev data it finds
about a dozen more composites in a hundred, and costs a fifth of a point of accuracy."""
_USUAL_HABIT = 0.015
"""A type whose phrases are split less often than this gets less of that bonus."""

RankedLinks = list[tuple[float, Evidence]]
"""Probabilities and candidates, best first."""


class SplitFeatures(NamedTuple):
    construction: float
    oddness: float
    parts: float
    concepts: float
    lowest_probability: float
    mean_probability: float
    lowest_sureness: float
    mean_sureness: float
    first_sureness: float
    most_missing: float
    most_added: float
    shortest_part: float
    known_parts: float
    known_as_modifier: float
    known_as_head: float
    last_member: float
    habit: float
    rarest_member: float
    first_member: float
    rarest_concept: float
    related: float
    whole_probability: float
    whole_sureness: float
    whole_missing: float
    whole_added: float
    whole_weakest: float
    whole_remembered: float
    whole_among_parts: float
    whole_below_part: float
    whole_agrees: float


_FEATURES = (*SplitFeatures._fields, "prior", "prior_gap")
_FOR = (
    *("concepts", "lowest_probability", "mean_probability", "lowest_sureness", "mean_sureness"),
    *("first_sureness", "known_parts", "rarest_member", "first_member", "last_member", "habit"),
    *("whole_missing", "whole_agrees", "prior"),
)
_AGAINST = (
    *("oddness", "most_missing", "most_added", "known_as_modifier", "known_as_head"),
    *("whole_weakest", "whole_probability", "prior_gap"),
)
DIRECTIONS = dict.fromkeys(_FOR, 1) | dict.fromkeys(_AGAINST, -1)


@dataclass(frozen=True, slots=True)
class SplitCandidate:
    reading: Decomposition
    parts: list[RankedLinks]
    features: SplitFeatures

    def answers(self) -> Iterator[tuple[float, list[Link]]]:
        """Yield the parts' best links, then the alternatives that change one part's link."""
        best = [part[0] for part in self.parts]
        swaps = [(n, other) for n, part in enumerate(self.parts) for other in part[1:]]
        for choice in (best, *([*best[:n], other, *best[n + 1 :]] for n, other in swaps)):
            yield prod(share for share, _ in choice), [evidence.link for _, evidence in choice]


def joint_link(links: Sequence[Link]) -> Link:
    return distinct(concept for link in links for concept in link)


def splits_of(
    query: Query, ranked: Mapping[Query, RankedLinks], index: CandidateIndex, left_out: str | None
) -> list[SplitCandidate]:
    splits = []
    for reading, queries in query.splits:
        parts = [[pair for pair in ranked[part] if len(pair[1].link) == 1] for part in queries]
        if reading.construction is Construction.WHOLE_AND_HEAD and all(parts):
            whole = max((0, 1), key=lambda n: len(reading.texts[n]))
            head = parts[1 - whole][0][1].link
            others = [pair for pair in parts[whole] if pair[1].link != head]
            of_head = sum(share for share, evidence in parts[whole] if evidence.link == head)
            parts[whole] = [(share / max(1 - of_head, 0.2), evidence) for share, evidence in others]
        if all(parts):
            parts = [part[:_PER_PART] for part in parts]
            features = _featurize(reading, queries, parts, ranked[query], index, left_out)
            splits.append(SplitCandidate(reading, parts, features))
    return splits


def _featurize(
    reading: Decomposition,
    queries: list[Query],
    parts: list[RankedLinks],
    whole: RankedLinks,
    index: CandidateIndex,
    left_out: str | None,
) -> SplitFeatures:
    def parents(concept: str) -> Sequence[str]:
        return indexed.entry.parents if (indexed := index.indexed(concept)) else ()

    shares, best = [part[0][0] for part in parts], [part[0][1] for part in parts]
    concepts = joint_link([evidence.link for evidence in best])
    sureness = [min(evidence.sureness, 1.0) for evidence in best]
    word_matches = [_best_word_match(evidence) for evidence in best]
    memory, entity_type, (probability, top) = index.memory, index.type, whole[0]
    members = [memory.with_member.count(entity_type, concept, left_out) for concept in concepts]
    agreeing = [share for share, evidence in whole if set(evidence.link) == set(concepts)]
    first, last = queries[0].lookup, queries[-1].lookup
    return SplitFeatures(
        reading.construction,
        reading.oddness,
        len(parts),
        len(concepts),
        min(shares),
        sum(shares) / len(parts),
        min(sureness),
        sum(sureness) / len(parts),
        sureness[0],
        max(match.missing for match in word_matches),
        max(match.added for match in word_matches),
        min(len(query.lookup.words) for query in queries),
        sum(memory.with_part.count(entity_type, q.lookup.key, left_out) for q in queries[:-1]),
        memory.with_modifier.count(entity_type, first.key.partition(" ")[0], left_out),
        memory.with_head.count(entity_type, last.key, left_out),
        members[-1],
        memory.splitting_habit(entity_type),
        min(members),
        members[0],
        min(memory.with_concept.count(entity_type, concept, left_out) for concept in concepts),
        any(parent in concepts for concept in concepts for parent in parents(concept)),
        probability,
        top.sureness,
        *_best_word_match(top)[:3],
        top.remembered is not None,
        len(top.link) == 1 and top.link[0] in concepts,
        any(parent in concepts for concept in top.link for parent in parents(concept)),
        sum(agreeing) if len(concepts) > 1 else 0,
    )


def _best_word_match(evidence: Evidence) -> WordMatch:
    """Return the word match with the candidate's name or labelled string, whichever is nearer."""
    if evidence.remembered:
        return WordMatch(0, 0, 1, 1, 0, 0)
    by_name, by_label = WordMatch(*evidence.name_match), WordMatch(*evidence.neighbour_match)
    return min(by_name, by_label, key=lambda match: match.missing + match.added)


def split_features(
    mentions: Sequence[Sequence[SplitCandidate]], *, eager: bool = False
) -> FeatureTable:
    """Tabulate the splits. Keeping a mention whole is the unlisted answer, whose score is 0."""
    sizes = np.array([len(candidates) for candidates in mentions], dtype=np.int64)
    splits = [split for candidates in mentions for split in candidates]
    prior = np.array([_prior(split.features) for split in splits])
    best = np.repeat(np.maximum.reduceat(prior, np.cumsum(sizes) - sizes), sizes)
    table = np.column_stack([[split.features for split in splits], prior, best - prior])
    if eager:
        prior += [_eagerness(split) for split in splits]
    return FeatureTable(table.astype(np.float32), prior, sizes, _FEATURES)


def _eagerness(split: SplitCandidate) -> float:
    if split.reading.coordinated:
        return 0.0
    return _EAGERNESS * min(split.features.habit / _USUAL_HABIT, 1)


def _prior(split: SplitFeatures) -> float:
    score = 8 * (split.mean_sureness - 0.85) + split.mean_probability
    score += 3 * (split.lowest_probability - 0.6)
    score -= 1.5 * split.most_missing + 1.2 * split.oddness + 1.5 * (split.concepts < split.parts)
    # A name that has all the words, as a drug combination's does, speaks for keeping them together.
    score += 3 * split.whole_missing - 2 * (split.whole_weakest > 0.8) - 3 * split.whole_remembered
    return score + (2.0, -2.5, -3.0, -5.5)[int(split.construction)]
