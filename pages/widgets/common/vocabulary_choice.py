"""The choice of the vocabulary that a synonymy screen works on."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace


def named_vocabularies(workspace: Workspace) -> list[Vocabulary]:
    return [vocabulary for vocabulary in list_vocabularies(workspace) if vocabulary.name_count]


def choose_vocabulary(workspace: Workspace, place: DeltaGenerator) -> Vocabulary | None:
    """Offer the vocabularies. Start on the link's, else the last used, else the first imported."""
    known = {vocabulary.name: vocabulary for vocabulary in named_vocabularies(workspace)}
    if not known:
        notice("info", "There is no vocabulary yet. Load your files, or try the sample.")
        link_to("Add", "Add a vocabulary")
        return None
    asked = st.query_params.get("vocabulary")
    name = asked or st.session_state.get("last_vocabulary")
    if name not in known and not asked:
        name = min(known.values(), key=lambda vocabulary: vocabulary.id).name
    st.session_state["vocabulary_choice"] = name if name in known else None
    place.selectbox(
        "Vocabulary",
        list(known),
        index=0 if name in known else None,
        key="vocabulary_choice",
        on_change=_switch,
        format_func=lambda name: f"Vocabulary: {name}",
        label_visibility="collapsed",
        placeholder="Choose a vocabulary",
        width=300,
    )
    if name not in known:
        notice("error", f"There is no vocabulary named {name!r}; choose one above.")
        return None
    st.session_state["last_vocabulary"] = name
    return known[name]


def require_vocabulary(workspace: Workspace, place: DeltaGenerator) -> Vocabulary:
    """Choose a vocabulary, or end the page. The link names it, so that a reload keeps it."""
    vocabulary = choose_vocabulary(workspace, place)
    if vocabulary is None:
        st.stop()
    if st.query_params.get("vocabulary") != vocabulary.name:
        st.query_params["vocabulary"] = vocabulary.name
    return vocabulary


def _switch() -> None:
    st.query_params.pop("model", None)
    st.query_params["vocabulary"] = st.session_state["vocabulary_choice"] or ""
