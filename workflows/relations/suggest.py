"""Suggests a document's relations with the corpus's active model."""

from dataclasses import dataclass, field

from core.corpus.mentions import AnnotatedText
from core.corpus.schema import Schema
from core.relations.suggestions import SuggestedRelation
from db.corpora.corpora import Corpus
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class RelationSuggestions:
    model: int | None = None
    """The version that suggests them. None if the active model has learned no relations."""
    found: list[SuggestedRelation] = field(default_factory=list)
    """The best first. They include those that the document has already."""


def suggest_relations(
    workspace: Workspace, corpus: Corpus, document: AnnotatedText, schema: Schema
) -> RelationSuggestions:
    return RelationSuggestions()
