"""Working through many documents a batch at a time."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from core.corpus.documents import Document
from core.corpus.mentions import AnnotatedText

_CHARACTERS_AT_ONCE = 800_000
_DOCUMENTS_AT_ONCE = 2000
_FIRST_CHARACTERS_READ, _GROWTH = 60_000.0, 1.05
_CHARACTERS_READ_AHEAD = 400_000
_DOCUMENTS_READ_AHEAD = 250
_FILES_BETWEEN_COLLECTIONS = 25

_File = TypeVar("_File")


def file_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Batch a file's documents as they are read.

    Small batches share a short file evenly among processes. Later ones grow, which is faster.
    """
    batch: list[Document] = []
    characters, size = 0, _FIRST_CHARACTERS_READ
    for document in documents:
        batch.append(document)
        pieces = (piece for passage in document.passages for piece in (passage, *passage.sentences))
        characters += sum(len(piece.text or "") for piece in pieces)
        if characters >= size or len(batch) == _DOCUMENTS_READ_AHEAD:
            yield batch
            batch, characters, size = [], 0, min(size * _GROWTH, _CHARACTERS_READ_AHEAD)
    if batch:
        yield batch


def batches(documents: Sequence[AnnotatedText]) -> Iterator[list[AnnotatedText]]:
    """Batch the documents by length, since a full text has the mentions of thirty abstracts."""
    batch: list[AnnotatedText] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += sum(len(block.text) for block in document.text.blocks)
        if characters >= _CHARACTERS_AT_ONCE or len(batch) == _DOCUMENTS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def freeing_parsers(files: Iterable[_File]) -> Iterator[_File]:
    """Collect young garbage between files.

    lxml's parsers lie in cycles, and the collector doesn't see how much their trees weigh.
    """
    for number, file in enumerate(files, 1):
        yield file
        if number % _FILES_BETWEEN_COLLECTIONS == 0:
            gc.collect(1)


@contextmanager
def collection_paused() -> Iterator[None]:
    """Pause the garbage collector, which would walk a great many small objects in vain."""
    was_on = gc.isenabled()
    if was_on:  # Or it could stay off for good, if another thread turned it on just now.
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
