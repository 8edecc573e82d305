"""Corpus files: recognised by their content when read, and by their extension when written."""

import os
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path

from core.documents import Collection, Document
from core.errors import CuralinkError
from core.formats import bioc_json, bioc_xml, pubtator_reader, pubtator_writer
from core.formats.source import Source


class CorpusFormat(StrEnum):
    BIOC_XML = "BioC XML"
    BIOC_JSON = "BioC JSON"
    PUBTATOR = "PubTator"


EXTENSIONS = {
    ".xml": CorpusFormat.BIOC_XML,
    ".json": CorpusFormat.BIOC_JSON,
    ".pubtator": CorpusFormat.PUBTATOR,
    ".txt": CorpusFormat.PUBTATOR,
}
_READERS: dict[CorpusFormat, Callable[[Source, Collection], Iterator[Document]]] = {
    CorpusFormat.BIOC_XML: bioc_xml.read,
    CorpusFormat.BIOC_JSON: bioc_json.read,
    CorpusFormat.PUBTATOR: pubtator_reader.read,
}


class CorpusFile:
    def __init__(self, path: Path) -> None:
        self.source = Source(path)
        self.format = _recognise(self.source)
        self.collection = Collection()
        """Complete once `documents` has been read to its end."""

    def documents(self) -> Iterator[Document]:
        empty = True
        for document in _READERS[self.format](self.source, self.collection):
            empty = False
            yield document
        if empty:
            raise self.source.error(
                1, "the file holds no documents; check that it is the right one."
            )


def _recognise(source: Source) -> CorpusFormat:
    head = source.head()
    if head.startswith("<"):
        return CorpusFormat.BIOC_XML
    if head.startswith(("{", "[")):
        return CorpusFormat.BIOC_JSON
    if pubtator_reader.TEXT_LINE.match(head.partition("\n")[0]):
        return CorpusFormat.PUBTATOR
    raise source.error(
        1,
        "this isn't BioC XML, BioC JSON or PubTator (it starts with "
        f"{head.splitlines()[0][:40]!r}); "
        "if it is a vocabulary, import it as one.",
    )


def output_format(path: Path) -> CorpusFormat:
    if path.suffix.lower() not in EXTENSIONS:
        raise CuralinkError(f"{path.name} names no format; end it in {', '.join(EXTENSIONS)}.")
    if not path.parent.is_dir():
        raise CuralinkError(f"The folder {path.parent} doesn't exist; create it or choose another.")
    return EXTENSIONS[path.suffix.lower()]


def write_corpus_file(
    path: Path, collection: Collection, documents: Iterable[Document], id_infon: str | None = None
) -> list[str]:
    """Write the file whole or not at all, and say what its format could not hold."""
    chosen = output_format(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as out:
            if chosen is CorpusFormat.PUBTATOR:
                losses = pubtator_writer.write(collection, documents, out, id_infon)
            elif chosen is CorpusFormat.BIOC_XML:
                losses = bioc_xml.write(collection, documents, out)
            else:
                losses = bioc_json.write(collection, documents, out)
        draft.replace(path)
    except OSError as problem:
        raise CuralinkError(f"{path} can't be written: {problem.strerror}.") from problem
    finally:
        draft.unlink(missing_ok=True)
    return losses.warnings()
