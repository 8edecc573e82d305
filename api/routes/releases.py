"""Freezing, exporting, comparing and checking a corpus's releases."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from api.errors import ApiError, Cause
from api.parameters import (
    WHOLE,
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
    Writing,
)
from api.routes.files import FILE_AS_ANSWER, Extension, file_answer, scratch_folder
from api.routes.jobs import JobId
from core.corpus.documents import Split
from core.formats.tables import spreadsheets
from core.releases.changes import ChangeKind
from core.releases.sampling import Accuracy, SampleVerdict
from db.releases.releases import CorpusRelease
from workflows.api.lookups import Page, named_corpus
from workflows.curation.conflicts import UnseenChangeError
from workflows.jobs.queue import start_job
from workflows.releases import changes, export, records, releases, sample
from workflows.releases.jobs import FreezeReleaseJob
from workflows.releases.records import ItemRecord, ReleaseRecord, SheetRecord
from workflows.releases.sheet import data_sheet

router = APIRouter()

_RELEASES = "/corpora/{corpus}/releases"
_RELEASE = _RELEASES + "/{release}"


def _release(
    workspace: OpenWorkspace, person: Holder, corpus: NamedCorpus, release: PathName
) -> CorpusRelease:
    return releases.get_release(workspace, person, corpus, release)


NamedRelease = Annotated[CorpusRelease, Depends(_release)]


def _changes(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    earlier: NamedRelease,
    to: Annotated[Name | None, Query(description="A later release. By default, now.")] = None,
) -> changes.ReleaseChanges:
    later = None if to is None else releases.get_release(workspace, person, corpus, to)
    return changes.changes_since(workspace, person, corpus, earlier, later)


_Compared = Annotated[changes.ReleaseChanges, Depends(_changes)]
_Scratch = Annotated[Path, Depends(scratch_folder)]


class NewRelease(Body):
    name: Name
    predictions: Flag = Field(False, description="Add predictions where a mention has no link.")


class Releases(BaseModel):
    releases: list[ReleaseRecord]


class ReleaseChange(BaseModel):
    change: ChangeKind
    document: str
    split: Split
    mention: int | None
    start: int | None
    end: int | None
    text: str | None
    type: str | None
    before: str
    after: str
    context: str | None


class ReleaseChanges(Paged):
    counts: dict[ChangeKind, int]
    changes: list[ReleaseChange]


class NewSample(Body):
    size: Annotated[int, Field(strict=True, ge=1, le=sample.LARGEST_SAMPLE), WHOLE]


class Sample(Paged):
    accuracy: Accuracy
    items: list[ItemRecord]


class NewVerdict(Body):
    verdict: SampleVerdict
    seen: Id = Field(0, description="The item's `seen`, as you read it.")


@router.get(_RELEASES)
def list_releases(workspace: OpenWorkspace, person: Holder, corpus: NamedCorpus) -> Releases:
    """List the releases, newest first, with their files' checksums."""
    listed = releases.list_releases(workspace, person, corpus)
    return Releases(releases=[records.release_record(workspace, person, one) for one in listed])


@router.post(_RELEASES, status_code=202)
def freeze_release(
    workspace: OpenWorkspace, person: Holder, write: Writing, corpus: PathName, body: NewRelease
) -> JobId:
    """Start a job that freezes the curated state."""
    key, named = write.key(body), named_corpus(workspace, corpus)
    job = FreezeReleaseJob(
        corpora=[named.name],
        release=releases.free_name(workspace, person, named, body.name),
        curator=person.name,
        with_predictions=body.predictions,
    )
    return JobId(job=start_job(workspace, person, job, key=key))


@router.delete(_RELEASE)
def delete_release(
    workspace: OpenWorkspace, person: Holder, write: Writing, corpus: PathName, release: PathName
) -> SavedAction:
    """Delete a release, as an action that can be undone."""
    key = write.key()
    named = releases.get_release(workspace, person, named_corpus(workspace, corpus), release)
    return SavedAction(action=releases.delete_release(workspace, person, named, key))


