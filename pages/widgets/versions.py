"""The model versions that suit a corpus, and the choice of the active one."""

import pandas as pd
import streamlit as st

from core.model_cards import ModelKind
from db.corpora import Corpus
from db.models import ModelVersion
from pages.widgets.model_offer import make_active
from pages.widgets.navigation import link_to
from pages.widgets.plain import local_time, notice, showing_errors
from pages.widgets.visitor import person
from workflows.delete_versions import deletable_version, delete_version
from workflows.models import model_name, suitable_models
from workflows.workspace import Workspace


def version_label(model: ModelVersion, corpus: Corpus) -> str:
    active = " (active)" if model.id == corpus.active_model else ""
    return f"{model_name(model.id)} · {model.card.description}{active}"


def versions(workspace: Workspace, corpus: Corpus) -> None:
    models = {each.id: each for each in suitable_models(workspace, person(), corpus)}
    st.header("Versions", anchor=False)
    if not models:
        st.caption("Each training run adds a version here. Until then, Review matches names alone.")
        return
    st.dataframe(pd.DataFrame([_row(each, corpus) for each in models.values()]), hide_index=True)
    st.caption(
        "Scored when trained, on a fixed tenth of the documents outside the test split, beside the "
        "version that was active. A new linker becomes active unless it is clearly worse there."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        others = [each for each in models if each != corpus.active_model]
        if others:
            chosen = st.selectbox(
                "Version",
                others,
                format_func=lambda each: version_label(models[each], corpus),
                label_visibility="collapsed",
                width=420,
            )
            if st.button("Make active"):
                with showing_errors():
                    make_active(workspace, corpus, chosen)
            if st.button("Delete", key="delete-version"):
                confirm_deletion(workspace, chosen)
        link_to("Errors", "See scores and mistakes", corpus.name)


@st.dialog("Delete the version?")
@showing_errors()
def confirm_deletion(workspace: Workspace, version: int) -> None:
    card = deletable_version(workspace, version).card
    notice(
        "warning",
        f"{model_name(version)} ({card.description}) and its predictions will be gone for good, "
        "in every corpus. Decisions stay, and still name the version that was shown.",
    )
    if st.button("Delete for good", type="primary"):
        with st.spinner("Deleting"):
            delete_version(workspace, person(), version)
        st.rerun()


def _row(model: ModelVersion, corpus: Corpus) -> dict[str, str]:
    card = model.card
    score = card.held_out.get(corpus.name)
    unscored = "scored on other data" if card.held_out else "unscored"
    return {
        "Version": model_name(model.id),
        "Active": "✓ active" if model.id == corpus.active_model else "",
        "Model": card.description,
        "Held-out accuracy": f"{score.accuracy:.1%} of {score.mentions:,}" if score else unscored,
        "Strict F1": f"{score.strict_f1:.3f}" if score else "",
        "Beside": f"{model_name(score.rival)}: {score.rival_accuracy:.1%}" if score else "",
        "Trained on": "" if card.kind is ModelKind.IMPORTED else ", ".join(card.corpora),
        "Mentions": f"{card.mentions:,}",
        "Decisions": f"{card.decisions:,}",
        "Created": local_time(model.created_at),
    }
