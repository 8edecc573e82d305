"""The card of a relation that blind annotators differ on."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape

import streamlit as st

from core.corpus.attributes import Attributes, describe
from core.corpus.mentions import Mention
from core.corpus.offsets import DocumentText, Span
from core.text.contexts import context
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import marked, review_link
from pages.widgets.common.visitor import person
from pages.widgets.team.settling import CURATED_NOW, settle_button, show_answer
from workflows.corpora.corpora import corpus_vocabularies
from workflows.relations.blind_relations import RelationItem
from workflows.teams.adjudicate import BlindDocument, take_relation
from workflows.vocabularies.concepts import describe_concepts, describe_link
from workflows.workspace.workspace import Workspace

_NEAR = 300


def show_relation(
    workspace: Workspace,
    corpus: Corpus,
    document: BlindDocument,
    text: DocumentText,
    item: RelationItem,
) -> None:
    ids = [end.end.concept for end in item.ends if end.end.concept]
    concepts = describe_concepts(workspace, corpus_vocabularies(workspace, corpus), ids)
    subject = repr((item.document, item.type, item.ends)).encode()
    key = f"relation-{hashlib.sha256(subject).hexdigest()[:16]}"
    words = " → ".join(
        describe_link([part], concepts) if part in ids else part for part in item.words.split(" → ")
    )
    heading = f"Relation: <b>{escape(words)}</b>"
    if person().name not in document.annotators:
        heading += f" <small>{review_link(corpus.name, document.entry.name, None)}</small>"
    take = partial(take_relation, workspace, corpus=corpus, item=item)
    with st.container(border=True, key=key):
        st.html(
            f'<div class="excerpt">{"<br>".join([heading, *_excerpts(text, item.nearest)])}</div>'
        )
        if not item.is_disputed:
            st.text(f"✓ Settled: {_said(item.curated)}")
            return
        for position, column in enumerate(st.columns(len(item.answers))):
            name, answer = list(item.answers.items())[position]
            with column.container(horizontal=True, vertical_alignment="center"):
                settle_button("Take", partial(take, annotator=name), key=f"take-{key}-{position}")
                show_answer(_said(answer), name)
        if item.was_curated:
            with st.container(horizontal=True, vertical_alignment="center"):
                settle_button("Keep", partial(take, annotator=None), key=f"keep-{key}")
                show_answer(_said(item.curated), CURATED_NOW)


def _excerpts(text: DocumentText, places: Sequence[Span]) -> Iterator[str]:
    """Show the ends in their context, together where they are near and don't overlap."""
    groups: list[list[Span]] = []
    for start, end in sorted(places):
        if groups and 0 <= start - groups[-1][-1][1] <= _NEAR:
            groups[-1].append((start, end))
        else:
            groups.append([(start, end)])
    for group in groups:
        yield marked(context(text, Mention(tuple(group), "", "")), group)


def _said(values: Attributes | None) -> str:
    if values is None:
        return "No such relation"
    return ", ".join(["It holds", *(describe(*value) for value in values.items())])
