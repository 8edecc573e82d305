"""What the workbench shows of attributes, relations, comments and guidelines."""

from datetime import datetime

from core.corpus.offsets import Span
from core.relations.statements import Level
from workflows.curation.operations import WireMessage


class AttributeTypeView(WireMessage):
    name: str
    values: tuple[str, ...]
    types: tuple[str, ...]


class RelationTypeView(WireMessage):
    name: str
    pairs: tuple[tuple[str, str], ...]
    level: Level
    directed: bool
    values: dict[str, tuple[str, ...]]


class SchemaView(WireMessage):
    attributes: list[AttributeTypeView]
    relations: list[RelationTypeView]


class CueView(WireMessage):
    """Words that suggest an attribute."""

    attribute: str
    words: str


class CommentView(WireMessage):
    curator: str
    created_at: datetime
    text: str
    resolves: bool


class EndView(WireMessage):
    id: str | int | None
    """The concept's, or the mention's. None for a mention that is gone."""
    type: str
    words: str
    """A mention's text, or that of a concept's first mention."""
    mentions: tuple[int, ...]


class StatementView(WireMessage):
    type: str
    ends: list[EndView]
    values: dict[str, str]


class RelationView(StatementView):
    id: int
    curator: str | None
    """None for one that is as its file had it."""
    has_followed: bool
    problem: str | None


class SuggestedRelationView(StatementView):
    confidence: float
    sentence: Span


class RelationSuggestionsView(WireMessage):
    model: int | None
    found: list[SuggestedRelationView]


class GuidelinesView(WireMessage):
    action: int
    text: str
