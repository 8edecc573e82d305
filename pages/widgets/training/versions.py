"""The model versions that suit a corpus, and the choice of the active one."""

from functools import partial

import streamlit as st

from core.model_folders.model_cards import DetectionScore, HeldOutScore
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.job_panel import job_status
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time
from pages.widgets.common.text_table import TextCell, text_table
from pages.widgets.common.visitor import person
from pages.widgets.training.model_offer import make_active, model_offer, stale_predictions
from pages.widgets.training.packs import export_button, export_outcome, import_button
from pages.widgets.training.run_settings import model_cell
from pages.widgets.training.version_controls import act_on_clicked_version, version_controls
from workflows.guidance.accuracy import why_unscored
from workflows.models.kinds.registry import kind_of
from workflows.models.models import model_name, suitable_models, version_of
from workflows.packs.jobs import ImportPackJob
from workflows.workspace.workspace import Workspace


def version_label(model: ModelVersion, corpus: Corpus) -> str:
    active = " (active)" if version_of(model) == corpus.active_model else ""
    return f"{model_name(model.id)} · {model.card.description}{active}"


def versions(workspace: Workspace, corpus: Corpus, *, is_training: bool) -> None:
    models = {model.id: model for model in suitable_models(workspace, person(), corpus)}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.header("Versions", anchor=False)
        export_button(workspace, list(models.values()), corpus.active_model, corpus)
        import_button(workspace, corpus)
    with st.container():
        export_outcome(workspace, corpus)
        job_status(workspace, ImportPackJob, corpus=corpus.name)
    owner = f"corpus-{corpus.id}"
    act_on_clicked_version(workspace, owner, partial(make_active, workspace, corpus))
    if not models:
        st.caption(
            "Each training run adds a version here. Until then, mentions are found and linked "
            "with what the vocabularies alone teach."
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        inactive = {
            version: version_label(model, corpus)
            for version, model in models.items()
            if version != corpus.active_model
        }
        version_controls("Version", owner, inactive)
        link_to("Errors", "See scores and mistakes", corpus.name)
    with st.container():
        model_offer(workspace, corpus)
        if not is_training and (active := models.get(corpus.active_model or 0)):
            stale_predictions(workspace, corpus, active)
    text_table("Versions", [_row(model, corpus) for model in models.values()])
    st.caption(
        "Each version is scored when it is trained, on a fixed tenth of the documents outside the "
        "test split (held out). The version that was active then is scored on the same labels. "
        "Finding mentions is scored from raw text, and needs the exact words and concepts. A new "
        "default linker becomes active unless it is clearly worse at either."
    )


def _row(model: ModelVersion, corpus: Corpus) -> dict[str, TextCell | str]:
    card, is_own = model.card, model.was_trained_on(corpus)
    active = "✓ active\n" * (model.id == corpus.active_model)
    labels = f"{counted(card.mentions, 'mention')}, {counted(card.decisions, 'decision')}"
    return {
        "Version": TextCell(model_name(model.id), active + local_time(model.created_at)),
        "Model and settings": model_cell(card),
        "Linked right (accuracy)": _linking(card.held_out.get(corpus.name) if is_own else None)
        or TextCell("Unscored", why_unscored(model, corpus)),
        "Finds mentions (F1)": _detection(card.detection.get(corpus.name) if is_own else None),
        "Learned from": TextCell(model.training_corpora([corpus]), labels)
        if kind_of(model).is_trained
        else "",
    }


def _linking(score: HeldOutScore | None) -> TextCell | None:
    if score is None:
        return None
    return TextCell(
        f"{score.accuracy:.1%} of {score.mentions:,}",
        f"{model_name(score.baseline)} got {score.baseline_accuracy:.1%} of them\n"
        f"Strict F1 {score.strict_f1:.3f}",
    )


def _detection(score: DetectionScore | None) -> TextCell:
    if score is None:
        return TextCell("")
    how = "\nCross-validated" * score.cross_validated
    before = f"{model_name(score.baseline)} got {score.baseline_f1:.3f}"
    return TextCell(f"{score.f1:.3f}", before + how)
