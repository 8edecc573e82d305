"""Writes tables that a spreadsheet opens safely: no text becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from core.errors import CuralinkError

Cell = str | int | float | None

SUFFIXES = (".csv", ".tsv", ".xlsx")
_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_NOT_IN_A_WORKBOOK = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def table_bytes(suffix: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    if suffix.lower() not in SUFFIXES:
        raise CuralinkError(f"A table can't be written as {suffix!r}; use {', '.join(SUFFIXES)}.")
    if suffix.lower() == ".xlsx":
        return _workbook([header, *rows])
    out = io.StringIO()
    writer = csv.writer(out, delimiter="," if suffix.lower() == ".csv" else "\t")
    writer.writerows([_guarded(cell) for cell in row] for row in (header, *rows))
    # Excel takes a file without the byte-order mark for the machine's own encoding.
    return out.getvalue().encode("utf-8-sig")


def _guarded(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def _workbook(rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def as_text(value: str) -> object:
        cell = WriteOnlyCell(sheet, _NOT_IN_A_WORKBOOK.sub(" ", value))
        cell.data_type = "s"
        return cell

    for row in rows:
        sheet.append([as_text(each) if isinstance(each, str) else each for each in row])
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
