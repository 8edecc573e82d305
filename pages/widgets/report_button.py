"""One click for the whole analysis: a job writes it, and the browser then saves it."""

import re
from dataclasses import replace

import streamlit as st

from db.corpora import Corpus
from db.jobs import JobState
from pages.widgets.job_panel import awaiting
from pages.widgets.plain import notice
from pages.widgets.visitor import person
from workflows.analysis_jobs import report_path, start_report
from workflows.job_uploads import safe_file_name
from workflows.jobs import recent_jobs
from workflows.report import ReportRequest
from workflows.workspace import Workspace

_SAVE = """<script>{
// Job %d; the same script twice would run once.
const save = setInterval(() => {
  const button = document.querySelector(".st-key-save-report button");
  if (button) {
    clearInterval(save);
    button.click();
  }
}, 100);
}</script>"""


def report_button(workspace: Workspace, corpus: Corpus, asked: ReportRequest) -> None:
    if st.button(
        "Report", icon=":material/summarize:", help="The whole analysis, as one HTML file."
    ):
        address = re.sub(r"/[^/]*$", "", st.context.url or "") or None
        job = start_report(workspace, person(), corpus, replace(asked, app_address=address))
        st.session_state[f"report-{corpus.id}"] = job


def report_outcome(workspace: Workspace, corpus: Corpus) -> None:
    wanted = st.session_state.get(f"report-{corpus.id}")
    job = wanted and next((each for each in recent_jobs(workspace) if each.id == wanted), None)
    if not job:
        return
    if job.is_open:
        awaiting(workspace, job.id)
    elif job.state is JobState.SUCCEEDED and job.result:
        path = report_path(workspace, corpus, job.result["report"])
        with st.container(horizontal=True, vertical_alignment="center"):
            notice("success", "The report is written. It opens without Curalink or a network.")
            st.download_button(
                "Save it again",
                path.read_bytes,
                safe_file_name(f"{corpus.name}-errors.html"),
                "text/html",
                key="save-report",
                on_click="ignore",
            )
        if st.session_state.get("report-saved") != job.id:
            st.session_state["report-saved"] = job.id
            st.html(_SAVE % job.id, unsafe_allow_javascript=True)
    else:
        notice("error", f"{job.title}: {job.step}")
