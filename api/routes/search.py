"""Searching a corpus, and changing many of its mentions as one action."""

from typing import Annotated

from fastapi import APIRouter
from fastapi import Query as Parameter
from pydantic import BaseModel, Field, StringConstraints

from api.changes import AnyChange, as_change, as_json
from api.errors import ApiError, Cause
from api.labels import Linked
from api.parameters import (
    Body,
    Cursor,
    Flag,
    Holder,
    Id,
    NamedCorpus,
    OpenWorkspace,
    Paged,
    PageSize,
    PathName,
    SavedAction,
    Writing,
)
from core.corpus.documents import Split
from core.curation.teams import Person
from core.errors import CuralinkError
from core.search.changes import MergeConcepts, RenameType, Skip
from core.search.query import HitStatus, Query
from db.corpora.corpora import Corpus
from workflows.api.changes import check_ids_are_known, save_planned
from workflows.api.lookups import named_corpus
from workflows.search import concordance, preview
from workflows.search.applying import OutdatedPreviewError
from workflows.search.concepts import searched_concept
from workflows.search.concordance import Concordance
from workflows.search.planning import MOST_CHANGED, check_size
from workflows.workspace.workspace import Workspace

router = APIRouter()

_Text = Annotated[str, StringConstraints(max_length=300)]
_WORDS = "A whole word or a phrase, in any case."
_WHOLE = "Leave out mentions with more words, or fewer."
_CONCEPT = "An id, a name, or `-` for no concept."
_ATTRIBUTE = "A name, or `name=value`."


class Search(Body):
    """A hit meets all that is given."""

    words: _Text = Field("", description=_WORDS)
    whole: Flag = Field(False, description=_WHOLE)
    concept: _Text = Field("", description=_CONCEPT)
    descendants: Flag = False
    type: _Text = ""
    curator: _Text = ""
    status: list[HitStatus] = Field([], max_length=len(HitStatus))
    attribute: _Text = Field("", description=_ATTRIBUTE)

    def run(self, workspace: Workspace, person: Person, corpus: Corpus) -> Concordance:
        query = Query(
            self.words,
            self.whole,
            searched_concept(workspace, corpus, self.concept),
            self.descendants,
            self.type,
            self.curator,
            frozenset(self.status),
            self.attribute,
        )
        checked = concordance.checked_query(workspace, person, corpus, query)
        return concordance.search(workspace, person, corpus, checked)


class Hit(Linked):
    key: str = Field(description="For a preview's `without`.")
    document: str
    split: Split
    start: int
    end: int
    before: str
    text: str
    after: str
    mention: int | None = Field(description="Null for words that are no mention.")
    type: str | None
    status: HitStatus
    curators: list[str]
    attributes: dict[str, str]


class Hits(Paged):
    total: int
    documents: int
    statuses: dict[HitStatus, int]
    hits: list[Hit]


class AskedChange(Body):
    change: AnyChange
    search: Search | None = Field(None, description="Not for renaming or merging.")
    without: list[_Text] = Field([], max_length=MOST_CHANGED, description="The keys of some hits.")
    test_split: Flag = Field(False, description="Change hits in the test split too.")
    lose_relations: Flag = Field(False, description="Change mentions that a relation needs too.")
    unknown_ids: Flag = Field(False, description="Take ids that the vocabularies lack, too.")


class Plan(Body):
    """What a preview said would change. Send it as it came."""

    change: AnyChange
    mentions: list[Id] = Field([], max_length=MOST_CHANGED)
    places: list[tuple[Id, Id, Id]] = Field([], max_length=MOST_CHANGED)
    seen: Id
    unknown_ids: Flag = False


class Place(BaseModel):
    document: str
    mention: int | None
    start: int
    end: int
    text: str


class Changed(Place):
    before: str
    after: str


class Skipped(Place):
    skip: Skip
    reason: str


class Preview(BaseModel):
    summary: str
    notes: list[str]
    changed: list[Changed]
    skipped: list[Skipped]
    plan: Plan | None = Field(description="Null if nothing would change.")


