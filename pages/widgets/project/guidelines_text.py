"""A corpus's guidelines, and the form that changes them."""

import re
from html import escape

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.plain import local_time, notice
from pages.widgets.common.visitor import may
from pages.widgets.project.drafts import Draft
from workflows.project.guidelines import Written
from workflows.project.overview import Conventions
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

_HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)


def guidelines_text(workspace: Workspace, corpus: Corpus, conventions: Conventions) -> None:
    written, name = conventions.guidelines, f"guidelines-{corpus.id}"
    if not may(Permission.SET_GUIDELINES):
        if not written:
            notice("info", "This corpus has no guidelines yet. An admin can write them.")
    elif Draft.is_open(name) or not written or st.button("Edit", type="primary", shortcut="e"):
        _editor(workspace, corpus, written, Draft.of(name, conventions.seen))
    if written:
        st.text(f"Saved by {written.curator}, {local_time(written.created_at)}")
        st.html(f'<div class="excerpt guidelines">{_html(written.text)}</div>')


def _editor(workspace: Workspace, corpus: Corpus, written: Written | None, draft: Draft) -> None:
    with st.form(f"form-{draft.id}"):
        text = st.text_area(
            "What to mark, and how to link it. In Review, the key g opens this beside the text.",
            written.text if written else "",
            height=360,
            key=f"text-{draft.id}",
            placeholder="# Spans\nMark the longest name.\n\n# Links\nBe as specific as the text.",
            help="A line that begins with # is a heading. All else stays as you type it.",
        )
        with st.container(horizontal=True):
            saves = st.form_submit_button("Save", type="primary")
            cancels = bool(written) and st.form_submit_button("Cancel")
        if saves:
            draft.send(workspace, corpus, kind="guidelines", text=text)
    if cancels:
        draft.discard()
        st.rerun()


def _html(text: str) -> str:
    pieces = enumerate(piece.strip("\n") for piece in _HEADING.split(text))
    return "".join(
        f"<h2>{escape(piece)}</h2>" if position % 2 else f'<p dir="auto">{escape(piece)}</p>'
        for position, piece in pieces
        if piece
    )
