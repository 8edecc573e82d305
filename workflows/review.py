"""What a curator sees while reviewing: documents with their status, and one document in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.errors import CuralinkError
from core.linking.interface import Candidate
from core.linking.split_proposals import propose_parts
from core.mentions import Part
from db import actions, documents, mentions
from db.actions import Action
from db.corpora import Corpus
from db.documents import DocumentEntry
from db.mentions import StoredMention
from db.models import ModelVersion
from db.vocabularies import Vocabulary
from workflows.composites import QueuedComposite, composite_queue
from workflows.corpora import CuratedDocument, curated_documents
from workflows.predict import DecisionLayer
from workflows.vocabularies import open_lexicon
from workflows.workspace import Workspace


class Status(StrEnum):
    NEW = "new"
    STARTED = "started"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class DocumentStatus:
    entry: DocumentEntry
    decided: int
    marked_by: int | None
    """The action that marked it done."""

    @property
    def status(self) -> Status:
        if self.marked_by or 0 < self.entry.mention_count <= self.decided:
            return Status.DONE
        return Status.STARTED if self.decided else Status.NEW


@dataclass(frozen=True, slots=True)
class DocumentState:
    """What changes with each decision."""

    mentions: list[StoredMention]
    from_decisions: dict[int, Candidate]
    undoable: Action | None
    undo_place: tuple[str, int | None] | None
    """The document and mention that undoing it would change."""


def document_statuses(
    workspace: Workspace, corpus: Corpus, containing: str = ""
) -> list[DocumentStatus]:
    with workspace.database.read() as connection:
        entries = documents.entries(connection, corpus.id, containing=containing)
        decided = actions.decided_counts(connection, corpus.id)
        marks = actions.done_documents(connection, corpus.id)
    return [DocumentStatus(each, decided.get(each.id, 0), marks.get(each.id)) for each in entries]


def next_unfinished(
    statuses: Sequence[DocumentStatus], after: DocumentEntry | None
) -> DocumentEntry | None:
    """The next with mentions left to decide, going round to the start."""
    waiting = [
        each.entry
        for each in statuses
        if each.status is not Status.DONE and (after is None or each.entry.id != after.id)
    ]
    position = after.id if after else 0
    return min(waiting, key=lambda e: (not e.mention_count, e.id < position, e.id), default=None)


def queued_composites(workspace: Workspace, corpus: Corpus) -> list[QueuedComposite]:
    with workspace.database.read() as connection:
        return composite_queue(connection, corpus)


def find_document(workspace: Workspace, corpus: Corpus, name: str) -> DocumentEntry:
    with workspace.database.read() as connection:
        entry = documents.find(connection, corpus.id, name)
    if entry is None:
        raise CuralinkError(f"{corpus.name} has no document {name!r}; choose one from the list.")
    return entry


def open_document(workspace: Workspace, entry: DocumentEntry) -> CuratedDocument:
    with workspace.database.read() as connection:
        return next(curated_documents(connection, [entry]))[0]


def document_state(
    workspace: Workspace,
    corpus: Corpus,
    model: ModelVersion | None,
    entry: DocumentEntry | None,
    curator: str,
) -> DocumentState:
    with workspace.database.read() as connection:
        stored = mentions.of_documents(connection, [entry.id] if entry else [])
        layer = DecisionLayer(workspace, connection, corpus, model, {each.key for each in stored})
        undoable = actions.last_undoable(connection, corpus.id, curator.strip())
        place = None
        if undoable and undoable.document:
            name = documents.entries(connection, corpus.id, ids=[undoable.document])[0].name
            place = name, actions.first_mention(connection, undoable.id)
    offered = {each.id: candidate for each in stored if (candidate := layer.for_mention(each))}
    return DocumentState(stored, offered, undoable, place)


def proposed_parts(
    workspace: Workspace, chosen: Sequence[Vocabulary], mention: StoredMention
) -> tuple[Part, ...]:
    lexicon = open_lexicon(workspace, chosen)
    link = lexicon.resolve(mention.imported.type, mention.label.link or ())
    return propose_parts(mention.imported, link, lexicon)
