"""History: who did what, and undoing any of it."""

from html import escape

import streamlit as st

from db.corpora.corpora import Corpus
from db.curation.actions import Action, ActionKind
from pages.widgets.common.plain import local_time, review_link, showing_errors
from pages.widgets.common.screen import curator_field, header, screen, title_bar
from pages.widgets.common.visitor import person
from workflows.corpora.corpora import list_corpora
from workflows.curation.history import history, list_people, undo_action
from workflows.teams.policy import may_undo
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace


def describe(corpus: Corpus | None, action: Action, mention: int | None) -> str:
    summary = escape(action.summary)
    facts = [local_time(action.created_at), escape(action.curator)]
    if corpus and action.document_name:
        facts.append(review_link(corpus.name, action.document_name, mention))
    facts += ["blind"] * action.private + ["undone"] * action.undone
    text = f"<s>{summary}</s>" if action.undone else summary
    return f'<div class="excerpt">{text}<br><small>{" · ".join(facts)}</small></div>'


def show_action(
    workspace: Workspace, corpus: Corpus | None, action: Action, mention: int | None
) -> None:
    reader = person()
    with st.container(horizontal=True, vertical_alignment="center", key=f"action-{action.id}"):
        st.html(describe(corpus, action, mention))
        if action.kind is ActionKind.UNDO or not may_undo(reader, action):
            return
        label = "Restore" if action.undone else "Undo"
        if st.button(label, key=f"{label}-{action.id}"):
            with showing_errors():
                undo_action(workspace, reader, action, redo=action.undone)
                st.rerun()


with screen("History") as workspace:
    corpus = None
    # Synonyms and tables need no corpus.
    if list_corpora(workspace) or not list_vocabularies(workspace):
        corpus = header(workspace, "History", with_curator=True)
    else:
        with title_bar("History"):
            curator_field()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input("Find", placeholder="Words, a concept, or a document's id")
        who = st.selectbox(
            "By", list_people(workspace, person()), index=None, placeholder="Anyone", width=200
        )
        page = st.number_input(
            "Page", 1, key=f"page-{corpus and corpus.id}-{words}-{who}", width=130
        )
    listing = history(workspace, corpus, person(), curator=who, containing=words, page=page - 1)
    with st.container(key="actions"):
        for action, mention in listing.actions:
            show_action(workspace, corpus, action, mention)
    if listing.has_older:
        st.caption("Older actions are on the next page.")
    elif not listing.actions:
        st.caption("Nothing here. Each decision, edit and assignment is listed as it is made.")
