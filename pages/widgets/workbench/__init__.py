"""Mounts the workbench: a list, a document or a term, and a panel, drawn by plain JavaScript.

The browser owns the cursor. Each request repeats all that the browser still needs, since Streamlit
keeps only a widget's newest value. `workflows.curation.views` builds each reply from the database.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from db.coding.coded_tables import CodedTable
from db.corpora.corpora import Corpus
from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.js_modules import joined_modules
from pages.widgets.common.plain import showing_errors
from pages.widgets.common.visitor import open_workspace, person, signs_in
from workflows.corpora.type_styles import type_styles
from workflows.curation.operations import WireMessage
from workflows.curation.views.card_replies import card_reply
from workflows.curation.views.document_replies import document_reply
from workflows.curation.views.messages import MentionReply, Mode, Request
from workflows.curation.views.string_messages import StringsRequest
from workflows.curation.views.string_replies import strings_reply
from workflows.curation.views.term_messages import TermRequest
from workflows.curation.views.term_replies import term_reply
from workflows.workspace.workspace import Workspace

_FOLDER = Path(__file__).with_name("web")
_MODULES = (
    *("dom", "outbox", "concepts", "search", "terms/term-verdicts", "conflicts", "channel"),
    *("notices", "held-keys", "kept-place", "list-drawer", "shell", "list", "text", "editor"),
    "note",
    *("project/controls", "project/concept-note", "project/guidelines", "project/attributes"),
    *("project/comments", "project/relation-card", "project/relation-form", "project/relations"),
    *("concept-tree", "concept-card", "panel", "rulings", "spans", "session", "documents"),
    *("cards/card-session", "cards/card-filters", "cards/cards"),
    *("terms/concept-pair", "terms/term-session", "terms/terms"),
    *("coding/string-views", "coding/string-session", "coding/strings", "main"),
)
_CARD_FILTERS = ("type", "least", "most", "concept", "text", "only")
_BuildReply = Callable[[object], WireMessage]


@cache
def _source(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def above_workbench() -> DeltaGenerator:
    """Return a container for notices, since Streamlit drops a component that they would shift."""
    return st.container()


def workbench(workspace: Workspace, corpus: Corpus, mode: Mode) -> None:
    _mount(
        f"workbench-{mode}-{corpus.id}",
        {name: name for name in ("document", "mention", "relation")},
        lambda message: document_reply(
            workspace, corpus.name, person(), mode, Request.model_validate(message)
        ),
    )


def card_workbench(workspace: Workspace, corpus: Corpus) -> None:
    _mount(
        f"workbench-queue-{corpus.id}",
        {name: name for name in ("mention", *_CARD_FILTERS)},
        lambda message: card_reply(
            workspace, corpus.name, person(), Request.model_validate(message)
        ),
    )


def term_workbench(workspace: Workspace, vocabulary: Vocabulary) -> None:
    _mount(
        f"workbench-synonyms-{vocabulary.id}",
        {"queue": "queue", "lookup": "term"},
        lambda message: term_reply(
            workspace, vocabulary.name, person(), TermRequest.model_validate(message)
        ),
    )


def string_workbench(workspace: Workspace, table: CodedTable, least: float) -> None:
    _mount(
        f"workbench-code-{table.id}",
        {},
        lambda message: strings_reply(
            workspace, table.id, least, person(), StringsRequest.model_validate(message)
        ),
    )


def _mount(key: str, parameters: dict[str, str], build_reply: _BuildReply) -> None:
    """Draw the workbench. `parameters` maps each field of the first view to its URL parameter."""
    _exchange(key, parameters, build_reply)
    with st.container(key="unseen"):
        script = joined_modules(_FOLDER, *_MODULES)
        library = st.components.v2.component("workbench_library", js=script)
        library(data={"style": _source("workbench.css") + _source("widths.css")})
        # The script presses it to run the whole page when the fragment gets no answer.
        st.button("Reconnect", key="reconnect")


@st.fragment
def _exchange(key: str, parameters: dict[str, str], build_reply: _BuildReply) -> None:
    mount = st.components.v2.component("workbench", js=_source("socket.js"))
    first_view = {field: st.query_params.get(name) for field, name in parameters.items()}
    message = (st.session_state.get(key) or {}).get("message") or {"view": first_view}
    with showing_errors():
        reply = build_reply(message)
        data = reply.model_dump(mode="json")
        if isinstance(reply, MentionReply):
            styles = type_styles(open_workspace(), reply.corpus, tuple(reply.types))
            data["typeStyles"] = [[name, *style] for name, style in styles.items()]
        # Unsaved decisions must not pass to whoever signs in next in the same tab.
        data["owner"] = person().name if signs_in() else ""
        mount(key=key, data=data, on_message_change=lambda: None)
