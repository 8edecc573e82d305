"""Keeps undo and restore from tearing assignments, blind answers and adjudication apart."""

from core.errors import CuralinkError
from core.teams import AssignmentMode
from db import actions, assignments, people, team_work
from db.actions import Action, ActionKind
from db.database import Connection


def check_in_order(connection: Connection, action: Action) -> None:
    """Refuse to undo the action, or to restore it if it is undone, where others rest on it."""
    verb = "restored" if action.undone else "undone"
    if action.private and action.corpus is not None:
        blind = assignments.blind_documents(connection, action.corpus, action.curator)
        if action.document not in blind:
            raise CuralinkError(
                f"This blind answer can't be {verb}: document {action.document_name} was "
                f"adjudicated, or taken back from {action.curator}."
            )
    if action.kind not in (ActionKind.ASSIGN, ActionKind.ADJUDICATE):
        return
    if other := actions.by_id(connection, team_work.newest_in_the_way(connection, action) or 0):
        # It may be an annotator's answer, which the adjudicator isn't always allowed to see.
        if other.private:
            raise CuralinkError("An annotator has changed an answer since; adjudicate it again.")
        first = "restore" if other.undone else "undo"
        raise CuralinkError(f"This can't be {verb} until you {first}: {other.summary}.")
    if action.kind is ActionKind.ASSIGN:
        returning = {
            assignment.curator
            for assignment in assignments.of_action(connection, action.id)
            if (assignment.mode is AssignmentMode.WITHDRAWN) != action.undone
        }
        if gone := people.off_the_team(connection, sorted(returning)):
            raise CuralinkError(f"Not on the team: {', '.join(gone)}; add them first.")
