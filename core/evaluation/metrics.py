"""Accuracy over mentions, and precision, recall and F1 over each document's set of ids."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass
from math import comb
from statistics import fmean

from core.evaluation.approximate import Hierarchy
from core.vocabulary.identifiers import Link, same_link

NO_CONCEPT_ID = "-"
ALL_TYPES = "All types"


@dataclass(frozen=True, slots=True)
class Outcome:
    """One mention. A side is None where it has no mention at that place."""

    document: Hashable
    type: str
    gold: Link | None
    predicted: Link | None
    text: str = ""
    passage: int = 0
    counts_for_accuracy: bool = True

    @property
    def right(self) -> bool:
        return same_link(self.gold, self.predicted)


@dataclass(frozen=True, slots=True)
class Prf:
    """Precision, recall and F1."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, gold: Set[Hashable], predicted: Set[Hashable]) -> "Prf":
        shared = len(gold & predicted)
        if not shared:
            return cls(0.0, 0.0, 0.0)
        return cls(
            shared / len(predicted), shared / len(gold), 2 * shared / (len(gold) + len(predicted))
        )


@dataclass(frozen=True, slots=True)
class TypeScore:
    type: str
    mentions: int
    accuracy: float
    strict: Prf
    approximate: Prf | None


def scored_mentions(outcomes: Iterable[Outcome]) -> list[Outcome]:
    return [o for o in outcomes if o.gold is not None and o.counts_for_accuracy]


def concept_ids(outcomes: Iterable[Outcome]) -> set[str]:
    return {c for outcome in outcomes for c in (*(outcome.gold or ()), *(outcome.predicted or ()))}


def accuracy(outcomes: Iterable[Outcome]) -> float:
    """Return the share of gold mentions whose predicted set of concepts is exactly right."""
    scored = scored_mentions(outcomes)
    return fmean(outcome.right for outcome in scored) if scored else 0.0


def strict(
    outcomes: Sequence[Outcome], *, count_no_concept: bool = False, per_passage: bool = False
) -> Prf:
    """Micro-average over (document, type, id), or (passage, term, id) as in the NEN paper."""
    gold: set[Hashable] = set()
    predicted: set[Hashable] = set()
    for outcome in outcomes:
        place = (outcome.passage, outcome.text) if per_passage else ()
        scope = (outcome.document, outcome.type, *place)
        gold.update((scope, concept) for concept in _ids(outcome.gold, count_no_concept))
        predicted.update((scope, concept) for concept in _ids(outcome.predicted, count_no_concept))
    return Prf.of(gold, predicted)


def approximate(
    outcomes: Sequence[Outcome], hierarchy: Hierarchy, *, count_no_concept: bool = False
) -> Prf:
    """Average the approximate match over each document and type with an id on either side."""
    sides: dict[Hashable, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for outcome in outcomes:
        gold, predicted = sides[outcome.document, outcome.type]
        gold.update(_ids(outcome.gold, count_no_concept))
        predicted.update(_ids(outcome.predicted, count_no_concept))
    scores = [Prf.of(*hierarchy.extend(*pair)) for pair in sides.values() if any(pair)]
    if not scores:
        return Prf(0.0, 0.0, 0.0)
    return Prf(
        fmean(score.precision for score in scores),
        fmean(score.recall for score in scores),
        fmean(score.f1 for score in scores),
    )


def scores_by_type(
    outcomes: Sequence[Outcome],
    hierarchy: Hierarchy | None,
    *,
    count_no_concept: bool = False,
    per_passage: bool = False,
) -> list[TypeScore]:
    """Score each entity type, after all types together where there are several."""
    groups: dict[str, Sequence[Outcome]] = {
        name: [outcome for outcome in outcomes if outcome.type == name]
        for name in sorted({o.type for o in outcomes})
    }
    if len(groups) > 1:
        groups = {ALL_TYPES: outcomes} | groups
    return [
        TypeScore(
            name,
            len(scored_mentions(group)),
            accuracy(group),
            strict(group, count_no_concept=count_no_concept, per_passage=per_passage),
            approximate(group, hierarchy, count_no_concept=count_no_concept) if hierarchy else None,
        )
        for name, group in groups.items()
    ]


def clearly_worse(new: Sequence[Outcome], old: Sequence[Outcome]) -> bool:
    """Say whether `new` is worse by a one-sided sign test at 5%, on the same mentions.

    A string's occurrences in one document are right or wrong together, so they count once.
    """
    balance: dict[Hashable, int] = defaultdict(int)
    for after, before in zip(scored_mentions(new), scored_mentions(old), strict=True):
        balance[after.document, after.type, after.text.lower()] += after.right - before.right
    return accuracy(new) < accuracy(old) and is_mostly_broken(balance.values())


def is_mostly_broken(changes: Collection[int]) -> bool:
    """Say whether more of the changes are negative than chance explains, one-sided at 5%."""
    fixed, broken = sum(change > 0 for change in changes), sum(change < 0 for change in changes)
    by_chance = sum(comb(fixed + broken, k) for k in range(fixed + 1)) / (1 << (fixed + broken))
    return by_chance < 0.05


def _ids(link: Link | None, count_no_concept: bool) -> Link:
    return (NO_CONCEPT_ID,) if link == () and count_no_concept else link or ()
