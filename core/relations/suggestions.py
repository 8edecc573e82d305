"""A relation that a model proposes."""

from dataclasses import dataclass

from core.corpus.offsets import Span
from core.relations.statements import Statement


@dataclass(frozen=True, slots=True)
class SuggestedRelation:
    statement: Statement
    confidence: float
    sentence: Span
    """The sentence that supports it best, or else the shortest run of them with both its ends."""
