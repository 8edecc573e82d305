"""A short table whose cells wrap, so that a narrow window cuts nothing off."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import streamlit as st


@dataclass(frozen=True, slots=True)
class TextCell:
    text: str
    note: str = ""
    """In small print below the text."""
    share: float | None = None
    """Drawn as a bar beside the text."""
    folded: tuple[str, Sequence[str]] | None = None
    """A heading, and the lines that a click on it shows."""


def text_table(label: str, rows: Sequence[Mapping[str, TextCell | str]]) -> None:
    """Draw rows that all have the same columns. The label is for screen readers."""
    header = "".join(f'<th scope="col">{escape(column)}</th>' for column in rows[0])
    body = "".join(f"<tr>{''.join(map(_cell_html, row.values()))}</tr>" for row in rows)
    st.html(
        f'<table class="excerpt text-table" aria-label="{escape(label)}">'
        f"<thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
    )


def _cell_html(given: TextCell | str) -> str:
    cell = TextCell(given) if isinstance(given, str) else given
    html = escape(cell.text)
    if cell.share is not None:
        html += f' <span class="bar"><span style="width: {cell.share:.1%}"></span></span>'
    if cell.note:
        html += f"<small>{escape(cell.note)}</small>"
    if cell.folded:
        heading, lines = cell.folded
        listed = "<br>".join(map(escape, lines))
        html += f"<details><summary>{escape(heading)}</summary>{listed}</details>"
    return f"<td>{html}</td>"
