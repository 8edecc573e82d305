"""A corpus's documents, with exactly what Review would show the person."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from core.corpus.attributes import Attributes, with_changes
from core.corpus.documents import Split
from core.corpus.mentions import Label, Part
from core.corpus.offsets import Block
from core.corpus.schema import Schema
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.linking.interface import Prediction
from core.vocabulary.concepts import Concept
from core.vocabulary.identifiers import Link
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from workflows.api.lookups import Page, named_document
from workflows.corpora.corpora import corpus_vocabularies
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation import review
from workflows.curation.attributes import suggested_attributes
from workflows.curation.document_status import DocumentStatus, document_statuses
from workflows.curation.views.project_messages import (
    CommentView,
    RelationView,
    SuggestedRelationView,
)
from workflows.curation.views.project_replies import ProjectViews
from workflows.models.models import active_model
from workflows.models.predict import model_predictions, with_decision
from workflows.project.schema import corpus_schema
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class VisibleMention:
    stored: StoredMention
    label: Label
    """The curated one, without an imported link that is hidden from the person."""
    prediction: Prediction
    attributes: Attributes
    suggested_attributes: Sequence[str]
    comments: Sequence[CommentView]


@dataclass(frozen=True, slots=True)
class VisibleDocument:
    entry: DocumentEntry
    blocks: tuple[Block, ...]
    mentions: list[VisibleMention]
    relations: list[RelationView]
    suggested_relations: list[SuggestedRelationView]
    concepts: dict[str, Concept]
    seen: int
    blind: bool
    locked: bool


def list_documents(
    workspace: Workspace, person: Person, corpus: Corpus, split: Split | None, last: int, limit: int
) -> Page[DocumentStatus]:
    viewer = review.open_review(workspace, person, corpus).viewer
    statuses = document_statuses(workspace, corpus, viewer)
    later = statuses[bisect_right(statuses, last, key=_document_id) :]
    return Page.of((s for s in later if split in (None, s.entry.split)), limit, _document_id)


def read_document(
    workspace: Workspace, person: Person, corpus: Corpus, name: str, *, with_predictions: bool
) -> VisibleDocument:
    context = review.open_review(workspace, person, corpus)
    entry = named_document(workspace, corpus, name)
    state = review.document_state(workspace, person, corpus, entry, context.viewer)
    document, _ = review.open_document(workspace, person, corpus, entry, state)
    is_aided, predictions = context.is_aided(entry.id), {}
    if is_aided and with_predictions:
        model, ids = active_model(workspace, corpus), corpus_ids(workspace, corpus)
        predicted = model_predictions(workspace, corpus, model, [document])
        for mention in document.mentions:
            known = mention.curated, mention.imported
            ranked = with_decision(predicted[mention.id], state.from_decisions.get(mention.id))
            predictions[mention.id] = tuple(
                replace(c, link=ids.link(c.link, *known), parts=ids.parts(c.parts, *known))
                for c in ranked
            )
    schema, related = corpus_schema(workspace, corpus.id), set[str]()
    project = ProjectViews(
        workspace, entry, state.mentions, context.viewer, schema, related.update, aided=is_aided
    )
    attributes, threads, relations = project.attributes(), project.threads(), project.relations()
    suggests = is_aided and with_predictions
    suggested = project.suggestions(corpus).found if suggests else []
    cues = suggested_attributes(document.annotated, schema if suggests else Schema())
    mentions = [
        VisibleMention(
            mention,
            mention.as_shown(aided=is_aided).label,
            predictions.get(mention.id, ()),
            with_changes({}, values := attributes.get(mention.id, {})),
            [cue.attribute for cue in of_mention if cue.attribute not in values],
            threads.get(mention.id, ()),
        )
        for mention, of_mention in zip(document.mentions, cues, strict=True)
    ]
    linked = [(m.label.link, m.label.parts) for m in mentions] + [(tuple(related), ())]
    linked += [(c.link, c.parts) for m in mentions for c in m.prediction]
    return VisibleDocument(
        entry,
        document.annotated.text.blocks,
        mentions,
        relations,
        suggested,
        linked_concepts(workspace, corpus, linked),
        context.seen,
        entry.id in context.viewer.blind,
        entry.id in context.locked,
    )


def linked_concepts(
    workspace: Workspace, corpus: Corpus, linked: Iterable[tuple[Link | None, tuple[Part, ...]]]
) -> dict[str, Concept]:
    """Describe the concepts of links and of their parts."""
    links = (link for whole, parts in linked for link in (whole, *(part.link for part in parts)))
    ids = {concept for link in links for concept in link or ()}
    return describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)


def _document_id(status: DocumentStatus) -> int:
    return status.entry.id
