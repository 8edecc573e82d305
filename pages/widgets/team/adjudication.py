"""The Team screen's agreement figures, and the disputes between blind annotators."""

from collections.abc import Mapping
from functools import partial
from html import escape

import streamlit as st

from core.corpus.attributes import READY_MADE, describe
from core.curation.comments import Thread
from core.curation.stored_mention import StoredMention
from core.text.contexts import context
from core.text.plurals import counted
from core.vocabulary.concepts import Concept
from core.vocabulary.identifiers import Link
from core.vocabulary.semantic_types import semantic_type_names
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import marked, notice, review_link, showing_errors
from pages.widgets.common.text_table import text_table
from pages.widgets.common.visitor import person
from pages.widgets.team.relation_disputes import show_relation
from pages.widgets.team.settling import CLICKED, CURATED_NOW, settle_button, show_answer
from workflows.corpora.corpora import corpus_vocabularies, document_text
from workflows.project.comments import blind_threads
from workflows.project.guidelines import concept_notes, note_on
from workflows.project.schema import corpus_schema
from workflows.teams import adjudicate
from workflows.teams.adjudicate import BlindDocument
from workflows.teams.agreement import AGREEMENT_COLUMNS, agreements
from workflows.teams.blind_answers import Item
from workflows.vocabularies.concepts import describe_concepts, describe_link, search_concepts
from workflows.workspace.workspace import Workspace

_NONE_YET = "This needs a document that two people have finished blind. See Assignments."
_ITEMS_SHOWN = 25


def agreement(workspace: Workspace, corpus: Corpus) -> None:
    pairs = agreements(workspace, person(), corpus)
    if not pairs:
        notice("info", _NONE_YET)
        return
    text_table("Agreement", [dict(zip(AGREEMENT_COLUMNS, pair.row, strict=True)) for pair in pairs])
    st.caption(
        "Over the documents that both have finished, as they left them. A span matches when its "
        "words and type do. Kappa is over the matching spans that both linked, and each set of "
        "concepts is a category. For attributes and relations, F1 compares those that each gave."
    )


def adjudication(workspace: Workspace, corpus: Corpus) -> None:
    if clicked := st.session_state.pop(CLICKED, None):
        with showing_errors():
            if finished := clicked(person()):
                notice("success", f"{finished}.")
    blind = adjudicate.blind_documents(workspace, person(), corpus)
    ready = {document.entry.name: document for document in blind if not document.waiting_for}
    adjudicated = adjudicate.count_adjudicated(workspace, person(), corpus)
    st.caption(
        f"Documents: {len(ready):,} to adjudicate, {len(blind) - len(ready):,} "
        f"still being annotated, {adjudicated:,} adjudicated."
    )
    if not ready:
        notice("info", "No document waits for you." if blind or adjudicated else _NONE_YET)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.selectbox(
            "Document",
            list(ready),
            format_func=lambda name: f"{name} · {ready[name].entry.title[:80]}",
            key=f"adjudicating-{corpus.id}",
            label_visibility="collapsed",
        )
        document = ready[name]
        settle_button(
            "Finish this document",
            lambda by: adjudicate.finish(workspace, by, corpus, [document]),
            key=f"finish-{document.entry.id}",
            enabled=not document.disputes,
        )
        undisputed = [d for d in ready.values() if len(d.annotators) > 1 and not d.disputes]
        if len(undisputed) > 1:
            settle_button(
                f"Finish all {len(undisputed):,} without disputes",
                lambda by: adjudicate.finish(workspace, by, corpus, undisputed),
                key=f"finish-all-{hash(tuple(d.entry.id for d in undisputed))}",
            )
    _show_disputes(workspace, corpus, document)


def _show_disputes(workspace: Workspace, corpus: Corpus, document: BlindDocument) -> None:
    agreed = sum(item.is_shared_answer for item in document.items)
    agreed += sum(item.agreed for item in document.relations)
    shared = counted(agreed, "answer")
    untouched = sum(not item.is_answered for item in document.items)
    if len(document.annotators) == 1:
        notice(
            "warning",
            f"Only {document.annotators[0]} has this document. Assign it to a second person, "
            f"or finish it to take their {shared} unchecked.",
        )
    else:
        said = [f"**{counted(document.disputes, 'dispute')}** left."]
        if any(item.is_disputed for item in document.items) and (
            corpus_schema(workspace, corpus.id).relations
        ):
            said.append("Their relations are compared once these are settled.")
        if agreed:
            said.append(f"Finishing adds the {shared} that they agree on to the curated state.")
        if untouched:
            said.append(
                f"Left as they are, since nobody answered: {counted(untouched, 'mention')}."
            )
        st.write(" ".join(said))
    shown = _shown_items(document)
    answers = [m for item in shown for m in (item.public, *item.answers.values()) if m]
    ids = {concept for answer in answers for concept in answer.label.link or ()}
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    text = document_text(workspace, document.entry.id)
    threads = blind_threads(workspace, person(), document.entry.id)
    for item in shown:
        mention = next(filter(None, item.answers.values()), item.public).curated
        with st.container(border=True, key=f"dispute-{item.public.id}"):
            words = marked(context(text, mention), mention.fragments)
            # For one of its annotators, Review would change their own blind answer.
            if person().name not in document.annotators and item.public.exists:
                link = review_link(corpus.name, document.entry.name, item.public.id)
                words += f" <small>{link}</small>"
            left, right = st.columns((5, 1), vertical_alignment="center")
            left.html(f'<div class="excerpt">{words}</div>')
            if comments := _comments(item, threads):
                left.html(comments)
            if not item.is_disputed:
                right.text("✓ Settled")
                _show_answer(item.curated_answer, "Curated state", concepts)
                continue
            with right.popover("Neither", key=f"neither-{item.public.id}"):
                _offer_other_answer(workspace, corpus, item, mention.type)
            for column, name in zip(st.columns(len(item.answers)), item.answers, strict=True):
                with column.container(horizontal=True, vertical_alignment="center"):
                    _offer_answer(workspace, corpus, item, name, concepts)
            if item.public.is_decided and item.public.curated.reviewed:
                with st.container(horizontal=True, vertical_alignment="center"):
                    _offer_answer(workspace, corpus, item, None, concepts)
    for relation in document.relations:
        if not relation.agreed:
            show_relation(workspace, corpus, document, text, relation)
    commented = [item for item in document.items if item.agreed and _comments(item, threads)]
    if commented:
        st.header("Comments on mentions without a dispute", anchor=False)
    for item in commented:
        mention = next(filter(None, item.answers.values()), item.public).curated
        words = marked(context(text, mention), mention.fragments)
        st.container(border=True).html(
            f'<div class="excerpt">{words}</div>{_comments(item, threads)}'
        )


