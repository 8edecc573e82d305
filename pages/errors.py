"""Errors: each version's scores on the labels as they are now, and its wrong mentions."""

from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from core.evaluation.metrics import concept_ids, scores_by_type
from core.model_cards import ModelKind
from db.corpora import Corpus
from pages.widgets import score_charts
from pages.widgets.file_scores import file_scores, score_table
from pages.widgets.model_offer import stale_predictions
from pages.widgets.navigation import link_to
from pages.widgets.plain import notice
from pages.widgets.screen import header, screen
from pages.widgets.versions import version_label
from pages.widgets.visitor import person
from workflows import scoring
from workflows.assign import check_not_unaided
from workflows.concepts import describe_concepts, name_link
from workflows.corpora import corpus_vocabularies
from workflows.evaluate import corpus_hierarchy
from workflows.scoring import ScoredMention, Subset
from workflows.workspace import Workspace

_SUBSETS = {
    Subset.HELD_OUT: (
        "A fixed tenth of the documents outside the test split. It decides which version "
        "becomes active."
    ),
    Subset.TEST: (
        "Never trained on, and never used to choose a model. Decisions here only correct "
        "its labels."
    ),
    Subset.TRAINING: "Each document is predicted without the help of its own labels.",
}
_MOST_VERSIONS = 10
_CHART = {"displayModeBar": False}


def wrong_mentions(workspace: Workspace, corpus: Corpus, scored: list[ScoredMention]) -> None:
    groups = scoring.mistakes(scored)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(f"Wrong mentions: {sum(map(len, groups)):,}", anchor=False)
        types = sorted({group[0].outcome.type for group in groups})
        only = st.selectbox(
            "Type",
            types,
            index=None,
            placeholder="All types",
            label_visibility="collapsed",
            width=200,
        )
    if not groups:
        notice("success", "This version gets every linked mention here right.")
        return
    shown = [(group[0], len(group)) for group in groups if only in (None, group[0].outcome.type)]
    ids = concept_ids(first.outcome for first, _ in shown)
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    rows = [
        {
            "Review": "review?"
            + urlencode(
                {
                    "corpus": corpus.name,
                    "document": first.outcome.document,
                    "mention": first.mention or "",
                }
            ),
            "Mention": first.outcome.text,
            "Times": times,
            "Label": "Not a mention"
            if first.outcome.gold is None
            else name_link(first.outcome.gold, concepts),
            "Predicted": "Missed"
            if first.outcome.predicted is None
            else name_link(first.outcome.predicted, concepts),
            "Confidence": None if first.confidence is None else first.confidence * 100,
            "Type": first.outcome.type,
            "Document": first.outcome.document,
        }
        for first, times in shown
    ]
    st.caption("The most confident come first. For those, check the label too.")
    columns = {
        "Review": st.column_config.LinkColumn(display_text="Open", width=70),
        "Mention": st.column_config.TextColumn(width=220),
        "Label": st.column_config.TextColumn(width=320),
        "Predicted": st.column_config.TextColumn(width=320),
        "Confidence": st.column_config.NumberColumn(format="%.0f%%"),
    }
    st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=columns, placeholder="")


def version_scores(workspace: Workspace, corpus: Corpus) -> None:
    models = {each.id: each for each in scoring.scored_versions(workspace, corpus)}
    if not models:
        notice(
            "info",
            "No model has predicted this corpus yet. Train one to see its scores and mistakes.",
        )
        link_to("Training", "Go to Training", corpus.name)
        return

    with st.container(horizontal=True, vertical_alignment="bottom"):
        version = st.selectbox(
            "Version",
            list(models),
            list(models).index(corpus.active_model) if corpus.active_model in models else 0,
            format_func=lambda each: version_label(models[each], corpus),
            width=420,
        )
        subsets = scoring.subsets_with_documents(workspace, corpus, models[version])
        subset = st.radio("Documents", subsets, format_func=str.capitalize, horizontal=True)
    st.caption(_SUBSETS[subset])
    stale_predictions(workspace, corpus, models[version])
    with st.spinner("Scoring"):
        compared = list({version, *list(models)[:_MOST_VERSIONS]})
        scored = scoring.score_versions(workspace, corpus, compared, subset)
        hierarchy = corpus_hierarchy(workspace, corpus, (m.outcome for m in scored[version]))
        scores = {
            each: scores_by_type([m.outcome for m in own], hierarchy if each == version else None)
            for each, own in scored.items()
        }
    if not scores[version]:
        notice(
            "info",
            "These documents have no links to score against. Decide some in Review, or "
            "choose others.",
        )
        link_to("Review", "Go to Review", corpus.name)
        return

    left, right = st.columns(2, gap="large")
    with left:
        st.header("By type", anchor=False)
        st.plotly_chart(score_charts.by_type(scores[version]), config=_CHART)
    with right:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.header("By version", anchor=False)
            metric = st.selectbox(
                "Metric", list(score_charts.METRICS), label_visibility="collapsed", width=200
            )
        st.plotly_chart(score_charts.by_version(scores, metric), config=_CHART)
        if any(models[each].card.kind is ModelKind.IMPORTED for each in scores if scores[each]):
            st.caption(
                "An imported system is scored on the spans that it found, and on its own types. "
                "Curalink's versions are given the labelled spans, which is easier."
            )
    score_table(scores[version])
    wrong_mentions(workspace, corpus, scored[version])


with screen("Errors") as workspace:
    corpus = header(workspace, "Errors")
    check_not_unaided(workspace, corpus, person().name)
    versions_tab, file_tab = st.tabs(["Model versions", "A file of predictions"])
    with versions_tab:
        version_scores(workspace, corpus)
    with file_tab:
        file_scores(workspace, corpus)
