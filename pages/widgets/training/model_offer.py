"""What a corpus still needs before it has good predictions."""

import streamlit as st

from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.job_panel import job_status
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice
from pages.widgets.common.visitor import may, person
from workflows.corpora.corpora import corpus_types, corpus_vocabularies, unserved_types
from workflows.jobs.queue import start_job
from workflows.models.jobs import PredictJob
from workflows.models.models import activate_model, model_name, offered_model
from workflows.models.predict import needs_predicting
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

_TYPES_NAMED = 6


def make_active(workspace: Workspace, corpus: Corpus, version: int) -> None:
    model = activate_model(workspace, person(), corpus, version)
    if needs_predicting(workspace, person(), corpus, model):
        start_job(workspace, person(), PredictJob(corpora=[corpus.name], version=version))
    st.rerun()


def model_offer(workspace: Workspace, corpus: Corpus) -> None:
    if may(Permission.TRAIN) and (offered := offered_model(workspace, person(), corpus)):
        name = model_name(offered.id)
        with st.container(horizontal=True, vertical_alignment="center"):
            trained_on = offered.training_corpora([corpus])
            notice("info", f"Model {name}, trained on {trained_on}, suits this corpus.")
            if st.button(f"Use {name}", key=f"use-{offered.id}-in-{corpus.id}"):
                make_active(workspace, corpus, offered.id)


def prediction_progress(workspace: Workspace, corpus: Corpus, version: int | None) -> bool:
    """Show the job that predicts with the version, or its failure. Return whether it is running."""
    running = job_status(
        workspace,
        PredictJob,
        corpus=corpus.name,
        where=lambda job: version in job.versions,
        announces_success=False,
    )
    return bool(running)


def stale_predictions(workspace: Workspace, corpus: Corpus, model: ModelVersion) -> None:
    is_stale = needs_predicting(workspace, person(), corpus, model)
    if not is_stale or prediction_progress(workspace, corpus, model.id):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(
            "info",
            f"Documents or vocabularies have changed since {model_name(model.id)} predicted this "
            "corpus, so its predictions and scores are out of date.",
        )
        if may(Permission.TRAIN) and st.button("Predict again", key=f"predict-{model.id}"):
            start_job(workspace, person(), PredictJob(corpora=[corpus.name], version=model.id))
            st.rerun()


def missing_vocabularies(workspace: Workspace, corpus: Corpus) -> None:
    types, vocabularies = corpus_types(workspace, corpus), corpus_vocabularies(workspace, corpus)
    if unserved := unserved_types(types, vocabularies):
        with st.container(horizontal=True, vertical_alignment="center"):
            more = len(unserved) - _TYPES_NAMED
            names = ", ".join(unserved[:_TYPES_NAMED]) + f" and {more:,} more" * (more > 0)
            problem = f"No vocabulary serves {names}, so there are no names to link them to."
            notice("warning", problem)
            link_to("Add", "Add a vocabulary")
