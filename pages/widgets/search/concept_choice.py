"""Choosing a concept by its name or id."""

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.plain import notice
from pages.widgets.common.visitor import person
from workflows.search.concepts import OfferedConcept
from workflows.search.concordance import likeliest_concepts
from workflows.workspace.workspace import Workspace


def choose_concept(
    workspace: Workspace, corpus: Corpus, typed: str, label: str, key: str
) -> str | None:
    """Offer what the typed name or id may mean, and return the chosen id."""
    offers = {offer.id: offer for offer in likeliest_concepts(workspace, person(), corpus, typed)}
    if not offers:
        if typed.strip():
            notice("warning", f"No concept is named like {typed!r}; try other words, or its id.")
        return None
    chosen = next(iter(offers))
    if len(offers) > 1:
        names = {concept: str(offer) for concept, offer in offers.items()}
        chosen = st.selectbox(
            label, list(names), format_func=names.__getitem__, key=f"{key}-{typed}"
        )
    show_concept(offers[chosen], with_name=len(offers) == 1)
    return chosen


def show_concept(concept: OfferedConcept, *, with_name: bool) -> None:
    if with_name:
        st.text(f"Concept: {concept}")
    if concept.note:
        notice("info", f"Note on {concept.name or concept.id}: {concept.note}")
