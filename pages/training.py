"""Training: start a run, watch it, and choose the active version."""

from pathlib import Path

import streamlit as st

from core.linking.index.retriever_choice import TRANSFORMERS, Transformer
from core.nen.settings import NenSettings
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.job_panel import job_history, job_panel
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import showing_errors
from pages.widgets.common.screen import screen
from pages.widgets.common.task_choice import corpus_or_synonymy
from pages.widgets.common.visitor import allowed_encoder, person, signs_in
from pages.widgets.common.worker_list import worker_list
from pages.widgets.synonyms.ubert_form import ubert_training
from pages.widgets.training.detection import search_again_offer
from pages.widgets.training.model_offer import missing_vocabularies, model_offer, stale_predictions
from pages.widgets.training.nen_form import choose_settings, relabelling_table
from pages.widgets.training.versions import versions
from workflows.corpora.corpora import list_corpora
from workflows.jobs.queue import start_job
from workflows.models.kinds.registry import kind_of
from workflows.models.models import (
    active_model,
    decisions_since,
    model_name,
    model_with_a_pack,
    string_decisions_since,
)
from workflows.training.jobs import TrainLinkerJob, TrainNenJob
from workflows.workspace.workspace import Workspace


def data_options(workspace: Workspace, corpus: Corpus, key: str) -> tuple[list[str], bool]:
    with st.popover("Options"):
        names = [other.name for other in list_corpora(workspace) if other != corpus]
        others = st.multiselect(
            "Also train on", names, placeholder="No other corpus", key=f"{key}-on-{corpus.id}"
        )
        holdout = st.checkbox(
            "Hold out a tenth of the documents, to score the model", True, key=f"{key}-holdout"
        )
    return [corpus.name, *others], holdout


def choose_retriever(active: ModelVersion | None) -> Transformer | None:
    """Offer the retrievers, starting at the active version's, so that one click retrains it."""
    earlier = active.card.settings.get("transformer") if active else None
    start = Transformer(**earlier) if earlier else Transformer()
    with st.popover("Retrieval"):
        kinds = ["N-grams: fast on any CPU", "A transformer: best with a GPU"]
        if st.radio("Find candidates with", kinds, int(bool(earlier))) == kinds[0]:
            return None
        path = Path(start.encoder)
        name = path.name if signs_in() and path.is_dir() else start.encoder
        encoder = st.selectbox(
            "Bi-encoder",
            list(dict.fromkeys([name, *TRANSFORMERS])),
            accept_new_options=True,
            help="Or type any Hugging Face id, or a folder.",
        )
        label = "Minutes of training for each vocabulary, once"
        minutes = st.number_input(label, 0.0, value=float(start.minutes), step=1.0)
    return Transformer(allowed_encoder(encoder), minutes)


with screen("Training") as workspace:
    corpus = corpus_or_synonymy(workspace, "Training")
    if corpus is None:
        ubert_training(workspace)
        worker_list(workspace)
        job_history(workspace)
        st.stop()
    missing_vocabularies(workspace, corpus)
    model_offer(workspace, corpus)
    model = active_model(workspace, corpus)
    linker_tab, classifier_tab = st.container(border=True).tabs(
        ["Default linker", "The NEN paper's classifier"]
    )
    running = job_panel(workspace, "Training", corpus.name)
    busy = {job.kind for job in running if corpus.name in job.corpora}

    with linker_tab, showing_errors():
        trained = model if model and kind_of(model).is_trained else None
        new = decisions_since(workspace, person(), corpus, trained)
        since = (
            f" since {model_name(trained.id)} was trained"
            if trained and not trained.card.pack_digest
            else " so far"
        )
        in_tables = string_decisions_since(workspace, person(), corpus, trained)
        since += f", and {in_tables:,} on tables" * bool(in_tables)
        if model_with_a_pack(workspace, [corpus]):
            since += ". Training goes on from the imported pack"
        st.write(
            "Finds mentions and links them against the whole vocabulary. It learns from imported "
            "annotations and your decisions. "
            f"**{new:,}** decision{'s' * (new != 1)}{since}."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            label = "Retrain" if trained else "Train"
            start = st.button(label, type="primary", disabled=TrainLinkerJob.kind in busy)
            names, holdout = data_options(workspace, corpus, "linker")
            transformer = choose_retriever(trained)
            refit = trained is not None and st.checkbox(
                "Fit all trees again",
                help="Slower. Otherwise a retrain keeps them while few labels have changed.",
            )
            if busy:
                link_to("Review", "Go on curating meanwhile", corpus.name)
        if start:
            linker = TrainLinkerJob(
                corpora=names, transformer=transformer, holdout=holdout, refit=refit
            )
            start_job(workspace, person(), linker)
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
            settings = NenSettings.from_json(chosen)
            nen = TrainNenJob(corpora=names, settings=settings, holdout=holdout, activate=activate)
            start_job(workspace, person(), nen)
            st.rerun()

    if model and not busy:
        stale_predictions(workspace, corpus, model)
        search_again_offer(workspace, corpus, model)
    versions(workspace, corpus)
    worker_list(workspace)
    job_history(workspace)
