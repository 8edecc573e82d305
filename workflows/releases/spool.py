"""Keeps a snapshot's documents and table rows on disk, so that every format is written from them.

The database is then read once, and each prediction is made once.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from core.corpus.documents import Split
from core.formats.corpora.bioc_json import document_from_json, document_to_json
from core.formats.tables.spreadsheets import Cell
from workflows.corpora import link_table
from workflows.corpora.export import RelabelledDocument

_SPLIT_COLUMN = link_table.COLUMNS.index("split")
_LINES_PER_REPORT = 100


class Spool:
    def __init__(self, folder: Path) -> None:
        self._documents, self._rows = _Lines(folder / "documents"), _Lines(folder / "rows")

    def add_documents(self, documents: Iterable[RelabelledDocument]) -> None:
        self._documents.add(
            (d.split, [document_to_json(d.content, for_storage=True), d.id_infon, d.is_empty])
            for d in documents
        )

    def add_rows(self, rows: Iterable[list[Cell]]) -> None:
        self._rows.add((str(row[_SPLIT_COLUMN]), row) for row in rows)

    def documents(
        self, split: Split | None, report: Callable[[float], None]
    ) -> Iterator[RelabelledDocument]:
        for written, (content, id_infon, is_empty) in self._documents.read(split, report):
            yield RelabelledDocument(
                document_from_json(content), Split(written), id_infon, is_empty
            )

    def rows(self, split: Split | None, report: Callable[[float], None]) -> Iterator[list[Cell]]:
        return (row for _, row in self._rows.read(split, report))


class _Lines:
    """A file with a split and a JSON value on each line."""

    def __init__(self, path: Path) -> None:
        self._path, self._count = path, 0

    def add(self, values: Iterable[tuple[str, object]]) -> None:
        with self._path.open("a", encoding="ascii") as out:
            for split, value in values:
                out.write(f"{split} {json.dumps(value)}\n")
                self._count += 1

    def read(
        self, only: Split | None, report: Callable[[float], None]
    ) -> Iterator[tuple[str, Any]]:
        with self._path.open(encoding="ascii") as lines:
            for number, line in enumerate(lines):
                if number % _LINES_PER_REPORT == 0:
                    report(number / self._count)
                split, _, value = line.partition(" ")
                if only in (None, split):
                    yield split, json.loads(value)
