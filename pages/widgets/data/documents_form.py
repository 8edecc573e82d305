"""The form that uploads documents."""

import re
from enum import StrEnum
from pathlib import Path

import streamlit as st

from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.uploads import clear_form, form_key, suggested_corpus_name
from pages.widgets.common.visitor import person
from pages.widgets.data.after_import import await_corpus
from pages.widgets.data.documents_preview import choose_splits, first_documents
from pages.widgets.data.pasted_text import GivenFile, PastedText, pasted_text
from workflows.corpora.corpora import corpora_holding, find_corpus, list_corpora
from workflows.corpora.import_names import OnConflict
from workflows.corpora.jobs import ImportCorpusJob
from workflows.jobs.job_uploads import UploadJob
from workflows.jobs.queue import start_job
from workflows.models.jobs import ImportPredictionsJob
from workflows.workspace.workspace import Workspace

_CONFLICTS = {
    OnConflict.STOP: "Stop, and import nothing",
    OnConflict.SKIP: "Keep the stored document",
    OnConflict.KEEP_BOTH: "Keep both",
}


class _Annotations(StrEnum):
    COMPLETE = "Complete labels, or there are none"
    PARTIAL = "Labels for some of the mentions"
    PREDICTED = "Another system's predictions"


def documents_form(workspace: Workspace) -> None:
    key = form_key("documents")
    st.header("Add documents", anchor=False)
    uploaded = st.file_uploader(
        "BioC, PubTator, brat, XMI, PubMed, JATS, a table, JSON Lines or text; also in an archive",
        accept_multiple_files=True,
        key=f"{key}-files",
    )
    files: list[GivenFile] = [*(uploaded or pasted_text(key))]
    if not files:
        return
    annotations = st.selectbox("Their annotations are", list(_Annotations)) if uploaded else None
    if annotations == _Annotations.PREDICTED:
        _predictions_form(workspace, files)
        return
    with showing_errors():
        _labels_form(workspace, files, partly_annotated=annotations == _Annotations.PARTIAL)


def _labels_form(workspace: Workspace, files: list[GivenFile], *, partly_annotated: bool) -> None:
    splits, layouts = choose_splits(files)
    is_pasted = isinstance(files[0], PastedText)
    suggested = "pasted" if is_pasted else suggested_corpus_name(file.name for file in files)
    holders = corpora_holding(workspace, first_documents())
    exported = [name for name in holders if _is_named_after(files[0].name, name)]
    name = st.text_input("Corpus name", max(exported, key=len, default=suggested)).strip()
    with st.container():
        if name in holders:
            notice("info", "For the documents that it has already, you will see what differs.")
        elif holders:
            where = f"Some of these documents are in {', '.join(holders[:3])} already."
            notice("info", f"{where} To correct them there, give that name.")
    with st.expander("Options"):
        id_infon = st.text_input(
            "Field that holds the concept ids (BioC infon)", placeholder="Found automatically"
        )
        on_conflict = st.selectbox(
            "If an id is taken by a different document",
            list(_CONFLICTS),
            format_func=_CONFLICTS.__getitem__,
        )
    exists = find_corpus(workspace, name) is not None
    if st.button("Add to the corpus" if exists else "Import documents", type="primary"):
        job = ImportCorpusJob(
            splits=splits,
            name=name,
            id_infon=id_infon.strip() or None,
            on_conflict=on_conflict,
            partly_annotated=partly_annotated,
            layouts=layouts,
        )
        _submit(workspace, job, files, name)


def _is_named_after(file_name: str, corpus: str) -> bool:
    """Say whether the name starts as that of the corpus's export does."""
    start, name = (re.sub(r"[\W_]+", " ", text).strip() for text in (corpus, file_name))
    return name.startswith(f"{start} ")


def _predictions_form(workspace: Workspace, files: list[GivenFile]) -> None:
    # No default, since a wrong guess would add the file's documents to the wrong corpus.
    corpus = st.selectbox(
        "They are for",
        [corpus.name for corpus in list_corpora(workspace)],
        index=None,
        placeholder="Choose a corpus, or name a new one",
        accept_new_options=True,
    )
    st.caption(
        "They become the active model version, to be reviewed, and are not trained on. Documents "
        "that the corpus lacks are added to the split that the file gives or is named after."
    )
    system = st.text_input("System", Path(files[0].name).stem)
    if len(files) > 1:
        notice("warning", "A version holds one file or archive of predictions; remove the others.")
    elif st.button("Import predictions", type="primary", disabled=not corpus) and corpus:
        corpus = corpus.strip()
        with showing_errors():
            job = ImportPredictionsJob(corpora=[corpus], system=system, activate=True)
            _submit(workspace, job, files, corpus)


def _submit(workspace: Workspace, job: UploadJob, files: list[GivenFile], corpus: str) -> None:
    uploads = [(file.name, file) for file in files]
    await_corpus(start_job(workspace, person(), job, uploads), corpus)
    clear_form("documents")
