"""The whole error analysis of a corpus, as one HTML file."""

import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from core.curation.teams import Person
from core.dashboards.audit import audit_dashboard
from core.dashboards.blocks import Dashboard
from core.dashboards.report import report_html
from core.errors import CuralinkError
from core.formats.output_files import write_output
from core.progress import Progress, silent, stage, stages
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from workflows.audit.audit import run_audit, select_findings
from workflows.corpora.corpora import corpus_vocabularies
from workflows.evaluation.error_analysis import ErrorAnalysis, ErrorView, Filters, default_baseline
from workflows.evaluation.error_cache import analyse
from workflows.evaluation.lookups import AppLinks, CorpusLookups
from workflows.evaluation.report_request import ReportRequest
from workflows.evaluation.scoring import scored_versions, subsets_with_documents
from workflows.evaluation.subsets import Spans, Subset
from workflows.models.models import UNTRAINED, model_name
from workflows.models.predict import (
    needs_predicting,
    prepare_untrained,
    update_untrained_predictions,
)
from workflows.synonymy.errors import score_held_out_pairs, synonymy_dashboard
from workflows.synonymy.models import active_synonymy_model
from workflows.teams import policy
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class WrittenReport:
    chapters: list[str]
    subject: str
    """Which model, documents and types it is about."""


def write_report(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    out: Path,
    request: ReportRequest,
    progress: Progress = silent,
) -> WrittenReport:
    """Write the report, after running whatever analysis is still missing."""
    policy.check_may_see_links(workspace, person, corpus)
    check_output(workspace, out)
    links = AppLinks(f"{request.app_address.rstrip('/')}/") if request.app_address else None
    lookups = CorpusLookups(workspace, corpus, links)
    lookups.check_filters(request.subset, request.type)
    _predict_untrained(workspace, corpus, request, stage(progress, 0, 0.1))
    filters = _filters(lookups, request)
    chapters = _model_chapters(lookups, filters, stage(progress, 0.1, 0.3))
    audit = run_audit(workspace, person, corpus, stage(progress, 0.3, 0.8))
    subset = request.subset or Subset.ALL
    findings = select_findings(audit, subset, request.type)
    chapters[f"Audit of {subset} documents"] = audit_dashboard(findings, lookups)
    for vocabulary in corpus_vocabularies(workspace, corpus):
        if model := active_synonymy_model(workspace, vocabulary):
            score_held_out_pairs(workspace, vocabulary, model, stage(progress, 0.8, 0.9))
            if board := synonymy_dashboard(workspace, person, vocabulary, model, links):
                chapters[f"Synonymy of {vocabulary.name} ({model_name(model.id)})"] = board
    progress(0.9, "Writing the report")
    types = request.type or "all types"
    about = f"Written by Curalink on {date.today()}, for {types}."
    subject = f"{subset} documents, {types}"
    if filters:
        subject = f"{model_name(filters.model.id)}, {filters.subset} documents, {types}"
        about += (
            f" The model is {model_name(filters.model.id)}, {filters.model.card.description}, on "
            f"the {filters.spans} spans of {filters.subset} documents."
        )
        if needs_predicting(workspace, person, corpus, filters.model):
            about += (
                " Documents or vocabularies have changed since it predicted this corpus, so its "
                "scores are out of date."
            )
    write_output(out, report_html(f"Error analysis of {corpus.name}", about, chapters).encode())
    return WrittenReport(list(chapters), subject)


def _predict_untrained(
    workspace: Workspace, corpus: Corpus, request: ReportRequest, progress: Progress
) -> None:
    """Bring the untrained model's predictions up to date, if the report will score them."""
    is_in_use = corpus.active_model is None and corpus_vocabularies(workspace, corpus)
    if is_in_use or UNTRAINED.id in (request.model, request.baseline):
        prepare_untrained(workspace, corpus, None, progress)
        update_untrained_predictions(workspace, corpus, progress)


def _filters(lookups: CorpusLookups, request: ReportRequest) -> Filters | None:
    workspace, corpus = lookups.workspace, lookups.corpus
    versions = scored_versions(workspace, corpus)
    by_id: dict[int | None, ModelVersion] = {model.id: model for model in versions}

    def version(wanted: int) -> ModelVersion:
        if wanted in by_id:
            return by_id[wanted]
        known = ", ".join(map(model_name, by_id))
        remedy = f"choose from {known}" if known else "train a model first"
        raise CuralinkError(f"{model_name(wanted)} hasn't predicted {corpus.name}; {remedy}.")

    if not versions and request.model is None and request.baseline is None:
        return None
    if request.model is None:
        fallback = versions[0].id if request.baseline is None else request.baseline
        model = by_id.get(corpus.active_model) or version(fallback)
    else:
        model = version(request.model)
    if request.spans and request.spans not in Spans.of(model):
        raise CuralinkError(
            f"{model_name(model.id)} can't be scored on {request.spans} spans; leave --spans out."
        )
    baseline = default_baseline(versions, model)
    return Filters(
        model,
        request.subset or subsets_with_documents(workspace, model, lookups.entries.values())[0],
        request.spans or Spans.of(model)[0],
        request.type,
        baseline if request.baseline is None else version(request.baseline),
        request.precision,
    )


def _model_chapters(
    lookups: CorpusLookups, filters: Filters | None, progress: Progress
) -> dict[str, Dashboard]:
    if filters is None:
        return _without_scores(
            "No vocabulary or model serves this corpus yet, so there are only its labels to study."
        )
    workspace, corpus = lookups.workspace, lookups.corpus
    for model, step in stages(progress, [filters.model, *filter(None, [filters.baseline])]):
        analyse(workspace, corpus, model, filters.subset, step)
    analysis = ErrorAnalysis(lookups, filters, sys.maxsize)
    if filters.spans is Spans.DETECTED:
        for model in analysis.trained_versions():
            analyse(workspace, corpus, model, filters.subset)
    cases = analysis.cases()
    if cases is None or cases.mentions.empty:
        return _without_scores("These documents have no links to score against.")
    boards = {
        view.capitalize(): analysis.dashboard(view, cases)
        for view in ErrorView
        if view is not ErrorView.COMPARE or filters.baseline
    }
    return {name: board for name, board in boards.items() if board}


def _without_scores(why: str) -> dict[str, Dashboard]:
    return {"Model errors": Dashboard.saying("No scores", why)}
