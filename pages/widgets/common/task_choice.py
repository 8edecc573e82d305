"""For the screens that serve both kinds of model: linking mentions, or synonymy."""

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.screen import choose_corpus, explain_missing_corpus, title_bar
from pages.widgets.common.vocabulary_choice import named_vocabularies
from workflows.corpora.corpora import list_corpora
from workflows.workspace.workspace import Workspace

_LINKING, _SYNONYMY = "Link mentions", "Judge synonyms"


def corpus_or_synonymy(workspace: Workspace, name: str) -> Corpus | None:
    """Draw the header, and return the corpus, or None for synonymy (a link with `vocabulary`)."""
    only_vocabularies = named_vocabularies(workspace) and not list_corpora(workspace)
    synonymy = "vocabulary" in st.query_params or only_vocabularies
    st.session_state["task"] = _SYNONYMY if synonymy else _LINKING
    with title_bar(name):
        if not only_vocabularies:
            st.segmented_control(
                "What the model does",
                (_LINKING, _SYNONYMY),
                key="task",
                on_change=_switch,
                label_visibility="collapsed",
            )
        corpus = None if synonymy else choose_corpus(workspace)
    if corpus is None and not synonymy:
        explain_missing_corpus(workspace)
    return corpus


def _switch() -> None:
    st.query_params.pop("model", None)
    if st.session_state["task"] == _SYNONYMY:
        st.query_params["vocabulary"] = ""
    elif st.session_state["task"] == _LINKING:
        st.query_params.pop("vocabulary", None)
