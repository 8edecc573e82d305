"""Saves a program's change of many mentions, by the code that saves the Search screen's."""

from collections.abc import Sequence

from core.errors import CuralinkError
from core.search.changes import Change, Mark, MergeConcepts, Relink
from db.corpora.corpora import Corpus
from db.curation import actions
from db.curation.actions import Actor
from workflows.api.idempotency import WriteKey
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.curation.operations import ChangeMany
from workflows.search.applying import PreparedChange
from workflows.search.planning import checked_change
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.teams.tokens import Caller
from workflows.vocabularies.concepts import describe_concepts
from workflows.workspace.workspace import Workspace


def save_planned(
    workspace: Workspace,
    caller: Caller,
    key: WriteKey,
    corpus: Corpus,
    change: Change,
    mentions: Sequence[int],
    places: Sequence[tuple[int, int, int]],
    seen: int,
) -> int:
    """Return the action. `seen` is the newest one that the preview reflected."""
    policy.require(caller.person, Permission.CURATE)
    if seen > workspace.database.query(actions.last_id):
        raise CuralinkError("No preview has that `seen`; send the plan that you were given.")
    client = f"token {caller.token}"
    operation = ChangeMany(
        kind="change",
        # Under another name than its action's, a plan that is sent twice conflicts with itself.
        client=f"plan of {client}",
        seq=0,
        workspace=workspace.id,
        seen=seen,
        corpus=corpus.id,
        change=change,
        mentions=tuple(mentions),
        places=tuple(places),
    )
    prepared = PreparedChange(workspace, caller.person, operation)
    with workspace.database.write() as connection:
        key.check(connection)
        action = prepared.apply(connection, Actor(caller.person, client))
        key.record(connection, action=action)
    return action


def check_ids_are_known(workspace: Workspace, corpus: Corpus, change: Change) -> None:
    """Refuse an id that the vocabularies lack. A screen shows that; a program wouldn't notice."""
    change, types = checked_change(workspace, corpus, change), corpus_types(workspace, corpus)
    given = (change.link or ()) if isinstance(change, Mark | Relink) else ()
    given = (change.new,) if isinstance(change, MergeConcepts) else given
    types += [change.type] if isinstance(change, Mark) else []
    used = corpus_vocabularies(workspace, corpus, types)
    if used and (lacking := set(given) - describe_concepts(workspace, used, given).keys()):
        raise CuralinkError(
            f"The vocabularies have no concept with the id {min(lacking)!r}; search for its id, "
            "or send `unknown_ids` to store it all the same."
        )
