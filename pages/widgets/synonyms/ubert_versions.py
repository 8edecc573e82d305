"""A vocabulary's synonymy versions, and what UBERT adds to the active one."""

import streamlit as st

from core.text.plurals import counted
from db.models.models import ModelVersion
from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time
from pages.widgets.common.text_table import TextCell, text_table
from pages.widgets.common.visitor import person
from pages.widgets.synonyms.training_curve import curve_chart
from pages.widgets.training.packs import export_button, export_outcome
from pages.widgets.training.run_settings import model_cell
from pages.widgets.training.version_controls import act_on_clicked_version, version_controls
from workflows.models.models import model_name, version_of
from workflows.synonymy.models import (
    activate_synonymy_model,
    active_synonymy_model,
    synonymy_models,
)
from workflows.synonymy.runs import curve_of
from workflows.synonymy.training import baseline_name, what_ubert_adds
from workflows.workspace.workspace import Workspace


def synonymy_versions(workspace: Workspace, vocabulary: Vocabulary, *, with_curve: bool) -> None:
    models = {model.id: model for model in synonymy_models(workspace, vocabulary)}
    active = active_synonymy_model(workspace, vocabulary)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Versions", anchor=False)
        if models:
            export_button(workspace, list(models.values()), version_of(active), None)
    with st.container():
        export_outcome(workspace, None)

    def activate(version: int) -> None:
        with st.spinner("Opening it"):
            activate_synonymy_model(workspace, person(), vocabulary, version)
        st.rerun()

    owner = f"vocabulary-{vocabulary.id}"
    act_on_clicked_version(workspace, owner, activate)
    if not models:
        st.caption(
            "Each training run adds a version here. Until then, the untrained model suggests."
        )
        return
    if active:
        st.text(f"{model_name(active.id)} is active. {what_ubert_adds(active.card.metrics)}")
    rows = [_row(model, active, vocabulary) for model in models.values()]
    text_table("Synonymy versions", rows)
    st.caption(
        "Each version is scored on pairs that it didn't learn from, of which one in seven are "
        "synonyms. The version that was active then is scored on the same pairs. A new version "
        "becomes active unless it is clearly worse there."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        inactive = {
            version: f"{model_name(version)} · {model.card.description}"
            for version, model in models.items()
            if model != active
        }
        version_controls("Synonymy version", owner, inactive)
        link_to("Synonyms", "See its suggestions", vocabulary=vocabulary.name)
        link_to("Experiments", "Compare with simpler methods", vocabulary=vocabulary.name)
    if active and with_curve and len((curve := curve_of(workspace, active)).points) > 1:
        st.header(f"How {model_name(active.id)} learned", anchor=False)
        curve_chart(curve, key="active-curve")


def _row(
    model: ModelVersion, active: ModelVersion | None, vocabulary: Vocabulary
) -> dict[str, TextCell | str]:
    metrics = model.card.metrics
    is_this_release = model.card.vocabularies[vocabulary.name] == vocabulary.fingerprint

    def f1(key: str) -> str:
        return f"{metrics[key]:.3f}" if key in metrics else ""

    others = {"UBERT alone": "ubert_f1", "Without UBERT": "lexical_f1"}
    scores = [f"{name}: {f1(key)}" for name, key in others.items() if key in metrics]
    if "rival_f1" in metrics:
        scores.insert(0, f"{baseline_name(metrics)} got {f1('rival_f1')}")
    parent = (
        f", going on from {model_name(int(metrics['parent']))}" if metrics.get("parent") else ""
    )
    minutes = metrics.get("all_seconds", metrics["seconds"]) / 60
    state = "✓ active\n" * (model == active) + local_time(model.created_at)
    return {
        "Version": TextCell(model_name(model.id), state),
        "Model and settings": model_cell(model.card),
        "Finds synonyms (F1)": TextCell(f1("f1") or "Unscored", "\n".join(scores)),
        "Learned from": TextCell(
            f"{'This' if is_this_release else 'Another'} release of the vocabulary",
            f"{counted(model.card.decisions, 'verdict')}\n{minutes:,.1f} minutes in all{parent}",
        ),
    }
