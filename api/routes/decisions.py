"""Making, listing and undoing decisions and edits."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from api.labels import Linked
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
    SavedAction,
    Seen,
    Utc,
    Writing,
    api_curator,
)
from core.corpus.offsets import Span
from core.curation.decisions import Verdict
from core.errors import CuralinkError
from core.vocabulary.identifiers import Link, parse_link, split_ids
from db.curation.actions import ActionKind
from workflows.api import history
from workflows.api.documents import linked_concepts
from workflows.api.lookups import named_corpus
from workflows.curation.decide import LONGEST_NOTE, DecisionRequest

router = APIRouter()

_Fragments = Annotated[
    list[tuple[Id, Id]],
    Field(min_length=1, max_length=50, description="The start and end of each run of words."),
    Field(examples=[[[0, 4]]]),
]
_Ids = Annotated[list[Annotated[str, StringConstraints(max_length=300)]], Field(max_length=50)]
_NEED_IDS = (Verdict.ACCEPT, Verdict.CHOOSE, Verdict.ONE_ENTITY, Verdict.NOT_COMPOSITE)
_TAKE_PARTS = (Verdict.ACCEPT, Verdict.CHOOSE, Verdict.SPLIT)


class NewPart(Body):
    fragments: _Fragments
    ids: _Ids


class NewDecision(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"mention": 1, "verdict": "choose", "ids": ["D003693"]}]}
    )

    mention: Id
    verdict: Literal[
        Verdict.ACCEPT,
        Verdict.CHOOSE,
        Verdict.KEEP,
        Verdict.NO_CONCEPT,
        Verdict.SPLIT,
        Verdict.ONE_ENTITY,
        Verdict.NOT_COMPOSITE,
        Verdict.NOT_ENTITY,
        Verdict.UNSURE,
    ]
    ids: _Ids = Field([], description="For accept, choose, one_entity and not_composite.")
    parts: list[NewPart] = Field([], max_length=50, description="For split, accept and choose.")
    note: str = Field("", max_length=LONGEST_NOTE, description="For unsure.")
    everywhere: Flag = Field(False, description="Also for unreviewed repeats in other documents.")
    unknown_ids: Flag = Field(False, description="Store ids that the vocabularies lack, too.")
    model: Id | None = Field(None, description="The version whose prediction was looked at.")
    seen: Seen = 0

    def request(self) -> DecisionRequest:
        """Refuse a field that the verdict would ignore, and a link to nothing."""
        verdict, link = self.verdict, _link(self.ids)
        parts = [(tuple(part.fragments), _link(part.ids)) for part in self.parts]
        if verdict in _NEED_IDS and not link:
            raise CuralinkError(f"The verdict {verdict} needs `ids`; for none, give no_concept.")
        for name, is_taken in (
            ("ids", verdict in _NEED_IDS),
            ("parts", verdict in _TAKE_PARTS),
            ("note", verdict is Verdict.UNSURE),
        ):
            if getattr(self, name) and not is_taken:
                raise CuralinkError(f"The verdict {verdict} takes no `{name}`; leave that out.")
        if len(parts) == 1:
            raise CuralinkError("A composite has two parts or more; leave `parts` out.")
        if link and parts and set(link) != {concept for _, ids in parts for concept in ids}:
            raise CuralinkError("The parts' ids must together be the mention's `ids`.")
        note = " ".join(self.note.split())
        if not note.isprintable():
            raise CuralinkError("The note has a character that can't be shown; remove it.")
        return DecisionRequest(
            self.mention, verdict, link, parts, self.model, note=note, everywhere=self.everywhere
        )


class NewMention(Body):
    type: Name
    fragments: _Fragments


class MentionChange(Body):
    type: Name | None = None
    fragments: _Fragments | None = None
    seen: Seen = 0


class SavedMention(SavedAction):
    mention: int


class Decision(Linked):
    id: int
    action: int
    curator: str
    created_at: Utc
    document: str
    mention: int
    text: str
    verdict: Verdict
    note: str | None
    new_type: str | None
    new_fragments: list[Span] | None
    new_attributes: dict[str, str | None] | None
    bulk: bool = Field(description="Nobody looked at this very mention.")
    blind: bool
    undone: bool


class Decisions(Paged):
    decisions: list[Decision]


class Action(BaseModel):
    id: int
    kind: ActionKind
    summary: str
    curator: str
    created_at: Utc
    document: str | None = Field(validation_alias="document_name")
    blind: bool = Field(validation_alias="private")
    undone: bool
    undoes: int | None


class Actions(Paged):
    actions: list[Action]


@router.get("/corpora/{corpus}/decisions")
def list_decisions(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    cursor: Cursor = 0,
    limit: PageSize = 100,
) -> Decisions:
    """List the decisions, oldest first. Any decision's id serves as a cursor."""
    page = history.list_decisions(workspace, person, corpus, cursor, limit)
    labels = [logged.decision.label for logged in page.items]
    concepts = linked_concepts(workspace, corpus, ((label.link, label.parts) for label in labels))
    decisions = [
        Decision(
            **dict(Linked.of(made.label.link, made.label.parts, concepts)),
            id=logged.id,
            action=logged.action,
            curator=logged.curator,
            created_at=logged.created_at,
            document=logged.document,
            mention=logged.mention,
            text=logged.text,
            verdict=made.verdict,
            note=made.note,
            new_type=made.new_type,
            new_fragments=list(made.new_words.fragments) if made.new_words else None,
            new_attributes=dict(made.new_attributes) if made.new_attributes else None,
            bulk=made.bulk,
            blind=logged.private,
            undone=logged.undone,
        )
        for logged in page.items
        for made in [logged.decision]
    ]
    return Decisions(decisions=decisions, next=page.next)


