"""What a curator sees of one document while reviewing."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from core.corpus.mentions import Part
from core.curation.stored_mention import StoredMention
from core.curation.teams import AssignmentMode, Person
from core.curation.viewer import EVERYONE, Viewer
from core.errors import CuralinkError
from core.linking.interface import Candidate
from core.linking.split_proposals import propose_parts
from core.vocabulary.identifiers import same_link
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments, side_effects
from db.curation.actions import Action, ActionKind
from db.database import Connection
from db.models.models import ModelVersion
from workflows.corpora.corpora import (
    CuratedDocument,
    corpus_lexicon,
    curated_documents,
)
from workflows.curation.composites import QueuedComposite, composite_queue, suspected_composites
from workflows.models.predict import DecisionLayer, model_predictions
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import Changes, Follower
from workflows.workspace.workspace import Workspace

_MIN_CONFIDENCE = 0.05
_ACTIONS_A_NOTICE_LASTS = 4
_CURATING = (
    ActionKind.DECIDE,
    ActionKind.EDIT,
    ActionKind.LIMIT,
    ActionKind.DONE,
    ActionKind.REOPEN,
    ActionKind.RELABEL,
    ActionKind.BULK,
    ActionKind.ATTRIBUTE,
    ActionKind.RELATE,
    ActionKind.COMMENT,
)


@dataclass(frozen=True, slots=True)
class ReviewContext:
    """One curator's place in a corpus."""

    viewer: Viewer
    assigned: dict[int, AssignmentMode]
    locked: frozenset[int]
    """The documents that only other people are annotating blind."""
    seen: int
    """The newest action. All that is read after this includes it."""
    undoable: Action | None
    undo_mention: int | None

    def is_aided(self, document: int) -> bool:
        """Say whether the curator sees predictions and imported links there."""
        return self.assigned.get(document) is not AssignmentMode.UNAIDED


@dataclass(frozen=True, slots=True)
class DocumentState:
    """What changes with each decision."""

    mentions: list[StoredMention]
    from_decisions: dict[int, Candidate]


@dataclass(frozen=True, slots=True)
class Spread:
    """An action that offered or withdrew suggestions. Its summary says which."""

    action: Action
    reaches_repeats: bool
    """False if it only replaced pieces of its own words."""


def open_review(workspace: Workspace, person: Person, corpus: Corpus) -> ReviewContext:
    policy.require(person, Permission.VIEW)
    curator = person.name
    with workspace.database.read() as connection:
        tasks = assignments.standing(connection, corpus.id)
        modes = {task.document: task.mode for task in tasks if task.curator == curator}
        blind = frozenset(document for document, mode in modes.items() if mode.is_blind)
        viewer = assignments.viewer(connection, corpus.id, curator) if blind else Viewer(curator)
        undoable = actions.last_undoable(connection, corpus.id, curator, *_CURATING, blind=blind)
        return ReviewContext(
            viewer,
            modes,
            frozenset(task.document for task in tasks if task.mode.is_blind) - blind,
            actions.last_id(connection),
            undoable,
            actions.first_mention(connection, undoable.id) if undoable else None,
        )


def latest_spread(
    workspace: Workspace, person: Person, corpus: Corpus, viewer: Viewer
) -> Spread | None:
    """Find what the curator's latest adding or rejection did to other mentions, if it is recent."""
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        recent = _ACTIONS_A_NOTICE_LASTS
        source = side_effects.newest_source(connection, corpus.id, person.name, recent)
        if not source or (reaches := side_effects.reaches_repeats(connection, source)) is None:
            return None
        action = actions.by_id(connection, source)
        limited = side_effects.is_limited(connection, source)
    if not action or limited:
        return None
    is_in_sight = viewer.sees(action.document or 0, action.curator, action.private, action.id)
    return Spread(action, reaches) if is_in_sight else None


def queued_composites(
    workspace: Workspace, person: Person, corpus: Corpus
) -> list[QueuedComposite]:
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        suspected = suspected_composites(workspace, connection, corpus)
        return composite_queue(connection, corpus) + suspected


