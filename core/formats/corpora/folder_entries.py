"""The files of a folder, each to be converted to a file of its own."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from core.errors import CuralinkError
from core.formats.archives import PACK_SUFFIX, InputFile, is_archive, is_junk, printable
from core.formats.corpora import brat, plain_text
from core.formats.corpora.corpus_files import CorpusFile
from core.formats.corpora.document_sets import holds_documents, layout_among_files
from core.formats.tables.columns import Layout


@dataclass(frozen=True, slots=True)
class FolderEntry:
    file: InputFile
    output: str
    """A path within the folder of outputs."""

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in (self.file, self.file.companion) if file]

    def holds_documents(self, layout: Layout) -> bool:
        with self.file.path.open("rb") as stream:
            if is_archive(stream):
                return self.file.path.suffix.lower() != PACK_SUFFIX
        return holds_documents(self.file, layout_among_files(self.file, layout))

    def open(self, layout: Layout) -> CorpusFile:
        return CorpusFile(*self.paths, layout=layout_among_files(self.file, layout))


def folder_entries(folder: Path, extension: str, outputs: Path) -> list[FolderEntry]:
    """List the files by name, a text with its `.ann` as one. `outputs` may lie in the folder."""
    files = {
        path: InputFile(path, printable(path.relative_to(folder).as_posix()))
        for path in sorted(_walk(folder, outputs))
    }
    for path, file in list(files.items()):
        marks = path.with_suffix(brat.SUFFIX)
        if path.suffix.lower() in plain_text.SUFFIXES and marks in files:
            files[path] = InputFile(path, file.name, companion=files.pop(marks))
    if not files:
        raise CuralinkError(f"{folder} holds no files to read; check that it is the right one.")
    stems = [_stem(file) for file in files.values()]
    namesakes = Counter(stem.casefold() for stem in stems)
    entries, taken = [], set[str]()
    for file, stem in zip(files.values(), stems, strict=True):
        # The outputs' disk may not tell names apart by their case.
        base = stem if namesakes[stem.casefold()] == 1 else file.name
        names = (base + f"~{number}" * (number > 1) + extension for number in count(1))
        output = next(name for name in names if name.casefold() not in taken)
        taken.add(output.casefold())
        entries.append(FolderEntry(file, output))
    return entries


def _walk(folder: Path, outputs: Path) -> Iterator[Path]:
    def refuse(problem: OSError) -> None:
        raise CuralinkError(f"{problem.filename} can't be read: {problem.strerror}.")

    outputs = outputs.resolve()
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_junk(name)]
        folders[:] = [name for name in folders if Path(parent, name).resolve() != outputs]
        paths = (Path(parent, name) for name in files if not is_junk(name))
        # A link to nowhere is kept, to be reported.
        yield from (path for path in paths if path.is_file() or not path.exists())


def _stem(file: InputFile) -> str:
    name = plain_text.file_name(file)
    return str(PurePosixPath(name.parent, name.stem))