@router.get("/corpora/{corpus}/history")
def list_actions(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    cursor: Cursor = 0,
    limit: PageSize = 100,
) -> Actions:
    """List the actions that the History screen has, newest first."""
    page = history.list_actions(workspace, person, corpus, cursor, limit)
    actions = [Action.model_validate(action, from_attributes=True) for action in page.items]
    return Actions(actions=actions, next=page.next)


@router.post("/corpora/{corpus}/decisions", status_code=201)
def decide(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, body: NewDecision
) -> SavedMention:
    """Give a mention a verdict."""
    curator = api_curator(write, body)
    named = named_corpus(workspace, corpus)
    return SavedMention(**curator.decide(named, body.request(), body.seen, body.unknown_ids))


@router.post("/corpora/{corpus}/documents/{document}/mentions", status_code=201)
def add_mention(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, document: PathName, body: NewMention
) -> SavedMention:
    """Add a mention. As in Review, its words are then offered where else they stand."""
    curator = api_curator(write, body)
    saved = curator.add_mention(
        named_corpus(workspace, corpus), document, body.type, body.fragments
    )
    return SavedMention(**saved)


@router.patch("/corpora/{corpus}/mentions/{mention}")
def change_mention(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, mention: PathId, body: MentionChange
) -> SavedMention:
    """Give a mention another type, other words, or both."""
    curator, named = api_curator(write, body), named_corpus(workspace, corpus)
    return SavedMention(**curator.reshape(named, mention, body.type, body.fragments, body.seen))


@router.post("/corpora/{corpus}/documents/{document}/done")
def mark_done(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, document: PathName
) -> SavedAction:
    return SavedAction(
        **api_curator(write).mark(named_corpus(workspace, corpus), document, done=True)
    )


@router.post("/corpora/{corpus}/documents/{document}/reopen")
def reopen(
    workspace: OpenWorkspace, write: Writing, corpus: PathName, document: PathName
) -> SavedAction:
    """Take a document's mark as done away."""
    return SavedAction(
        **api_curator(write).mark(named_corpus(workspace, corpus), document, done=False)
    )


@router.post("/actions/{action}/undo")
def undo(write: Writing, action: PathId) -> SavedAction:
    """Take an action back. Earlier and later ones still count."""
    return SavedAction(**api_curator(write).undo(action, redo=False))


@router.post("/actions/{action}/restore")
def restore(write: Writing, action: PathId) -> SavedAction:
    """Make an undone action count again."""
    return SavedAction(**api_curator(write).undo(action, redo=True))


def _link(ids: list[str]) -> Link:
    for written in ids:
        if not written.isprintable() or split_ids(written) != [written.strip()]:
            raise CuralinkError(f"{written!r} isn't one id; give each as an item of the list.")
    return parse_link(ids) or ()
