"""Gives back a release's files, byte for byte."""

import hashlib
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from core.corpus.documents import Split
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.corpora.corpus_files import EXTENSIONS, OutputFormat
from core.formats.corpora.split_names import guess_split
from core.formats.output_files import output_file
from db.corpora.corpora import Corpus
from db.database import Connection
from db.releases import files
from db.releases.files import ReleaseFile
from db.releases.releases import CorpusRelease
from workflows.corpora.export import is_table_path, unnamed_split_warning
from workflows.corpora.export_log import ExportRecorder
from workflows.releases.releases import check_may_read, check_stands, frozen_sheet
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

FORMATS = {
    "xml": "BioC XML",
    "json": "BioC JSON",
    "pubtator": "PubTator",
    "zip": "brat, as a zip",
    "jsonl": "JSON Lines",
    "conll": "CoNLL",
    "csv": "Table of links, CSV",
    "tsv": "Table of links, TSV",
    "xlsx": "Table of links, xlsx",
}
"""What a release is frozen in, by extension."""


def release_files(
    workspace: Workspace, person: Person, release: CorpusRelease
) -> list[ReleaseFile]:
    policy.require(person, Permission.VIEW)
    return list(workspace.database.query(files.listed, release.id).values())


def file_stem(release: CorpusRelease, ending: str | None = None) -> str:
    """Name a file of the release, in ASCII, so that a header can hold the name."""
    words = (frozen_sheet(release).corpus[:50], release.name[:50], ending)
    return re.sub(r"[^\w.-]+|^\.", "_", "-".join(filter(None, words)), flags=re.ASCII)


def file_name(release: CorpusRelease, file: ReleaseFile) -> str:
    return f"{file_stem(release, file.split)}.{file.extension}"


def export_release(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    release: CorpusRelease,
    path: Path,
    *,
    split: Split | None = None,
) -> ReleaseFile:
    """Write the file in the format that the path names. Its warnings include the release's."""
    check_may_read(workspace, person, corpus, release)
    file_format = None if is_table_path(path) else EXTENSIONS[path.suffix.lower()]
    extension = "pubtator" if file_format is OutputFormat.PUBTATOR else path.suffix.lower()[1:]
    check_output(workspace, path)
    sheet = frozen_sheet(release)
    if split and split not in sheet.splits:
        raise CuralinkError(
            f"Release {release.name} has no documents in the {split} split; choose another."
        )
    # A release with nothing but a training set has each format once.
    is_one_part = sheet.splits == [Split.TRAIN]
    wanted = extension, None if is_one_part else split
    with workspace.database.read() as connection:
        check_stands(connection, release)
        listed = files.listed(connection, release.id)
        stored = next((key for key, f in listed.items() if (f.extension, f.split) == wanted), None)
        if stored is None:
            raise CuralinkError(f"Release {release.name} was frozen without .{extension} files.")
        with output_file(path) as draft, draft.open("wb") as out:
            out.writelines(checked_bytes(connection, release, stored, listed[stored]))
    warnings = [f"In the whole release: {note}" if split else note for note in sheet.left_out]
    warnings += listed[stored].warnings
    if file_format:
        recorder = ExportRecorder(workspace.database, corpus.id, release.last_action, file_format)
        recorder.note_curated_state()
        warnings += recorder.warnings
        unmarked = Split.TRAIN if is_one_part else split
        is_misnamed = unmarked not in (None, guess_split(path.name, path))
        if is_misnamed and file_format is not OutputFormat.JSON_LINES:
            warnings.append(unnamed_split_warning(path, unmarked))
    return replace(listed[stored], warnings=warnings)


def checked_bytes(
    connection: Connection, release: CorpusRelease, stored: int, file: ReleaseFile
) -> Iterator[bytes]:
    """Yield a file's bytes, and raise at the end if they aren't those that were frozen."""
    digest = hashlib.sha256()
    for piece in files.pieces(connection, stored):
        try:
            content = zlib.decompress(piece)
        except zlib.error:
            break
        digest.update(content)
        yield content
    if digest.hexdigest() != file.sha256:
        raise CuralinkError(
            f"{file_name(release, file)} is damaged in the database: it doesn't have the checksum "
            "that it was frozen with; restore a backup."
        )
