"""Scores an uploaded file of predictions against a corpus's labels."""

import tempfile
from dataclasses import astuple
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.dashboards.blocks import Cell, DashboardTable, Panel, count
from core.evaluation.metrics import TypeScore
from core.formats.archives import safe_file_name
from db.corpora.corpora import Corpus
from pages.widgets.common.job_panel import job_status
from pages.widgets.common.plain import showing_errors, warnings
from pages.widgets.common.visitor import may, person
from pages.widgets.evaluation.dashboard import draw_section
from workflows.evaluation.evaluate import evaluate_against_corpus
from workflows.jobs.queue import start_job
from workflows.models.jobs import ImportPredictionsJob
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

_MEASURES = (
    "P is precision and R recall, over each document's set of ids. Strict needs the very concept; "
    "approximate gives some credit for one that is near it in the hierarchy."
)


def _score_table(scores: list[TypeScore]) -> DashboardTable:
    kinds = [f"{kind} {name}" for kind in ("Strict", "Approximate") for name in ("P", "R", "F1")]
    rows = [
        [
            Cell(score.type),
            count(score.mentions),
            Cell(f"{score.accuracy:.2%}", round(score.accuracy, 4)),
            *(
                Cell(f"{value:.4f}", round(value, 4))
                for prf in (score.strict, score.approximate or score.strict)
                for value in astuple(prf)
            ),
        ]
        for score in scores
    ]
    return DashboardTable("file-scores", ("Type", "Mentions", "Accuracy", *kinds), rows)


@st.fragment
@showing_errors()
def file_scores(workspace: Workspace, corpus: Corpus) -> None:
    person()
    upload = st.file_uploader(
        "Any system's predictions for documents of this corpus, in BioC or PubTator"
    )
    with st.container(horizontal=True, gap="medium"):
        count_no_concept = st.checkbox("Count “no concept” as an id")
        per_passage = st.checkbox("Strict scores over each passage's term-concept pairs")
    if upload is None:
        return
    with showing_errors(), st.spinner("Scoring"), tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / safe_file_name(upload.name)
        path.write_bytes(upload.getvalue())
        scores, notes = evaluate_against_corpus(
            workspace,
            person(),
            corpus,
            path,
            count_no_concept=count_no_concept,
            per_passage=per_passage,
        )
        draw_section(Panel("Scores", _MEASURES, table=_score_table(scores)))
        warnings(notes)
        if may(Permission.IMPORT):
            _keep_as_version(workspace, corpus, upload)


def _keep_as_version(workspace: Workspace, corpus: Corpus, upload: UploadedFile) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        system = st.text_input("System", Path(upload.name).stem, width=300)
        if st.button("Keep as a model version", help="To list its mistakes, and to review them."):
            request = ImportPredictionsJob(corpora=[corpus.name], system=system, activate=False)
            start_job(workspace, person(), request, [(upload.name, upload)])
    job_status(
        workspace,
        ImportPredictionsJob,
        corpus=corpus.name,
        where=lambda job: not job.arguments["activate"],
    )