def documents_containing(
    workspace: Workspace, person: Person, corpus: Corpus, words: str
) -> set[int]:
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        return {entry.id for entry in documents.entries(connection, corpus.id, containing=words)}


def find_document(workspace: Workspace, person: Person, corpus: Corpus, name: str) -> DocumentEntry:
    policy.require(person, Permission.VIEW)
    entry = workspace.database.query(documents.find, corpus.id, name)
    if entry is None:
        raise CuralinkError(f"{corpus.name} has no document {name!r}; choose one from the list.")
    return entry


def find_mentions(
    workspace: Workspace, person: Person, corpus: Corpus, ids: Sequence[int], viewer: Viewer
) -> dict[int, StoredMention]:
    policy.require(person, Permission.VIEW)
    by_id = workspace.database.query(mentions.by_ids, corpus.id, ids, viewer)
    return {mention_id: mention for mention_id, mention in by_id.items() if mention.exists}


def open_document(
    workspace: Workspace, person: Person, corpus: Corpus, entry: DocumentEntry, state: DocumentState
) -> tuple[CuratedDocument, Counter[tuple[str, str]]]:
    """Load a document, and count the repeats that a corpus-wide decision would reach.

    The counts are by type and key.
    """
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        (stored,) = documents.load(connection, [entry.id])
        keys = {mention.key for mention in state.mentions}
        left_out = assignments.blind_documents(connection, corpus.id) | {entry.id}
        repeats = mentions.repeats_elsewhere(connection, corpus.id, keys, left_out)
    return CuratedDocument(stored, state.mentions), repeats


def document_state(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    entry: DocumentEntry,
    viewer: Viewer = EVERYONE,
) -> DocumentState:
    policy.require(person, Permission.VIEW)
    document = _document_mentions(workspace, corpus.id, entry.id, viewer)
    with document.up_to_date() as connection:
        stored = [mention for mention in document.by_id.values() if mention.exists]
        keys = {mention.key for mention in stored if not mention.is_decided}
        layer = DecisionLayer(workspace, connection, corpus, keys, viewer=viewer)
    offered = {mention.id: offer for mention in stored if (offer := layer.for_mention(mention))}
    return DocumentState(stored, offered)


def proposed_parts(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    model: ModelVersion | None,
    mention: StoredMention,
) -> tuple[Part, ...]:
    """Propose the model's split if it suits the mention's concepts, else the best that does."""
    policy.require(person, Permission.VIEW)
    lexicon = corpus_lexicon(workspace, corpus)
    link = lexicon.resolve(mention.curated.type, mention.label.link or ())
    with workspace.database.read() as connection:
        entries = documents.entries(connection, corpus.id, ids=[mention.document])
        batch = next(curated_documents(connection, entries))
    # The queue must work beside a damaged model too.
    with suppress(CuralinkError):
        for candidate in model_predictions(workspace, corpus, model, batch).get(mention.id, ()):
            is_plausible = len(link) < 2 and candidate.confidence > _MIN_CONFIDENCE
            if candidate.parts and (is_plausible or same_link(candidate.link, link)):
                return candidate.parts
    return propose_parts(mention.curated, link, lexicon)


class _DocumentMentions(Follower):
    """A document's mentions. Only those that changed are read again: a full text has hundreds."""

    def __init__(self, workspace: Workspace, corpus: int, document: int, viewer: Viewer) -> None:
        super().__init__(workspace, corpus)
        self._document, self._viewer = document, viewer
        self.by_id: dict[int, StoredMention] = {}

    def _apply(self, connection: Connection, changes: Changes, is_revised: bool) -> None:
        if not is_revised and len(changes.mention_ids) <= len(self.by_id):
            changed = {
                mention.id: mention
                for mention in changes.mentions(self._viewer)
                if mention.document == self._document
            }
            # An edit or an offer may change their order.
            if not any(m.was_reshaped or m.id not in self.by_id for m in changed.values()):
                self.by_id |= changed
                return
        stored = mentions.all_of_documents(connection, [self._document], self._viewer)
        self.by_id = {mention.id: mention for mention in stored}


_document_mentions = cached(size=32)(_DocumentMentions)