@router.get(f"{_RELEASE}/export", response_class=StreamingResponse, responses=FILE_AS_ANSWER)
def export_release(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    named: NamedRelease,
    folder: _Scratch,
    format: Extension = "json",
    split: Split | None = None,
) -> StreamingResponse:
    """Give one of a release's files, with the bytes that were frozen."""
    path = folder / f"{export.file_stem(named, split)}.{format}"
    file = export.export_release(workspace, person, corpus, named, path, split=split)
    return file_answer(path, file.warnings)


@router.get(f"{_RELEASE}/changes")
def list_changes(
    workspace: OpenWorkspace,
    found: _Compared,
    kind: ChangeKind | None = None,
    cursor: Cursor = 0,
    limit: PageSize = 100,
) -> ReleaseChanges:
    """List what has changed. A cursor is a position, so work meanwhile may shift the pages."""
    chosen = [change for change in found.changes if kind in (None, change.kind)]
    rows = changes.change_rows(workspace, found, chosen[cursor : cursor + limit])
    return ReleaseChanges(
        counts=found.counts,
        changes=[
            ReleaseChange.model_validate(dict(zip(changes.COLUMNS, row, strict=True)))
            for row in rows
        ],
        next=cursor + limit if cursor + limit < len(chosen) else None,
    )


@router.get(f"{_RELEASE}/changes/table", response_class=StreamingResponse, responses=FILE_AS_ANSWER)
def export_changes(
    workspace: OpenWorkspace,
    named: NamedRelease,
    found: _Compared,
    folder: _Scratch,
    format: Literal["csv", "tsv", "xlsx"] = "csv",
) -> StreamingResponse:
    """Give all the changes as a table."""
    path = folder / f"{export.file_stem(named, 'changes')}.{format}"
    rows = changes.change_rows(workspace, found, found.changes)
    spreadsheets.write_table(path, changes.COLUMNS, rows)
    return file_answer(path, [])


@router.get(f"{_RELEASE}/sheet")
def read_sheet(workspace: OpenWorkspace, person: Holder, named: NamedRelease) -> SheetRecord:
    """Give the data sheet, as figures and as Markdown."""
    return SheetRecord.of(data_sheet(workspace, person, named))


@router.get(f"{_RELEASE}/sample")
def read_sample(
    workspace: OpenWorkspace,
    person: Holder,
    corpus: NamedCorpus,
    named: NamedRelease,
    cursor: Cursor = 0,
    limit: PageSize = 100,
) -> Sample:
    """List the sample in its fixed order, with the accuracy that its verdicts give."""
    drawn = sample.open_sample(workspace, person, corpus, named)
    page = Page.of(drawn.items[cursor:], limit, lambda item: item.position + 1)
    items = records.item_records(workspace, named, drawn, page.items)
    return Sample(accuracy=drawn.accuracy, items=items, next=page.next)


@router.post(f"{_RELEASE}/sample", status_code=201)
def draw_sample(
    workspace: OpenWorkspace,
    person: Holder,
    write: Writing,
    corpus: PathName,
    release: PathName,
    body: NewSample,
) -> SavedAction:
    """Draw the sample, or extend it to this size."""
    key, of = write.key(body), named_corpus(workspace, corpus)
    named = releases.get_release(workspace, person, of, release)
    return SavedAction(action=sample.draw_sample(workspace, person, of, named, body.size, key))


@router.post(_RELEASE + "/sample/{mention}", status_code=201)
def judge_mention(
    workspace: OpenWorkspace,
    person: Holder,
    write: Writing,
    corpus: PathName,
    release: PathName,
    mention: PathId,
    body: NewVerdict,
) -> SavedAction:
    """Give a verdict on a mention of the sample."""
    key, of = write.key(body), named_corpus(workspace, corpus)
    named = releases.get_release(workspace, person, of, release)
    try:
        action = sample.judge_mention(
            workspace, person, of, named, mention, body.verdict, body.seen, key
        )
    except UnseenChangeError as conflict:
        advice = f"Send `seen` {conflict.action} to overrule it."
        raise ApiError(Cause.CONFLICT, f"{conflict} {advice}") from conflict
    return SavedAction(action=action)
