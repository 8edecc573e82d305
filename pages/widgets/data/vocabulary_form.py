"""The forms that upload a vocabulary, change its types and branches, and delete it."""

from functools import partial

import streamlit as st

from core.formats.vocabularies.rrf import UmlsFilter
from core.formats.vocabularies.table import VOCABULARY
from core.formats.vocabularies.vocabulary_files import VocabularyFormat
from core.vocabulary.branches import Branch
from core.vocabulary.concepts import ALL_TYPES
from core.vocabulary.semantic_types import UMLS_TYPE
from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.uploads import clear_form, file_stem, form_key
from pages.widgets.common.visitor import person
from pages.widgets.data.branch_choice import branch_fields, upload_branches
from pages.widgets.data.table_preview import upload_preview
from workflows.corpora.corpora import corpus_types, corpus_vocabularies, list_corpora
from workflows.jobs.queue import start_job
from workflows.vocabularies import vocabularies
from workflows.vocabularies.branches import list_branches
from workflows.vocabularies.jobs import ImportVocabularyJob, SetBranchesJob
from workflows.vocabularies.preview import preview_branches, vocabulary_previews
from workflows.vocabularies.vocabulary_types import awaits_type
from workflows.workspace.workspace import Workspace

_USUAL_TYPES = ("Chemical", "Disease", "Phenotype")


def vocabulary_form(workspace: Workspace) -> None:
    key = form_key("vocabulary")
    st.header("Add a vocabulary", anchor=False)
    files = st.file_uploader(
        "A table (TSV, CSV, xlsx), or OBO, OWL, SKOS, CTD, MeSH or UMLS files; also in an archive",
        accept_multiple_files=True,
        key=f"{key}-files",
    )
    if not files:
        return
    uploads = [(file.name, file) for file in files]
    umls_filter = _chosen_filter(key)
    make_previews = partial(vocabulary_previews, uploads, umls_filter=umls_filter)
    with st.container():
        upload = upload_preview("vocabulary", files, VOCABULARY, make_previews, umls_filter)
        if is_umls := any(preview.format == VocabularyFormat.RRF for preview in upload.previews):
            _filter_fields(key)
    name = st.text_input("Vocabulary name", file_stem(files[0].name)).strip()
    previous = vocabularies.find_vocabulary(workspace, name)
    types = _types_field(workspace, key, previous, UMLS_TYPE if is_umls else files[0].name)
    branches: list[Branch] = []
    with st.container():
        if not upload.unreadable:
            read = partial(preview_branches, uploads, upload.layouts, umls_filter)
            offered = upload_branches(files, upload.made_for, read)
            if offered != [] or (previous and not previous.branches.is_whole):
                branches = branch_fields(key, offered or [], types, previous)
    label = "Replace vocabulary" if previous else "Import vocabulary"
    if st.button(label, type="primary", disabled=bool(upload.unreadable) or not types):
        with showing_errors():
            job = ImportVocabularyJob(
                name=name,
                types=types,
                branches=tuple(branches),
                umls_filter=umls_filter,
                layouts=upload.layouts,
            )
            start_job(workspace, person(), job, uploads)
            clear_form("vocabulary")


@st.dialog("Change a vocabulary's types")
@showing_errors()
def change_types(workspace: Workspace) -> None:
    listed = {v.name: v for v in vocabularies.list_vocabularies(workspace)}
    name = st.selectbox("Vocabulary", list(listed), index=None)
    if name is None:
        return
    types = _types_field(workspace, "retype", listed[name])
    if listed[name].branches.by_type:
        st.caption("A type that you remove loses its branches. One that you add gets all concepts.")
    if st.button("Save types", type="primary", disabled=not types):
        with showing_errors(), st.spinner("Saving"):
            vocabularies.set_vocabulary_types(workspace, person(), name, types)
            st.rerun()


@st.dialog("Change a vocabulary's branches", width="medium")
@showing_errors()
def change_branches(workspace: Workspace) -> None:
    listed = {v.name: v for v in vocabularies.list_vocabularies(workspace) if v.name_count}
    name = st.selectbox("Vocabulary", list(listed), index=None)
    if name is None:
        return
    vocabulary = listed[name]
    with st.spinner("Reading its branches"):
        offered = list_branches(workspace, vocabulary)
    if not offered and vocabulary.branches.is_whole:
        notice("info", f"{name} has no hierarchy and no semantic types to choose from.")
        return
    branches = branch_fields(f"rebranch-{name}", offered, vocabulary.types, vocabulary)
    st.caption(
        "Labels and decisions stay, also outside the branches. Afterwards, find mentions again to "
        "bring the undecided ones up to date."
    )
    if st.button("Save branches", type="primary"):
        with showing_errors():
            job = SetBranchesJob(vocabulary=name, branches=tuple(branches))
            start_job(workspace, person(), job)
            st.rerun()


@st.dialog("Delete a vocabulary?")
@showing_errors()
def confirm_deletion(workspace: Workspace) -> None:
    names = [vocabulary.name for vocabulary in vocabularies.list_vocabularies(workspace)]
    name = st.selectbox("Vocabulary", names, index=None)
    if name is None:
        return
    users = [
        corpus.name
        for corpus in list_corpora(workspace)
        if name in {vocabulary.name for vocabulary in corpus_vocabularies(workspace, corpus)}
    ]
    used = f"It is used by {', '.join(users)}. " if users else "No corpus uses it. "
    notice("warning", f"{used}Links and decisions stay, as ids without names.")
    if st.button("Delete for good", type="primary"):
        with showing_errors(), st.spinner("Deleting"):
            vocabularies.delete_vocabulary(workspace, person(), name)
            st.rerun()


def _types_field(
    workspace: Workspace, key: str, present: Vocabulary | None, file_name: str = ""
) -> list[str]:
    """Ask for the types. It starts with the present ones, else with those in the file's name."""
    corpora = list_corpora(workspace)
    in_use = {name for corpus in corpora for name in corpus_types(workspace, corpus)}
    known = sorted({*_USUAL_TYPES, *in_use, *(present.types if present else ())})
    preset = [name for name in known if name.lower() in file_name.lower()]
    if present and not awaits_type(present):
        preset = list(present.types or [ALL_TYPES])
    types = st.multiselect(
        "Entity types that it serves",
        [*known, ALL_TYPES],
        preset,
        format_func=lambda name: "All types" if name == ALL_TYPES else name,
        placeholder="Choose, or write another",
        accept_new_options=True,
        key=f"{key}-types-{present and present.id}-{preset}",
    )
    if not types:
        st.caption("Choose a type first, so that no other mentions are linked to it.")
    elif types == [ALL_TYPES]:
        st.caption("Every corpus uses it for the types that have no vocabulary of their own.")
    return types


def _chosen_filter(key: str) -> UmlsFilter:
    """Read the UMLS filter from the session: the preview needs it before its fields exist."""
    languages, sources, suppressed = (
        st.session_state.get(f"{key}-{name}", "") for name in ("languages", "sources", "suppressed")
    )
    return UmlsFilter.of([languages], [sources], bool(suppressed))


def _filter_fields(key: str) -> None:
    left, right = st.columns(2)
    left.text_input("Languages", "ENG", key=f"{key}-languages", help="LAT codes, or 'all'.")
    right.text_input(
        "Sources", placeholder="All, or such as MSH, SNOMEDCT_US", key=f"{key}-sources"
    )
    st.checkbox("Keep suppressed names", key=f"{key}-suppressed")
