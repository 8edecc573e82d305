"""Sends a previewed change through the outbox."""

from core.curation.teams import Person
from core.errors import CuralinkError
from db.curation import actions
from db.curation.actions import Action
from workflows.curation.operations import ChangeMany
from workflows.curation.outbox import receive
from workflows.curation.receipts import UnseenChange
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


def save_change(workspace: Workspace, person: Person, operation: ChangeMany) -> Action:
    """Return its action, which is the same one however often it is sent."""
    policy.require(person, Permission.CURATE)
    receipt = receive(workspace, person, [dict(operation)])
    for refusal in receipt.refused:
        is_conflict = isinstance(refusal.conflict, UnseenChange)
        raise CuralinkError(refusal.reason + " Nothing was saved; preview it again." * is_conflict)
    action = workspace.database.query(actions.by_operation, operation.client, operation.seq)
    if action is None:
        fault = "The change wasn't saved; the log has the cause."
        raise CuralinkError(fault if receipt.failed else receipt.failure or fault)
    return action
