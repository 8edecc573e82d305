"""The one cause that each error is given."""

from collections.abc import Set
from dataclasses import dataclass
from enum import StrEnum

from core.evaluation.approximate import Hierarchy
from core.linking.index.lexicon import Lexicon
from core.linking.memory import Memory
from core.vocabulary.identifiers import LOCAL_PREFIX, Link


class Cause(StrEnum):
    """The causes of an error, in the order in which they are tried."""

    MISSED = "missed"
    SPURIOUS = "spurious"
    BOUNDARY = "boundary"
    UNKNOWN_GOLD = "unknown-id"
    UNKNOWN_PREDICTED = "unknown-prediction"
    OUTSIDE_BRANCHES = "outside-branches"
    CONCEPT_LESS = "concept-less"
    NEEDLESS = "needless"
    COMPOSITE_MISSED = "composite-missed"
    WRONGLY_SPLIT = "wrongly-split"
    TOO_BROAD = "too-broad"
    TOO_NARROW = "too-narrow"
    ABBREVIATION = "abbreviation"
    HOMONYM = "homonym"
    SIBLING = "sibling"
    OUTRANKED = "outranked"
    NOT_RETRIEVED = "not-retrieved"
    UNRELATED = "unrelated"

    @property
    def heading(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]


SPAN_CAUSES = (Cause.MISSED, Cause.SPURIOUS, Cause.BOUNDARY)
_WORDS = {
    Cause.MISSED: ("Missed span", "No mention was found there."),
    Cause.SPURIOUS: ("Spurious span", "These words are no mention."),
    Cause.BOUNDARY: ("Wrong boundary", "The span overlaps the mention, but ends elsewhere."),
    Cause.UNKNOWN_GOLD: (
        "Label not in the vocabulary",
        "Its id is retired or unknown. Audit can replace it.",
    ),
    Cause.UNKNOWN_PREDICTED: (
        "Predicted id not in the vocabulary",
        "The model learned a retired id. Replace it in Audit, and train again.",
    ),
    Cause.OUTSIDE_BRANCHES: (
        "Label outside the chosen branches",
        "Its concept isn't searched for. Change the branches on the Vocabularies screen.",
    ),
    Cause.CONCEPT_LESS: ("Wrongly concept-less", "It has a concept, and the model gave none."),
    Cause.NEEDLESS: ("Should have no concept", "It has no concept, and the model gave one."),
    Cause.COMPOSITE_MISSED: ("Composite missed", "It got fewer concepts than it has."),
    Cause.WRONGLY_SPLIT: ("Wrongly split", "Too many concepts, or other parts altogether."),
    Cause.TOO_BROAD: ("Too broad", "An ancestor of the label."),
    Cause.TOO_NARROW: ("Too narrow", "A descendant of the label."),
    Cause.ABBREVIATION: ("Abbreviation", "A short form that wasn't read as its long form."),
    Cause.HOMONYM: ("Homonym", "The words stand for both concepts."),
    Cause.SIBLING: ("Sibling", "It shares a parent with the label."),
    Cause.OUTRANKED: ("Retrieved, but outranked", "The label was a candidate, and lost."),
    Cause.NOT_RETRIEVED: (
        "Right concept not retrieved",
        "The label was no candidate. Add a synonym.",
    ),
    Cause.UNRELATED: ("Unrelated concept", "The system doesn't say what else it considered."),
}


@dataclass(frozen=True, slots=True)
class WrongLink:
    type: str
    key: str
    """Its words, with abbreviations written out, and folded."""
    gold: Link
    predicted: Link
    retrieved: bool | None
    """Whether the label's concepts were all among the candidates. None if the system won't say."""
    is_unexpanded_abbreviation: bool
    """A short form whose long form isn't there with the same mistake."""


@dataclass(frozen=True, slots=True)
class CauseFinder:
    """Finds the cause of a wrong link, from the vocabularies and the training labels."""

    lexicon: Lexicon
    hierarchy: Hierarchy
    memory: Memory
    """What the model learned from."""

    def cause(self, error: WrongLink) -> Cause:
        lacking = set(error.gold) - set(error.predicted)
        surplus = set(error.predicted) - set(error.gold)
        if any(self._is_unknown(error.type, concept) for concept in lacking):
            return Cause.UNKNOWN_GOLD
        if any(self._is_unknown(error.type, concept) for concept in surplus):
            return Cause.UNKNOWN_PREDICTED
        if any(self._is_outside(error.type, concept) for concept in lacking):
            return Cause.OUTSIDE_BRANCHES
        if not error.predicted or not error.gold:
            return Cause.CONCEPT_LESS if error.gold else Cause.NEEDLESS
        if len(lacking) > len(surplus):
            return Cause.COMPOSITE_MISSED
        if len(surplus) > 1 or not lacking:
            return Cause.WRONGLY_SPLIT
        return self._confusion(error, lacking.pop(), surplus.pop())

    def _confusion(self, error: WrongLink, gold: str, predicted: str) -> Cause:
        if self.hierarchy.is_above(predicted, gold):
            return Cause.TOO_BROAD
        if self.hierarchy.is_above(gold, predicted):
            return Cause.TOO_NARROW
        if error.is_unexpanded_abbreviation:
            return Cause.ABBREVIATION
        if {gold, predicted} <= self._meanings(error, (gold, predicted)):
            return Cause.HOMONYM
        if set(self.hierarchy.parents(gold)) & set(self.hierarchy.parents(predicted)):
            return Cause.SIBLING
        if error.retrieved is None:
            return Cause.UNRELATED
        return Cause.OUTRANKED if error.retrieved else Cause.NOT_RETRIEVED

    def _meanings(self, error: WrongLink, among: Link) -> Set[str]:
        """Return the concepts that have the words as a name, or as a training label."""
        named = {
            concept
            for concept in among
            if (index := self.lexicon.index_of(error.type, concept))
            and error.key in index.entry(concept).folded
        }
        return named | {c for r in self.memory.recall(error.type, error.key, None) for c in r.link}

    def _is_unknown(self, entity_type: str, concept: str) -> bool:
        served = self.lexicon.indexes(entity_type) and not concept.startswith(LOCAL_PREFIX)
        return bool(served) and not self.lexicon.has(entity_type, concept)

    def _is_outside(self, entity_type: str, concept: str) -> bool:
        is_indexed = self.lexicon.index_of(entity_type, concept)
        return not is_indexed and self.lexicon.has(entity_type, concept)