def _comments(item: Item, threads: Mapping[int, Thread]) -> str:
    own = {item.public.id, *item.twins, *(answer.id for answer in item.answers.values() if answer)}
    commented = sorted(own & threads.keys())
    lines = [escape(line) for mention in commented for line in threads[mention].lines]
    return f'<small class="excerpt">{"<br>".join(lines)}</small>' if lines else ""


def _shown_items(document: BlindDocument) -> list[Item]:
    """List the disputes. A settled one stays, so that the next doesn't slide under the mouse."""
    disputed = [item.public.id for item in document.items if item.is_disputed][:_ITEMS_SHOWN]
    drawn = st.session_state.setdefault(f"disputes-drawn-{document.entry.id}", set())
    drawn.update(disputed)
    return [item for item in document.items if item.public.id in drawn and not item.agreed]


def _offer_other_answer(workspace: Workspace, corpus: Corpus, item: Item, entity_type: str) -> None:
    key, vocabularies = item.public.id, corpus_vocabularies(workspace, corpus)
    text = st.text_input("Search by name, synonym or id", key=f"search-{key}", width=380)
    hits = search_concepts(workspace, vocabularies, entity_type, text) if text.strip() else []
    concepts = describe_concepts(workspace, vocabularies, (hit.concept for hit in hits))
    links: dict[str, Link | None] = {
        describe_link([h.concept], concepts): (h.concept,) for h in hits
    }
    links |= {"No concept": (), "Not an entity": None}
    link = links[st.selectbox("Answer", list(links), key=f"answer-{key}-{text}")]
    for concept in link or ():
        if note := note_on(concept_notes(workspace), concept, concepts.get(concept)):
            st.text(f"Note: {note}")
    first = (
        next(name for name, answer in item.answers.items() if answer)
        if any(item.answers.values())
        else ""
    )
    if first and link is not None:
        st.text(f"With the words, the type and the attributes that {first} gave it.")
    settle_button(
        "Use this answer",
        lambda by: adjudicate.give_answer(workspace, by, corpus, item, link),
        key=f"give-{key}-{link}",
    )


def _offer_answer(
    workspace: Workspace, corpus: Corpus, item: Item, name: str | None, concepts: dict[str, Concept]
) -> None:
    """Offer an annotator's answer or, without a name, the curated one."""
    take = partial(adjudicate.take_answer, workspace, corpus=corpus, item=item, annotator=name)
    if name is None:
        settle_button("Keep", take, key=f"keep-{item.public.id}")
        _show_answer(item.curated_answer, CURATED_NOW, concepts)
    else:
        settle_button("Take", take, key=f"take-{item.public.id}-{list(item.answers).index(name)}")
        _show_answer(item.answers[name], name, concepts)


def _show_answer(answer: StoredMention | None, name: str, concepts: dict[str, Concept]) -> None:
    first, *more = _lines(answer, concepts)
    show_answer(first, name, *more)


def _lines(answer: StoredMention | None, concepts: dict[str, Concept]) -> list[str]:
    if answer is None:
        return ["No mention here"]
    imported = {n: v for n, v in answer.imported_attributes.items() if n in READY_MADE}
    values = {**imported, **answer.decided_attributes}
    link = describe_link(answer.label.link, concepts)
    if not answer.decided:
        link = "Not decided" if answer.label.link is None else f"Not decided; imported as {link}"
    lines = [" · ".join([link, *(describe(name, value) for name, value in values.items())])]
    lines.append(f"{answer.curated.type} “{answer.curated.text}”")
    lines += semantic_type_names(answer.curated.semantic_types)
    lines += [f"part “{p.text}”: {describe_link(p.link, concepts)}" for p in answer.label.parts]
    if answer.unsure:
        lines.append(f"unsure: {answer.unsure.decision.note or 'no note'}")
    return lines
