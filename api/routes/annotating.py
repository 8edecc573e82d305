"""Attributes, relations and comments."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from api.annotations import Comment
from api.parameters import (
    Body,
    Cursor,
    Flag,
    Holder,
    Id,
    Name,
    NamedCorpus,
    OpenWorkspace,
    Paged,
    PageSize,
    PathId,
    PathName,
    Seen,
    SeenInQuery,
    Writing,
    api_curator,
)
from core.curation.comments import LONGEST_COMMENT
from workflows.api.lookups import Page, named_corpus, named_document
from workflows.curation.operations import (
    AddComment,
    ChangeRelation,
    RemoveRelation,
    SetAttributes,
    StateRelation,
)
from workflows.project.comments import list_questions

router = APIRouter()

_Values = Annotated[
    dict[Name, Name | None],
    Field(max_length=50, description="Null takes a value away. A plain yes is `true`, as text."),
]
_Concept = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
_Ends = Annotated[
    tuple[_Concept, _Concept] | tuple[Id, Id],
    Field(description="Two concepts' ids, or two mentions' ids."),
]


class NewAttributes(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"values": {"negated": "true"}}]})

    values: _Values
    seen: Seen = 0


class NewRelation(Body):
    type: Name
    ends: _Ends
    values: _Values = Field({})
    holds: Flag = Field(True, description="False turns it down, so that it isn't suggested again.")
    seen: Seen = 0


class RelationChange(Body):
    type: Name | None = None
    ends: _Ends | None = None
    values: _Values = Field({})
    seen: Seen = 0


class NewComment(Body):
    text: str = Field("", max_length=LONGEST_COMMENT)
    resolves: Flag = Field(False, description="Close the thread, until someone writes again.")
    seen: Seen = 0


class SavedOnMention(BaseModel):
    action: int
    mention: int


class SavedRelation(BaseModel):
    action: int
    relation: int


class Question(BaseModel):
    document: str
    mention: int
    text: str
    open: bool
    unsure: bool = Field(description="A curator's verdict on the mention is “unsure”.")
    comments: list[Comment]
    seen: int


class Questions(Paged):
    questions: list[Question]


@router.post("/corpora/{corpus}/mentions/{mention}/attributes", status_code=201)
def set_attributes(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, mention: PathId, body: NewAttributes
) -> SavedOnMention:
    """Set or take away a mention's attributes. Its link stays as it is."""
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    fields = {"kind": "attribute", "item": mention, "values": body.values}
    return SavedOnMention(**curator.change_project(named, SetAttributes, body.seen, fields))


@router.post("/corpora/{corpus}/documents/{document}/relations", status_code=201)
def add_relation(
    workspace: OpenWorkspace,
    write: Writing,
    corpus: PathName,
    document: PathName,
    body: NewRelation,
) -> SavedRelation:
    """State a relation of a type that the corpus's schema has."""
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    named_document(workspace, named, document)
    fields = dict(body) | {"kind": "relate" if body.holds else "turn_down", "item": document}
    return SavedRelation(**curator.change_project(named, StateRelation, body.seen, fields))


@router.patch("/corpora/{corpus}/relations/{relation}")
def change_relation(
    workspace: OpenWorkspace,
    write: Writing,
    corpus: PathName,
    relation: PathId,
    body: RelationChange,
) -> SavedRelation:
    """Give a relation another type, other ends or other values."""
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    fields = dict(body) | {"kind": "change_relation", "item": relation}
    return SavedRelation(**curator.change_project(named, ChangeRelation, body.seen, fields))


@router.delete("/corpora/{corpus}/relations/{relation}")
def remove_relation(
    workspace: OpenWorkspace,
    write: Writing,
    corpus: PathName,
    relation: PathId,
    seen: SeenInQuery = 0,
) -> SavedRelation:
    curator, named = api_curator(write), named_corpus(workspace, corpus)
    fields = {"kind": "remove_relation", "item": relation}
    return SavedRelation(**curator.change_project(named, RemoveRelation, seen, fields))


@router.post("/corpora/{corpus}/mentions/{mention}/comments", status_code=201)
def comment(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, mention: PathId, body: NewComment
) -> SavedOnMention:
    """Write in a mention's thread, or resolve it."""
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    fields = dict(body) | {"kind": "comment", "item": mention}
    return SavedOnMention(**curator.change_project(named, AddComment, body.seen, fields))


@router.get("/corpora/{corpus}/questions")
def questions(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    resolved: Annotated[bool, Query(description="List the resolved threads too.")] = False,
    cursor: Cursor = 0,
    limit: PageSize = 100,
) -> Questions:
    """List the open threads and the mentions that curators are unsure of, by mention."""
    listed = list_questions(workspace, person, corpus)
    later = (q for q in listed if q.mention.id > cursor and (resolved or q.is_open))
    page = Page.of(sorted(later, key=lambda q: q.mention.id), limit, lambda q: q.mention.id)
    answers = [
        Question(
            document=question.document.name,
            mention=question.mention.id,
            text=question.mention.curated.text,
            open=question.is_open,
            unsure=question.is_unsure,
            comments=[
                Comment.model_validate(written, from_attributes=True)
                for written in (question.thread.comments if question.thread else ())
            ],
            seen=question.seen,
        )
        for question in page.items
    ]
    return Questions(questions=answers, next=page.next)
