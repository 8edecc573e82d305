"""The workbench: a list, a document or a term, and a panel, drawn by plain JavaScript.

The browser owns the cursor, and sends its whole wish each time, since Streamlit keeps only a
widget's newest value. The server answers from the database alone.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

from db.corpora import Corpus
from db.vocabularies import Vocabulary
from pages.widgets.plain import showing_errors
from pages.widgets.screen import curator
from pages.widgets.workbench.replies import Json, Mode, reply
from pages.widgets.workbench.term_replies import term_reply
from workflows.workspace import Workspace

__all__ = ["Mode", "term_workbench", "workbench"]

_FOLDER = Path(__file__).parent
# Each comes after those that it builds on.
_MODULES = (
    *("dom", "outbox", "concepts", "search", "channel", "shell", "list"),
    *("text", "editor", "panel", "session", "documents"),
    *("term-session", "terms", "main"),
)


@cache
def _sources() -> tuple[str, str]:
    """The style, and the modules joined into the one script that a component takes."""
    script = "\n".join((_FOLDER / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES)
    script = re.sub(r"^import .*$|^export (?!default)", "", script, flags=re.MULTILINE)
    return (_FOLDER / "workbench.css").read_text(encoding="utf-8"), script


def workbench(workspace: Workspace, corpus: Corpus, mode: Mode) -> None:
    _mount(
        f"workbench-{mode}-{corpus.id}",
        {"document": "document", "mention": "mention"},
        lambda message: reply(workspace, corpus.name, curator(), mode, message),
    )


def term_workbench(workspace: Workspace, vocabulary: Vocabulary) -> None:
    _mount(
        f"workbench-synonyms-{vocabulary.id}",
        {"queue": "queue", "lookup": "term"},
        lambda message: term_reply(workspace, vocabulary.name, curator(), message),
    )


def _mount(key: str, parameters: dict[str, str], answer: Callable[[Json], Json]) -> None:
    """`parameters` says which of the page link's parameters gives each field of the first view."""
    _exchange(key, parameters, answer)
    # Hidden. The script presses it to run the whole page when the fragment gets no answer.
    st.button("Reconnect", key="reconnect")


@st.fragment
def _exchange(key: str, parameters: dict[str, str], answer: Callable[[Json], Json]) -> None:
    style, script = _sources()
    mount = st.components.v2.component("workbench", css=style, js=script)
    linked = {field: st.query_params.get(name) for field, name in parameters.items()}
    message = (st.session_state.get(key) or {}).get("message") or {"view": linked}
    with showing_errors():
        mount(key=key, data=answer(message), on_message_change=lambda: None)
