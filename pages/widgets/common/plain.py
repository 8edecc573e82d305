"""Shows users' text as text. Streamlit's own alerts and labels would read it as Markdown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from html import escape
from typing import Literal
from urllib.parse import urlencode

import streamlit as st

from core.corpus.offsets import Block, Span
from core.errors import CuralinkError
from core.text.plurals import counted
from workflows.workspace.workspace import disk_full_message, is_disk_full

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


def report_skipped(mentions: int) -> None:
    """Say how many of a preview's mentions the bulk action left out."""
    if mentions:
        st.toast(f"Left out, as changed since the preview: {counted(mentions, 'mention')}.")


def local_time(stored: datetime) -> str:
    return stored.replace(tzinfo=UTC).astimezone().strftime("%Y-%m-%d %H:%M")


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except CuralinkError as problem:
        notice("error", str(problem))
    except OSError as problem:
        if not is_disk_full(problem):
            raise
        notice("error", disk_full_message(problem.filename or "the workspace"))


def marked(words: Block, fragments: Sequence[Span]) -> str:
    """Render a mention in its context as HTML."""
    pieces, reached = [], 0
    for start, end in ((a - words.start, b - words.start) for a, b in fragments):
        before, inside = words.text[reached:start], words.text[start:end]
        pieces.append(f"{escape(before)}<mark>{escape(inside)}</mark>")
        reached = end
    return "".join([*pieces, escape(words.text[reached:])])


def review_link(
    corpus: str, document: str, mention: int | None, label: str | None = None, *, relation: int = 0
) -> str:
    """Render a link that opens Review in another tab."""
    place = {"corpus": corpus, "document": document, "mention": mention, "relation": relation}
    place["curator"] = st.query_params.get("curator")
    query = urlencode({key: value for key, value in place.items() if value})
    return f'<a href="review?{escape(query)}" target="_blank">{escape(label or document)}</a>'
