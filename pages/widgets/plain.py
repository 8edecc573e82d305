"""Shows users' text as text. Streamlit's own alerts and labels would read it as Markdown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from html import escape
from typing import Literal

import streamlit as st

from core.errors import CuralinkError

Tone = Literal["info", "success", "warning", "error"]

_SIGNS = {"info": "i", "success": "✓", "warning": "!", "error": "✕"}


def notice(tone: Tone, text: str) -> None:
    role = "alert" if tone == "error" else "status"
    st.html(
        f'<div class="notice {tone}" '
        f'role="{role}"><b>{_SIGNS[tone]}</b><span>{escape(text)}</span></div>'
    )


def warnings(lines: Sequence[str]) -> None:
    if len(lines) > 3:
        with st.expander(f"{len(lines):,} warnings"):
            st.text("\n".join(lines))
    elif lines:
        notice("warning", "\n".join(lines))


def chart_text(text: str) -> str:
    """Plotly reads tags, and `%{…}` in templates."""
    return escape(text, quote=False).replace("%", "&#37;")


def local_time(stored: datetime) -> str:
    return stored.replace(tzinfo=UTC).astimezone().strftime("%Y-%m-%d %H:%M")


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except CuralinkError as problem:
        notice("error", str(problem))
