"""Keeps undo and restore from spoiling a release or its sample."""

from core.errors import CuralinkError
from db.curation.actions import Action, ActionKind
from db.database import Connection
from db.releases import releases, samples


def check_releases_after_undo(connection: Connection, action: Action) -> None:
    """Refuse the undo or restore that was just recorded, if what it leaves can't stand."""
    if action.kind is ActionKind.RELEASE:
        _check_release(connection, action)
    elif action.kind is ActionKind.CHECK and (release := samples.release_of(connection, action.id)):
        size = max(samples.draws(connection, release), default=0)
        # Otherwise a sample could be cut back to the size at which it looked best.
        if any(position >= size for position in samples.verdicts(connection, release)):
            raise CuralinkError(
                "This verdict is on a mention that is no longer in the sample; restore its draw."
                if action.undone
                else "Mentions of this draw have verdicts, so it can't be undone."
            )


def _check_release(connection: Connection, action: Action) -> None:
    if releases.of_action(connection, action.id) is None:
        raise CuralinkError("This release is gone for good: its files were pruned.")
    names = [release.name.casefold() for release in releases.standing(connection, action.corpus)]
    if len(set(names)) < len(names):
        raise CuralinkError("Another release has this one's name now; delete that one first.")
