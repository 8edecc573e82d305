"""Renaming a type, and merging two concepts."""

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.plain import notice
from pages.widgets.common.visitor import person
from pages.widgets.search.concept_choice import choose_concept
from pages.widgets.search.previews import forget_preview, show_preview
from workflows.corpora.corpora import corpus_types
from workflows.search.preview import preview_merge, preview_renaming
from workflows.workspace.workspace import Workspace

_ROUND = "search-round"
"""It is in the fields' keys, and goes up to empty them."""


def rename_form(workspace: Workspace, corpus: Corpus) -> None:
    if not (types := corpus_types(workspace, corpus, person().name)):
        notice("info", "This corpus has no types yet. They come with its first mentions.")
        return
    key = f"{corpus.id}-{st.session_state.get(_ROUND, 0)}"
    with st.container(horizontal=True):
        old = st.selectbox("Type", types, key=f"rename-old-{key}")
        new = st.text_input("New name", max_chars=100, key=f"rename-new-{key}").strip()
    if not new:
        forget_preview()
        st.caption("Type a name and press Enter for a preview. Another type's name merges the two.")
    elif show_preview(
        workspace,
        ("rename", corpus.id, old, new),
        lambda: preview_renaming(workspace, person(), corpus, old, new),
        "Merge the types" if new in types else "Rename",
    ):
        _start_anew()


def merge_form(workspace: Workspace, corpus: Corpus) -> None:
    key, chosen = f"{corpus.id}-{st.session_state.get(_ROUND, 0)}", []
    for column, label in zip(st.columns(2), ("Concept to give up", "Concept to keep"), strict=True):
        with column:
            typed = st.text_input(label, placeholder="A name or an id", key=f"{label}-{key}")
            chosen.append(choose_concept(workspace, corpus, typed, f"Which {label.lower()}", label))
    old, new = chosen
    if not (old and new):
        forget_preview()
        st.caption("Name both and press Enter for a preview. Mentions and relations follow.")
    elif show_preview(
        workspace,
        ("merge", corpus.id, old, new),
        lambda: preview_merge(workspace, person(), corpus, old, new),
        "Merge",
    ):
        _start_anew()


def _start_anew() -> None:
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()
