"""How far a corpus is, as one person may see it."""

from dataclasses import dataclass

from core.curation.teams import Person
from db.corpora.corpora import Corpus
from db.curation import actions, assignments
from workflows.corpora.corpora import list_corpora
from workflows.curation.document_status import DocumentStatus, Status, document_statuses
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class CorpusState:
    corpus: Corpus
    statuses: list[DocumentStatus]
    """Where the person annotates blind, these count only their own work."""

    @property
    def done(self) -> int:
        return sum(document.status is Status.DONE for document in self.statuses)

    @property
    def mentions(self) -> int:
        return sum(document.mentions for document in self.statuses)

    @property
    def decided(self) -> int:
        return sum(document.decided for document in self.statuses)


def corpus_state(workspace: Workspace, person: Person, corpus: Corpus) -> CorpusState:
    policy.require(person, Permission.VIEW)
    viewer = workspace.database.query(assignments.viewer, corpus.id, person.name)
    return CorpusState(corpus, document_statuses(workspace, corpus, viewer))


def corpora_by_last_use(workspace: Workspace) -> list[Corpus]:
    """List the corpora, from the one that was worked on last; then the untouched, newest first."""
    corpora = list_corpora(workspace)
    with workspace.database.read() as connection:
        return sorted(
            corpora, key=lambda c: (actions.last_id(connection, c.id), c.id), reverse=True
        )
