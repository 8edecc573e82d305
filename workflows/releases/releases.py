"""Finds, lists and deletes a corpus's releases, and says who may read one."""

from core.curation.teams import Person
from core.errors import CuralinkError
from core.releases.sheet import Sheet
from db.corpora.corpora import Corpus
from db.curation import actions
from db.curation.actions import ActionKind, Actor
from db.database import Connection
from db.releases import frozen_documents, releases
from db.releases.releases import CorpusRelease
from workflows.api.idempotency import NO_KEY, WriteKey
from workflows.api.lookups import NotFoundError
from workflows.teams import policy
from workflows.teams.policy import AccessError, Permission
from workflows.workspace.workspace import Workspace, checked_name

RELEASE_LOCK = "release"
DRAFTS = "cache/releases"
"""The folder, in the workspace, where files are written before they are stored."""


def list_releases(workspace: Workspace, person: Person, corpus: Corpus) -> list[CorpusRelease]:
    """List the releases, newest first."""
    policy.require(person, Permission.VIEW)
    return workspace.database.query(releases.standing, corpus.id)


def get_release(workspace: Workspace, person: Person, corpus: Corpus, name: str) -> CorpusRelease:
    by_name = {release.name: release for release in list_releases(workspace, person, corpus)}
    if name not in by_name:
        advice = f"choose from {', '.join(by_name)}" if by_name else "freeze one first"
        raise NotFoundError(f"{corpus.name} has no release named {name!r}; {advice}.")
    return by_name[name]


def frozen_sheet(release: CorpusRelease) -> Sheet:
    return Sheet.model_validate(release.sheet)


def free_name(workspace: Workspace, person: Person, corpus: Corpus, name: str) -> str:
    """Check the name for a new release, and return it without spaces around it."""
    policy.require(person, Permission.RELEASE)
    name = checked_name(name, "release")
    if not name.strip("."):
        raise CuralinkError("A release's name can't be dots alone, which an address can't hold.")
    workspace.database.query(check_name_is_free, corpus.id, name)
    return name


def check_name_is_free(connection: Connection, corpus: int, name: str) -> None:
    for release in releases.standing(connection, corpus):
        if release.name.casefold() == name.casefold():
            raise CuralinkError(
                f"There is a release named {release.name!r} already; choose another name."
            )


def delete_release(
    workspace: Workspace, person: Person, release: CorpusRelease, key: WriteKey = NO_KEY
) -> int:
    """Delete it, as an action that can be undone until its files are pruned."""
    policy.require(person, Permission.RELEASE)
    with workspace.database.write() as connection:
        key.check(connection)
        check_stands(connection, release)
        summary = f"Deleted release {release.name}"
        action = actions.record(
            connection, Actor(person), release.corpus, ActionKind.RELEASE, summary
        )
        releases.add_deletion(connection, release.id, action)
        key.record(connection, action=action)
    return action


def deletion_warning(workspace: Workspace, person: Person, corpus: Corpus) -> str:
    """Say which releases would go with the corpus, if any."""
    names = [release.name for release in list_releases(workspace, person, corpus)]
    warning = f"Its releases ({', '.join(names)}) go too; first export what you want to keep."
    return warning if names else ""


def check_stands(connection: Connection, release: CorpusRelease) -> None:
    if not (releases.stands(connection, release.id) and releases.is_kept(connection, release.id)):
        raise NotFoundError(f"Release {release.name} was deleted; History may bring it back.")


def check_may_read(
    workspace: Workspace, person: Person, corpus: Corpus, release: CorpusRelease
) -> None:
    """Refuse a blind annotator a release with others' decisions in their documents.

    The release decides this, and not the corpus: it keeps decisions that were undone since.
    """
    policy.check_may_see_imported_links(workspace, person, corpus)
    with workspace.database.read() as connection:
        check_stands(connection, release)
        hidden = policy.hidden_documents(connection, person, release.corpus)
        frozen = frozen_documents.load(connection, release.id, hidden).values()
    if any(set(document.curators) - {person.name} for document in frozen):
        raise AccessError(
            f"Release {release.name} has other people's decisions in documents that you are "
            "annotating blind; wait until those are adjudicated."
        )
