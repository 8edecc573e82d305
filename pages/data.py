"""Data: add vocabularies and documents, see their figures, export and delete."""

import pandas as pd
import streamlit as st

from pages.widgets.common.job_panel import job_history, job_panel
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time
from pages.widgets.common.screen import choose_corpus, screen
from pages.widgets.common.visitor import may
from pages.widgets.data import corpus_details
from pages.widgets.data.corrections import corrections_panel
from pages.widgets.data.documents_form import documents_form
from pages.widgets.data.public_data import public_data_form
from pages.widgets.data.vocabulary_export import export_dialog
from pages.widgets.data.vocabulary_form import (
    change_branches,
    change_types,
    confirm_deletion,
    vocabulary_form,
)
from pages.widgets.training.detection import detection_form
from pages.widgets.training.packs import import_button
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.vocabularies.vocabulary_types import served_types


def action_button(permission: Permission, label: str, icon: str) -> bool:
    """Draw a quiet button for those who may use it, and return whether it was clicked."""
    return may(permission) and st.button(label, icon=f":material/{icon}:", type="tertiary")


with screen("Data") as workspace:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Data", anchor=False)
        import_button(workspace, None)
    if may(Permission.IMPORT):
        left, right = st.columns(2)
        with left.container(border=True, height="stretch", key="add-vocabulary"):
            vocabulary_form(workspace)
        with right.container(border=True, height="stretch", key="add-documents"):
            documents_form(workspace)
        with st.container(border=True, key="public-data"):
            public_data_form(workspace)
        job_panel(workspace, "Data")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header("Corpus", anchor=False)
        corpus = choose_corpus(workspace)
    if corpus is None:
        st.caption("Documents that you import appear here.")
    else:
        if may(Permission.IMPORT):
            corrections_panel(workspace, corpus)
        corpus_details.retired_notice(workspace, corpus)
        left, right = st.columns(2, gap="large")
        with left:
            corpus_details.statistics(workspace, corpus)
        with right:
            corpus_details.files_and_splits(workspace, corpus)
            corpus_details.vocabulary_choice(workspace, corpus)
            if may(Permission.TRAIN):
                detection_form(workspace, corpus)
            corpus_details.export_form(workspace, corpus)
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                link_to("Training", "Train on it", corpus.name)
                link_to("Review", "Review it", corpus.name)
                if action_button(Permission.DELETE, "Delete corpus…", "delete"):
                    corpus_details.confirm_deletion(workspace, corpus)

    st.header("Vocabularies", anchor=False)
    rows = [
        {
            "Name": vocabulary.name,
            "Serves": served_types(vocabulary),
            "Branches": vocabulary.branches.description,
            "Concepts": vocabulary.concept_count,
            "Names": vocabulary.name_count,
            "Files": ", ".join(vocabulary.files),
            "Imported": local_time(vocabulary.created_at),
        }
        for vocabulary in list_vocabularies(workspace)
    ]
    if rows:
        number = st.column_config.NumberColumn(format="localized")
        counts = {"Concepts": number, "Names": number}
        st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=counts)
        with st.container(horizontal=True, gap="medium"):
            if action_button(Permission.VIEW, "Export a vocabulary…", "download"):
                export_dialog(workspace)
            if action_button(Permission.IMPORT, "Change types…", "edit"):
                change_types(workspace)
            if action_button(Permission.IMPORT, "Change branches…", "account_tree"):
                change_branches(workspace)
            if action_button(Permission.DELETE, "Delete a vocabulary…", "delete"):
                confirm_deletion(workspace)
    else:
        st.caption("A vocabulary gives the concepts to link to. Add one above.")
    if may(Permission.TRAIN):
        job_history(workspace)
