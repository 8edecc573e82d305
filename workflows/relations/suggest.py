"""Suggests a document's relations with the corpus's active model."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from core.corpus.mentions import AnnotatedText
from core.corpus.schema import Schema
from core.relations.suggestions import SuggestedRelation
from db.corpora.corpora import Corpus
from workflows.corpora.corpora import corpus_vocabularies
from workflows.models.models import active_model, open_model
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.relations.model import RelationModel


@dataclass(frozen=True, slots=True)
class RelationSuggestions:
    model: int | None = None
    """The version that suggests them. None if the active model has learned no relations."""
    found: list[SuggestedRelation] = field(default_factory=list)
    """The best first. They include those that the document has already."""


def suggest_relations(
    workspace: Workspace, corpus: Corpus, document: AnnotatedText, schema: Schema
) -> RelationSuggestions:
    """Suggest without the document's own labels, even if the model trained on it."""
    if (model := relation_model(workspace, corpus)) is None:
        return RelationSuggestions()
    lexicon = open_lexicon(workspace, corpus_vocabularies(workspace, corpus))
    (found,) = model.suggest([document], lexicon, schema, out_of_fold=True)
    return RelationSuggestions(corpus.active_model, found)


def relation_model(workspace: Workspace, corpus: Corpus) -> "RelationModel | None":
    if (version := active_model(workspace, corpus)) is None:
        return None
    with open_model(workspace, version) as opened:
        return opened.relation_model
