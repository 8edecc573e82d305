"""The dialog that changes the ticked hits."""

from collections.abc import Callable, Set
from functools import partial
from typing import NamedTuple

import streamlit as st

from core.corpus.attributes import describe
from core.search.changes import HitChange, Mark, Relink, Remove, Retype, SetValues
from core.search.query import Query
from core.vocabulary.identifiers import Link, means_no_concept
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import showing_errors
from pages.widgets.common.visitor import person
from pages.widgets.search.concept_choice import choose_concept
from pages.widgets.search.previews import show_preview
from workflows.corpora.corpora import corpus_types
from workflows.project.schema import corpus_schema
from workflows.search.concordance import search
from workflows.search.preview import Preview, Reach, preview_change
from workflows.teams.policy import Permission, require
from workflows.workspace.workspace import Workspace

_LINK_HINT = "A name or an id, or - for no concept"


class Tool(NamedTuple):
    label: str
    shortcut: str
    verb: str
    ask: Callable[[Workspace, Corpus], HitChange | None]
    """Draws its fields, and returns the change once they are filled in."""
    bears_on_relations: bool = False


def _ask_type(workspace: Workspace, corpus: Corpus) -> str | None:
    types = corpus_types(workspace, corpus, person().name)
    hint = "Choose a type, or name a new one"
    return st.selectbox("As type", types, index=None, accept_new_options=True, placeholder=hint)


def _ask_link(workspace: Workspace, corpus: Corpus, label: str) -> tuple[bool, Link | None]:
    """Say whether anything was typed, and give its link."""
    typed = st.text_input(label, placeholder=_LINK_HINT).strip()
    if means_no_concept(typed):
        return True, ()
    concept = choose_concept(workspace, corpus, typed, "Which concept to link to", "link")
    return bool(typed), (concept,) if concept else None


def _ask_mark(workspace: Workspace, corpus: Corpus) -> Mark | None:
    name = _ask_type(workspace, corpus)
    is_typed, link = _ask_link(workspace, corpus, "Link to (optional)")
    return Mark(name, link) if name and is_typed == (link is not None) else None


def _ask_relink(workspace: Workspace, corpus: Corpus) -> Relink | None:
    link = _ask_link(workspace, corpus, "Link to")[1]
    return None if link is None else Relink(link)


def _ask_retype(workspace: Workspace, corpus: Corpus) -> Retype | None:
    return Retype(name) if (name := _ask_type(workspace, corpus)) else None


def _ask_value(workspace: Workspace, corpus: Corpus) -> SetValues | None:
    attributes = corpus_schema(workspace, corpus.id).attributes.values()
    values = [(known.name, value) for known in attributes for value in (*known.values, None)]
    chosen = st.selectbox("Mark as", values, index=None, format_func=lambda pair: describe(*pair))
    return SetValues(dict([chosen])) if chosen else None


TOOLS = (
    Tool("Mark all", "M", "Mark", _ask_mark),
    Tool("Relink", "L", "Relink", _ask_relink, bears_on_relations=True),
    Tool("Retype", "T", "Retype", _ask_retype, bears_on_relations=True),
    Tool("Set an attribute", "A", "Set", _ask_value),
    Tool("Remove", "X", "Remove", lambda *_: Remove(), bears_on_relations=True),
)


def change_hits(
    workspace: Workspace, corpus: Corpus, tool: Tool, query: Query, ticked: Set[str]
) -> None:
    """`ticked` has the hits' keys. One that has since ceased to be a hit is left alone."""

    def preview(change: HitChange, reach: Reach) -> Preview:
        found = search(workspace, person(), corpus, query)
        hits = [hit for hit in found.hits if hit.key in ticked]
        return preview_change(workspace, person(), corpus, change, found, hits, reach)

    @st.dialog(tool.label, width="large")
    @showing_errors()
    def dialog() -> None:
        require(person(), Permission.CURATE)
        change = tool.ask(workspace, corpus)
        with st.container(horizontal=True):
            test_split = st.checkbox("Also in the test split")
            may_lose = tool.bears_on_relations and st.checkbox("Even if a relation is lost")
            reach = Reach(test_split, may_lose)
        if change is None:
            st.caption("A preview follows. Nothing changes until you confirm it.")
        elif show_preview(
            workspace,
            (repr(change), reach),
            partial(preview, change, reach),
            tool.verb,
        ):
            st.rerun()

    dialog()
