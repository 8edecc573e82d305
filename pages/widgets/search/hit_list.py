"""A page of a search's hits, each with a tick, under the buttons that change them."""

from dataclasses import dataclass, field
from html import escape
from uuid import UUID, uuid4

import streamlit as st

from core.corpus.attributes import describe
from core.corpus.documents import Split
from core.formats.tables.spreadsheets import table_bytes
from core.search.hits import Hit, Hits
from core.search.query import HitStatus, Query
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from pages.widgets.common.download import download_button
from pages.widgets.common.plain import marked, notice, review_link, showing_errors
from pages.widgets.common.visitor import person
from pages.widgets.search.hit_changes import TOOLS, change_hits
from pages.widgets.search.previews import forget_preview, shortcut
from pages.widgets.search.query_form import query_form
from workflows.corpora.type_styles import type_styles
from workflows.search.concordance import (
    COLUMNS,
    Concordance,
    HitInContext,
    checked_query,
    hits_in_context,
    search,
)
from workflows.search.planning import check_size
from workflows.vocabularies.concepts import describe_link
from workflows.workspace.workspace import Workspace

_PAGE = 25


@dataclass(slots=True)
class _Ticks:
    """Which hits of one search are ticked."""

    search: tuple[int, Query]
    by_default: bool = True
    others: set[str] = field(default_factory=set)
    """The keys of those that aren't as the default is."""
    id: UUID = field(default_factory=uuid4)
    """In the checkboxes' keys. Setting their values would undo a tick that is on its way."""

    def has(self, hit: Hit) -> bool:
        return self.by_default != (hit.key in self.others)

    def count(self, hits: Hits) -> int:
        others = hits.count_among(self.others)
        return len(hits) - others if self.by_default else others

    def take_from(self, checkbox: str, hit: Hit) -> None:
        if st.session_state[checkbox] != self.has(hit):
            self.others ^= {hit.key}

    def reset(self, *, by_default: bool) -> None:
        self.by_default, self.others, self.id = by_default, set(), uuid4()


def search_view(workspace: Workspace, corpus: Corpus) -> None:
    if (query := query_form(workspace, corpus)) is None:
        return
    if query.is_empty:
        st.caption(
            "Search for words or a concept, or choose a filter, and press Enter. You can then "
            "mark, relink, retype or remove the hits together."
        )
        return
    with st.spinner("Searching"):
        query = checked_query(workspace, person(), corpus, query)
        found = search(workspace, person(), corpus, query)
    if not found.hits:
        advice = "Words are found whole, so try the plural too" if query.words else "Try less"
        notice("info", f"No hits. {advice}, or take a filter away.")
        return
    ticks: _Ticks | None = st.session_state.get("search-ticks")
    if ticks is None or ticks.search != (corpus.id, query):
        ticks = st.session_state["search-ticks"] = _Ticks((corpus.id, query))
    st.html(f'<p role="status"><b>{escape(found.summary)}</b></p>')
    _tools(workspace, corpus, found, ticks)
    first = _pager(workspace, corpus, found, ticks)
    page = list(hits_in_context(workspace, person(), corpus, found.hits[first : first + _PAGE]))
    types = sorted({shown.marked.type for shown in page if _is_entity(shown)})
    styles = type_styles(workspace, corpus.id, tuple(types))
    with st.container(key="hits"):
        for shown in page:
            colour = styles[shown.marked.type].colour if _is_entity(shown) else "gray"
            _show_hit(corpus, shown, ticks, colour)


def _is_entity(shown: HitInContext) -> bool:
    return shown.status not in (HitStatus.UNMARKED, HitStatus.NOT_ENTITY)


def _tools(workspace: Workspace, corpus: Corpus, found: Concordance, ticks: _Ticks) -> None:
    ticked, pressed = ticks.count(found.hits), None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.text(f"{counted(ticked, 'hit')} ticked:")
        for tool in TOOLS if found.query.words else TOOLS[1:]:
            if st.button(tool.label, **shortcut(tool.shortcut), disabled=not ticked):
                pressed = tool
    with st.container(key="search-tool"), showing_errors():
        if pressed:
            check_size(ticked)
            forget_preview()
            keys = {hit.key for hit in found.hits if ticks.has(hit)}
            change_hits(workspace, corpus, pressed, found.query, keys)


def _pager(workspace: Workspace, corpus: Corpus, found: Concordance, ticks: _Ticks) -> int:
    """Draw the row above the hits, and return the position of the page's first."""
    total, asked = len(found.hits), st.query_params.get("page", "")
    last = (total - 1) // _PAGE + 1
    page = min(max(int(asked) if asked.isdecimal() and len(asked) < 10 else 1, 1), last)
    first = (page - 1) * _PAGE

    def table() -> bytes:
        with st.spinner(f"Writing {counted(total, 'hit')}"):
            shown = hits_in_context(workspace, person(), corpus, found.hits)
            return table_bytes(".csv", COLUMNS, (hit.cells() for hit in shown))

    with st.container(horizontal=True, vertical_alignment="center", key="pager-hits"):
        st.text(f"{first + 1:,}–{min(first + _PAGE, total):,} of {total:,}")
        for label, to in (("Previous", page - 1), ("Next", page + 1)):
            st.button(
                label,
                **shortcut(label[0]),
                type="tertiary",
                disabled=not 1 <= to <= last,
                on_click=st.query_params.update,
                kwargs={"page": str(to)},
            )
        for label, by_default in (("Tick all", True), ("Tick none", False)):
            kwargs = {"by_default": by_default}
            st.button(label, type="tertiary", on_click=ticks.reset, kwargs=kwargs)
        download_button("Download all", table, "hits.csv", kind="tertiary")
        st.caption("Esc leaves a field, J and K move, Space ticks, / searches", width="content")
    return first


def _show_hit(corpus: Corpus, shown: HitInContext, ticks: _Ticks, colour: str) -> None:
    hit, mention, key = shown.hit, shown.marked, f"tick-{ticks.id}-{shown.hit.key}"
    facts = [shown.status.words]
    if _is_entity(shown):
        facts[:0] = mention.type, describe_link(mention.label.link, shown.concepts)
    facts += [describe(*value) for value in shown.attributes.items()]
    facts += [f"by {', '.join(shown.curators)}"] * bool(shown.curators)
    facts += ["test split"] * (shown.split is Split.TEST)
    link = review_link(corpus.name, shown.document, hit.mention, f"Open {shown.document}")
    kind = "excerpt" if hit.mention else "excerpt unmarked"
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.checkbox(
            f"Include the hit at {mention.start} in `{shown.document.replace('`', '')}`",
            value=ticks.has(hit),
            key=key,
            on_change=ticks.take_from,
            args=(key, hit),
            label_visibility="collapsed",
        )
        st.html(
            f'<div class="{kind}" style="--hue: {colour}">'
            f"{marked(shown.words, mention.fragments)}<br>"
            f"<small>{escape(' · '.join(facts))} · {link}</small></div>"
        )
