"""How relations and comments appear in answers."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from api.parameters import Utc
from core.corpus.offsets import Span
from core.vocabulary.concepts import Concept
from workflows.curation.views.project_messages import RelationView, SuggestedRelationView
from workflows.vocabularies.concepts import spelling


class Comment(BaseModel):
    curator: str
    created_at: Utc
    text: str
    resolves: bool


class RelationEnd(BaseModel):
    concept: str | None = Field(description="Null in a relation between mentions.")
    name: str = Field(description="The concept's name, or the mention's words.")
    type: str
    mentions: list[int] = Field(description="Those that it stands for.")


class Statement(BaseModel):
    type: str
    ends: list[RelationEnd]
    values: dict[str, str]

    @classmethod
    def of(
        cls, view: RelationView | SuggestedRelationView, concepts: Mapping[str, Concept]
    ) -> "Statement":
        ends = [
            RelationEnd(
                concept=concept and spelling(concept, concepts),
                name=concepts[concept].name if concept and concept in concepts else end.words,
                type=end.type,
                mentions=list(end.mentions),
            )
            for end in view.ends
            for concept in [end.id if isinstance(end.id, str) else None]
        ]
        return Statement(type=view.type, ends=ends, values=view.values)


class Relation(Statement):
    id: int
    curator: str | None = Field(description="Null while it is as its file had it.")
    problem: str | None = Field(description="Why Audit lists it.")


class SuggestedRelation(Statement):
    confidence: float
    sentence: Span = Field(description="The start and end of the words that support it.")
