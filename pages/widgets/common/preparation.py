"""What a corpus without a model version is still waiting for, above a screen that works anyway."""

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.job_panel import await_analysis, stopped_preparation
from pages.widgets.common.plain import showing_errors
from pages.widgets.common.visitor import person
from workflows.corpora.corpora import corpus_vocabularies
from workflows.jobs.unasked import keep_predicted, keep_prepared
from workflows.training.preparation import unprepared
from workflows.workspace.workspace import Workspace


def preparation_progress(workspace: Workspace, corpus: Corpus) -> None:
    """Show how far the vocabularies are, while the corpus is linked by their names alone."""
    waiting = [] if corpus.active_model else _unprepared_names(workspace, corpus)
    jobs = keep_prepared(workspace, person()) if waiting else {}
    for name in filter(jobs.__contains__, waiting):
        if jobs[name].is_open:
            _show_progress(workspace, corpus, name)
        else:
            stopped_preparation(workspace, jobs[name])


def untrained_predictions(workspace: Workspace, corpus: Corpus) -> None:
    """Keep the untrained model's predictions current, and show the progress of that."""
    preparation_progress(workspace, corpus)
    if request := keep_predicted(workspace, person(), corpus):
        await_analysis(workspace, request)


def _unprepared_names(workspace: Workspace, corpus: Corpus) -> list[str]:
    return [v.name for v in unprepared(workspace, corpus_vocabularies(workspace, corpus))]


@st.fragment(run_every=1)
def _show_progress(workspace: Workspace, corpus: Corpus, vocabulary: str) -> None:
    with showing_errors():
        job = keep_prepared(workspace, person()).get(vocabulary)
        if not (job and job.is_open and vocabulary in _unprepared_names(workspace, corpus)):
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(min(job.progress, 1.0), width=140)
            st.text(
                f"{job.title} · {job.step}. Until then, links go by its names alone.",
                width="stretch",
            )
