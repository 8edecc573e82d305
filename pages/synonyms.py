"""Synonyms: find a term's concept, work through queues of terms, and export the verdicts."""

import streamlit as st

from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.navigation import link_to
from pages.widgets.common.screen import curator_field, screen, title_bar
from pages.widgets.common.vocabulary_choice import require_vocabulary
from pages.widgets.data.vocabulary_export import export_form
from pages.widgets.synonyms import synonym_tools
from pages.widgets.workbench import term_workbench
from workflows.synonymy.models import active_synonymy_model

with screen("Synonyms") as workspace:
    with title_bar("Synonyms"):
        curator_field()
        choice = st.container(width="content")
    vocabulary = require_vocabulary(workspace, choice)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Add terms", icon=":material/playlist_add:"):
            synonym_tools.queue_forms(workspace, vocabulary)
        synonym_tools.duplicates_button(workspace, vocabulary)
        with st.popover("Compare two terms", icon=":material/compare_arrows:"):
            synonym_tools.pair_form(workspace, vocabulary)
        with st.popover("Export", icon=":material/download:"):
            synonym_tools.downloads(workspace, vocabulary)
            export_form(workspace, vocabulary)
        trained = active_synonymy_model(workspace, vocabulary)
        label = "Retrain on your verdicts" if trained else "Train a model on your verdicts"
        link_to("Training", label, vocabulary=vocabulary.name)
    job_panel(workspace, "Synonyms", vocabulary=vocabulary.name)
    term_workbench(workspace, vocabulary)
