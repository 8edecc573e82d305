"""The UBERT paper's comparison on one vocabulary: scores, Jaccard bins and McNemar's test."""

from datetime import datetime

import streamlit as st

from core.dashboards import charts
from core.dashboards.comparison import significance
from core.formats.tables.spreadsheets import table_bytes
from core.synonymy.comparison import BIN_NAMES, RATIOS, Comparison
from pages.widgets.common.download import download_button
from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time, notice
from pages.widgets.common.run_choice import choose_run, follow_newest_run, shown_run
from pages.widgets.common.text_table import text_table
from pages.widgets.common.visitor import person
from pages.widgets.common.vocabulary_choice import choose_vocabulary
from pages.widgets.synonyms.ubert_form import choose_split, choose_synonymy_encoder
from workflows.jobs.queue import start_job
from workflows.synonymy.comparison import ComparisonPlan, list_comparisons
from workflows.synonymy.jobs import CompareSynonymyJob
from workflows.workspace.workspace import Workspace

_METRICS = {"F1": "f1", "Precision": "precision", "Recall": "recall", "Accuracy": "accuracy"}
_MODELS_CHARTED = 4


def synonymy_comparison(workspace: Workspace) -> None:
    form = st.container(border=True)
    with form:
        st.write(
            "Shows whether your synonym models beat simpler methods, on pairs that none of them "
            "learned from. It changes no model."
        )
        st.caption(
            "The UBERT paper's comparison with word Jaccard, embedding cosine, LexLM and the "
            "encoder off the shelf."
        )
        vocabulary = choose_vocabulary(workspace, st.container())
    if vocabulary is None:
        return
    runs = {run.created_at: run for run in list_comparisons(workspace, person(), vocabulary)}
    shown = shown_run(runs)
    running = job_panel(
        workspace,
        "Experiments",
        vocabulary=vocabulary.name,
        is_announced=lambda job: (job.result or {}).get("comparison", shown) == shown,
    )
    with form:
        encoder = choose_synonymy_encoder(workspace, "MiniLM on a CPU, SapBERT on a GPU")
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        plan = ComparisonPlan(
            choose_split(),
            encoder,
            st.number_input("Synonym pairs", 5, 1_000_000, 300, 100, width=150),
            st.number_input("Minutes to train LexLM", 0.1, 525_600.0, 2.0, 1.0, "%g", width=150),
        )
        busy = any(job.kind == CompareSynonymyJob.kind for job in running)
        if st.button("Compare", type="primary", disabled=busy):
            request = CompareSynonymyJob(vocabulary=vocabulary.name, plan=plan)
            start_job(workspace, person(), request)
            follow_newest_run()
    if not runs:
        st.caption("The results appear here.")
        link_to("Training", "Train a model to compare", vocabulary=vocabulary.name)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        result = choose_run(runs, _label)
        ratio = st.radio("Other pairs for each synonym pair", RATIOS, horizontal=True)
        download_button("Download CSV", lambda: _csv(result), "synonymy.csv")
    ranked = sorted(result.models, key=lambda model: -result.score(model, ratio).f1)
    left, right = st.columns(2, gap="large")
    with left:
        _table(result, ranked, ratio)
        _mcnemar(result, ranked, ratio)
    with right:
        _bins(result, ranked, ratio)


def _label(result: Comparison) -> str:
    when = local_time(datetime.fromisoformat(result.created_at))
    return f"{when} · {result.split} split · {len(result.pairs):,} pairs"


def _csv(result: Comparison) -> bytes:
    figures = (*_METRICS.values(), "pairs", "positives")
    rows = [
        (summary["model"], summary["negatives"], name, *(scores[key] for key in figures))
        for summary in result.summary()
        for name, scores in zip(("all", *BIN_NAMES), (summary, *summary["by_jaccard"]), strict=True)
    ]
    return table_bytes(".csv", ("model", "negatives", "jaccard", *figures), rows)


def _table(result: Comparison, models: list[str], ratio: int) -> None:
    st.header("Scores", anchor=False)
    rows = [
        {"Model": model}
        | {k: f"{getattr(result.score(model, ratio), v):.3f}" for k, v in _METRICS.items()}
        for model in models
    ]
    text_table("Scores", rows)


def _mcnemar(result: Comparison, models: list[str], ratio: int) -> None:
    st.header("Is the difference real? (McNemar's test)", anchor=False)
    with st.container(horizontal=True):
        first, second = st.selectbox("First model", models), st.selectbox("Second model", models, 1)
    test = result.mcnemar(first, second, ratio)
    notice(
        "info",
        f"Only the first is right on {test.only_first_right:,} pairs, and only the second on "
        f"{test.only_second_right:,}. {significance(test)}",
    )


def _bins(result: Comparison, models: list[str], ratio: int) -> None:
    st.header("By the words that the terms share", anchor=False)
    metric = st.radio("Metric", list(_METRICS), horizontal=True, label_visibility="collapsed")
    chosen = st.multiselect(
        "Models", models, models[:_MODELS_CHARTED], label_visibility="collapsed", wrap=True
    )
    traces = []
    for number, model in enumerate(chosen):
        points = [
            charts.Point(
                f"{name}<br>{scores.positives:,}",
                getattr(scores, _METRICS[metric]) if scores.positives else None,
            )
            for name, scores in zip(BIN_NAMES, result.by_jaccard(model, ratio), strict=True)
        ]
        traces.append(charts.line(model, points, number))
    x = {"title": "Shared words (Jaccard), and the synonyms there", "type": "category"}
    figure = charts.lines(traces, x, {"range": [-0.03, 1.03]})
    st.plotly_chart(figure.update_layout(height=420), config={"displayModeBar": False})
