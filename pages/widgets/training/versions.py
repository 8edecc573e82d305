"""The model versions that suit a corpus, and the choice of the active one."""

from functools import partial

import pandas as pd
import streamlit as st

from core.model_folders.model_cards import DetectionScore
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time
from pages.widgets.common.visitor import person
from pages.widgets.training.model_offer import make_active
from pages.widgets.training.packs import export_button, export_outcome, import_button
from pages.widgets.training.version_controls import act_on_clicked_version, version_controls
from workflows.models.kinds.registry import kind_of
from workflows.models.models import model_name, suitable_models, version_of
from workflows.workspace.workspace import Workspace


def version_label(model: ModelVersion, corpus: Corpus) -> str:
    active = " (active)" if version_of(model) == corpus.active_model else ""
    return f"{model_name(model.id)} · {model.card.description}{active}"


def versions(workspace: Workspace, corpus: Corpus) -> None:
    models = {model.id: model for model in suitable_models(workspace, person(), corpus)}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.header("Versions", anchor=False)
        export_button(workspace, list(models.values()), corpus.active_model, corpus)
        import_button(workspace, corpus)
    with st.container():
        export_outcome(workspace, corpus)
    owner = f"corpus-{corpus.id}"
    act_on_clicked_version(workspace, owner, partial(make_active, workspace, corpus))
    if not models:
        st.caption(
            "Each training run adds a version here. Until then, mentions are found and linked "
            "with what the vocabularies alone teach."
        )
        return
    st.dataframe(pd.DataFrame([_row(model, corpus) for model in models.values()]), hide_index=True)
    st.caption(
        "Scored when trained, on a fixed tenth of the documents outside the test split, beside the "
        "version that was active. Mention F1 is from raw text, with exact spans and concepts; with "
        "few documents it is cross-validated. A new linker becomes active unless it is clearly "
        "worse at linking or at finding mentions."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        inactive = {
            version: version_label(model, corpus)
            for version, model in models.items()
            if version != corpus.active_model
        }
        version_controls("Version", owner, inactive)
        link_to("Errors", "See scores and mistakes", corpus.name)


def _row(model: ModelVersion, corpus: Corpus) -> dict[str, str]:
    card = model.card
    is_own = model.was_trained_on(corpus)
    score = card.held_out.get(corpus.name) if is_own else None
    unscored = "scored on other data" if card.held_out else "unscored"
    return {
        "Version": model_name(model.id),
        "Active": "✓ active" if model.id == corpus.active_model else "",
        "Model": card.description,
        "Held-out accuracy": f"{score.accuracy:.1%} of {score.mentions:,}" if score else unscored,
        "Strict F1": f"{score.strict_f1:.3f}" if score else "",
        "Beside": f"{model_name(score.baseline)}: {score.baseline_accuracy:.1%}" if score else "",
        "Mention F1": _detection(card.detection.get(corpus.name) if is_own else None),
        "Trained on": model.training_corpora([corpus]) if kind_of(model).is_trained else "",
        "Mentions": f"{card.mentions:,}",
        "Decisions": f"{card.decisions:,}",
        "Created": local_time(model.created_at),
    }


def _detection(score: DetectionScore | None) -> str:
    if score is None:
        return ""
    how = ", cross-validated" * score.cross_validated
    return f"{score.f1:.3f} ({model_name(score.baseline)}: {score.baseline_f1:.3f}){how}"
