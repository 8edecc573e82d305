"""The controls that say which of a table's columns holds what."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.formats.tables.columns import Layout, Schema, column_reference
from core.formats.tables.table_start import ROWS, TableStart

LABELS = {
    "term": "Term",
    "id": "Id",
    "name": "Name",
    "synonyms": "Synonyms",
    "alt_ids": "Alternate ids",
    "parents": "Parents",
    "semantic_types": "Semantic types",
    "definition": "Definition",
    "source": "Source",
    "atom_id": "Atom",
    "obsolete": "Obsolete",
    "replaced_by": "Replaced by",
    "title": "Title",
    "text": "Text",
    "coded": "Free-text",
}
_SEPARATORS = {"|": "A bar ( | )", ";": "A semicolon ( ; )", ",": "A comma ( , )"}
_NARROW_PIXELS = 110


def show_rows(frame: pd.DataFrame) -> None:
    """Show a table with narrow columns, so that one long cell doesn't hide the others."""
    narrow = {name: st.column_config.Column(width=_NARROW_PIXELS) for name in frame.columns}
    st.dataframe(frame, hide_index=True, height="content", row_height=28, column_config=narrow)


@dataclass(frozen=True, slots=True)
class ColumnControls:
    """The controls show what the preview found, and write each change to the file's layout."""

    form: str
    file: str
    table: TableStart
    layouts: dict[str, Layout]
    is_one_sheet: bool = False
    """Only one sheet of a workbook can be read."""

    @property
    def layout(self) -> Layout:
        return self.layouts.get(self.file, Layout())

    def draw(self, schema: Schema) -> None:
        if not self.table.has_keys:
            self._sheet_and_header()
        self._columns(schema)

    def _sheet_and_header(self) -> None:
        table = self.table
        with st.container(horizontal=True):
            if table.sheets:
                chosen = table.sheet if self.is_one_sheet else self.layout.sheet
                st.selectbox(
                    "Sheet",
                    table.sheets if self.is_one_sheet else ["", *table.sheets],
                    format_func=lambda title: title or "All with these columns",
                    **self._bind("sheet", chosen or "", self._choose_sheet),
                )
            starts = {n: ", ".join(filter(None, cells))[:60] for n, cells in table.lines}
            st.selectbox(
                "Header",
                list(dict.fromkeys([0, *starts, table.header_line])),
                format_func=lambda n: f"Line {n}: {starts.get(n, '')}" if n else "None",
                **self._bind("header", table.header_line, self._choose_header),
            )

    def _columns(self, schema: Schema) -> None:
        table = self.table
        titles = [
            cell
            if column_reference(table.header, at) == cell
            else f"Column {at + 1} {cell}".strip()
            for at, cell in enumerate(table.header)
        ]
        below = [cells for line, cells in table.lines if line > table.header_line][:ROWS]
        show_rows(pd.DataFrame([dict(zip(titles, row, strict=False)) for row in below]).fillna(""))
        fields = [field.name for field in schema.fields]
        cells = [cell for _ in fields[::2] for cell in st.columns(min(2, len(fields)))]
        for field, cell in zip(fields, cells, strict=False):
            with cell:
                self._column_picker(schema, field, titles)
        if "synonyms" in fields:
            cells[-1].selectbox(
                "Synonyms are joined by",
                list(_SEPARATORS),
                index=None,
                format_func=_SEPARATORS.__getitem__,
                placeholder="As the table suggests",
                **self._bind(
                    "separator", self.layout.separator, lambda new: self._change(separator=new)
                ),
            )
            st.checkbox(
                "Leave out rows without an id",
                **self._bind(
                    "skips",
                    self.layout.skips_rows_without_id,
                    lambda new: self._change(skips_rows_without_id=new),
                ),
            )

    def _column_picker(self, schema: Schema, field: str, titles: list[str]) -> None:
        current = self.table.positions.get(field, [])
        options: dict[str, Any] = {
            "label": f"{LABELS[field]} column",
            "options": range(len(titles)),
            "format_func": titles.__getitem__,
            "placeholder": "None",
        }

        def assign_one(column: int | None) -> None:
            self._assign(field, [] if column is None else [column])

        if field != "name" and any(f.may_repeat for f in schema.fields if f.name == field):
            st.multiselect(
                **options, **self._bind(field, current, partial(self._assign, field)), wrap=True
            )
        else:
            first = current[0] if current else None
            st.selectbox(index=None, **options, **self._bind(field, first, assign_one))

    def _bind(self, name: str, value: object, changed: Callable[[Any], None]) -> dict[str, Any]:
        # Streamlit keeps a choice by its label, so other headers need other widgets.
        key = f"{self.form}-{name}-{hash((self.file, self.table.sheet, *self.table.header))}"
        st.session_state[key] = value
        return {"key": key, "on_change": lambda: changed(st.session_state[key])}

    def _change(self, **changes: Any) -> None:
        self.layouts[self.file] = replace(self.layout, **changes)

    def _choose_sheet(self, title: str) -> None:
        self._change(sheet=title or None, header_row=None, columns=())

    def _choose_header(self, line: int) -> None:
        self._change(header_row=line, columns=(), sheet=self.table.sheet)

    def _assign(self, field: str, chosen: list[int]) -> None:
        table = self.table
        layout = self.layout.with_columns(table.header, table.positions, field, chosen)
        self.layouts[self.file] = layout
        if table.header_is_guessed or not table.header_line:
            self._change(header_row=table.header_line, sheet=table.sheet)
