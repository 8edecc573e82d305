"""Comment threads on mentions, and the questions that are still open."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.curation.comments import LONGEST_COMMENT, Thread, seen_by, threads
from core.curation.stored_mention import StoredMention
from core.curation.teams import AssignmentMode, Person
from core.curation.viewer import Viewer
from core.errors import CuralinkError
from core.vocabulary.identifiers import Link
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments, comments
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from db.rows import IDS_PER_QUERY, chunked
from workflows.curation.conflicts import SeenVersion, UnseenChangeError
from workflows.curation.decide import check_may_work_on, require_mention
from workflows.project.guidelines import checked_text, shortened
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Question:
    """A mention with a thread, or one that a curator is unsure of."""

    document: DocumentEntry
    mention: StoredMention
    thread: Thread | None
    link: Link | None
    """The mention's, unless it is an imported one that is hidden from the reader."""
    seen: int
    """The newest action that it reflects."""

    @property
    def is_unsure(self) -> bool:
        return self.mention.exists and self.mention.unsure is not None

    @property
    def is_open(self) -> bool:
        return self.is_unsure or bool(self.thread and self.thread.is_open)

    @property
    def lines(self) -> list[str]:
        """Say the doubt and each comment on a line."""
        doubt = self.mention.unsure if self.is_unsure else None
        note = f": {doubt.decision.note}" if doubt and doubt.decision.note else ""
        doubts = [f"{doubt.curator} is unsure{note}"] if doubt else []
        return doubts + (self.thread.lines if self.thread else [])

    @property
    def first_action(self) -> int:
        """Return the action that raised it, so that an answer doesn't move it in a list."""
        starts = self.mention.unsure, self.thread.comments[0] if self.thread else None
        return min((start.action for start in starts if start), default=0)


def comment(
    connection: Connection,
    actor: Actor,
    corpus: int,
    mention_id: int,
    text: str,
    *,
    resolves: bool,
    version: SeenVersion | None,
) -> int:
    """Write in a mention's thread. It can't be resolved over a comment that wasn't seen."""
    viewer = assignments.viewer(connection, corpus, actor.curator)
    by_id = mentions.by_ids(connection, corpus, [mention_id], viewer)
    of_mention = [by_id[mention_id].document] if mention_id in by_id else []
    thread = visible_threads(connection, of_mention, viewer).get(mention_id)
    # A thread outlives its mention, so that its question can still be answered.
    mention = by_id[mention_id] if thread else require_mention(by_id, mention_id)
    private = check_may_work_on(connection, actor, corpus, viewer, {mention.document})
    text, words = checked_text(text, LONGEST_COMMENT, "A comment has"), mention.curated.text
    if not text and not resolves:
        raise CuralinkError("A comment needs some words.")
    if resolves and not (text or (thread and thread.is_open)):
        raise CuralinkError(f"“{words}” has no open question.")
    for other in reversed(thread.comments) if thread and resolves and version else ():
        if version and not version.covers(other.action, other.client):
            said = f"Commented on “{words}”: {shortened(other.text)}"
            raise UnseenChangeError(
                other.curator, thread.comments[-1].action if thread else 0, said
            )
    summary = f"{'Resolved the question' if resolves else 'Commented'} on “{words}”"
    summary += f": {shortened(text)}" if text else ""
    action = actions.record(
        connection, actor, corpus, ActionKind.COMMENT, summary, mention.document, private
    )
    comments.add(connection, action, mention.id, text, resolves=resolves)
    return action


def visible_threads(
    connection: Connection, ids: Sequence[int], viewer: Viewer
) -> dict[int, Thread]:
    """Give the documents' threads by mention."""
    return threads(seen_by(viewer, comments.of_documents(connection, ids)))


def list_questions(workspace: Workspace, person: Person, corpus: Corpus) -> list[Question]:
    """List the threads and doubts that the person may see, the oldest first."""
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        viewer, seen = (
            assignments.viewer(connection, corpus.id, person.name),
            actions.last_id(connection),
        )
        visible = threads(seen_by(viewer, comments.of_corpus(connection, corpus.id)))
        ids = visible.keys() | mentions.ever_doubted(connection, corpus.id)
        stored = mentions.by_ids(connection, corpus.id, sorted(ids), viewer).values()
        entries = {
            entry.id: entry
            for chunk in chunked({mention.document for mention in stored}, IDS_PER_QUERY)
            for entry in documents.entries(connection, corpus.id, ids=chunk)
        }
        tasks = assignments.standing(connection, corpus.id, person.name)
    unaided = {task.document for task in tasks if task.mode is AssignmentMode.UNAIDED}
    questions = [
        Question(entries[mention.document], mention, visible.get(mention.id), link, seen)
        for mention in stored
        for link in [mention.as_shown(aided=mention.document not in unaided).label.link]
    ]
    listed = [question for question in questions if question.thread or question.is_unsure]
    return sorted(listed, key=lambda question: question.first_action)


def blind_threads(workspace: Workspace, person: Person, document: int) -> dict[int, Thread]:
    """Give a document's threads with all that its annotators wrote, for its adjudication."""
    policy.require(person, Permission.ADJUDICATE)
    return threads(workspace.database.query(comments.of_documents, [document]))
