"""The Team screen's agreement figures, and the disputes between blind annotators."""

from collections.abc import Callable
from html import escape

import pandas as pd
import streamlit as st

from core.concepts import Concept
from core.text.contexts import context
from core.text.plurals import counted
from db.corpora import Corpus
from db.mentions import StoredMention
from pages.widgets.plain import marked, notice, review_link, showing_errors
from pages.widgets.visitor import admin
from workflows import adjudicate
from workflows.adjudicate import BlindDocument, Item
from workflows.concepts import describe_concepts, name_link
from workflows.corpora import corpus_vocabularies, document_text
from workflows.workspace import Workspace

_NONE_YET = "This needs a document that two people have finished blind. See Assignments."
_ITEMS_SHOWN = 25


def agreement(workspace: Workspace, corpus: Corpus) -> None:
    found = adjudicate.agreements(workspace, corpus, adjudicate.blind_documents(workspace, corpus))
    if not found:
        notice("info", _NONE_YET)
        return
    table = pd.DataFrame([each.row for each in found], columns=adjudicate.AGREEMENT_COLUMNS)
    st.dataframe(table, hide_index=True)
    st.caption(
        "Over the documents that both have finished, as they left them. A span matches when its "
        "words and type do. Kappa is over the matching spans that both linked, and each set of "
        "concepts is a category."
    )


def adjudication(workspace: Workspace, corpus: Corpus) -> None:
    # A click is carried out on what its button showed, not on what the database says by now.
    if clicked := st.session_state.pop("adjudicated", None):
        with showing_errors():
            clicked(admin().name)
    found = adjudicate.blind_documents(workspace, corpus)
    ready = {each.entry.name: each for each in found if each.is_ready}
    st.caption(
        f"Documents: {len(ready):,} to adjudicate, {sum(bool(d.waiting_for) for d in found):,} "
        f"still being annotated, {sum(each.adjudicated for each in found):,} adjudicated."
    )
    if not ready:
        notice("info", "No document waits for you." if found else _NONE_YET)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.selectbox(
            "Document",
            list(ready),
            format_func=lambda each: f"{each} · {ready[each].entry.title[:80]}",
            label_visibility="collapsed",
        )
        document = ready[name]
        _button(
            "Finish this document",
            lambda by: adjudicate.finish(workspace, corpus, by, [document]),
            key=f"finish-{document.entry.id}",
            enabled=not document.disputes,
        )
        if len(clear := [each for each in ready.values() if not each.disputes]) > 1:
            _button(
                f"Finish all {len(clear):,} without disputes",
                lambda by: adjudicate.finish(workspace, corpus, by, clear),
                key="finish-all",
            )
    _disputes(workspace, corpus, document)


def _disputes(workspace: Workspace, corpus: Corpus, document: BlindDocument) -> None:
    agreed = sum(each.agreed for each in document.items)
    st.write(
        f"**{counted(document.disputes, 'dispute')}** left. They agree on "
        f"{counted(agreed, 'mention')}, which finishing adds to the curated state."
    )
    shown = [each for each in document.items if each.is_disputed][:_ITEMS_SHOWN]
    answers = [each for item in shown for each in item.answers.values() if each]
    ids = {concept for each in answers for concept in each.label.link or ()}
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    text = document_text(workspace, document.entry.id)
    for item in shown:
        mention = next(filter(None, item.answers.values()), item.public).curated
        with st.container(border=True, key=f"dispute-{item.public.id}"):
            link = review_link(corpus.name, document.entry.name, item.public.id, "Neither: open it")
            words = marked(context(text, mention), mention.fragments)
            st.html(f'<div class="excerpt">{words} <small>{link}</small></div>')
            for column, name in zip(st.columns(len(item.answers)), item.answers, strict=True):
                with column.container(horizontal=True, vertical_alignment="center"):
                    _choice(workspace, corpus, item, name, concepts)


def _choice(
    workspace: Workspace, corpus: Corpus, item: Item, name: str, concepts: dict[str, Concept]
) -> None:
    _button(
        "Take",
        lambda by: adjudicate.take_answer(workspace, corpus, by, item, name),
        key=f"take-{item.public.id}-{list(item.answers).index(name)}",
    )
    first, *more = map(escape, _lines(item.answers[name], concepts))
    facts = " · ".join([escape(name), *more])
    st.html(f'<div class="excerpt"><b>{first}</b><br><small>{facts}</small></div>')


def _lines(answer: StoredMention | None, concepts: dict[str, Concept]) -> list[str]:
    if answer is None:
        return ["No mention here"]
    lines = [name_link(answer.label.link, concepts) if answer.decided else "Not decided"]
    lines.append(f"{answer.curated.type} “{answer.curated.text}”")
    lines += [f"part “{p.text}”: {name_link(p.link, concepts)}" for p in answer.label.parts]
    if answer.unsure:
        lines.append(f"unsure: {answer.unsure.decision.note or 'no note'}")
    return lines


def _button(label: str, act: Callable[[str], None], *, key: str, enabled: bool = True) -> None:
    st.button(
        label,
        key=key,
        type="secondary" if label == "Take" else "primary",
        disabled=not enabled,
        on_click=lambda: st.session_state.update(adjudicated=act),
    )
