"""Code: give the free texts in a table's column their concepts."""

from functools import partial

import streamlit as st

from db.coding.coded_tables import CodedTable
from db.jobs import Job, JobState
from pages.widgets.coding.table_controls import choose_table, table_controls
from pages.widgets.coding.table_form import table_form
from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.screen import curator_field, screen, title_bar
from pages.widgets.workbench import string_workbench


def is_news(table: CodedTable, job: Job) -> bool:
    """Announce only warnings and failures, since the queue itself shows a success."""
    if job.state is JobState.SUCCEEDED:
        return (job.result or {})["table"] == table.id and bool(job.warnings)
    return job.arguments.get("table") == table.id


with screen("Code") as workspace:
    with title_bar("Code"):
        curator_field()
        table = choose_table(workspace)
    show_jobs = partial(job_panel, workspace, "Code", only_if_waiting=True)
    if table is None:
        with st.container():
            table_form(workspace)
        show_jobs(is_announced=lambda job: job.state is not JobState.SUCCEEDED)
        st.stop()
    least = table_controls(workspace, table)
    show_jobs(is_announced=partial(is_news, table))
    string_workbench(workspace, table, least)
