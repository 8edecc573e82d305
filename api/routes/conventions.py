"""A corpus's guidelines and schema, and the notes on concepts."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from api.parameters import (
    Body,
    Flag,
    Holder,
    Name,
    NamedCorpus,
    OpenWorkspace,
    PathName,
    SavedAction,
    Seen,
    SeenInQuery,
    Writing,
    api_curator,
)
from core.corpus.schema import MOST_VALUES, AttributeType, RelationType
from core.relations.statements import Level
from workflows.api.lookups import named_corpus
from workflows.curation.operations import (
    DefineAttribute,
    DefineRelation,
    DropFromSchema,
    WriteGuidelines,
)
from workflows.project.guidelines import LONGEST_CONCEPT_NOTE, LONGEST_GUIDELINES
from workflows.project.overview import read_conventions, read_notes

router = APIRouter()

_Choices = Annotated[list[Name], Field(max_length=MOST_VALUES)]


class Conventions(BaseModel):
    guidelines: str
    attributes: list[AttributeType]
    relations: list[RelationType]
    seen: int = Field(description="Send it with a change, to learn of a conflict.")


class ConceptNotes(BaseModel):
    notes: dict[str, str] = Field(description="By their concept's id.")
    seen: int


class NewGuidelines(Body):
    text: str = Field(max_length=LONGEST_GUIDELINES, description="An empty one deletes them.")
    seen: Seen = 0


class NewNote(Body):
    text: str = Field(max_length=LONGEST_CONCEPT_NOTE, description="An empty one deletes it.")
    seen: Seen = 0


class NewAttributeType(Body):
    values: _Choices = Field([], description="With none, it is only there or not.")
    types: list[Name] = Field([], max_length=100, description="With none, any type may carry it.")
    seen: Seen = 0


class NewRelationType(Body):
    pairs: list[tuple[Name, Name]] = Field(max_length=100, description="`*` is any entity type.")
    level: Level = Level.CONCEPTS
    directed: Flag = True
    values: dict[Name, _Choices] = Field({}, max_length=MOST_VALUES)
    seen: Seen = 0


@router.get("/corpora/{corpus}/conventions")
def conventions(workspace: OpenWorkspace, person: Holder, corpus: NamedCorpus) -> Conventions:
    """Give the corpus's guidelines and its schema."""
    read = read_conventions(workspace, person, corpus)
    return Conventions(
        guidelines=read.guidelines.text if read.guidelines else "",
        attributes=list(read.schema.attributes.values()),
        relations=list(read.schema.relations.values()),
        seen=read.seen,
    )


@router.put("/corpora/{corpus}/guidelines")
def write_guidelines(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, body: NewGuidelines
) -> SavedAction:
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    fields = {"kind": "guidelines", "text": body.text}
    return SavedAction(**curator.change_project(named, WriteGuidelines, body.seen, fields))


@router.put("/corpora/{corpus}/attributes/{name}")
def define_attribute(
    workspace: OpenWorkspace,
    write: Writing,
    corpus: PathName,
    name: PathName,
    body: NewAttributeType,
) -> SavedAction:
    """Add an attribute to the schema, or replace its definition."""
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    fields = dict(body) | {"kind": "define_attribute", "name": name}
    return SavedAction(**curator.change_project(named, DefineAttribute, body.seen, fields))


@router.put("/corpora/{corpus}/relation-types/{name}")
def define_relation_type(
    workspace: OpenWorkspace,
    write: Writing,
    corpus: PathName,
    name: PathName,
    body: NewRelationType,
) -> SavedAction:
    """Add a type of relation to the schema, or replace its definition."""
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    fields = dict(body) | {"kind": "define_relation", "name": name}
    return SavedAction(**curator.change_project(named, DefineRelation, body.seen, fields))


@router.delete("/corpora/{corpus}/attributes/{name}")
def drop_attribute(
    workspace: OpenWorkspace,
    write: Writing,
    corpus: PathName,
    name: PathName,
    seen: SeenInQuery = 0,
) -> SavedAction:
    """Stop offering an attribute. Mentions that have it keep it."""
    curator, named = api_curator(write), named_corpus(workspace, corpus)
    fields = {"kind": "drop_attribute", "name": name}
    return SavedAction(**curator.change_project(named, DropFromSchema, seen, fields))


@router.delete("/corpora/{corpus}/relation-types/{name}")
def drop_relation_type(
    workspace: OpenWorkspace,
    write: Writing,
    corpus: PathName,
    name: PathName,
    seen: SeenInQuery = 0,
) -> SavedAction:
    """Stop offering a type of relation. The relations that have it stay, and Audit lists them."""
    curator, named = api_curator(write), named_corpus(workspace, corpus)
    fields = {"kind": "drop_relation", "name": name}
    return SavedAction(**curator.change_project(named, DropFromSchema, seen, fields))


@router.get("/concept-notes")
def list_concept_notes(workspace: OpenWorkspace, person: Holder) -> ConceptNotes:
    notes, seen = read_notes(workspace, person)
    return ConceptNotes(notes={concept: note.text for concept, note in notes.items()}, seen=seen)


@router.put("/concept-notes/{concept}")
def write_concept_note(write: Writing, concept: PathName, body: NewNote) -> SavedAction:
    """Give a concept the note that shows wherever it is offered."""
    return SavedAction(**api_curator(write, body).note_concept(concept, body.text, body.seen))
