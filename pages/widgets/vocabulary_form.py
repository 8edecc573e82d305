"""The form that uploads a vocabulary."""

from functools import partial

import streamlit as st

from core.formats.vocabularies.rrf import UmlsFilter
from core.formats.vocabularies.table import VOCABULARY
from core.formats.vocabulary_files import VocabularyFormat
from pages.widgets.plain import showing_errors
from pages.widgets.table_preview import upload_preview
from pages.widgets.uploads import clear_form, file_stem, form_key
from pages.widgets.visitor import person
from workflows.corpora import corpus_types, list_corpora
from workflows.upload_previews import vocabulary_previews
from workflows.vocabularies import list_vocabularies
from workflows.vocabulary_jobs import start_vocabulary_import
from workflows.workspace import Workspace


def vocabulary_form(workspace: Workspace) -> None:
    key = form_key("vocabulary")
    st.subheader("Add a vocabulary", anchor=False)
    files = st.file_uploader(
        "A table (TSV, CSV, xlsx), or CTD, OBO, MeSH or UMLS files; also in an archive",
        accept_multiple_files=True,
        key=f"{key}-files",
    )
    if not files:
        return
    uploads = [(each.name, each) for each in files]
    wanted = _chosen_filter(key)
    make = partial(vocabulary_previews, uploads, wanted=wanted)
    with st.container():
        upload = upload_preview("vocabulary", files, VOCABULARY, make, wanted)
        if any(each.format == VocabularyFormat.RRF for each in upload.previews):
            _filter_fields(key)
    name = st.text_input("Vocabulary name", file_stem(files[0].name)).strip()
    in_use = {
        each for corpus in list_corpora(workspace) for each in corpus_types(workspace, corpus)
    }
    known = sorted({"Chemical", "Disease", *in_use})
    types = st.multiselect(
        "Entity types that it serves",
        known,
        [each for each in known if each.lower() in files[0].name.lower()],
        placeholder="All types",
        accept_new_options=True,
    )
    replaces = name in {each.name for each in list_vocabularies(workspace)}
    label = "Replace vocabulary" if replaces else "Import vocabulary"
    if st.button(label, type="primary", disabled=bool(upload.unreadable)):
        with showing_errors():
            start_vocabulary_import(
                workspace, person(), uploads, name, types, wanted, upload.layouts
            )
            clear_form("vocabulary")


def _chosen_filter(key: str) -> UmlsFilter:
    """The preview needs it before its fields are drawn."""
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
