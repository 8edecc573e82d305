"""Import and export. A file is the body of the request, or of the answer."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from api.errors import without_paths
from api.parameters import Holder, Name, OpenWorkspace, PathName, Write, Writing
from api.routes.jobs import JobId
from api.tasks import ExportTask
from core.corpus.documents import Split
from core.curation.teams import Person
from core.errors import CuralinkError
from workflows.corpora.import_names import OnConflict
from workflows.corpora.jobs import ImportCorpusJob
from workflows.jobs.job_uploads import UploadJob
from workflows.jobs.queue import start_job
from workflows.vocabularies.jobs import ImportVocabularyJob
from workflows.workspace.workspace import Workspace

router = APIRouter()

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_FILE_AS_BODY = {"requestBody": {"required": True, "content": _BYTES}}
_WARNINGS = "Curalink-Warnings"
FILE_AS_ANSWER: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The file.",
        "content": _BYTES,
        "headers": {
            _WARNINGS: {
                "description": "A JSON list of what the file leaves out.",
                "schema": {"type": "string"},
            }
        },
    }
}
_CHUNK_BYTES = 1 << 20

_FileName = Annotated[
    str, Query(min_length=1, max_length=200, description="What to call the body, such as dev.xml.")
]
Extension = Literal["xml", "json", "pubtator", "jsonl", "conll", "zip", "csv", "tsv", "xlsx"]


def scratch_folder() -> Iterator[Path]:
    """It is deleted once the answer has been sent, or has failed."""
    with tempfile.TemporaryDirectory(prefix="curalink-") as folder:
        yield Path(folder)


@router.post("/corpora/{corpus}/import", status_code=202, openapi_extra=_FILE_AS_BODY)
async def import_documents(
    workspace: OpenWorkspace,
    person: Holder,
    write: Writing,
    corpus: PathName,
    filename: _FileName,
    split: Split | None = None,
    on_conflict: OnConflict = OnConflict.STOP,
    partly_annotated: bool = False,
    id_infon: Name | None = None,
) -> JobId:
    """Start a job that adds a file's or an archive's documents. A new corpus is created."""
    job = ImportCorpusJob(
        name=corpus,
        split=split,
        on_conflict=on_conflict,
        partly_annotated=partly_annotated,
        id_infon=id_infon,
    )
    return await _start_with_body(workspace, person, write, job, filename)


@router.post("/vocabularies/{vocabulary}/import", status_code=202, openapi_extra=_FILE_AS_BODY)
async def import_vocabulary(
    workspace: OpenWorkspace,
    person: Holder,
    write: Writing,
    vocabulary: PathName,
    filename: _FileName,
    type: Annotated[list[Name], Query(default_factory=list, max_length=100)],
) -> JobId:
    """Start a job that loads a vocabulary for the entity types, or its new release."""
    job = ImportVocabularyJob(name=vocabulary, types=type)
    return await _start_with_body(workspace, person, write, job, filename)


@router.get("/corpora/{corpus}/export", response_class=StreamingResponse, responses=FILE_AS_ANSWER)
async def export_corpus(
    request: Request,
    person: Holder,
    folder: Annotated[Path, Depends(scratch_folder)],
    corpus: PathName,
    format: Extension = "json",
    split: Split | None = None,
    predictions: bool = False,
    comments: bool = False,
    annotator: Name | None = None,
) -> StreamingResponse:
    """Give the curated state, or an annotator's blind work, as `curalink corpus export` does."""
    stem = re.sub(r"[^\w-]+", "_", corpus[:100], flags=re.ASCII)
    path = folder / f"{stem}{f'-{split}' if split else ''}.{format}"
    task = ExportTask(
        person=person,
        corpus=corpus,
        path=path,
        split=split,
        predictions=predictions,
        comments=comments,
        annotator_name=annotator,
    )
    return file_answer(path, json.loads((await request.app.state.exports.run(request, task)).body))


def file_answer(path: Path, warnings: Sequence[str]) -> StreamingResponse:
    headers = {
        "Content-Disposition": f'attachment; filename="{path.name}"',
        "Content-Length": str(path.stat().st_size),
        _WARNINGS: json.dumps([without_paths(warning) for warning in warnings]),
    }
    return StreamingResponse(_chunks(path), headers=headers, media_type="application/octet-stream")


async def _start_with_body(
    workspace: Workspace, person: Person, write: Write, job: UploadJob, filename: str
) -> JobId:
    # Before the body is read, which may be large.
    job.authorize(workspace, person)
    if write.request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise CuralinkError("Send the file itself as the body, as curl's --data-binary does.")
    with tempfile.TemporaryFile(dir=workspace.uploads) as body:
        async for chunk in write.request.stream():
            await run_in_threadpool(body.write, chunk)
        if not body.tell():
            raise CuralinkError("The body is empty; send the file as the body.")
        return await run_in_threadpool(_start, workspace, person, write, job, (filename, body))


def _start(
    workspace: Workspace,
    person: Person,
    write: Write,
    job: UploadJob,
    upload: tuple[str, IO[bytes]],
) -> JobId:
    body, digest = upload[1], hashlib.sha256()
    body.seek(0)
    while chunk := body.read(_CHUNK_BYTES):
        digest.update(chunk)
    return JobId(job=start_job(workspace, person, job, [upload], key=write.key(digest.hexdigest())))


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
