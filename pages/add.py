"""Add data: upload a vocabulary, documents or a model pack, or download public data."""

import streamlit as st

from pages.widgets.common.job_panel import job_history, job_panel, job_status
from pages.widgets.common.screen import screen, title_bar
from pages.widgets.data.after_import import after_import
from pages.widgets.data.documents_form import documents_form
from pages.widgets.data.public_data import public_data_form
from pages.widgets.data.vocabulary_form import vocabulary_form
from pages.widgets.training.packs import import_button
from workflows.corpora.jobs import ImportCorpusJob
from workflows.downloads.jobs import DownloadJob
from workflows.models.jobs import ImportPredictionsJob
from workflows.packs.jobs import ImportPackJob
from workflows.synonymy.jobs import PrepareVocabularyJob
from workflows.vocabularies.jobs import ImportVocabularyJob

_DOCUMENT_JOBS = ImportCorpusJob, ImportPredictionsJob

with screen("Add") as workspace:
    title_bar("Add")
    left, right = st.columns(2)
    with left.container(border=True, height="stretch", key="add-vocabulary"):
        with st.container():
            vocabulary_form(workspace)
        job_status(workspace, ImportVocabularyJob)
        job_status(workspace, PrepareVocabularyJob, where=lambda job: job.is_open)
    with right.container(border=True, height="stretch", key="add-documents"):
        with st.container():
            documents_form(workspace)
        job_status(workspace, *_DOCUMENT_JOBS)
        after_import(workspace, *_DOCUMENT_JOBS)
    with st.container(border=True, key="public-data"):
        with st.container():
            public_data_form(workspace)
        job_status(workspace, DownloadJob)
        after_import(workspace, DownloadJob)
    with st.container(border=True, key="add-pack"):
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            st.header("Add a trained model", anchor=False, width="content")
            import_button(workspace, None)
        job_status(workspace, ImportPackJob)
    shown = (ImportVocabularyJob, PrepareVocabularyJob, *_DOCUMENT_JOBS, DownloadJob, ImportPackJob)
    job_panel(workspace, "Add", without=shown)
    job_history(workspace)
