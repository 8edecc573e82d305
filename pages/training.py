"""Training: start a run, watch it, and choose the active version."""

import streamlit as st

from core.nen.settings import NenSettings
from db.corpora import Corpus
from pages.widgets.job_panel import job_history, job_panel
from pages.widgets.model_offer import missing_vocabularies, model_offer, stale_predictions
from pages.widgets.navigation import link_to
from pages.widgets.nen_form import choose_settings, relabelling_table
from pages.widgets.plain import showing_errors
from pages.widgets.screen import screen
from pages.widgets.task_choice import corpus_or_synonymy
from pages.widgets.ubert_form import ubert_training
from pages.widgets.versions import versions
from workflows.corpora import list_corpora
from workflows.job_kinds import JobKind, start_linker_training, start_nen_training
from workflows.models import active_model, decisions_since, model_name
from workflows.workspace import Workspace


def data_options(workspace: Workspace, corpus: Corpus, key: str) -> tuple[list[str], bool]:
    with st.popover("Options"):
        names = [each.name for each in list_corpora(workspace) if each != corpus]
        others = st.multiselect(
            "Also train on", names, placeholder="No other corpus", key=f"{key}-on-{corpus.id}"
        )
        holdout = st.checkbox(
            "Hold out a tenth of the documents, to score the model", True, key=f"{key}-holdout"
        )
    return [corpus.name, *others], holdout


with screen("Training", for_admins=True) as workspace:
    corpus = corpus_or_synonymy(workspace, "Training")
    if corpus is None:
        ubert_training(workspace)
        job_history(workspace)
        st.stop()
    missing_vocabularies(workspace, corpus)
    model_offer(workspace, corpus)
    model = active_model(workspace, corpus)
    linker_tab, classifier_tab = st.container(border=True).tabs(
        ["Default linker", "The NEN paper's classifier"]
    )
    running = job_panel(
        workspace, [JobKind.TRAIN_LINKER, JobKind.TRAIN_NEN, JobKind.PREDICT], corpus.name
    )
    busy = {job.kind for job in running if corpus.name in job.arguments.get("corpora", ())}

    with linker_tab:
        new = decisions_since(workspace, corpus, model)
        since = f" since {model_name(model.id)} was trained" if model else " so far"
        st.write(
            "Links against the whole vocabulary, and learns from imported links and your "
            "decisions. "
            f"**{new:,}** decision{'s' * (new != 1)}{since}."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            start = st.button(
                "Retrain" if model else "Train",
                type="primary",
                disabled=JobKind.TRAIN_LINKER in busy,
            )
            names, holdout = data_options(workspace, corpus, "linker")
            if busy:
                link_to("Review", "Go on curating meanwhile", corpus.name)
        if start:
            start_linker_training(workspace, names, holdout=holdout)
            st.rerun()

    with classifier_tab, showing_errors():
        st.write(
            "A transformer and one layer (Cuffy et al., 2022). It predicts only concepts "
            "that it has seen linked."
        )
        chosen = choose_settings()
        relabelling_table(workspace, corpus)
        with st.container(horizontal=True, vertical_alignment="center"):
            start = st.button("Train the classifier", type="primary")
            names, holdout = data_options(workspace, corpus, "nen")
            activate = st.checkbox("Make it active when it is done")
        if start:
            start_nen_training(
                workspace, names, NenSettings.from_json(chosen), holdout=holdout, activate=activate
            )
            st.rerun()

    if model and not busy:
        stale_predictions(workspace, corpus, model)
    versions(workspace, corpus)
    job_history(workspace)
