"""The columns that are added to a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from core.formats.coded.text_column import TextColumn
from core.formats.tables.spreadsheets import Cell
from core.text.words import in_latin_letters


@dataclass(frozen=True, slots=True)
class AddedColumns:
    header: Sequence[str]
    cells_for: Callable[[str], Sequence[Cell]]
    """Gives a row's new cells, for the text in its coded column."""
    letters: str
    """All the characters that the new cells may have."""

    def spelled_for(self, encoding: str) -> "AddedColumns":
        """Write "beta" for a name's "β", where the encoding lacks it."""
        spellings = {
            ord(letter): in_latin_letters(letter).encode("ascii", "xmlcharrefreplace").decode()
            for letter in self.letters
            if not letter.encode(encoding, "ignore")
        }

        def cells_for(text: str) -> list[Cell]:
            cells = self.cells_for(text)
            return [cell.translate(spellings) if isinstance(cell, str) else cell for cell in cells]

        return replace(self, cells_for=cells_for)

    def cells(self, column: TextColumn, line: int, row: Sequence[str]) -> Sequence[Cell] | None:
        """Return a row's new cells. None for one above the header, which stays as it is."""
        table = column.table
        if line < table.header_line:
            return None
        if line == table.header_line or (table.header_line and row == table.header):
            return self.header
        in_a_sheet = column.is_in_a_workbook
        return self.cells_for(
            column.sheet_texts().get(line, "") if in_a_sheet else column.text(row)
        )


def free_header(header: Sequence[str], coded: str, wanted: Sequence[str]) -> list[str]:
    """Name the new columns so that none is taken for one of the table's own."""
    taken = {cell.casefold() for cell in header}
    title = "_".join(coded.split())
    prefixes = chain(("", f"{title}_"), (f"{title}_{number}_" for number in count(2)))
    headers = ([prefix + name for name in wanted] for prefix in prefixes)
    return next(names for names in headers if taken.isdisjoint(map(str.casefold, names)))
