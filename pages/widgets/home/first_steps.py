"""The first steps, which tick themselves off, and the ways in that need no files of one's own."""

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.job_panel import job_status
from pages.widgets.common.navigation import go_to, link_to
from pages.widgets.common.visitor import person
from workflows.corpora.corpora import find_corpus
from workflows.corpora.jobs import LoadSampleJob
from workflows.corpora.sample import SAMPLE_CORPUS
from workflows.guidance.first_steps import FirstStep, first_steps
from workflows.jobs.queue import open_jobs, start_job
from workflows.workspace.workspace import Workspace

_STEPS = {
    FirstStep.VOCABULARY: ("Add a vocabulary", "Add", "An ontology, or a table of concepts."),
    FirstStep.DOCUMENTS: ("Add documents", "Add", "Texts, with annotations or without."),
    FirstStep.REVIEW: ("Review a document", "Review", "Accept or correct what the model suggests."),
    FirstStep.RETRAIN: ("Retrain", "Training", "The model learns from your decisions."),
    FirstStep.EXPORT: ("Export", "Data", "Save the curated corpus as a file."),
}
_WANTS_SAMPLE = "wants-sample"


def first_steps_guide(workspace: Workspace, corpus: Corpus | None) -> None:
    """List the steps until all are taken. `corpus` is where the later ones lead."""
    taken = first_steps(workspace, person())
    if all(taken.values()):
        return
    upcoming = next(step for step in taken if not taken[step])
    heading = f"**First steps** · {sum(taken.values())} of {len(taken)} done"
    if taken[FirstStep.RETRAIN]:
        heading += f" · Left: {', '.join(_STEPS[step][0] for step in taken if not taken[step])}"
    with st.container(key="first-steps"):
        guide = st.expander(heading, expanded=not taken[FirstStep.RETRAIN])
    with guide, st.container(gap="xsmall"):
        for number, (step, (action, screen, about)) in enumerate(_STEPS.items(), 1):
            with st.container(horizontal=True, vertical_alignment="center"):
                # Once there is a corpus, its recommended step is the screen's only next one.
                is_main = step is upcoming and corpus is None
                state = "✓ Done" if taken[step] else "**→ Next**" if is_main else "To do"
                st.markdown(f"{number}\\. {state}", width=80)
                if st.button(
                    action,
                    f"first-step-{number}",
                    type="primary" if is_main else "secondary",
                    disabled=corpus is None and screen != "Add",
                    width=170,
                ):
                    go_to(screen, corpus.name if corpus and screen != "Add" else None)
                st.markdown(about, width="stretch")


def other_ways_in(workspace: Workspace) -> None:
    is_loading = any(job.kind == LoadSampleJob.kind for job in open_jobs(workspace))
    has_sample = find_corpus(workspace, SAMPLE_CORPUS) is not None
    if has_sample and not is_loading and st.session_state.pop(_WANTS_SAMPLE, False):
        go_to("Review", SAMPLE_CORPUS)
    with st.container():
        if is_loading or not has_sample:
            with st.container(border=True):
                _sample_offer(workspace, is_loading=is_loading)
    with st.container(horizontal=True, gap="medium"):
        link_to("Add", "Download public data, such as MeSH or PubMed articles")
        link_to("Code", "Code a spreadsheet's column")


def _sample_offer(workspace: Workspace, *, is_loading: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Try the sample", disabled=is_loading):
            start_job(workspace, person(), LoadSampleJob())
            st.session_state[_WANTS_SAMPLE] = True
            st.rerun()
        st.markdown(
            "Thirty synthetic, model-labelled abstracts on drug side effects. No download.",
            width="stretch",
        )
    job_status(workspace, LoadSampleJob)
