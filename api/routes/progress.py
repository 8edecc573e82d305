"""A corpus's progress."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from api.parameters import Holder, Name, NamedCorpus, OpenWorkspace
from workflows.project.progress import DayOfWork, daily_progress, named_zone

router = APIRouter()


class Progress(BaseModel):
    days: list[DayOfWork]


@router.get("/corpora/{corpus}/progress")
def read_progress(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    time_zone: Annotated[Name, Query(description="Such as Europe/Berlin.")] = "UTC",
) -> Progress:
    """Count the decisions and the finished documents that stand, by day and curator."""
    return Progress(days=daily_progress(workspace, person, corpus, named_zone(time_zone)))
