"""Leads from an import of documents on to their corpus."""

import streamlit as st

from db.jobs import JobState
from pages.widgets.common.navigation import go_to, link_to
from pages.widgets.common.visitor import person
from pages.widgets.training.detection import find_and_review_button
from workflows.corpora.corpora import find_corpus
from workflows.curation.corrections import waiting_corrections
from workflows.jobs.kind import JobRequest
from workflows.jobs.queue import jobs_of_kind
from workflows.workspace.workspace import Workspace

_STARTED = "started-import"


def await_corpus(job: int, corpus: str) -> None:
    """Have the screens open on that corpus once it is there."""
    st.session_state["awaited_corpus"] = corpus
    st.session_state[_STARTED] = job, corpus


def after_import(workspace: Workspace, *kinds: type[JobRequest]) -> None:
    """Offer the next steps, once the import that this tab started last has succeeded."""
    started, name = st.session_state.get(_STARTED, (None, ""))
    jobs = (job for kind in kinds if started for job in jobs_of_kind(workspace, kind))
    is_done = any(job.id == started and job.state is JobState.SUCCEEDED for job in jobs)
    corpus = find_corpus(workspace, name) if is_done else None
    if corpus is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if not waiting_corrections(workspace, person(), corpus):
            find_and_review_button(workspace, corpus)
        elif st.button("See the corrections", f"corrections-of-{corpus.id}", type="primary"):
            go_to("Data", corpus.name)
        link_to("Review", "Review it", corpus.name)
        link_to("Data", "See the corpus", corpus.name)
