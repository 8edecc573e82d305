"""Team: people, assignments, agreement, adjudication and tokens."""

import streamlit as st

from pages.widgets.common.screen import (
    choose_corpus,
    curator_field,
    explain_missing_corpus,
    screen,
    title_bar,
)
from pages.widgets.common.visitor import may
from pages.widgets.team import team_forms
from pages.widgets.team.adjudication import adjudication, agreement
from pages.widgets.team.tokens import tokens
from workflows.teams.policy import Permission

_VIEWS = ("assignments", "agreement", "adjudication", "people", "tokens")
_LABELS = {"adjudication": "Settle disagreements", "tokens": "API tokens"}
_CURATORS_VIEWS = ("assignments", "tokens")

with screen("Team") as workspace:
    view = st.query_params.get("view", _VIEWS[0])
    with title_bar("Team"):
        curator_field()
        corpus = choose_corpus(workspace)
    views = _VIEWS if may(Permission.MANAGE_TEAM) else _CURATORS_VIEWS
    st.session_state["team-view"] = view if view in views else views[0]
    st.segmented_control(
        "View",
        views,
        format_func=lambda name: _LABELS.get(name, name.capitalize()),
        key="team-view",
        on_change=lambda: st.query_params.update(view=st.session_state["team-view"] or view),
        label_visibility="collapsed",
    )
    if view == "people":
        team_forms.people(workspace)
    elif view == "tokens":
        tokens(workspace)
    elif corpus is None:
        explain_missing_corpus(workspace)
    elif view == "agreement":
        agreement(workspace, corpus)
    elif view == "adjudication":
        adjudication(workspace, corpus)
    else:
        team_forms.assignments(workspace, corpus)
