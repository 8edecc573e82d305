"""What many routes take: the caller, names in the path, texts, pages and the idempotency key."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Header, Path, Query, Request
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

from api import limits
from core.curation.teams import Person
from db.corpora.corpora import Corpus
from workflows.api.curator import ApiCurator
from workflows.api.idempotency import WriteKey
from workflows.api.lookups import named_corpus
from workflows.workspace.workspace import Workspace

_LARGEST_ID = 2**31 - 1


class Body(BaseModel):
    """A misspelt field is an error, since the request would do something else without it."""

    model_config = ConfigDict(extra="forbid")


def _whole(number: object) -> object:
    return int(number) if isinstance(number, float) and number.is_integer() else number


WHOLE = BeforeValidator(_whole)
"""JSON Schema takes 3.0 for an integer, as pandas writes it; but neither "3" nor true."""
Id = Annotated[int, Field(strict=True, ge=0, le=_LARGEST_ID), WHOLE]
Flag = Annotated[bool, Field(strict=True)]
# Any constraint makes pydantic refuse half a character, which JSON can spell and UTF-8 can't.
Name = Annotated[str, StringConstraints(min_length=1, max_length=100)]
PathId = Annotated[int, Path(ge=0, le=_LARGEST_ID)]
PathName = Annotated[str, Path(description="With `%2F` for a slash."), AfterValidator(unquote)]
Utc = Annotated[datetime, AfterValidator(lambda stored: stored.replace(tzinfo=UTC))]
Cursor = Annotated[int, Query(ge=0, le=_LARGEST_ID, description="The `next` of the page before.")]
PageSize = Annotated[int, Query(ge=1, le=limits.PAGE)]
Seen = Annotated[
    Id, Field(description="The `seen` that you read. Another's newer change gives a conflict.")
]
SeenInQuery = Annotated[int, Query(ge=0, le=_LARGEST_ID, description="The `seen` that you read.")]


class SavedAction(BaseModel):
    action: int = Field(description="Its id in History, by which it is undone.")


class Paged(BaseModel):
    next: int | None = Field(description="The next page's `cursor`. Null on the last page.")


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.state.workspace
    return workspace


async def _person(request: Request) -> Person:
    person: Person = request.state.caller.person
    return person


OpenWorkspace = Annotated[Workspace, Depends(_workspace)]
Holder = Annotated[Person, Depends(_person)]


def _corpus(workspace: OpenWorkspace, corpus: PathName) -> Corpus:
    return named_corpus(workspace, corpus)


NamedCorpus = Annotated[Corpus, Depends(_corpus)]


@dataclass(frozen=True, slots=True)
class Write:
    """A request that changes something."""

    request: Request
    idempotency_key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            pattern=r"^[!-~]{1,200}$",
            description="A repeat with the same key gets the first answer, and doesn't act.",
        ),
    ] = None

    def key(self, content: BaseModel | str = "") -> WriteKey:
        """End the request here if it is a repeat, whatever has become of the things it names."""
        request = self.request
        body = content if isinstance(content, str) else content.model_dump_json()
        query = sorted(request.query_params.multi_items(), key=lambda pair: pair[0])
        asked = ascii((request.method, request.scope["path"], query, body))
        fingerprint = hashlib.sha256(asked.encode()).hexdigest()
        key = WriteKey(request.state.caller.person.name, self.idempotency_key, fingerprint)
        request.state.workspace.database.query(key.check)
        return key


Writing = Annotated[Write, Depends()]


def api_curator(write: Write, body: Body | str = "") -> ApiCurator:
    state = write.request.state
    return ApiCurator(state.workspace, state.caller, write.key(body))
