"""Corpora: export one, find its mentions, see its files and counts, and delete it."""

import streamlit as st

from pages.widgets.common.job_panel import job_history, job_panel
from pages.widgets.common.navigation import link_to
from pages.widgets.common.screen import choose_corpus, explain_missing_corpus, screen, title_bar
from pages.widgets.common.visitor import may
from pages.widgets.data import corpus_details
from pages.widgets.data.action_button import action_button
from pages.widgets.data.corrections import corrections_panel
from pages.widgets.training.detection import detection_form
from workflows.models.jobs import DetectJob
from workflows.teams.policy import Permission

with screen("Data") as workspace:
    with title_bar("Data"):
        link_to("Add", "Add documents")
        corpus = choose_corpus(workspace)
    if corpus is None:
        job_panel(workspace, "Data", is_announced=lambda _: False)
        explain_missing_corpus(workspace)
    with st.container():
        if may(Permission.IMPORT):
            job_panel(workspace, "Data", corpus.name, only_if_waiting=True, without=[DetectJob])
            corrections_panel(workspace, corpus)
        corpus_details.retired_notice(workspace, corpus)
    with st.container(border=True, key="export"):
        corpus_details.export_form(workspace, corpus)
    if may(Permission.TRAIN):
        with st.container(border=True, key="find-mentions"):
            detection_form(workspace, corpus)
    settings, counts = st.columns(2, gap="large")
    with settings:
        corpus_details.files_and_splits(workspace, corpus)
        corpus_details.vocabulary_choice(workspace, corpus)
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            link_to("Training", "Train on it", corpus.name)
            link_to("Review", "Review it", corpus.name)
            if action_button(Permission.DELETE, "Delete corpus…", "delete"):
                corpus_details.confirm_deletion(workspace, corpus)
    with counts:
        corpus_details.statistics(workspace, corpus)
    if may(Permission.TRAIN):
        job_history(workspace)
