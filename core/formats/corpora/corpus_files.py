"""Corpus files: recognised by their content when read, and by their extension when written."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import IO

from core.corpus.documents import Collection, Document, Split
from core.corpus.offsets import DocumentText
from core.errors import CuralinkError
from core.formats.archives import unpacked
from core.formats.corpora import (
    bioc_json,
    bioc_xml_writer,
    brat_writer,
    conll,
    json_lines,
    pubtator_writer,
)
from core.formats.corpora.document_sets import SetReader, sort_files
from core.formats.corpora.losses import Losses
from core.formats.output_files import output_file
from core.formats.tables.columns import Layout
from core.text.plurals import counted


class OutputFormat(StrEnum):
    BIOC_XML = "BioC XML"
    BIOC_JSON = "BioC JSON"
    PUBTATOR = "PubTator"
    BRAT = "brat, as a zip"
    JSON_LINES = "JSON Lines"
    CONLL = "CoNLL"

    @property
    def is_bioc(self) -> bool:
        return self in (self.BIOC_XML, self.BIOC_JSON)


EXTENSIONS = {
    ".xml": OutputFormat.BIOC_XML,
    ".json": OutputFormat.BIOC_JSON,
    ".pubtator": OutputFormat.PUBTATOR,
    ".txt": OutputFormat.PUBTATOR,
    ".zip": OutputFormat.BRAT,
    ".jsonl": OutputFormat.JSON_LINES,
    ".conll": OutputFormat.CONLL,
}
BIOC_WRITERS = {OutputFormat.BIOC_XML: bioc_xml_writer, OutputFormat.BIOC_JSON: bioc_json}


class CorpusFile:
    """The documents of a file, or of all the files in a folder or an archive."""

    def __init__(
        self,
        path: Path,
        *companions: Path,
        prefer_predicted: bool = False,
        layout: Layout | None = None,
    ) -> None:
        """Open a path, with any files that it is read with.

        `prefer_predicted` takes a document from a model's output, not from its gold file.
        """
        self._paths, self._layout = [path, *companions], layout
        self._prefer_predicted = prefer_predicted
        self.name = path.name or path.resolve().name
        self.collection = Collection()
        self.warnings: list[str] = []
        """Like the collection, complete once `documents` has been read to its end."""
        self.named_split = Split.TRAIN
        """The one that the name of the file of the latest document suggests."""
        self.share_read = 0.0

    def documents(self) -> Iterator[Document]:
        """Yield the documents. One that is in several files comes once, from the richest."""
        with unpacked(self._paths) as files:
            sorted_files = sort_files([(file, None) for file in files], self._layout)
            self.warnings = sorted_files.left_out
            first_in: dict[tuple[str, str], str] = {}
            if self._prefer_predicted:
                sorted_files.sets.sort(key=lambda document_set: not document_set.predicted)
            for done, document_set in enumerate(sorted_files.sets):
                reader, repeats = SetReader(document_set), 0
                self.named_split = document_set.split
                for document in reader.documents():
                    self.share_read = (done + reader.share_read) / len(sorted_files.sets)
                    if len(sorted_files.sets) > 1:
                        identity = document.id, DocumentText.of(document).fingerprint
                        if first_in.setdefault(identity, document_set.name) != document_set.name:
                            repeats += 1
                            continue
                    yield document
                self.collection.fill_from(reader.collection)
                self.warnings += reader.warnings
                if repeats:
                    self.warnings.append(
                        f"{document_set.name}: left out {counted(repeats, 'document')} that "
                        "another file has too."
                    )


def output_format(path: Path) -> OutputFormat:
    if path.suffix.lower() not in EXTENSIONS:
        raise CuralinkError(f"{path.name} names no format; end it in {', '.join(EXTENSIONS)}.")
    return EXTENSIONS[path.suffix.lower()]


def write_corpus_file(
    path: Path,
    collection: Collection,
    documents: Iterable[Document],
    name_of: Callable[[str], str] = lambda _: "",
) -> list[str]:
    """Write the file whole or not at all, and say what its format could not hold."""
    file_format = output_format(path)
    with output_file(path) as draft:
        if file_format is OutputFormat.BRAT:
            return brat_writer.write(documents, name_of, draft).warnings()
        with draft.open("w", encoding="utf-8", newline="\n") as out:
            return write_text(file_format, collection, documents, name_of, out).warnings()


def write_text(
    file_format: OutputFormat,
    collection: Collection,
    documents: Iterable[Document],
    name_of: Callable[[str], str],
    out: IO[str],
) -> Losses:
    """Write any format but brat."""
    match file_format:
        case OutputFormat.PUBTATOR:
            return pubtator_writer.write(collection, documents, out)
        case OutputFormat.JSON_LINES:
            return json_lines.write(documents, name_of, out)
        case OutputFormat.CONLL:
            return conll.write(documents, out)
    losses = Losses()
    BIOC_WRITERS[file_format].write_start(collection, out, losses)
    BIOC_WRITERS[file_format].write_rest(documents, out, losses)
    return losses


def with_header(collection: Collection) -> Collection:
    """Give BioC's source, date and key to documents that came without a header of their own."""
    if collection.date or collection.key:
        return collection
    source = collection.source or "Curalink"
    return replace(collection, source=source, date=f"{date.today():%Y%m%d}", key="BioC.key")
