"""Training: start a run, watch it, and choose the active version."""

import streamlit as st

from core.linking.index.retriever_choice import TRANSFORMERS, Transformer
from core.nen.settings import NenSettings
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.job_panel import job_history, job_panel, job_status
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.screen import screen
from pages.widgets.common.task_choice import corpus_or_synonymy
from pages.widgets.common.visitor import person
from pages.widgets.common.worker_list import worker_list
from pages.widgets.synonyms.ubert_form import ubert_training
from pages.widgets.training.detection import search_again_offer
from pages.widgets.training.encoder_choice import choose_encoder
from pages.widgets.training.model_offer import missing_vocabularies
from pages.widgets.training.nen_form import choose_settings, linked_cell, relabelling_table
from pages.widgets.training.versions import versions
from workflows.corpora.corpora import list_corpora
from workflows.jobs.queue import start_job
from workflows.models.jobs import DetectJob, PredictJob
from workflows.models.kinds.registry import kind_of
from workflows.models.models import (
    active_model,
    decisions_since,
    model_name,
    model_with_a_pack,
    string_decisions_since,
)
from workflows.packs.jobs import ExportPackJob, ImportPackJob
from workflows.training.jobs import TrainLinkerJob, TrainNenJob
from workflows.training.last_encoders import last_transformer
from workflows.workspace.workspace import Workspace

_TABS = "Link to any concept (default linker)", "Link to seen concepts (NEN classifier)"
_AT_THEIR_BUTTONS = DetectJob, PredictJob, ExportPackJob, ImportPackJob


def data_options(workspace: Workspace, corpus: Corpus, key: str) -> tuple[list[str], bool]:
    with st.popover("Options"):
        names = [other.name for other in list_corpora(workspace) if other != corpus]
        others = st.multiselect(
            "Also train on",
            names,
            placeholder="No other corpus",
            key=f"{key}-on-{corpus.id}",
            wrap=True,
        )
        holdout = st.checkbox(
            "Hold out a tenth of the documents, to score the model", True, key=f"{key}-holdout"
        )
    return [corpus.name, *others], holdout


def choose_retriever(workspace: Workspace, active: ModelVersion | None) -> Transformer | None:
    """Offer the retrievers, starting at the active version's, so that one click retrains it."""
    earlier = active.card.settings.get("transformer") if active else None
    with st.popover("How it finds candidates"):
        kinds = ["By spelling (n-grams): fast on any CPU", "By meaning (bi-encoder): best on a GPU"]
        if st.radio("Look concepts up", kinds, int(bool(earlier))) == kinds[0]:
            return None
        last = Transformer(**earlier) if earlier else last_transformer(workspace, person())
        start = last or Transformer()
        key = f"bi-encoder-{earlier and start.encoder}"
        encoder = choose_encoder(key, TRANSFORMERS, lambda: start.encoder)
        label = "Minutes of training for each vocabulary, once"
        minutes = st.number_input(label, 0.0, value=float(start.minutes), step=1.0)
    return Transformer(encoder or "", minutes)


with screen("Training") as workspace:
    corpus = corpus_or_synonymy(workspace, "Training")
    if corpus is None:
        ubert_training(workspace)
        worker_list(workspace)
        job_history(workspace)
        st.stop()
    with st.container():
        missing_vocabularies(workspace, corpus)
        carried = linked_cell(workspace, corpus)
    model = active_model(workspace, corpus)
    linker_tab, classifier_tab = st.container(border=True).tabs(_TABS, default=_TABS[bool(carried)])
    running = job_panel(workspace, "Training", corpus.name, without=_AT_THEIR_BUTTONS)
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
            transformer = choose_retriever(workspace, trained)
            refit = trained is not None and st.checkbox(
                "Train from scratch",
                help="Slower. Otherwise a retrain keeps its trees while few labels have changed.",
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
            "Reads each mention in its context, and chooses among the concepts that your labels "
            "already use."
        )
        st.caption("The classifier of Cuffy et al. (2022): a transformer and one layer.")
        if carried:
            notice("info", "These are the settings of the cell that you chose in Experiments.")
        chosen = choose_settings(workspace, corpus, carried)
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

    with st.container():
        if model and not busy:
            search_again_offer(workspace, corpus, model)
        job_status(workspace, DetectJob, corpus=corpus.name)
    versions(workspace, corpus, is_training=bool(busy & {TrainLinkerJob.kind, TrainNenJob.kind}))
    worker_list(workspace)
    job_history(workspace)
