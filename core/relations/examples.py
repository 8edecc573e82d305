"""What a document teaches about relations."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.corpus.mentions import AnnotatedText
from core.relations.statements import End, Statement

FEWEST_RELATIONS = 20
"""To train on, with as many pairs that are known not to be related."""


@dataclass(frozen=True, slots=True)
class RelationExample:
    document: AnnotatedText
    holding: Sequence[Statement]
    refused: Sequence[Statement] = ()
    """A curator removed them, or turned them down."""
    complete_for: frozenset[str] = frozenset()
    """The types of which it has every relation."""
    unjudged: frozenset[str] = frozenset()
    """The keys of ends that it got after its relations were annotated."""
    is_curated: bool = False

    def rules_on(self, types: Collection[str], ends: Sequence[End]) -> bool:
        """Say whether the lack of a relation of these types between the ends means "no"."""
        is_complete = not self.complete_for.isdisjoint(types)
        return is_complete and self.unjudged.isdisjoint(end.key for end in ends)
