"""Starting the job that finds mentions."""

from collections.abc import Sequence

import streamlit as st

from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.jobs import JobState
from db.models.models import ModelVersion
from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.navigation import script
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.visitor import may, person
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.jobs.queue import jobs_of_kind, open_jobs, start_job
from workflows.models.detect import count_to_search_again, count_unsearched
from workflows.models.jobs import DetectJob
from workflows.models.models import model_name
from workflows.models.nesting import choose_nesting, nests_unasked
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

_NESTING = {True: "Nested mentions too", False: "No nested mentions"}


def detection_offer(workspace: Workspace, corpus: Corpus) -> bool:
    """Offer detection, where documents without mentions leave nothing to do.

    Return whether it is running, and so shows the progress of every job.
    """
    blank = count_unsearched(workspace, person(), corpus)
    if _is_running(workspace, corpus) or (blank and st.session_state.get("detecting") == corpus.id):
        running = job_panel(workspace, "Review", corpus.name)
        if any(job.kind == DetectJob.kind for job in running):
            return True
    if blank:
        with st.container(horizontal=True, vertical_alignment="center"):
            verb = "has" if blank == 1 else "have"
            notice("info", f"{counted(blank, 'document')} {verb} no mentions yet.")
            if may(Permission.TRAIN):
                _nesting_choice(workspace, corpus)
                if st.button("Find mentions", type="primary"):
                    _start(workspace, corpus)
                    st.rerun()
    return False


def find_and_review_button(workspace: Workspace, corpus: Corpus, types: Sequence[str] = ()) -> None:
    """Offer the next step for raw documents, as one click that ends on Review."""
    is_possible = may(Permission.TRAIN) and (
        corpus.active_model or corpus_vocabularies(workspace, corpus)
    )
    if not (is_possible and count_unsearched(workspace, person(), corpus)):
        return
    if st.button("Find and review mentions", type="primary", key=f"find-{corpus.id}"):
        _start(workspace, corpus, types)
        st.switch_page(script("Review"), query_params={"corpus": corpus.name})


def search_again_offer(workspace: Workspace, corpus: Corpus, model: ModelVersion) -> None:
    """Offer to put a new version's detector to work, which training alone doesn't do."""
    has_searched = any(
        corpus.name in job.corpora and job.created_at >= model.created_at
        for job in jobs_of_kind(workspace, DetectJob)
        if job.is_open or job.state is JobState.SUCCEEDED
    )
    if has_searched or not (waiting := count_to_search_again(workspace, person(), corpus)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name, documents = model_name(model.id), counted(waiting, "unfinished document")
        notice("info", f"{name} can search {documents} again. What curators did there stays.")
        if st.button("Find mentions again"):
            _start(workspace, corpus)
            st.rerun()


def detection_form(workspace: Workspace, corpus: Corpus) -> None:
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.markdown("**Find mentions**", width="stretch")
    by = model_name(corpus.active_model) if corpus.active_model else "the vocabularies alone"
    st.caption(
        f"With {by}, in the documents that aren't fully annotated or done. It replaces the "
        "undecided mentions of an earlier run."
    )
    served = (kind for release in list_vocabularies(workspace) for kind in release.types)
    with st.container(horizontal=True, vertical_alignment="center"):
        types = st.multiselect(
            "Types to find",
            sorted({*corpus_types(workspace, corpus), *served}),
            placeholder="All of its types",
            label_visibility="collapsed",
            accept_new_options=True,
            key=f"detect-{corpus.id}",
        )
        _nesting_choice(workspace, corpus)
        if st.button("Find mentions", disabled=_is_running(workspace, corpus)):
            _start(workspace, corpus, types)
            st.rerun()
    with heading:
        find_and_review_button(workspace, corpus, types)


def _nesting_choice(workspace: Workspace, corpus: Corpus) -> None:
    automatic = (
        "Nested, as in the labels"
        if nests_unasked(workspace, corpus)
        else "Nested if the labels are"
    )
    choices = {automatic: None} | {label: nested for nested, label in _NESTING.items()}
    key = f"nested-{corpus.id}-{corpus.nested}-{automatic}"

    @showing_errors()
    def keep_choice() -> None:
        choose_nesting(workspace, person(), corpus, choices[st.session_state[key]])

    st.selectbox(
        "Nested mentions",
        list(choices),
        list(choices.values()).index(corpus.nested),
        key=key,
        on_change=keep_choice,
        label_visibility="collapsed",
        width=220,
    )


def _start(workspace: Workspace, corpus: Corpus, types: Sequence[str] = ()) -> None:
    start_job(workspace, person(), DetectJob(corpora=[corpus.name], types=tuple(types)))
    st.session_state["detecting"] = corpus.id


def _is_running(workspace: Workspace, corpus: Corpus) -> bool:
    detecting = (job for job in open_jobs(workspace) if job.kind == DetectJob.kind)
    return any(corpus.name in job.corpora for job in detecting)
