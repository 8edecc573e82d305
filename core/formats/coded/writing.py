"""Writes a table with its added columns. In its own format, nothing else in it changes."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from core.errors import CuralinkError
from core.formats.coded.added_columns import AddedColumns
from core.formats.coded.text_column import UNSAVED, TextColumn
from core.formats.coded.workbook_copy import copy_workbook
from core.formats.tables.cells import Row, tidy
from core.formats.tables.delimited import written_rows
from core.formats.tables.spreadsheets import SUFFIXES, Cell, as_written, guarded, write_workbook
from core.formats.tables.workbooks import open_sheets

_DELIMITERS = {".csv": ",;|", ".tsv": "\t"}
"""The first is for a table that had another."""


def own_suffix(column: TextColumn) -> str:
    """Return the extension under which the table keeps its form."""
    given = Path(column.table.source.name.lower().removesuffix(".gz")).suffix
    if column.is_in_a_workbook:
        return ".xlsm" if given == ".xlsm" else ".xlsx"
    if given in (".csv", ".tsv", ".tab", ".txt"):
        return given
    return ".tsv" if column.table.grid.delimiter == "\t" else ".csv"


def check_suffix(column: TextColumn, suffix: str) -> None:
    own = own_suffix(column)
    # Excel refuses a workbook with macros under another extension.
    known = dict.fromkeys((own, *(s for s in SUFFIXES if (own, s) != (".xlsm", ".xlsx"))))
    if suffix.lower() not in known:
        raise CuralinkError(f"The table can't be written as {suffix!r}; use {', '.join(known)}.")
    if column.is_in_a_workbook and suffix.lower() != own and column.shape.unsaved:
        raise column.table.error(min(column.shape.unsaved.values()), UNSAVED)


def write_coded(column: TextColumn, added: AddedColumns, suffix: str, out: IO[bytes]) -> None:
    check_suffix(column, suffix)
    suffix, table = suffix.lower(), column.table
    is_same_kind = suffix == own_suffix(column)
    if column.is_in_a_workbook and is_same_kind:
        copy_workbook(column, added, out)
    elif suffix == ".xlsx":
        rows = ([*own, *new] for own, new in _converted_rows(column, added))
        write_workbook(out, [str(cell or "") for cell in next(rows)], rows)
    else:
        usual = _DELIMITERS.get(suffix, "\t")
        # A list of one column has no delimiter of its own.
        keeps_delimiter = table.grid.delimiter in usual or (is_same_kind and len(table.header) > 1)
        keeps_text = keeps_delimiter and not column.is_in_a_workbook
        if (encoding := _encoding(column, added)) == "cp1252":
            added = added.spelled_for(encoding)
        text = io.TextIOWrapper(out, encoding, "replace", newline="")
        if keeps_text:
            text.writelines(_extended_text(column, added))
        else:
            rows = ([*own, *map(guarded, new)] for own, new in _converted_rows(column, added))
            csv.writer(text, delimiter=usual[0]).writerows(rows)
        text.detach()


def _encoding(column: TextColumn, added: AddedColumns) -> str:
    """Mark UTF-8 wherever Excel needs it, unless the file was such UTF-8 without the mark.

    What was read as Windows-1252 may be Cyrillic or Japanese, so it gets its own bytes back.
    """
    source = column.table.source
    if not column.is_in_a_workbook and source.encoding == "cp1252":
        return source.encoding
    if column.is_in_a_workbook or not source.is_unmarked_utf_8:
        return "utf-8-sig"
    needs_mark = not added.letters.isascii() and all(map(str.isascii, source.chunks()))
    return "utf-8-sig" if needs_mark else "utf-8"


def _extended_text(column: TextColumn, added: AddedColumns) -> Iterator[str]:
    table, delimiter = column.table, column.table.grid.delimiter
    width = _text_width(column)
    for line, cells, written in written_rows(table.source, delimiter):
        text = written.rstrip("\r\n")
        new = added.cells(column, line, cells) if len(cells) > 1 or any(cells) else None
        if new is None:
            yield written
        else:
            filling = delimiter * (max(width - len(cells), 0) + 1)
            yield text + filling + _joined(map(guarded, new), delimiter) + written[len(text) :]


def _text_width(column: TextColumn) -> int:
    """Count the columns. Rows may end in more empty cells than the header has."""
    return max([len(column.table.header), *{len(cells) for _, cells in column.rows()}])


def _converted_rows(
    column: TextColumn, added: AddedColumns
) -> Iterator[tuple[list[Cell], Sequence[Cell]]]:
    """Yield each row's own cells, and its new ones."""
    if column.is_in_a_workbook:
        filled = {len(_without_empty_end(cells)) for _, cells in column.rows()}
        width, rows = (
            max([len(_without_empty_end(column.table.header)), *filled]),
            _sheet_rows(column),
        )
    else:
        width, rows = _text_width(column), _text_rows(column)
    for line, typed in rows:
        new = added.cells(column, line, [tidy(cell).strip() for cell in typed]) if typed else None
        own: list[Cell] = [*typed]
        if column.is_in_a_workbook:
            # What a workbook holds as text, a spreadsheet would run if it came from a CSV.
            own = [guarded(as_written(cell)) for cell in _without_empty_end(typed)]
        yield (own, ()) if new is None else ([*own, *[""] * (width - len(own))], new)


def _sheet_rows(column: TextColumn) -> Iterator[Row]:
    reached = 0
    with open_sheets(column.table.source, as_typed=True) as sheets:
        for line, cells in sheets[column.table.grid.title]():
            yield from ((empty, []) for empty in range(reached + 1, line))
            yield line, cells
            reached = line


def _text_rows(column: TextColumn) -> Iterator[Row]:
    """Yield the rows with the spaces that reading them takes off."""
    delimiter = column.table.grid.delimiter
    for line, cells, written in written_rows(column.table.source, delimiter):
        typed = next(csv.reader(io.StringIO(written, newline=""), delimiter=delimiter), [])
        is_alike = [tidy(cell).replace("\r\n", "\n").strip() for cell in typed] == cells
        yield line, typed if is_alike or not written.strip("\r\n") else cells


def _without_empty_end(cells: Sequence[str]) -> Sequence[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]


def _joined(cells: Iterable[Cell], delimiter: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerow(cells)
    return out.getvalue().removesuffix("\r\n")
