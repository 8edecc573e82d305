"""Vocabularies: list, export, narrow and delete them."""

import streamlit as st

from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.job_panel import job_history, job_panel, job_status
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time, notice
from pages.widgets.common.screen import screen, title_bar
from pages.widgets.common.text_table import TextCell, text_table
from pages.widgets.common.visitor import may
from pages.widgets.data.action_button import action_button
from pages.widgets.data.vocabulary_export import export_dialog
from pages.widgets.data.vocabulary_form import change_branches, change_types, confirm_deletion
from workflows.teams.policy import Permission
from workflows.vocabularies.jobs import SetBranchesJob
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.vocabularies.vocabulary_types import served_types


def row(vocabulary: Vocabulary) -> dict[str, TextCell | str]:
    return {
        "Name": vocabulary.name,
        "For mentions of": served_types(vocabulary),
        "Branches in use": vocabulary.branches.description or "All",
        "Concepts": f"{vocabulary.concept_count:,}",
        "Names": f"{vocabulary.name_count:,}",
        "Imported": TextCell(local_time(vocabulary.created_at), ", ".join(vocabulary.files)),
    }


with screen("Vocabularies") as workspace:
    with title_bar("Vocabularies"):
        link_to("Add", "Add a vocabulary, or a new release")
    listed = list_vocabularies(workspace)
    with st.container():
        if listed:
            with st.container(horizontal=True, gap="medium"):
                if action_button(Permission.VIEW, "Export a vocabulary…", "download"):
                    export_dialog(workspace)
                if action_button(Permission.IMPORT, "Change types…", "edit"):
                    change_types(workspace)
                if action_button(Permission.IMPORT, "Change branches…", "account_tree"):
                    change_branches(workspace)
                if action_button(Permission.DELETE, "Delete a vocabulary…", "delete"):
                    confirm_deletion(workspace)
            if may(Permission.IMPORT):
                job_status(workspace, SetBranchesJob)
            text_table("Vocabularies", list(map(row, listed)))
        else:
            who = "Add one" if may(Permission.IMPORT) else "An admin can add one"
            notice("info", f"There is no vocabulary yet. {who}, such as MeSH or a table of terms.")
    if may(Permission.IMPORT):
        job_panel(workspace, "Vocabularies", without=[SetBranchesJob])
        job_history(workspace)
