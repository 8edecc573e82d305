"""Rows of a TSV, CSV or xlsx file, each with its line number."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice

from core.formats.source import Source

Row = tuple[int, list[str]]

_HEADER_WITHIN = 100
_LINES_IN_A_CELL = 50
_UNCLOSED = re.compile(r'(?:^|\t)"(?:[^"]|"")*+\Z')
_CELL = re.compile(r'\t("(?:[^"]|"")*+"(?=\t|\s*\Z)|[^\t]*)')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_table(source: Source, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The header row, then the rows under it that aren't empty. Nothing if there is no header."""
    readers: list[Callable[[], Iterator[Row]]]
    if _is_workbook(source):
        readers = [lambda: _sheet_rows(source)]
    else:
        source.head()
        readers = [
            lambda: _tab_rows(source),
            lambda: _csv_rows(source, ",", strict=False),
            lambda: _csv_rows(source, ";", strict=False),
        ]
    for delimiter, reader in zip("\t,;", readers, strict=False):
        for line, cells in islice(reader(), _HEADER_WITHIN):
            if is_header(cells):
                yield line, cells
                rows = reader() if delimiter == "\t" else _csv_rows(source, delimiter, strict=True)
                yield from ((n, row) for n, row in rows if n > line and any(row))
                return


def first_cells(source: Source) -> Iterator[tuple[int, str]]:
    """Of a file without a header. A comma is no delimiter here, since names have commas."""
    rows = _sheet_rows(source) if _is_workbook(source) else _tab_rows(source)
    return ((line, cells[0]) for line, cells in rows if cells)


def _is_workbook(source: Source) -> bool:
    return source.head_bytes().startswith(b"PK\x03\x04")


def _tab_rows(source: Source) -> Iterator[Row]:
    widths: set[int] = set()
    lines = enumerate(source.lines(), 1)
    for number, line in lines:
        cells = line.split("\t")
        if '"' in line:
            # Chemical names hold stray quotes, so only a cell that begins with one is quoted.
            for _, more in islice(lines, _LINES_IN_A_CELL) if _UNCLOSED.search(line) else ():
                line += more
                if not _UNCLOSED.search(line):
                    break
            if _UNCLOSED.search(line):
                raise source.error(number, "a cell opens a quote that is never closed; remove it.")
            cells = [_unquoted(cell.strip()) for cell in _CELL.findall(f"\t{line}")]
        if (
            not line.endswith("\n")
            and number > 2
            and len(widths) == 1
            and 1 < len(cells) < min(widths)
        ):
            raise source.error(number, "the last row is cut short; download the file again.")
        if len(cells) > 1:
            widths.add(len(cells))
        yield number, [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _csv_rows(source: Source, delimiter: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(source.lines(), delimiter=delimiter, strict=strict, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as problem:
        if strict:
            raise source.error(
                line, f"the row is malformed ({problem}); check its quotes."
            ) from None


def _sheet_rows(source: Source) -> Iterator[Row]:
    from openpyxl import load_workbook

    with source.path.open("rb") as stream:
        try:
            sheet = load_workbook(stream, read_only=True, data_only=True).worksheets[0]
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, ["" if cell is None else str(cell).strip() for cell in row]
        except (KeyError, OSError, SyntaxError, ValueError, zipfile.BadZipFile) as problem:
            raise source.error(
                1, "this is an archive or a damaged workbook; unpack it, or save it again as xlsx."
            ) from problem
