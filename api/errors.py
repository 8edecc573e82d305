"""Turns whatever goes wrong into a JSON body with its cause."""

import json
import logging
import os
import sys
import tempfile
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from core.curation.decisions import Verdict
from core.errors import CuralinkError
from db.database import MovedError, StorageError
from workflows.api.idempotency import ReusedKeyError
from workflows.api.lookups import NotFoundError
from workflows.curation.conflicts import ConflictError, UnseenChangeError
from workflows.teams.policy import AccessError
from workflows.teams.tokens import UnknownTokenError
from workflows.workspace.workspace import (
    APP_FOLDER,
    disk_full_message,
    is_disk_full,
    workspace_folder,
)

logger = logging.getLogger(__name__)


class Cause(StrEnum):
    REFUSED = "refused"
    UNKNOWN_TOKEN = "unknown_token"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    WRONG_METHOD = "wrong_method"
    CONFLICT = "conflict"
    REUSED_KEY = "reused_key"
    TOO_LARGE = "too_large"
    NOT_JSON = "not_json"
    INVALID = "invalid"
    FAULT = "fault"
    UNAVAILABLE = "unavailable"


STATUS = {
    Cause.REFUSED: 400,
    Cause.UNKNOWN_TOKEN: 401,
    Cause.FORBIDDEN: 403,
    Cause.NOT_FOUND: 404,
    Cause.WRONG_METHOD: 405,
    Cause.CONFLICT: 409,
    Cause.REUSED_KEY: 409,
    Cause.TOO_LARGE: 413,
    Cause.NOT_JSON: 415,
    Cause.INVALID: 422,
    Cause.FAULT: 500,
    Cause.UNAVAILABLE: 503,
}
_CAUSES = {
    UnknownTokenError: Cause.UNKNOWN_TOKEN,
    AccessError: Cause.FORBIDDEN,
    NotFoundError: Cause.NOT_FOUND,
    ReusedKeyError: Cause.REUSED_KEY,
    MovedError: Cause.UNAVAILABLE,
}


class Conflict(BaseModel):
    """The newest decision that the request hadn't seen."""

    mention: int | None = Field(None, description="With `verdict` and `ids`, for a link or words.")
    curator: str
    verdict: Verdict | None = None
    ids: list[str] | None = None
    seen: int = Field(description="Send the request again with this `seen` to overrule it.")


class Error(BaseModel):
    error: Cause
    message: str = Field(description="One line with the cause and the fix.")
    conflict: Conflict | None = None


@dataclass
class ApiError(Exception):
    cause: Cause
    message: str
    conflict: Conflict | None = None
    headers: dict[str, str] = field(default_factory=dict)

    def body(self) -> str:
        """Write it in ASCII, since a message may quote half a character."""
        body: dict[str, Any] = {"error": self.cause, "message": self.message}
        return json.dumps(body | ({"conflict": dict(self.conflict)} if self.conflict else {}))


def explained(problem: Exception) -> ApiError:
    """Say what a caller may know of a problem, and log the rest."""
    if isinstance(problem, ApiError):
        return problem
    if isinstance(problem, ConflictError):
        return ApiError(Cause.CONFLICT, str(problem), _conflict(problem))
    if isinstance(problem, UnseenChangeError):
        unseen = Conflict(mention=None, curator=problem.curator, seen=problem.action)
        return ApiError(Cause.CONFLICT, str(problem), unseen)
    for kind, cause in _CAUSES.items():
        if isinstance(problem, kind):
            return ApiError(cause, str(problem))
    if isinstance(problem, StorageError):
        return unavailable(problem)
    if isinstance(problem, CuralinkError):
        return ApiError(Cause.REFUSED, without_paths(str(problem)))
    if is_disk_full(problem):
        return ApiError(Cause.UNAVAILABLE, disk_full_message("the server's files"))
    logger.error("A request failed", exc_info=problem)
    return ApiError(Cause.FAULT, "The server failed on this request; its log has the cause.")


def unavailable(problem: CuralinkError) -> ApiError:
    """Keep the message for the log: it names the database's file or address."""
    logger.error("%s", problem)
    return ApiError(
        Cause.UNAVAILABLE,
        "The workspace's database can't be used now: it may be busy, full or out of reach. The "
        "server's log says which.",
    )


def without_paths(text: str) -> str:
    """Replace the server's own folders in a message."""
    folders = {
        str(Path("~").expanduser()): "<home>",
        tempfile.gettempdir(): "<temporary>",
        sys.prefix: "<python>",
        str(APP_FOLDER): "<curalink>",
    }
    text = text.replace(str(workspace_folder(None)), "<workspace>")
    for folder in sorted(folders, key=len, reverse=True):
        text = text.replace(f"{folder}{os.sep}", f"{folders[folder]}{os.sep}")
    return text


def _conflict(error: ConflictError) -> Conflict:
    theirs, link = error.newest, error.newest.decision.label.link
    return Conflict(
        mention=error.mention.id,
        curator=theirs.curator,
        verdict=theirs.decision.verdict,
        ids=None if link is None else list(link),
        seen=theirs.counts_since,
    )
