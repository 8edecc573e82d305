"""The filters of Errors and Audit."""

from collections.abc import Sequence

import streamlit as st

from core.analysis.thresholds import WANTED_PRECISIONS
from db.models.models import ModelVersion
from pages.widgets.common.linked_choice import linked_select
from pages.widgets.training.versions import version_label
from workflows.corpora.corpora import corpus_types
from workflows.evaluation.error_analysis import ErrorView, Filters, default_baseline
from workflows.evaluation.lookups import CorpusLookups
from workflows.evaluation.report_request import DEFAULT_PRECISION
from workflows.evaluation.scoring import subsets_with_documents
from workflows.evaluation.subsets import Spans, Subset
from workflows.models.models import model_name

_SPANS = {Spans.LABELLED: "As labelled", Spans.DETECTED: "As the model finds them"}


def choose_subset(subsets: Sequence[Subset]) -> Subset:
    return linked_select("Split", "split", {s.value: s for s in subsets}, str.capitalize, width=130)


def choose_type(lookups: CorpusLookups) -> str | None:
    types = corpus_types(lookups.workspace, lookups.corpus)
    options: dict[str, str | None] = {"": None, **{name: name for name in types}}
    return linked_select("Type", "type", options, lambda name: name or "All types", width=150)


def choose_filters(lookups: CorpusLookups, versions: Sequence[ModelVersion], view: str) -> Filters:
    corpus = lookups.corpus

    def choose_model(label: str, among: Sequence[ModelVersion], usual: int | None) -> ModelVersion:
        return linked_select(
            label,
            label.lower(),
            {model_name(model.id): model for model in among},
            lambda model: version_label(model, corpus),
            usual=model_name(usual),
            width=290,
        )

    model = choose_model("Model", versions, corpus.active_model or versions[0].id)
    baseline = default_baseline(versions, model)
    if view == ErrorView.COMPARE and baseline:
        baseline = choose_model(
            "Against", [other for other in versions if other != model], baseline.id
        )
    elif named := [v for v in versions if model_name(v.id) == st.query_params.get("against")]:
        baseline = named[0] if named[0] != model else baseline
    subsets = subsets_with_documents(lookups.workspace, model, lookups.entries.values())
    subset = choose_subset(subsets)
    entity_type = choose_type(lookups)
    offered = {spans.value: spans for spans in Spans.of(model)}
    spans = Spans.of(model)[0]
    if len(offered) > 1:
        spans = linked_select("Mentions", "spans", offered, _SPANS.__getitem__, width=210)
    precisions = {f"{100 * share:g}": share for share in WANTED_PRECISIONS}
    if view == ErrorView.CONFIDENCE:
        usual = f"{100 * DEFAULT_PRECISION:g}"
        precision = linked_select(
            "Must be right", "precision", precisions, "{:.0%}".format, usual=usual, width=130
        )
    else:
        # The report has every view, so the choice counts on the others too.
        precision = precisions.get(st.query_params.get("precision", ""), DEFAULT_PRECISION)
    return Filters(model, subset, spans, entity_type, baseline, precision)
