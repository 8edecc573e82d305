"""Training: start a run, watch it, and choose the active version."""

import streamlit as st

from pages.widgets.job_panel import job_history, job_panel
from pages.widgets.model_offer import missing_vocabularies, model_offer
from pages.widgets.navigation import link_to
from pages.widgets.plain import notice
from pages.widgets.screen import header, screen
from pages.widgets.versions import versions
from workflows.corpora import list_corpora
from workflows.job_kinds import JobKind, start_linker_training, start_prediction
from workflows.models import active_model, decisions_since, model_name
from workflows.predict import needs_predicting

with screen("Training") as workspace:
    corpus = header(workspace, "Training")
    missing_vocabularies(workspace, corpus)
    model_offer(workspace, corpus)
    model = active_model(workspace, corpus)
    form = st.container(border=True)
    running = job_panel(workspace, [JobKind.TRAIN_LINKER, JobKind.PREDICT], corpus.name)
    busy = any(corpus.name in job.arguments.get("corpora", ()) for job in running)

    with form:
        st.subheader("Default linker", anchor=False)
        new = decisions_since(workspace, corpus, model)
        since = f" since {model_name(model.id)} was trained" if model else " so far"
        st.write(
            "Learns from imported links and your decisions, in the background. "
            f"**{new:,}** decision{'s' * (new != 1)}{since}."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            start = st.button("Retrain" if model else "Train", type="primary", disabled=busy)
            with st.popover("Options"):
                names = [each.name for each in list_corpora(workspace) if each != corpus]
                others = st.multiselect("Also train on", names, placeholder="No other corpus")
                holdout = st.checkbox(
                    "Hold out a tenth of the documents, to score the model", value=True
                )
            if busy:
                link_to("Review", "Go on curating meanwhile", corpus.name)
        if start:
            start_linker_training(workspace, [corpus.name, *others], holdout=holdout)
            st.rerun()

    if model and not busy and needs_predicting(workspace, corpus, model):
        with st.container(horizontal=True, vertical_alignment="center"):
            notice(
                "info",
                "Documents or vocabularies have changed since the active model's scores "
                "were stored.",
            )
            if st.button("Bring them up to date"):
                start_prediction(workspace, corpus, model.id)
                st.rerun()
    versions(workspace, corpus)
    job_history(workspace)
