"""Queue: identical mentions from the whole corpus on one card, likely errors first."""

import math
import re
from html import escape

import streamlit as st

from core.curation.cards import CardFilter
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from pages.widgets.common.navigation import script
from pages.widgets.common.plain import marked, notice, report_skipped, showing_errors
from pages.widgets.common.preparation import untrained_predictions
from pages.widgets.common.screen import (
    choose_corpus,
    curator_field,
    explain_missing_corpus,
    screen,
    title_bar,
)
from pages.widgets.common.visitor import person
from pages.widgets.training.detection import detection_offer
from pages.widgets.training.model_offer import missing_vocabularies, model_offer, stale_predictions
from pages.widgets.workbench import above_workbench, card_workbench
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation.bulk_accept import BulkPlan, bulk_accept, plan_bulk_accept
from workflows.curation.card_queue import card_queue, in_context
from workflows.evaluation.scoring import scored_versions
from workflows.models.models import UNTRAINED, active_model
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.workspace.workspace import Workspace


def show_sample(workspace: Workspace, corpus: Corpus, plan: BulkPlan, seed: int) -> None:
    sample = in_context(workspace, person(), corpus, plan.sample(seed))
    ids = corpus_ids(workspace, corpus)
    links = [ids.link(row.member.link, row.mention.curated, row.mention.imported) for row in sample]
    concept_ids = {concept for link in links for concept in link}
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), concept_ids)
    rows = "".join(
        f"<tr><td>{marked(row.words, row.mention.curated.fragments)}</td>"
        f'<td width="32%">{escape(describe_link(link, concepts))} '
        f"<small>{row.member.confidence:.1%}</small></td></tr>"
        for row, link in zip(sample, links, strict=True)
    )
    with st.container(height=380):
        st.html(f'<table class="excerpt">{rows}</table>')


def surest_open(workspace: Workspace, corpus: Corpus, entity_type: str | None) -> str:
    cards = card_queue(workspace, person(), corpus, CardFilter(entity_type)).cards
    surest = max((member.confidence for card in cards for member in card.members), default=0)
    return f" The surest one has {math.floor(100 * surest)}%." if surest else ""


def open_bulk(percent: float | None = None) -> None:
    """Keep the dialog open in the session, since the workbench may rerun the page to reconnect."""
    st.session_state["bulk_open"] = percent


def close_bulk() -> None:
    st.session_state.pop("bulk_open", None)


@st.dialog("Accept in bulk", width="large", on_dismiss=close_bulk)
@showing_errors()
def preview_bulk(workspace: Workspace, corpus: Corpus, suggested: float | None) -> None:
    if st.session_state.get("accept") and "bulk_plan" in st.session_state:
        with st.spinner("Accepting"):
            plan = st.session_state.pop("bulk_plan")
            report_skipped(len(plan.members) - bulk_accept(workspace, person(), corpus, plan))
        close_bulk()
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        percent = st.slider("Confidence of at least", 50.0, 100.0, suggested or 98.0, 0.5, "%g%%")
        types = corpus_types(workspace, corpus)
        linked_type = st.query_params.get("type")
        type_index = types.index(linked_type) if linked_type in types else None
        entity_type = st.selectbox("Type", types, type_index, placeholder="All types", width=200)
        if st.button("Another sample"):
            st.session_state["bulk_seed"] = st.session_state.get("bulk_seed", 0) + 1
    if suggested is None and st.button(
        "Find the threshold that your labels support", type="tertiary"
    ):
        close_bulk()
        parameters = {"corpus": corpus.name, "view": "confidence"}
        if curator := st.query_params.get("curator"):
            parameters["curator"] = curator
        st.switch_page(script("Errors"), query_params=parameters)
    plan = plan_bulk_accept(workspace, person(), corpus, percent / 100, entity_type)
    st.session_state["bulk_plan"] = plan
    reasons = {"the imported link differs": plan.disagreeing, "a card left them out": plan.withheld}
    left_out = "".join(
        f" Left out, since {reason}: {count:,}." for reason, count in reasons.items() if count
    )
    if not plan.members:
        lower = "" if left_out else surest_open(workspace, corpus, entity_type)
        notice("info", f"No open mention reaches that.{left_out}{lower}")
        return
    st.write(
        f"**{counted(len(plan.members), 'mention')}**, with about **{plan.expected_errors:,.1f}** "
        f"errors expected among them.{left_out} A random sample:"
    )
    show_sample(workspace, corpus, plan, st.session_state.get("bulk_seed", 0))
    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"Accept {counted(len(plan.members), 'prediction')}"
        st.button(label, type="primary", key="accept")
        st.caption(
            "They are stored and exported as bulk, not as reviewed. One undo reverts it all."
        )


def linked_threshold() -> float | None:
    percent = st.query_params.pop("accept", "")
    return min(max(float(percent), 50.0), 100.0) if re.fullmatch(r"\d+(\.\d+)?", percent) else None


def measured_threshold(workspace: Workspace, corpus: Corpus, model: ModelVersion) -> float | None:
    """Return the threshold in percent, if the errors have been analysed already."""
    from workflows.evaluation.error_analysis import known_threshold

    threshold = known_threshold(workspace, person(), corpus, model)
    return threshold and round(100 * threshold, 1)


with screen("Queue") as workspace:
    with title_bar("Queue"):
        st.button("Accept in bulk…", icon=":material/done_all:", on_click=open_bulk)
        curator_field()
        corpus = choose_corpus(workspace)
    if corpus is None:
        explain_missing_corpus(workspace)
    model = active_model(workspace, corpus)
    with above_workbench():
        missing_vocabularies(workspace, corpus)
        model_offer(workspace, corpus)
        is_searching = detection_offer(workspace, corpus)
        if model:
            stale_predictions(workspace, corpus, model)
        elif not is_searching:
            untrained_predictions(workspace, corpus)
    if model is None and UNTRAINED not in scored_versions(workspace, corpus):
        st.stop()
    if threshold := linked_threshold():
        open_bulk(threshold)
    if "bulk_open" in st.session_state:
        suggested = st.session_state["bulk_open"]
        suggested = suggested or measured_threshold(workspace, corpus, model or UNTRAINED)
        preview_bulk(workspace, corpus, suggested)
    card_workbench(workspace, corpus)
