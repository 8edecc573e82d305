"""Guidelines: what the team has agreed on, in words, as a schema, and for single concepts."""

import streamlit as st

from pages.widgets.common.screen import header, screen
from pages.widgets.common.visitor import person
from pages.widgets.project.concept_notes import concept_notes_editor
from pages.widgets.project.guidelines_text import guidelines_text
from pages.widgets.project.schema_editor import schema_editor
from workflows.project.overview import read_conventions

_VIEWS = {"text": "Guidelines", "schema": "Attributes and relations", "notes": "Notes on concepts"}

with screen("Guidelines") as workspace:
    corpus = header(workspace, "Guidelines", with_curator=True)
    asked = st.query_params.get("view")
    st.session_state["guidelines-view"] = asked if asked in _VIEWS else "text"
    view = st.segmented_control(
        "View",
        list(_VIEWS),
        format_func=_VIEWS.__getitem__,
        key="guidelines-view",
        on_change=lambda: st.query_params.update(
            view=st.session_state["guidelines-view"] or "text"
        ),
        label_visibility="collapsed",
    )
    conventions = read_conventions(workspace, person(), corpus)
    if view == "schema":
        schema_editor(workspace, corpus, conventions)
    elif view == "notes":
        concept_notes_editor(workspace, corpus)
    else:
        guidelines_text(workspace, corpus, conventions)
