"""The workbench: a list, a document and a panel, drawn in the browser by plain JavaScript.

The browser owns the cursor, and sends its whole wish each time, since Streamlit keeps only a
widget's newest value. The server answers from the database alone.
"""

import re
from functools import cache
from pathlib import Path

import streamlit as st

from db.corpora import Corpus
from pages.widgets.plain import showing_errors
from pages.widgets.screen import curator
from pages.widgets.workbench.replies import Mode, reply
from workflows.workspace import Workspace

__all__ = ["Mode", "workbench"]

_FOLDER = Path(__file__).parent
_MODULES = (
    "dom",
    "outbox",
    "concepts",
    "search",
    "text",
    "list",
    "editor",
    "panel",
    "session",
    "main",
)


@cache
def _sources() -> tuple[str, str]:
    """The style, and the modules joined into the one script that a component takes."""
    script = "\n".join((_FOLDER / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES)
    script = re.sub(r"^import .*$|^export (?!default)", "", script, flags=re.MULTILINE)
    return (_FOLDER / "workbench.css").read_text(encoding="utf-8"), script


def workbench(workspace: Workspace, corpus: Corpus, mode: Mode) -> None:
    _exchange(workspace, corpus, mode)
    # Hidden. The script presses it to run the whole page when the fragment gets no answer.
    st.button("Reconnect", key="reconnect")


@st.fragment
def _exchange(workspace: Workspace, corpus: Corpus, mode: Mode) -> None:
    style, script = _sources()
    mount = st.components.v2.component("workbench", css=style, js=script)
    key = f"workbench-{mode}-{corpus.id}"
    linked = {
        "document": st.query_params.get("document"),
        "mention": st.query_params.get("mention"),
    }
    message = (st.session_state.get(key) or {}).get("message") or {"view": linked}
    with showing_errors():
        data = reply(workspace, corpus.name, curator(), mode, message)
        mount(key=key, data=data, on_message_change=lambda: None)
