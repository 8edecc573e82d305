"""The search's form. Its query lives in the page's link."""

from collections.abc import Sequence

import streamlit as st

from core.corpus.attributes import TRUE, describe
from core.search.query import NO_CONCEPT, HitStatus, Query
from core.search.words import LONGEST_PHRASE
from core.vocabulary.identifiers import means_no_concept
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import notice
from pages.widgets.common.visitor import person
from pages.widgets.search.concept_choice import show_concept
from workflows.corpora.corpora import corpus_types
from workflows.curation.history import list_people
from workflows.project.schema import corpus_schema
from workflows.search.concordance import likeliest_concepts
from workflows.workspace.workspace import Workspace

# `curator` is the link's name for whoever is at the browser.
_TEXTS = ("words", "concept", "type", "by", "attribute")
_FLAGS = ("whole", "descendants")


def query_form(workspace: Workspace, corpus: Corpus) -> Query | None:
    """Draw the form, and return the link's query, unless it can't be searched for."""
    link = {name: st.query_params.get(name, "").strip() for name in (*_TEXTS, *_FLAGS, "status")}
    statuses = [status for status in HitStatus if status in link["status"].split(",")]
    if st.session_state.get("search-link") != link or "search-words" not in st.session_state:
        st.session_state["search-link"] = link
        st.session_state.update({f"search-{name}": link[name] for name in _TEXTS})
        st.session_state.update({f"search-{name}": _is_on(link[name]) for name in _FLAGS})
        st.session_state["search-status"] = statuses
    _draw_fields(workspace, corpus, link)
    if unknown := set(link["status"].split(",")) - {"", *statuses}:
        notice("warning", f"There is no status {min(unknown)!r}; choose one above.")
        return None
    concept = _chosen_concept(workspace, corpus, link["concept"])
    if link["concept"] and not concept:
        return None
    return Query(
        link["words"],
        _is_on(link["whole"]),
        concept,
        _is_on(link["descendants"]) and bool(concept),
        link["type"],
        link["by"],
        frozenset(statuses),
        link["attribute"],
    )


def _draw_fields(workspace: Workspace, corpus: Corpus, link: dict[str, str]) -> None:
    attributes = {
        name if value == TRUE else f"{name}={value}": describe(name, value)
        for name, attribute in corpus_schema(workspace, corpus.id).attributes.items()
        for value in attribute.values
    }
    with st.container(key="search-form"), st.form("search", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name, hint in (
                ("words", "A word or a phrase"),
                ("concept", "A name, an id, or - for none"),
            ):
                key = f"search-{name}"
                st.text_input(name.title(), placeholder=hint, key=key, max_chars=LONGEST_PHRASE)
            st.form_submit_button("Search", type="primary", on_click=_write_link)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _select("Type", "type", corpus_types(workspace, corpus, person().name), link)
            st.multiselect(
                "Status",
                list(HitStatus),
                format_func=lambda status: status.words.capitalize(),
                key="search-status",
                placeholder="Any",
                wrap=True,
            )
            _select("Curator", "by", list_people(workspace, person()), link)
            _select("Attribute", "attribute", list(attributes), link, attributes)
        with st.container(horizontal=True):
            st.checkbox("Only mentions with just these words", key="search-whole")
            st.checkbox("With the concept's descendants", key="search-descendants")


def _select(
    label: str,
    name: str,
    options: Sequence[str],
    link: dict[str, str],
    words: dict[str, str] | None = None,
) -> None:
    st.selectbox(
        label,
        list(dict.fromkeys(["", *options, link[name]])),
        format_func=lambda option: (words or {}).get(option, option) or "Any",
        key=f"search-{name}",
    )


def _is_on(flag: str) -> bool:
    return flag.lower() not in ("", "0", "false")


def _write_link() -> None:
    state = st.session_state
    asked = {name: (state[f"search-{name}"] or "").strip() for name in _TEXTS}
    asked |= {name: "1" * state[f"search-{name}"] for name in _FLAGS}
    asked["status"] = ",".join(state["search-status"])
    if asked["concept"] != st.query_params.get("concept"):
        asked["meaning"] = ""
    kept = {key: value for key, value in st.query_params.items() if key != "page"}
    st.query_params.from_dict({key: value for key, value in (kept | asked).items() if value})


def _chosen_concept(workspace: Workspace, corpus: Corpus, typed: str) -> str:
    """Let the curator say which concept a name means. The best match is taken at first."""
    if means_no_concept(typed):
        return NO_CONCEPT
    offers = {offer.id: offer for offer in likeliest_concepts(workspace, person(), corpus, typed)}
    if not offers:
        if typed:
            notice("warning", f"No concept is named like {typed!r}; try other words, or its id.")
        return ""
    meant = st.query_params.get("meaning", "")
    st.session_state["search-meaning"] = chosen = meant if meant in offers else next(iter(offers))
    if len(offers) > 1:
        # The order follows the corpus, and a change to the hits mustn't bring another concept's.
        if chosen != meant:
            st.query_params["meaning"] = chosen
        st.selectbox(
            "Which concept",
            list(offers),
            format_func=lambda concept: str(offers[concept]),
            key="search-meaning",
            on_change=lambda: st.query_params.update(meaning=st.session_state["search-meaning"]),
        )
    show_concept(offers[chosen], with_name=len(offers) == 1)
    return chosen
