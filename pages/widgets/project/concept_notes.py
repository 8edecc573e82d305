"""The notes on concepts, and the form that writes one."""

import streamlit as st

from core.vocabulary.concepts import UNTYPED
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import local_time, notice
from pages.widgets.common.text_table import TextCell, text_table
from pages.widgets.common.visitor import person
from pages.widgets.project.drafts import Draft
from workflows.corpora.corpora import corpus_types, corpus_vocabularies
from workflows.project.guidelines import LONGEST_CONCEPT_NOTE, note_on
from workflows.project.overview import read_notes
from workflows.vocabularies.concepts import describe_concepts, describe_link, search_concepts
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace


def concept_notes_editor(workspace: Workspace, corpus: Corpus) -> None:
    notes, seen = read_notes(workspace, person())
    st.caption("A note shows wherever its concept is offered, in every corpus.")
    text = st.text_input("Find a concept", placeholder="By name, synonym or id", width=420)
    found = _search(workspace, corpus, text) if text.strip() else list(notes)
    vocabularies = [*corpus_vocabularies(workspace, corpus), *list_vocabularies(workspace)]
    concepts = describe_concepts(workspace, vocabularies, {*found, *notes})
    names = {key: describe_link([key], concepts) for key in (*found, *notes)}
    if found:
        chosen = st.selectbox("Concept", found, format_func=names.__getitem__, key=f"noted-{text}")
        current = note_on(notes, chosen, concepts.get(chosen))
        draft = Draft.of(f"note-{chosen}-{current}", seen)
        with st.form(f"form-{draft.id}"):
            note = st.text_input(
                "Its note. An empty one deletes it.",
                current,
                max_chars=LONGEST_CONCEPT_NOTE,
                key=f"note-{draft.id}",
            )
            if st.form_submit_button("Save", type="primary"):
                draft.send(workspace, corpus, kind="concept_note", item=chosen, text=note)
    elif text.strip():
        notice("info", "No concept of this corpus's vocabularies has a name like that.")
    else:
        notice("info", "There is no note yet. Find a concept, or press n on its card in Review.")
    rows = [
        {
            "Concept": TextCell(names[key]),
            "Note": TextCell(note.text, f"{note.curator}, {local_time(note.created_at)}"),
        }
        for key, note in sorted(notes.items(), key=lambda pair: names[pair[0]].casefold())
    ]
    if rows:
        text_table("Notes on concepts", rows)


def _search(workspace: Workspace, corpus: Corpus, text: str) -> list[str]:
    """Take the best hits for each type in turn."""
    vocabularies = corpus_vocabularies(workspace, corpus)
    types = corpus_types(workspace, corpus, person().name) or [UNTYPED]
    ranked = [
        (hit.matched.casefold() != text.strip().casefold(), rank, hit.concept)
        for entity_type in types
        for rank, hit in enumerate(search_concepts(workspace, vocabularies, entity_type, text))
    ]
    return list(dict.fromkeys(concept for *_, concept in sorted(ranked)))
