"""Starting the job that finds mentions."""

from collections.abc import Sequence

import streamlit as st

from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.job_panel import job_status
from pages.widgets.common.navigation import go_to
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.visitor import may, person
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.guidance.next_step import count_awaiting_search
from workflows.jobs.queue import open_jobs, start_job
from workflows.models.detect import count_unsearched
from workflows.models.jobs import DetectJob
from workflows.models.models import model_name
from workflows.models.nesting import choose_nesting, nests_unasked
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

_ASKED_FOR = "detecting"
_NESTING = {True: "Also find nested mentions", False: "Find no nested mentions"}


def detection_offer(workspace: Workspace, corpus: Corpus) -> bool:
    """Offer detection, where documents without mentions leave nothing to do.

    Return whether it is running.
    """
    if asked_detection_status(workspace, corpus):
        return True
    if blank := count_unsearched(workspace, person(), corpus):
        with st.container(horizontal=True, vertical_alignment="center"):
            verb = "has" if blank == 1 else "have"
            notice("info", f"{counted(blank, 'document')} {verb} no mentions yet.")
            if may(Permission.TRAIN):
                _nesting_choice(workspace, corpus)
                if st.button("Find mentions", type="primary"):
                    start_detection(workspace, corpus)
                    st.rerun()
    return False


def asked_detection_status(workspace: Workspace, corpus: Corpus) -> bool:
    """Show a run's progress, and once the outcome of one that this tab asked for.

    Return whether it is running.
    """
    was_asked = st.session_state.get(_ASKED_FOR) == corpus.id
    if not (was_asked or _is_running(workspace, corpus)):
        return False
    is_running = bool(job_status(workspace, DetectJob, corpus=corpus.name))
    if was_asked and not is_running:
        del st.session_state[_ASKED_FOR]
    return is_running


def find_and_review_button(workspace: Workspace, corpus: Corpus, types: Sequence[str] = ()) -> None:
    """Offer the next step for raw documents, as one click that ends on Review."""
    is_possible = may(Permission.TRAIN) and (
        corpus.active_model or corpus_vocabularies(workspace, corpus)
    )
    if not (is_possible and count_unsearched(workspace, person(), corpus)):
        return
    if st.button("Find and review mentions", type="primary", key=f"find-{corpus.id}"):
        start_detection(workspace, corpus, types)
        go_to("Review", corpus.name)


def search_again_offer(workspace: Workspace, corpus: Corpus, model: ModelVersion) -> None:
    """Offer to put a new version's detector to work, which training alone doesn't do."""
    if not (waiting := count_awaiting_search(workspace, person(), corpus, model)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name, documents = model_name(model.id), counted(waiting, "unfinished document")
        notice("info", f"{name} can search {documents} again. What curators did there stays.")
        if st.button("Find mentions again"):
            start_detection(workspace, corpus)
            st.rerun()


def detection_form(workspace: Workspace, corpus: Corpus) -> None:
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.header("Find mentions", anchor=False, width="stretch")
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
            wrap=True,
        )
        _nesting_choice(workspace, corpus)
        if st.button("Find mentions", disabled=_is_running(workspace, corpus)):
            start_detection(workspace, corpus, types)
            st.rerun()
    job_status(workspace, DetectJob, corpus=corpus.name)
    with heading:
        find_and_review_button(workspace, corpus, types)


def _nesting_choice(workspace: Workspace, corpus: Corpus) -> None:
    automatic = (
        "Nested mentions too, as in the labels"
        if nests_unasked(workspace, corpus)
        else "Nested mentions only if labels nest"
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
        width=290,
    )


def start_detection(workspace: Workspace, corpus: Corpus, types: Sequence[str] = ()) -> None:
    start_job(workspace, person(), DetectJob(corpora=[corpus.name], types=tuple(types)))
    st.session_state[_ASKED_FOR] = corpus.id


def _is_running(workspace: Workspace, corpus: Corpus) -> bool:
    detecting = (job for job in open_jobs(workspace) if job.kind == DetectJob.kind)
    return any(corpus.name in job.corpora for job in detecting)
