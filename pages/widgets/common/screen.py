"""The set-up that every page begins with."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.dashboards.markup import asset
from core.errors import CuralinkError
from db.corpora.corpora import Corpus
from pages.widgets.common.navigation import link_to, screen_named
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.visitor import SignedOutError, may, open_workspace, person, signs_in
from workflows.corpora.corpora import list_corpora
from workflows.jobs.unasked import keep_prepared
from workflows.teams.policy import Permission, require
from workflows.workspace.workspace import Workspace, default_curator

_STYLE = Path(__file__).with_suffix(".css")
# The provider sends everyone back to Home, whichever page they came for.
_KEEP_LINK = "<script>sessionStorage.curalinkLink = location.href</script>"
_RETURN_TO_LINK = """<script>{
const link = sessionStorage.curalinkLink;
delete sessionStorage.curalinkLink;
if (link && link !== location.href) location.replace(link);
}</script>"""


@contextmanager
def screen(name: str) -> Iterator[Workspace]:
    tune_interpreter()
    st.set_page_config(f"{screen_named(name).title} · Curalink")
    st.html(_style())
    try:
        if not signs_in():
            _keep_curator(st.session_state.get("curator") or st.query_params.get("curator", ""))
        require(person(), screen_named(name).needs)
    except CuralinkError as problem:
        _deny_access(problem)
    if name == "Home" and st.user.get("is_logged_in"):
        st.html(_RETURN_TO_LINK, unsafe_allow_javascript=True)
    with showing_errors():
        workspace = open_workspace()
        # A full disk or a lost server is for the page's own work to report.
        with suppress(CuralinkError, OSError):
            keep_prepared(workspace, person())
        yield workspace


@cache
def _style() -> str:
    return f"<style>{_STYLE.read_text(encoding='utf-8')}{asset('blocks.css')}</style>"


@cache
def tune_interpreter() -> None:
    # A save releases the GIL at each query. With the default 5 ms interval, it would crawl
    # while another thread opens a model.
    sys.setswitchinterval(0.0003)
    # A full collection takes a tenth of a second, most of it over the libraries' own objects.
    gc.freeze()
    gc.set_threshold(20_000)


def _deny_access(problem: CuralinkError) -> NoReturn:
    st.title("Curalink", anchor=False)
    if isinstance(problem, SignedOutError):
        st.html(_KEEP_LINK, unsafe_allow_javascript=True)
        st.button("Sign in", type="primary", on_click=st.login)
    else:
        notice("error", str(problem))
        _sign_out_button()
    st.stop()


def _sign_out_button() -> None:
    if st.user.get("is_logged_in"):
        st.button("Sign out", type="tertiary", icon=":material/logout:", on_click=st.logout)


def title_bar(name: str, title: str = "") -> DeltaGenerator:
    """Draw a screen's title above its purpose, and return their row, to take the controls."""
    shown = screen_named(name)
    row = st.container(horizontal=True, vertical_alignment="center")
    with row.container(key="screen-title", gap=None):
        st.title(title or shown.title, anchor=False)
        st.caption(shown.purpose)
    return row


def header(workspace: Workspace, name: str, *, with_curator: bool = False) -> Corpus:
    """Draw the title and the choice of corpus. Without one, say what to do and end the page."""
    with title_bar(name):
        if with_curator:
            curator_field()
        corpus = choose_corpus(workspace)
    if corpus is None:
        explain_missing_corpus(workspace)
    return corpus


def explain_missing_corpus(workspace: Workspace) -> NoReturn:
    asked = st.query_params.get("corpus")
    if asked and list_corpora(workspace):
        notice("error", f"There is no corpus named {asked!r}; choose one above.")
    elif not may(Permission.IMPORT):
        notice("info", "There is no corpus yet. An admin can load one.")
    else:
        notice("info", "There is no corpus yet. Load your files, or try the sample.")
        link_to("Add", "Load my files")
        link_to("Home", "Try the sample")
    st.stop()


def choose_corpus(workspace: Workspace) -> Corpus | None:
    """Offer the corpora. Start on one just imported, else the link's, the last used, the newest."""
    corpora = {corpus.name: corpus for corpus in list_corpora(workspace)}
    if not corpora:
        return None
    if st.session_state.get("awaited_corpus") in corpora:
        st.query_params["corpus"] = st.session_state.pop("awaited_corpus")
    name = st.query_params.get("corpus") or st.session_state.get("last_corpus")
    if name not in corpora and not st.query_params.get("corpus"):
        name = max(corpora.values(), key=lambda corpus: corpus.id).name
    st.session_state["corpus_choice"] = name if name in corpora else None
    st.selectbox(
        "Corpus",
        list(corpora),
        index=None if name not in corpora else 0,
        key="corpus_choice",
        on_change=lambda: st.query_params.from_dict(
            {"corpus": st.session_state["corpus_choice"] or ""}
        ),
        format_func=lambda name: f"Corpus: {name}",
        label_visibility="collapsed",
        placeholder="Choose a corpus",
        width=240,
    )
    if name not in corpora:
        return None
    st.session_state["last_corpus"] = name
    if st.query_params.get("corpus") != name:
        st.query_params["corpus"] = name
    return corpora[name]


def forget_corpus() -> None:
    st.session_state.pop("last_corpus", None)
    st.query_params.clear()


def curator_field() -> None:
    if signs_in():
        st.text(f"{person().name} · {person().role}")
        _sign_out_button()
        return
    st.text_input(
        "Your name",
        person().name,
        max_chars=100,
        key="curator-field",
        on_change=lambda: _keep_curator(st.session_state["curator-field"]),
        icon=":material/person:",
        label_visibility="collapsed",
        width=200,
    )


def _keep_curator(typed: str) -> None:
    # In every page's link, so that a reload doesn't put decisions under another name.
    st.session_state["curator"] = name = typed.strip() or default_curator()
    if st.query_params.get("curator", default_curator()) != name:
        st.query_params["curator"] = name