@router.get("/corpora/{corpus}/hits")
def search_corpus(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    words: Annotated[_Text, Parameter(description=_WORDS)] = "",
    whole: Annotated[bool, Parameter(description=_WHOLE)] = False,
    concept: Annotated[_Text, Parameter(description=_CONCEPT)] = "",
    descendants: bool = False,
    type: _Text = "",
    curator: _Text = "",
    status: Annotated[list[HitStatus], Parameter(max_length=len(HitStatus))] = [],  # noqa: B006
    attribute: Annotated[_Text, Parameter(description=_ATTRIBUTE)] = "",
    cursor: Cursor = 0,
    limit: PageSize = 100,
) -> Hits:
    """List words and mentions in context, in reading order. A hit meets all that is given."""
    asked = Search(
        words=words,
        whole=whole,
        concept=concept,
        descendants=descendants,
        type=type,
        curator=curator,
        status=status,
        attribute=attribute,
    )
    found, end = asked.run(workspace, person, corpus).hits, cursor + limit
    hits = [
        Hit(
            **dict(Linked.of(marked.label.link, marked.label.parts, shown.concepts)),
            key=shown.hit.key,
            document=shown.document,
            split=shown.split,
            start=marked.start,
            end=marked.end,
            before=shown.around[0],
            text=marked.text,
            after=shown.around[1],
            mention=shown.hit.mention,
            type=marked.type or None,
            status=shown.status,
            curators=list(shown.curators),
            attributes=dict(shown.attributes),
        )
        for shown in concordance.hits_in_context(workspace, person, corpus, found[cursor:end])
        for marked in [shown.marked]
    ]
    return Hits(
        total=len(found),
        documents=found.documents,
        statuses=found.by_status,
        hits=hits,
        next=end if end < len(found) else None,
    )


@router.post("/corpora/{corpus}/changes/preview")
def preview_change(
    workspace: OpenWorkspace, person: Holder, corpus: NamedCorpus, body: AskedChange
) -> Preview:
    """Say what a change would do, and give the plan that does it. Nothing is stored."""
    made, plan = _preview(workspace, person, corpus, body), None
    if operation := made.operation:
        plan = Plan(
            change=as_json(operation.change),
            mentions=list(operation.mentions),
            places=list(operation.places),
            seen=operation.seen or 0,
            unknown_ids=body.unknown_ids,
        )
    return Preview(
        summary=made.offer,
        notes=made.notes,
        changed=[Changed.model_validate(row.fields()) for row in made.changed],
        skipped=[Skipped.model_validate(row.fields()) for row in made.skipped],
        plan=plan,
    )


@router.post("/corpora/{corpus}/changes", status_code=201)
def make_change(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, body: Plan
) -> SavedAction:
    """Carry a preview's plan out, as one action. If any of it has changed since, none is."""
    key, named, change = write.key(body), named_corpus(workspace, corpus), as_change(body.change)
    if not body.unknown_ids:
        check_ids_are_known(workspace, named, change)
    caller, planned = write.request.state.caller, (change, body.mentions, body.places, body.seen)
    try:
        return SavedAction(action=save_planned(workspace, caller, key, named, *planned))
    except OutdatedPreviewError as problem:
        raise ApiError(Cause.CONFLICT, str(problem)) from problem


def _preview(
    workspace: Workspace, person: Person, corpus: Corpus, body: AskedChange
) -> preview.Preview:
    change = as_change(body.change)
    if not body.unknown_ids:
        check_ids_are_known(workspace, corpus, change)
    if isinstance(change, RenameType | MergeConcepts):
        if body.search or body.without:
            raise CuralinkError(f"{change.do} is for the whole corpus; leave `search` out.")
        make = preview.preview_renaming if isinstance(change, RenameType) else preview.preview_merge
        return make(workspace, person, corpus, change.old, change.new)
    if body.search is None:
        raise CuralinkError(f"{change.do} changes the hits of a `search`; give one.")
    found, without = body.search.run(workspace, person, corpus), set(body.without)
    check_size(len(found.hits) - len(without))
    hits = [hit for hit in found.hits if hit.key not in without]
    reach = preview.Reach(body.test_split, body.lose_relations)
    return preview.preview_change(workspace, person, corpus, change, found, hits, reach)
