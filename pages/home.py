"""Home: the first steps for a new user, and then each corpus's progress and its next step."""

import streamlit as st

from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.screen import screen, title_bar
from pages.widgets.common.visitor import may
from pages.widgets.home.corpus_card import corpus_cards
from pages.widgets.home.first_steps import first_steps_guide, other_ways_in
from workflows.corpora.jobs import LoadSampleJob
from workflows.guidance.corpus_state import corpora_by_last_use
from workflows.guidance.next_step import MODEL_JOBS
from workflows.teams.policy import Permission

_CORPORA_SHOWN = 4

with screen("Home") as workspace:
    title_bar("Home", "Curalink")
    corpora = corpora_by_last_use(workspace)
    with st.container():
        if may(Permission.IMPORT):
            first_steps_guide(workspace, next(iter(corpora), None))
        elif not corpora:
            st.caption("Corpora appear here once an admin has loaded them.")
    cards = st.container()
    if may(Permission.IMPORT):
        other_ways_in(workspace)
    job_panel(workspace, "Home", without=(LoadSampleJob, *MODEL_JOBS))
    if may(Permission.IMPORT):
        st.text(f"Workspace: {workspace.root}")
    with cards:
        corpus_cards(workspace, corpora[:_CORPORA_SHOWN], has_main=True)
        others = corpora[_CORPORA_SHOWN:]
        if others and st.toggle(f"Show all {len(corpora)} corpora", key="all-corpora"):
            corpus_cards(workspace, others, has_main=False)
