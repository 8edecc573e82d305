"""A text file as one document without annotations. Its paragraphs are the passages."""

import csv
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from core.corpus.documents import Collection, Document, Segment
from core.corpus.offsets import in_code_points
from core.formats import limits
from core.formats.archives import InputFile
from core.formats.pipes import PipeSource
from core.formats.source import Source

SUFFIXES = (".txt", ".text")
_BLANK_LINES = re.compile(r"(\n\s*\n)")
_VOCABULARY = re.compile(r"^(\[Term\]|\*NEWRECORD|format-version:|C\d{7}\|)", re.MULTILINE)
_ID_COLUMN = re.compile(r"(\w+[ _]?)?(id|identifier|cui|code)", re.IGNORECASE)


def file_name(source: Source | InputFile) -> PurePosixPath:
    if isinstance(source, PipeSource):
        # What is in no other format is a text there, since a pipe has no name to say so.
        return PurePosixPath("stdin.txt")
    return PurePosixPath(re.sub(r"(?i)(?<=.)\.gz$", "", source.name))


def is_vocabulary(head: str) -> bool:
    return bool(_VOCABULARY.search(head))


def is_table(head: str) -> bool:
    lines = [line for line in head.splitlines()[:50] if line.strip() and line[0] != "#"]
    with_tabs = sum("\t" in line.strip() for line in lines)
    if with_tabs > max(len(lines) * 0.8, 1):
        return True
    for delimiter in ",;|":
        header, *rows = list(csv.reader(lines[:5], delimiter=delimiter)) or [[]]
        is_even = len(header) > 1 and {len(row) for row in rows} == {len(header)}
        if is_even and any(_ID_COLUMN.fullmatch(cell.strip()) for cell in header):
            return True
    return False


def read(source: Source, collection: Collection) -> Iterator[Document]:
    if source.path.with_suffix(".ann").is_file():
        source.warn(None, "it was read without the .ann file beside it; give both for brat.")
    yield Document(file_name(source).stem.strip() or "text", paragraphs(whole_text(source)))


def whole_text(source: Source) -> str:
    lines, length = [], 0
    for number, line in enumerate(source.lines(), 1):
        length += len(line)
        limits.check_record_length(source.name, number, length)
        lines.append(line)
    return "".join(lines)


def paragraphs(text: str) -> tuple[Segment, ...]:
    passages, offset = [], 0
    for piece in _BLANK_LINES.split(text):
        if words := piece.strip():
            start = offset + len(piece) - len(piece.lstrip())
            passages.append(Segment(start, words, {"type": "paragraph"}))
        offset += len(piece)
    return in_code_points(tuple(passages))
