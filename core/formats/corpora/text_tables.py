"""A table of texts: a document a row."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.corpus.documents import Collection, Document, Infons, Split
from core.formats.corpora.articles import article
from core.formats.corpora.split_marks import SPLIT_INFON
from core.formats.corpora.split_names import named_split
from core.formats.source import ForeignFileError, Source
from core.formats.tables.cells import on_one_line
from core.formats.tables.columns import (
    Layout,
    Positions,
    Schema,
    TableField,
    find_column,
    header_key,
)
from core.formats.tables.delimited import DELIMITERS
from core.formats.tables.missing_values import MARKERS
from core.formats.tables.table_start import TableStart
from core.formats.tables.tables import Table, listed, open_tables, tables_to_read
from core.text.plurals import counted

SUFFIXES = (".csv", ".tsv", ".tab")

_ID_HEADERS = (
    "pmid", "pubmedid", "id", "documentid", "docid", "articleid", "noteid", "reportid", "recordid",
    "pmcid", "uid", "pm", "doi",
)  # fmt: skip
_ABSTRACT_HEADERS = ("abstract", "abstracttext", "abstractnote", "ab")
_TEXT_HEADERS = (
    *_ABSTRACT_HEADERS, "text", "fulltext", "body", "content", "contents", "notetext", "reporttext",
    "documenttext", "sentence", "passage",
)  # fmt: skip
TEXTS = Schema(
    (
        TableField("id", _ID_HEADERS),
        TableField("title", ("title", "articletitle", "documenttitle", "ti")),
        TableField("text", _TEXT_HEADERS, may_repeat=True),
    ),
    required=(("text", "title"),),
    holds_prose=True,
)

_OFFSET_HEADERS = {"start", "begin", "offset", "startoffset", "fragments"}
_WHOLE_NUMBER = re.compile(r"\d+\.0")
_LONG_CELL = 300
_LINES_LOOKED_AT = 10


def has_a_header(head: str) -> bool:
    """Recognise the first line of a table whose name doesn't say that it is one."""
    first = head.splitlines()[0][:10_000]
    rows = (next(csv.reader([first], delimiter=delimiter)) for delimiter in "\t,;|")
    return any(len(TEXTS.positions(row, Layout())) > 1 for row in rows)


def has_columns(head: str, layout: Layout) -> bool:
    """Say whether a text's first lines show a column that the user chose, by name or number."""
    lines = [line[:10_000] for line in head.splitlines()[:_LINES_LOOKED_AT] if line.strip()]
    for delimiter in DELIMITERS:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
        is_even = len(rows) > 1 and len(rows[0]) > 1 and len({len(row) for row in rows[:3]}) == 1
        for _, column in layout.columns:
            is_named = not column.lstrip("#").isdigit()
            if (is_named or is_even) and any(find_column(r, column) is not None for r in rows):
                return True
    return False


def read(source: Source, collection: Collection, layout: Layout) -> Iterator[Document]:
    rows = TextRows(source)
    with open_tables(source, TEXTS, layout) as tables:
        for table in _readable(tables, layout):
            for line, cells in table.rows():
                if document := rows.document(line, table.header, table.positions, cells):
                    yield document
    rows.report()


def start(source: Source, layout: Layout) -> TableStart:
    with open_tables(source, TEXTS, layout) as tables:
        return TableStart.of(tables, layout)


def _readable(tables: Sequence[Table], layout: Layout) -> list[Table]:
    try:
        chosen = tables_to_read(tables, layout)
    except ForeignFileError as problem:
        problem.args = (f"{problem} If it is a vocabulary, import it as one.",)
        raise
    for table in chosen:
        keys = set(map(header_key, table.header))
        if keys & _OFFSET_HEADERS and keys & {"end", "endoffset", "length"} and not layout.columns:
            raise table.source.foreign(
                "it has offsets, so it is a list of annotations; if its rows are documents, choose "
                "their column in the upload's preview or with --column text=HEADER.",
                table.header_line,
            )
    return chosen


@dataclass(slots=True)
class _Tally:
    first_line: int = 0
    count: int = 0

    def add(self, line: int) -> None:
        self.first_line, self.count = self.first_line or line, self.count + 1


class TextRows:
    """Makes documents of the rows of one file, and says afterwards what was odd about them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._number = 0
        self._without_text, self._without_id = _Tally(), _Tally()
        self._unread_prose: dict[str, None] = {}

    def document(
        self, line: int, header: Sequence[str], positions: Positions, cells: Sequence[Any]
    ) -> Document | None:
        self._number += 1
        passages = [
            (_passage_type(field, header[at]), text)
            for field in ("title", "text")
            for at in sorted(positions.get(field, ()))
            if (text := _text(cells[at]))
        ]
        if not passages:
            self._without_text.add(line)
            return None
        read = {at for field in TEXTS.fields for at in positions.get(field.name, ())}
        infons: Infons = {}
        for at, cell in enumerate(cells):
            if at not in read and cell not in ("", None):
                key = header[at] or f"column {at + 1}"
                infons[f"{key} {at + 1}" if key in infons else key] = cell
                if "text" not in positions and isinstance(cell, str) and len(cell) > _LONG_CELL:
                    self._unread_prose[key] = None
        document = article(self._id(line, positions, cells), passages, {})
        return replace(document, infons=_with_split_mark(infons))

    def report(self) -> None:
        if (empty := self._without_text).count:
            problem = f"left out {counted(empty.count, 'row')} without a text, the first here."
            self._source.warn(empty.first_line, problem)
        if (unnamed := self._without_id).count:
            problem = f"{counted(unnamed.count, 'row')} had no id, and got 'row-' and its number."
            self._source.warn(unnamed.first_line, problem)
        if self._unread_prose:
            self._source.warn(
                None,
                f"only the titles are text, though there is more in {listed([*self._unread_prose])}"
                "; choose it in the upload's preview or with --column text=HEADER.",
            )

    def _id(self, line: int, positions: Positions, cells: Sequence[Any]) -> str:
        if "id" not in positions:
            return str(self._number)
        if not (written := on_one_line(_text(cells[positions["id"][0]]))):
            self._without_id.add(line)
            return f"row-{self._number}"
        # pandas saves a column of ids as decimals once one is missing.
        return written.removesuffix(".0") if _WHOLE_NUMBER.fullmatch(written) else written


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return "\n\n".join(filter(None, map(_text, cell)))
    text = "" if cell is None else re.sub(r"\r\n?", "\n", str(cell)).strip()
    return "" if text in MARKERS else text


def _passage_type(field: str, header: str) -> str:
    if field == "title":
        return field
    return "abstract" if header_key(header) in _ABSTRACT_HEADERS else "paragraph"


def _with_split_mark(infons: Infons) -> Infons:
    key = next((key for key in infons if key.lower() == "split"), "")
    written = str(infons.get(key, ""))
    split: Split | None = named_split(written) if written.isalpha() else None
    return (
        {k: v for k, v in infons.items() if k != key} | {SPLIT_INFON: split.value}
        if split
        else infons
    )
