"""Linking, annotating, suggesting and searching. Nothing is stored."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, StringConstraints

from api import limits
from api.errors import ApiError, Cause
from api.parameters import WHOLE, Body, Flag, Holder, Name, NamedCorpus, OpenWorkspace, PathName
from api.tasks import AnnotateTask, RankingTask, Task
from core.annotation.records import Candidate, Mention, Suggestion
from core.formats.term_files import LONGEST_TERM
from core.linking.interface import ALTERNATIVES
from db.vocabularies.vocabularies import Vocabulary
from workflows.api.lookups import named_vocabulary
from workflows.corpora.corpora import corpus_vocabularies
from workflows.vocabularies.concepts import describe_concepts, search_concepts
from workflows.workspace.workspace import Workspace

router = APIRouter()

_Term = Annotated[str, StringConstraints(max_length=LONGEST_TERM)]
_Text = Annotated[str, StringConstraints(max_length=limits.TEXT_CHARACTERS)]
_Limit = Annotated[int, Field(strict=True, ge=1, le=limits.ALTERNATIVES), WHOLE]
_Words = Annotated[str, Query(min_length=1, max_length=300, description="A name, or an id.")]
_MostHits = Annotated[int, Query(ge=1, le=limits.ALTERNATIVES)]


class LinkRequest(Body):
    texts: list[_Term] = Field(max_length=limits.TEXTS, examples=[["renal and hepatic failure"]])
    type: Name | None = Field(None, description="By default, all the corpus's types compete.")
    limit: _Limit = ALTERNATIVES


class AnnotateRequest(Body):
    texts: list[_Text] = Field(max_length=limits.TEXTS, examples=[["Lithium caused a tremor."]])
    types: list[Name] = Field([], max_length=100, description="By default, all.")
    nested: Flag | None = Field(None, description="By default, as the corpus does.")


class SuggestRequest(Body):
    texts: list[_Term] = Field(max_length=limits.TERMS_TO_SUGGEST_FOR, examples=[["sore liver"]])
    type: Name | None = None
    limit: _Limit = ALTERNATIVES


class LinkedText(BaseModel):
    candidates: list[Candidate]


class Links(BaseModel):
    model: str
    results: list[LinkedText]


class AnnotatedText(BaseModel):
    mentions: list[Mention]


class Annotations(BaseModel):
    model: str
    documents: list[AnnotatedText]


class SuggestedFor(BaseModel):
    suggestions: list[Suggestion]


class Suggested(BaseModel):
    results: list[SuggestedFor]


class Hit(BaseModel):
    id: str
    name: str
    matched: str
    definition: str


class Hits(BaseModel):
    concepts: list[Hit]


@router.post("/corpora/{corpus}/link", response_model=Links)
async def link(request: Request, person: Holder, corpus: PathName, body: LinkRequest) -> Response:
    """Rank the concepts that each text, taken as one mention, may mean."""
    return await _run(request, RankingTask(kind="link", person=person, corpus=corpus, **dict(body)))


@router.post("/corpora/{corpus}/annotate", response_model=Annotations)
async def annotate(
    request: Request, person: Holder, corpus: PathName, body: AnnotateRequest
) -> Response:
    """Find the mentions in each text, and link them."""
    if (length := sum(map(len, body.texts))) > limits.TEXT_CHARACTERS:
        raise ApiError(
            Cause.TOO_LARGE,
            f"The texts have {length:,} characters together, and the limit is "
            f"{limits.TEXT_CHARACTERS:,}; send them in several requests.",
        )
    return await _run(request, AnnotateTask(person=person, corpus=corpus, **dict(body)))


@router.post("/corpora/{corpus}/suggest", response_model=Suggested)
async def suggest(
    request: Request, person: Holder, corpus: PathName, body: SuggestRequest
) -> Response:
    """Rank the concepts of which each term may be a synonym."""
    task = RankingTask(kind="suggest", person=person, corpus=corpus, **dict(body))
    return await _run(request, task)


@router.get("/corpora/{corpus}/search")
def search_corpus_concepts(
    workspace: OpenWorkspace,
    corpus: NamedCorpus,
    q: _Words,
    type: Name | None = None,
    limit: _MostHits = 12,
) -> Hits:
    """Search the corpus's vocabularies, as Review's search box does."""
    return _search(workspace, corpus_vocabularies(workspace, corpus), type, q, limit)


@router.get("/vocabularies/{vocabulary}/search")
def search_vocabulary(
    workspace: OpenWorkspace, vocabulary: PathName, q: _Words, limit: _MostHits = 12
) -> Hits:
    """Search one vocabulary."""
    return _search(workspace, [named_vocabulary(workspace, vocabulary)], None, q, limit)


async def _run(request: Request, task: Task) -> Response:
    answer: Response = await request.app.state.models.run(request, task)
    return answer


def _search(
    workspace: Workspace, vocabularies: list[Vocabulary], type_: str | None, words: str, limit: int
) -> Hits:
    named = [vocabulary for vocabulary in vocabularies if vocabulary.name_count]
    hits = search_concepts(workspace, named, type_, words, limit)
    concepts = describe_concepts(workspace, named, (hit.concept for hit in hits))
    return Hits(
        concepts=[
            Hit(
                id=found.spelling, name=found.name, matched=hit.matched, definition=found.definition
            )
            for hit in hits
            if (found := concepts.get(hit.concept))
        ]
    )
