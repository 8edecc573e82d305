"""Files of terms: a list of new ones, or pairs to be scored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from core.formats.archives import unpacked
from core.formats.file_sets import FileSet
from core.formats.source import Source
from core.formats.tables.cells import on_one_line
from core.formats.tables.columns import Layout, Layouts, Schema, TableField, layout_of
from core.formats.tables.missing_values import rows_without_markers
from core.formats.tables.spreadsheets import unguarded
from core.formats.tables.stray_quotes import STRAY_QUOTE
from core.formats.tables.tables import Table, listed, open_tables, tables_to_read
from core.formats.tables.workbooks import is_workbook

LONGEST_TERM = 1000

_TERM_HEADERS = ("term", "terms", "newterm", "name", "label", "string", "str", "mention", "text")
TERM_LIST = Schema((TableField("term", _TERM_HEADERS),), required=(("term",),))
PAIRS = Schema(
    (
        TableField("term1", ("term1", "terma", "firstterm", "name1", "string1", "str1")),
        TableField("term2", ("term2", "termb", "secondterm", "name2", "string2", "str2")),
    ),
    required=(("term1",), ("term2",)),
)


@contextmanager
def open_term_files(paths: Sequence[Path]) -> Iterator[FileSet]:
    with unpacked(paths) as files:
        yield FileSet.of(files)


def read_terms(source: Source, layout: Layout | None = None) -> list[str]:
    """Read a table's column of terms or, without a header, a term from each line."""
    layout = layout or Layout()
    check_is_a_term_list(source)
    with open_tables(source, TERM_LIST, layout) as tables:
        terms = [term for table in tables_to_read(tables, layout) for term in terms_of(table)]
    if not terms:
        raise source.error(1, "there are no terms in it; put one on each line.")
    return terms


def read_term_files(files: FileSet, layouts: Layouts | None = None) -> list[str]:
    terms = []
    for source in files.sources:
        with files.skip_if_foreign(source):
            terms += read_terms(source, layout_of(layouts, source.name))
    files.check_any_used()
    return terms


def check_is_a_term_list(source: Source) -> None:
    starts = ("<?xml", "<Descriptor", "<Supplemental", "<collection", "{", "format-version:")
    if not is_workbook(source) and source.head().startswith((*starts, "*NEWRECORD")):
        raise source.foreign(
            "this is no list of terms; import a vocabulary under “Add data”, then align it."
        )


def terms_of(table: Table) -> Iterator[str]:
    is_plain_list = len(table.grid.filled_columns) == 1 and not table.has_title
    if is_plain_list and table.grid.start[0][0] < table.header_line:
        table.warn(table.header_line, "this is the header, so the lines above it are no terms.")
    for line, cells in rows_without_markers(table, ("term",)):
        for term in table.values(cells).get("term", ()):
            yield _checked(table, line, term)


def read_pairs(
    source: Source, layout: Layout | None = None
) -> tuple[list[str], list[list[str]], list[tuple[str, str]]]:
    """Return the header, the rows, and each row's two terms."""
    layout = layout or Layout()
    with open_tables(source, PAIRS, layout) as tables:
        table, *others = tables_to_read(tables, layout)
        if others:
            sheets = listed([str(sheet.sheet) for sheet in (table, *others)])
            raise source.error(None, f"the sheets {sheets} have pairs; choose one with --sheet.")
        rows = list(table.rows())
    first, second = (table.positions[field.name][0] for field in PAIRS.fields)
    pairs = [
        (_checked(table, line, row[first]), _checked(table, line, row[second]))
        for line, row in rows
    ]
    unnamed = {first: "term1", second: "term2"}
    header = [cell or unnamed.get(at, "") for at, cell in enumerate(table.header)]
    kept = [at for at, cell in enumerate(header) if cell or any(row[at] for _, row in rows)]
    return [header[at] for at in kept], [[row[at] for at in kept] for _, row in rows], pairs


def _checked(table: Table, line: int, term: str) -> str:
    if not term:
        raise table.error(line, "a term is missing; give it or remove the row.")
    if len(term) > LONGEST_TERM:
        raise table.error(line, f"a term has over {LONGEST_TERM:,} characters; is it running text?")
    if table.grid.lines and term.count("\n") > 1:
        raise table.error(line, STRAY_QUOTE)
    return on_one_line(unguarded(term))
