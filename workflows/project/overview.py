"""Reads what a team has agreed on, with the version that a change to it must name."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.corpus.schema import Schema
from core.curation.teams import Person
from db.corpora.corpora import Corpus
from db.curation import actions
from workflows.project.guidelines import Written, concept_notes, corpus_guidelines
from workflows.project.schema import corpus_schema
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Conventions:
    seen: int
    """The newest action. It is read first, so all the rest includes it."""
    guidelines: Written | None
    schema: Schema


def read_conventions(workspace: Workspace, person: Person, corpus: Corpus) -> Conventions:
    policy.require(person, Permission.VIEW)
    seen = workspace.database.query(actions.last_id)
    guidelines = corpus_guidelines(workspace, corpus.id)
    return Conventions(seen, guidelines, corpus_schema(workspace, corpus.id))


def read_notes(workspace: Workspace, person: Person) -> tuple[Mapping[str, Written], int]:
    """Return the notes on concepts, and the newest action that they include."""
    policy.require(person, Permission.VIEW)
    seen = workspace.database.query(actions.last_id)
    return concept_notes(workspace), seen
