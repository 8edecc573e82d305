"""Errors: why a model is wrong, on the labels as they are now."""

from dataclasses import replace

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.job_panel import await_analysis
from pages.widgets.common.linked_choice import linked_tabs
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice
from pages.widgets.common.preparation import untrained_predictions
from pages.widgets.common.screen import screen
from pages.widgets.common.task_choice import corpus_or_synonymy
from pages.widgets.common.visitor import person
from pages.widgets.evaluation.analysis_filters import choose_filters
from pages.widgets.evaluation.dashboard import app_links, draw
from pages.widgets.evaluation.file_scores import file_scores
from pages.widgets.evaluation.report_button import report_button, report_outcome
from pages.widgets.synonyms.synonymy_errors import synonymy_errors
from pages.widgets.training.model_offer import stale_predictions
from workflows.corpora.corpora import corpus_vocabularies
from workflows.evaluation.awaited import error_analysis_job
from workflows.evaluation.error_analysis import ErrorAnalysis, ErrorView, Filters, start_analysis
from workflows.evaluation.lookups import CorpusLookups
from workflows.evaluation.report_request import ReportRequest
from workflows.evaluation.scoring import scored_versions
from workflows.evaluation.subsets import Spans, Subset
from workflows.models.kinds.registry import kind_of
from workflows.models.models import UNTRAINED, active_model, version_of
from workflows.workspace.workspace import Workspace

_FILE = "file"
_VIEWS = {
    ErrorView.CAUSES.value: "Causes",
    ErrorView.SLICES.value: "Weak spots (slices)",
    ErrorView.CONFIDENCE.value: "Confidence",
    ErrorView.COMPARE.value: "Two models",
    ErrorView.VERSIONS.value: "Versions",
    _FILE: "Score a file",
}
_OUT_OF_FOLD = "A document that was trained on is predicted without the help of its own labels."
_SUBSETS = {
    Subset.HELD_OUT: "A fixed tenth outside the test split. It decides which version is active.",
    Subset.TEST: "Never trained on, nor used to choose a model. Decisions only correct its labels.",
}


def explain_no_labels(corpus: Corpus, filters: Filters) -> None:
    if filters.spans is Spans.DETECTED and kind_of(filters.model).has_detector:
        notice(
            "info",
            "Detected spans are scored on documents that have all their mentions marked and "
            "linked, and that the model didn't train on. There are none here.",
        )
        return
    notice("info", "These documents have no links to score against. Decide some, or choose others.")
    link_to("Review", "Go to Review", corpus.name)


def explain_no_predictions(workspace: Workspace, corpus: Corpus) -> None:
    if model := active_model(workspace, corpus):
        stale_predictions(workspace, corpus, model)
        return
    notice("info", "No vocabulary serves this corpus yet. Load one to see how well it is linked.")
    link_to("Add", "Add a vocabulary")
    link_to("Audit", "Audit the labels meanwhile", corpus.name)


def show_view(analysis: ErrorAnalysis, view: ErrorView) -> None:
    corpus, filters = analysis.lookups.corpus, analysis.filters
    if view is ErrorView.COMPARE and filters.baseline is None:
        notice("info", "This needs a second version. Train, or keep a file of predictions.")
        link_to("Training", "Go to Training", corpus.name)
        return
    with st.spinner("Scoring"):
        result = analysis.result(view)
    if result.lacks_labels:
        explain_no_labels(corpus, filters)
    if result.board is None:
        return
    draw(result.board)
    is_active = version_of(filters.model) == corpus.active_model
    if view is ErrorView.CONFIDENCE and is_active and (threshold := analysis.threshold()[0]):
        label = f"Accept in bulk from {threshold:.1%}"
        link_to("Queue", label, corpus.name, accept=f"{100 * threshold:g}", type=filters.type)


def linking_errors(workspace: Workspace, corpus: Corpus) -> None:
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        view, corner = linked_tabs("View", "view", _VIEWS), st.container(width="content")
    if view == _FILE:
        file_scores(workspace, corpus)
        return
    waiting, is_served = st.container(), bool(corpus_vocabularies(workspace, corpus))
    if keeps_untrained := is_served and corpus.active_model is None:
        with waiting:
            untrained_predictions(workspace, corpus)
    versions = scored_versions(workspace, corpus)
    if not versions:
        if not keeps_untrained:
            explain_no_predictions(workspace, corpus)
        return
    lookups = CorpusLookups(workspace, corpus, app_links())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        filters = choose_filters(lookups, versions, view)
        if filters.model is UNTRAINED:
            st.caption("It has seen none of the labels, so any linked mention can score it.")
        elif kind_of(filters.model).is_trained:
            st.caption(_SUBSETS.get(filters.subset, _OUT_OF_FOLD))
    with corner:
        model, baseline = filters.model.id, filters.baseline.id if filters.baseline else None
        request = ReportRequest(model, baseline, filters.subset, filters.type, filters.spans)
        report_button(workspace, corpus, replace(request, precision=filters.precision))
    is_compared = view == ErrorView.COMPARE and filters.baseline is UNTRAINED
    if (filters.model is UNTRAINED or is_compared) and not keeps_untrained:
        with waiting:
            untrained_predictions(workspace, corpus)
    notices, analysis = st.container(), start_analysis(person(), lookups, filters)
    show_view(analysis, ErrorView(view))
    with notices:
        if filters.model is not UNTRAINED:
            stale_predictions(workspace, corpus, filters.model)
        report_outcome(workspace, corpus)
        if analysis.unfinished:
            job = error_analysis_job(workspace, corpus, analysis.unfinished, filters.subset)
            await_analysis(workspace, job, "Some causes and figures are still to come.")


with screen("Errors") as workspace:
    chosen = corpus_or_synonymy(workspace, "Errors")
    if chosen is None:
        synonymy_errors(workspace)
    else:
        linking_errors(workspace, chosen)
