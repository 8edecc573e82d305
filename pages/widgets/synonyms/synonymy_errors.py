"""The dashboard of a vocabulary's synonymy model."""

import streamlit as st

from db.models.models import ModelVersion
from pages.widgets.common.job_panel import await_analysis
from pages.widgets.common.linked_choice import linked_select
from pages.widgets.common.navigation import link_to
from pages.widgets.common.visitor import person
from pages.widgets.common.vocabulary_choice import require_vocabulary
from pages.widgets.evaluation.dashboard import app_links, draw
from workflows.models.models import model_name, version_of
from workflows.synonymy.errors import synonymy_dashboard
from workflows.synonymy.jobs import ScorePairsJob
from workflows.synonymy.models import active_synonymy_model, synonymy_models
from workflows.workspace.workspace import Workspace


def synonymy_errors(workspace: Workspace) -> None:
    filters = st.container(horizontal=True, vertical_alignment="bottom")
    vocabulary = require_vocabulary(workspace, filters)
    active = version_of(active_synonymy_model(workspace, vocabulary))
    models = [*synonymy_models(workspace, vocabulary), None]

    def label(model: ModelVersion | None) -> str:
        about = f"{model_name(model.id)} · {model.card.description}" if model else "Untrained"
        return about + " (active)" * (version_of(model) == active)

    with filters:
        options = {model_name(version_of(model)): model for model in models}
        model = linked_select("Model", "model", options, label, usual=model_name(active), width=400)
        if len(models) == 1:
            link_to("Training", "Train a synonym model", vocabulary=vocabulary.name)
    board = synonymy_dashboard(workspace, person(), vocabulary, model, app_links())
    if board is None:
        version = version_of(model)
        state = f"{vocabulary.id} {vocabulary.fingerprint}"
        job = ScorePairsJob(vocabulary=vocabulary.name, version=version, state=state)
        await_analysis(workspace, job)
    else:
        draw(board)
