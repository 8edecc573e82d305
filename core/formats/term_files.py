"""Files of terms: a list of new ones, or pairs to be scored."""

import csv
import io
from collections.abc import Iterable, Sequence

from core.formats.source import Source
from core.formats.tables import Row, first_cells, read_table

LONGEST_TERM = 1000
_TERM_HEADERS = ("term", "terms", "name", "label", "string")
_PAIR_HEADERS = ("term1", "term2")


def read_terms(source: Source) -> list[str]:
    """A table's column of terms; without a header, a term on each line."""
    column = _term_column(source)
    cells = first_cells(source) if column is None else column
    terms = [_checked(source, line, cell) for line, cell in cells if cell.strip()]
    if not terms:
        raise source.error(1, "there are no terms in it; put one on each line.")
    if terms[0].startswith(("<", "{", "format-version:")):
        raise source.error(
            1, "this is no list of terms; import a vocabulary on the Data screen, then align it."
        )
    return terms


def read_pairs(source: Source) -> tuple[list[str], list[list[str]], list[tuple[str, str]]]:
    """The header, the rows, and each row's two terms."""
    table = read_table(source, lambda cells: len(_columns(cells, _PAIR_HEADERS)) == 2)
    _, header = next(table, (0, []))
    if not header:
        raise source.error(1, "no header row with the columns 'term1' and 'term2' was found.")
    first, second = _columns(header, _PAIR_HEADERS)
    rows = [_padded(source, row, len(header)) for row in table]
    pairs = [
        (_checked(source, line, row[first]), _checked(source, line, row[second]))
        for line, row in rows
    ]
    return header, [row for _, row in rows], pairs


def tab_separated(rows: Iterable[Sequence[object]]) -> bytes:
    """For programs: the cells stay as they are."""
    out = io.StringIO()
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(rows)
    return out.getvalue().encode()


def _term_column(source: Source) -> list[tuple[int, str]] | None:
    """None where what looks like a header is only a term, such as "Birth, Term"."""
    table = read_table(source, lambda cells: bool(_columns(cells, _TERM_HEADERS)))
    line, header = next(table, (0, []))
    rows = list(table)
    if sum(map(bool, header)) > 1:
        is_header = sum(len(row) > 1 for _, row in rows) > 0.8 * len(rows)
    else:
        is_header = line <= next((n for n, cell in first_cells(source) if cell), line)
    if not header or not is_header:
        return None
    column = _columns(header, _TERM_HEADERS)[0]
    return [(n, row[column]) for n, row in rows if column < len(row)]


def _columns(cells: list[str], wanted: Sequence[str]) -> list[int]:
    plain = ["".join(filter(str.isalnum, cell)).lower() for cell in cells]
    return [plain.index(each) for each in wanted if each in plain]


def _padded(source: Source, row: Row, width: int) -> Row:
    line, cells = row
    if any(cells[width:]):
        raise source.error(line, f"the row has {len(cells)} cells, the header {width}.")
    return line, [*cells, *[""] * width][:width]


def _checked(source: Source, line: int, term: str) -> str:
    if not term.strip():
        raise source.error(line, "a term is missing; give it or remove the row.")
    if len(term) > LONGEST_TERM:
        raise source.error(
            line, f"a term has over {LONGEST_TERM:,} characters; is it running text?"
        )
    return " ".join(term.split())
