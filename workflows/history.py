"""Who did what, and taking it back."""

import re
from dataclasses import dataclass, replace

from core.errors import CuralinkError
from core.teams import Person
from db import actions, assignments, people, splits
from db.actions import Action, ActionKind, Origin
from db.corpora import Corpus
from db.database import Connection
from workflows import policy
from workflows.concepts import describe_concepts, name_link
from workflows.corpora import corpus_vocabularies
from workflows.workspace import Workspace

PAGE = 25
_ID = re.compile(r"\w+:[\w.-]*\w")


@dataclass(frozen=True, slots=True)
class HistoryPage:
    actions: list[tuple[Action, int | None]]
    """Each with the mention that it was about."""
    has_older: bool


def history(
    workspace: Workspace,
    corpus: Corpus,
    person: Person,
    *,
    curator: str | None = None,
    containing: str = "",
    page: int = 0,
) -> HistoryPage:
    """Blind work stays hidden from others, except from an admin who isn't annotating it."""
    with workspace.database.read() as connection:
        found = actions.history(
            connection,
            corpus.id,
            person,
            assignments.blind_documents(connection, corpus.id, person.name),
            curator=curator,
            containing=containing,
            limit=PAGE + 1,
            offset=page * PAGE,
        )
        shown = [(each, actions.first_mention(connection, each.id)) for each in found[:PAGE]]
    ids = {each for action, _ in shown for each in _ID.findall(action.summary)}
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)

    def named(match: re.Match[str]) -> str:
        return name_link([match[0]], concepts) if match[0] in concepts else match[0]

    return HistoryPage(
        [(replace(each, summary=_ID.sub(named, each.summary)), mention) for each, mention in shown],
        len(found) > PAGE,
    )


def everyone(workspace: Workspace) -> list[str]:
    with workspace.database.read() as connection:
        return list(people.roles(connection))


def undo(
    connection: Connection, origin: Origin, action: Action | None, *, redo: bool = False
) -> int:
    """Its decisions stop counting, or count again. Those made before and after it still do."""
    if action is None or action.kind is ActionKind.UNDO:
        raise CuralinkError("There is nothing to undo.")
    if action.undone != redo:
        raise CuralinkError(
            f"This was {'restored' if redo else 'undone'} already: {action.summary}."
        )
    policy.check_may_undo(origin.person, action)
    recorded = actions.record(
        connection,
        origin,
        action.corpus,
        ActionKind.UNDO,
        f"{'Restored' if redo else 'Undid'}: {action.summary}",
        private=action.private,
        document_id=action.document,
        undoes_id=action.id,
    )
    if action.kind is ActionKind.MOVE and action.corpus is not None:
        splits.apply_moves(connection, action.id, action.corpus)
    return recorded


def last_action(
    workspace: Workspace, corpus: Corpus, *kinds: ActionKind, curator: str | None = None
) -> Action | None:
    """The newest that can still be undone."""
    with workspace.database.read() as connection:
        return actions.last_undoable(connection, corpus.id, curator, *kinds)


def undo_action(
    workspace: Workspace, person: Person, action: Action | None, *, redo: bool = False
) -> None:
    origin = Origin(person)
    with workspace.database.write() as connection:
        undo(connection, origin, action and actions.by_id(connection, action.id), redo=redo)
