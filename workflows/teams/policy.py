"""Who may do what. Every use case asks here; pages and commands only pass the person on."""

from collections.abc import Collection
from enum import StrEnum

from core.curation.teams import AssignmentMode, Person, TeamRole
from core.errors import CuralinkError
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.curation import assignments, team_work
from db.curation.actions import Action, ActionKind
from db.database import Connection
from workflows.curation.document_status import document_statuses
from workflows.workspace.workspace import Workspace, checked_name, default_curator


class AccessError(CuralinkError):
    """The person may not do this, or isn't known."""


class Permission(StrEnum):
    """Each value ends the sentence "Only an admin can …"."""

    VIEW = "see this workspace"
    CURATE = "curate"
    IMPORT = "load or change data"
    DELETE = "delete"
    TRAIN = "train or run models"
    MANAGE_TEAM = "manage people and assignments"
    ADJUDICATE = "adjudicate"
    SEE_BLIND_WORK = "see someone else's blind work"
    MOVE_DOCUMENTS = "decide on a document's split"
    SET_GUIDELINES = "change the guidelines or the schema"
    RELEASE = "freeze or delete a release"
    UNDO_ANY = "undo someone else's action"
    MAINTAIN = "maintain the workspace"


_GRANTED: dict[TeamRole | None, frozenset[Permission]] = {
    TeamRole.ADMIN: frozenset(Permission),
    TeamRole.CURATOR: frozenset({Permission.VIEW, Permission.CURATE}),
    None: frozenset(),
}
_NEEDED_TO_UNDO = {
    ActionKind.ASSIGN: Permission.MANAGE_TEAM,
    ActionKind.ADJUDICATE: Permission.ADJUDICATE,
    ActionKind.MOVE: Permission.MOVE_DOCUMENTS,
    ActionKind.RELEASE: Permission.RELEASE,
}


def operator(name: str | None = None) -> Person:
    """Return the person behind a command or a worker: an admin, as they can read the files."""
    return Person(checked_name(name or default_curator(), "curator"), TeamRole.ADMIN)


def allows(person: Person, permission: Permission) -> bool:
    return permission in _GRANTED[person.role]


def require(person: Person, permission: Permission) -> None:
    if person.role is None:
        raise AccessError(f"{person.name} isn't on this workspace's team; ask an admin to add you.")
    if not allows(person, permission):
        raise AccessError(f"Only an admin can {permission}, and {person.name} is a curator.")


def may_undo(person: Person, action: Action) -> bool:
    return allows(person, _needed_to_undo(person, action))


def check_may_undo(person: Person, action: Action) -> None:
    require(person, _needed_to_undo(person, action))


def may_delete_table(person: Person, uploader: str) -> bool:
    return allows(person, _needed_to_delete_table(person, uploader))


def check_may_delete_table(person: Person, uploader: str) -> None:
    require(person, _needed_to_delete_table(person, uploader))


def may_manage_token(person: Person, holder: str) -> bool:
    is_own = holder.lower() == person.name.lower()
    return allows(person, Permission.VIEW if is_own else Permission.MANAGE_TEAM)


def may_see_work_of(person: Person, annotator: str) -> bool:
    return allows(person, _needed_for_work_of(person, annotator))


def check_may_see_work_of(person: Person, annotator: str) -> None:
    require(person, _needed_for_work_of(person, annotator))


def check_may_see_links(workspace: Workspace, person: Person, corpus: Corpus) -> None:
    """Refuse an annotator the whole curated state, while some of it is hidden from them."""
    check_may_see_imported_links(workspace, person, corpus)
    with workspace.database.read() as connection:
        if hidden_decisions(connection, person, corpus.id):
            raise AccessError(
                "This would show other people's decisions in documents that you are annotating "
                "blind; wait until those are adjudicated."
            )


def hidden_decisions(connection: Connection, person: Person, corpus: int) -> set[int]:
    """Find the person's blind documents in which others have decided or adjudicated."""
    hidden = hidden_documents(connection, person, corpus)
    return team_work.decided_by_others(connection, hidden, person.name)


def check_may_see_imported_links(workspace: Workspace, person: Person, corpus: Corpus) -> None:
    """Refuse an annotator who has documents left to annotate without any links."""
    require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        tasks = assignments.standing(connection, corpus.id, person.name)
        viewer = assignments.viewer(connection, corpus.id, person.name)
    unaided = frozenset(task.document for task in tasks if task.mode is AssignmentMode.UNAIDED)
    if unaided and not all(
        status.is_finished
        for status in document_statuses(workspace, corpus, viewer)
        if status.entry.id in unaided
    ):
        raise AccessError(
            "This would show links in documents that you are to annotate without them; finish "
            "those in Review first."
        )


def hidden_documents(connection: Connection, person: Person, corpus: int) -> frozenset[int]:
    """Find the documents whose curated links the person may not see, as their blind annotator."""
    require(person, Permission.VIEW)
    return assignments.blind_documents(connection, corpus, person.name)


def check_may_change(
    connection: Connection, person: Person, corpus: int, changed: Collection[int]
) -> None:
    """Refuse a change to the curated state of documents that are being annotated blind.

    Their annotators' own work is private, and is no such change.
    """
    require(person, Permission.CURATE)
    if blind := sorted(assignments.blind_documents(connection, corpus).intersection(changed)):
        entries = documents.entries(connection, corpus, ids=blind[:3])
        names = ", ".join(entry.name for entry in entries)
        raise AccessError(
            f"Document {names} is being annotated blind; until it is adjudicated, only its "
            "annotators can work on it."
        )


def check_may_undo_in_blind_documents(
    connection: Connection, person: Person, action: Action
) -> None:
    """Leave it to an adjudicator to undo or restore what was done before a document went blind."""
    if action.corpus is None or action.private or allows(person, Permission.ADJUDICATE):
        return
    if action.kind is ActionKind.CHECK:
        # A verdict on a release changes nothing in its document.
        return
    changed = team_work.documents_of(connection, action.id) | {action.document or 0}
    check_may_change(connection, person, action.corpus, changed)


def _needed_to_delete_table(person: Person, uploader: str) -> Permission:
    return Permission.CURATE if uploader == person.name else Permission.DELETE


def _needed_for_work_of(person: Person, annotator: str) -> Permission:
    return Permission.VIEW if annotator == person.name else Permission.SEE_BLIND_WORK


def _needed_to_undo(person: Person, action: Action) -> Permission:
    if action.kind is ActionKind.CONVENTION and action.corpus is not None:
        return Permission.SET_GUIDELINES
    by_default = Permission.CURATE if action.curator == person.name else Permission.UNDO_ANY
    return _NEEDED_TO_UNDO.get(action.kind, by_default)
