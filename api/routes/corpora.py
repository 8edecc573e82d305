"""Reading: the caller, vocabularies, corpora and documents."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from api.annotations import Comment, Relation, Statement, SuggestedRelation
from api.labels import Linked
from api.parameters import Cursor, Holder, NamedCorpus, OpenWorkspace, Paged, PageSize, PathName
from core.corpus.documents import Split
from core.corpus.offsets import Span
from core.curation.decisions import Verdict
from core.curation.teams import TeamRole
from core.vocabulary.concepts import Concept
from db.corpora.corpora import Corpus
from workflows.api import documents
from workflows.api.documents import VisibleMention
from workflows.api.lookups import Page
from workflows.corpora import corpora
from workflows.corpora.statistics import corpus_statistics
from workflows.curation.document_status import Status
from workflows.vocabularies import vocabularies
from workflows.workspace.workspace import Workspace

router = APIRouter()


class Me(BaseModel):
    name: str
    role: TeamRole


class VocabularySummary(BaseModel):
    name: str
    types: list[str]
    concepts: int


class Vocabularies(BaseModel):
    vocabularies: list[VocabularySummary]


class CorpusSummary(BaseModel):
    name: str
    vocabularies: list[str]
    active_model: int | None


class Corpora(Paged):
    corpora: list[CorpusSummary]


class CorpusDetails(CorpusSummary):
    statistics: dict[str, Any] = Field(description="The figures of `curalink corpus stats`.")


class DocumentSummary(BaseModel):
    id: str
    title: str
    split: Split
    status: Status
    mentions: int
    decided: int


class Documents(Paged):
    documents: list[DocumentSummary]


class Passage(BaseModel):
    start: int
    text: str
    section: str


class Prediction(Linked):
    confidence: float
    from_decision: bool = Field(description="A curator chose it for the same words elsewhere.")


class StoredMention(Linked):
    id: int
    start: int
    end: int
    fragments: list[Span]
    text: str
    type: str
    suggested: bool = Field(description="It was found or offered, and nobody has worked on it.")
    verdict: Verdict | None = Field(description="Null while it is undecided.")
    curator: str | None
    action: int | None
    note: str | None
    candidates: list[Prediction]
    attributes: dict[str, str]
    suggested_attributes: list[str] = Field(description="With `predictions`; none is stored.")
    comments: list[Comment]


class Document(BaseModel):
    id: str
    split: Split
    passages: list[Passage]
    mentions: list[StoredMention]
    relations: list[Relation]
    suggested_relations: list[SuggestedRelation] = Field(description="With `predictions`.")
    model: int | None
    seen: int = Field(description="Send it with a decision, to learn of a conflict.")
    blind: bool = Field(description="You annotate it blind, and see only your own decisions.")
    locked: bool = Field(description="Others annotate it blind, so you can only read it.")


@router.get("/me")
def who_am_i(person: Holder) -> Me:
    """Name the person that the token acts as."""
    return Me.model_validate(person, from_attributes=True)


@router.get("/vocabularies")
def list_vocabularies(workspace: OpenWorkspace) -> Vocabularies:
    return Vocabularies(
        vocabularies=[
            VocabularySummary(name=v.name, types=list(v.types), concepts=v.concept_count)
            for v in vocabularies.list_vocabularies(workspace)
        ]
    )


@router.get("/corpora")
def list_corpora(workspace: OpenWorkspace, cursor: Cursor = 0, limit: PageSize = 100) -> Corpora:
    """List the corpora, oldest first."""
    by_id = {corpus.id: corpus for corpus in corpora.list_corpora(workspace) if corpus.id > cursor}
    page = Page.of(sorted(by_id), limit, int)
    return Corpora(corpora=[_summary(workspace, by_id[key]) for key in page.items], next=page.next)


@router.get("/corpora/{corpus}")
def read_corpus(workspace: OpenWorkspace, person: Holder, corpus: NamedCorpus) -> CorpusDetails:
    statistics = corpus_statistics(workspace, person, corpus)
    return CorpusDetails(**dict(_summary(workspace, corpus)), statistics=statistics)


@router.get("/corpora/{corpus}/documents")
def list_documents(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    split: Split | None = None,
    cursor: Cursor = 0,
    limit: PageSize = 100,
) -> Documents:
    """List the documents, in the order of their import."""
    page = documents.list_documents(workspace, person, corpus, split, cursor, limit)
    summaries = [
        DocumentSummary(
            id=status.entry.name,
            title=status.entry.title,
            split=status.entry.split,
            status=status.status,
            mentions=status.mentions,
            decided=status.decided,
        )
        for status in page.items
    ]
    return Documents(documents=summaries, next=page.next)


@router.get("/corpora/{corpus}/documents/{document}")
def read_document(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    document: PathName,
    predictions: bool = False,
) -> Document:
    """Give a document's text and curated state. `predictions` adds each mention's candidates."""
    read = documents.read_document(
        workspace, person, corpus, document, with_predictions=predictions
    )
    return Document(
        id=read.entry.name,
        split=read.entry.split,
        passages=[Passage(start=b.start, text=b.text, section=b.section) for b in read.blocks],
        mentions=[_mention(mention, read.concepts) for mention in read.mentions],
        relations=[
            Relation(**dict(view) | dict(Statement.of(view, read.concepts)))
            for view in read.relations
        ],
        suggested_relations=[
            SuggestedRelation(**dict(view) | dict(Statement.of(view, read.concepts)))
            for view in read.suggested_relations
        ],
        model=corpus.active_model,
        seen=read.seen,
        blind=read.blind,
        locked=read.locked,
    )


def _summary(workspace: Workspace, corpus: Corpus) -> CorpusSummary:
    return CorpusSummary(
        name=corpus.name,
        vocabularies=[v.name for v in corpora.corpus_vocabularies(workspace, corpus)],
        active_model=corpus.active_model,
    )


def _mention(visible: VisibleMention, concepts: Mapping[str, Concept]) -> StoredMention:
    stored, curated = visible.stored, visible.stored.curated
    latest = stored.unsure or (stored.decided if stored.is_decided else None)
    return StoredMention(
        **dict(Linked.of(visible.label.link, visible.label.parts, concepts)),
        id=stored.id,
        start=curated.start,
        end=curated.end,
        fragments=list(curated.fragments),
        text=curated.text,
        type=curated.type,
        suggested=stored.is_suggestion,
        verdict=latest.decision.verdict if latest else None,
        curator=latest.curator if latest else None,
        action=latest.action if latest else None,
        note=latest.decision.note if latest else None,
        candidates=[
            Prediction(
                **dict(Linked.of(candidate.link, candidate.parts, concepts)),
                confidence=candidate.confidence,
                from_decision=candidate.decided,
            )
            for candidate in visible.prediction
        ],
        attributes=dict(visible.attributes),
        suggested_attributes=list(visible.suggested_attributes),
        comments=[Comment(**dict(comment)) for comment in visible.comments],
    )
