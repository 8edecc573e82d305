"""Reads and writes documents in one pass, as a filter does."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import IO

from core.corpus.documents import Collection, Document
from core.formats.archives import starts_an_archive
from core.formats.corpora import brat_writer
from core.formats.corpora.corpus_files import BIOC_WRITERS, OutputFormat, with_header, write_text
from core.formats.corpora.document_files import read_documents
from core.formats.corpora.losses import Losses
from core.formats.pipes import STANDARD_INPUT, PipeSource
from core.formats.tables.columns import Layout


class CorpusPipe:
    """The documents of a pipe or of standard input, offered as a `CorpusFile` offers its own."""

    share_read = 0.0
    """Nobody knows how much more will come."""

    def __init__(self, path: Path, layout: Layout) -> None:
        self._path, self._layout = path, layout
        self.name = "standard input" if path == STANDARD_INPUT else str(path)
        self.collection = Collection()
        self.warnings: list[str] = []

    def documents(self) -> Iterator[Document]:
        is_standard = self._path == STANDARD_INPUT
        with (
            nullcontext(sys.stdin.buffer) if is_standard else self._path.open("rb") as stream,
            closing(PipeSource(stream, self.name)) as source,
        ):
            self.warnings = source.warnings
            if starts_an_archive(source.head_bytes()):
                raise source.foreign("an archive or a workbook can't be piped; give its path.")
            for document in read_documents(source, self.collection, self._layout):
                source.stop_keeping()
                yield document


def write_while_reading(
    out: Path | IO[str],
    file_format: OutputFormat,
    collection: Collection,
    documents: Iterable[Document],
    name_of: Callable[[str], str],
) -> Losses:
    """Write documents whose collection is known only once they have all been read.

    BioC starts with the collection, so its documents wait in a file, beside `out` if possible.
    """
    scratch = out.parent if isinstance(out, Path) and not out.exists() else None
    if file_format is OutputFormat.BRAT:
        assert isinstance(out, Path)
        return brat_writer.write(documents, name_of, out)
    with (
        out.open("w", encoding="utf-8", newline="\n") if isinstance(out, Path) else nullcontext(out)
    ) as stream:
        if not file_format.is_bioc:
            return write_text(file_format, collection, documents, name_of, stream)
        losses = Losses()
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n", dir=scratch) as rest:
            BIOC_WRITERS[file_format].write_rest(documents, rest, losses)
            BIOC_WRITERS[file_format].write_start(with_header(collection), stream, losses)
            rest.seek(0)
            shutil.copyfileobj(rest, stream)
    return losses
