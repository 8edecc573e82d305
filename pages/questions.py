"""Questions: the comment threads and the doubts that wait for an answer."""

from html import escape

import streamlit as st

from core.curation.comments import LONGEST_COMMENT
from core.text.contexts import context
from db.corpora.corpora import Corpus
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time, marked, notice, review_link
from pages.widgets.common.screen import header, screen
from pages.widgets.common.visitor import person
from pages.widgets.project.drafts import Draft
from workflows.corpora.corpora import corpus_vocabularies, document_text
from workflows.project.comments import Question, list_questions
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.workspace.workspace import Workspace

_PAGE = 10


def describe(workspace: Workspace, corpus: Corpus, question: Question) -> str:
    stored, entry = question.mention, question.document
    words = marked(
        context(document_text(workspace, entry.id), stored.curated), stored.curated.fragments
    )
    concepts = describe_concepts(
        workspace, corpus_vocabularies(workspace, corpus), question.link or ()
    )
    state = describe_link(question.link, concepts) if stored.is_entity else "no mention any more"
    link = review_link(corpus.name, entry.name, stored.id)
    lines = [f"<small>{link} · {escape(f'{stored.curated.type} · {state}')}</small><p>{words}</p>"]
    if question.is_unsure:
        lines.append(f"<p><b>?</b> {escape(question.lines[0])}</p>")
    for comment in question.thread.comments if question.thread else ():
        when = local_time(comment.created_at)
        by = f"{comment.curator}{' resolved it' * comment.resolves}, {when}"
        lines.append(
            f'<p class="comment"><small>{escape(by)}</small><br>{escape(comment.text)}</p>'
        )
    return f'<div class="excerpt">{"".join(lines)}</div>'


def show_question(workspace: Workspace, corpus: Corpus, question: Question) -> None:
    mention = question.mention.id
    draft = Draft.of(f"comment-{mention}", question.seen)
    # What is resolved is the thread as it was on the screen before this click.
    shown_before, draft.seen = draft.seen, question.seen
    with st.form(f"form-{draft.id}"):
        st.html(describe(workspace, corpus, question))
        with st.container(horizontal=True, vertical_alignment="center"):
            text = st.text_input(
                "Your answer",
                key=f"answer-{draft.id}",
                max_chars=LONGEST_COMMENT,
                placeholder="Your answer",
                label_visibility="collapsed",
            )
            answers = st.form_submit_button("Comment")
            is_open = bool(question.thread and question.thread.is_open)
            resolves = is_open and st.form_submit_button("Resolve")
        if question.is_unsure:
            st.caption("It stays open until someone decides the mention in Review.")
        if answers or resolves:
            fields = {"item": mention, "text": text, "resolves": resolves, "seen": shown_before}
            draft.send(workspace, corpus, kind="comment", **fields)


with screen("Questions") as workspace:
    corpus = header(workspace, "Questions", with_curator=True)
    questions = list_questions(workspace, person(), corpus)
    lists = {
        "Open": [question for question in questions if question.is_open],
        "Resolved": [question for question in questions if not question.is_open],
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.segmented_control(
            "Which", list(lists), default="Open", required=True, label_visibility="collapsed"
        )
        st.text(" · ".join(f"{len(listed):,} {name.lower()}" for name, listed in lists.items()))
        listed = lists[chosen or "Open"]
        pages = -(-len(listed) // _PAGE)
        page = st.number_input("Page", 1, pages, width=130) - 1 if pages > 1 else 0
    for question in listed[page * _PAGE : (page + 1) * _PAGE]:
        show_question(workspace, corpus, question)
    if not listed:
        notice(
            "info", "None here. In Review, q starts a question on a mention, and u marks a doubt."
        )
        link_to("Review", "Review documents", corpus.name)
