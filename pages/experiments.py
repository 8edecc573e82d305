"""Experiments: the NEN paper's grid on a corpus, or the UBERT paper's comparison."""

from datetime import datetime
from typing import Any

import streamlit as st

from core.nen.grid import CELLS, ExperimentGrid
from core.nen.settings import Head, Preset
from db.corpora.corpora import Corpus
from pages.widgets.common.download import download_button
from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.plain import local_time
from pages.widgets.common.run_choice import choose_run, follow_newest_run, shown_run
from pages.widgets.common.screen import screen
from pages.widgets.common.task_choice import corpus_or_synonymy
from pages.widgets.common.visitor import person
from pages.widgets.synonyms.synonymy_comparison import synonymy_comparison
from pages.widgets.training import grid_results
from pages.widgets.training.nen_form import choose_encoder_and_preset
from workflows.jobs.queue import start_job
from workflows.training.jobs import NenGridJob
from workflows.training.nen_grid import list_grids
from workflows.workspace.workspace import Workspace


def grid_label(grid: ExperimentGrid) -> str:
    when = local_time(datetime.fromisoformat(grid.created_at))
    changes = "".join(f", {name} {value}" for name, value in grid.changes.items())
    cells = f"{len(grid.finished_cells)} of {len(CELLS)} cells"
    return f"{when} · {grid.encoder.rpartition('/')[2]} · {grid.preset}{changes} · {cells}"


def start_grid(
    workspace: Workspace, corpus: Corpus, encoder: str, preset: Preset, changes: dict[str, Any]
) -> None:
    request = NenGridJob(corpora=[corpus.name], encoder=encoder, preset=preset, changes=changes)
    start_job(workspace, person(), request)
    follow_newest_run()


with screen("Experiments") as workspace:
    corpus = corpus_or_synonymy(workspace, "Experiments")
    if corpus is None:
        synonymy_comparison(workspace)
        st.stop()
    form = st.container(border=True)
    grids = {grid.id: grid for grid in list_grids(workspace, person(), corpus)}
    shown = shown_run(grids)
    running = job_panel(
        workspace,
        "Experiments",
        corpus.name,
        is_announced=lambda job: (job.result or {}).get("grid", shown) == shown,
    )
    busy = any(job.kind == NenGridJob.kind and corpus.name in job.corpora for job in running)
    with form:
        st.write(
            f"Tries {len(CELLS)} ways to set up the classifier, and shows which links this corpus "
            "best. It changes no model. After a stop, it goes on where it was."
        )
        st.caption("The grid of Cuffy et al. (2022): a cell for each head, pooling and context.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            encoder, preset = choose_encoder_and_preset(workspace, corpus, "grid")
            if st.button(f"Try all {len(CELLS)}", type="primary", disabled=busy):
                start_grid(workspace, corpus, encoder, preset, {})

    if not grids:
        st.caption("The results appear here.")
        st.stop()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        grid = choose_run(grids, grid_label)
        subset = st.radio("Scored on", grid.subsets, format_func=str.capitalize, horizontal=True)
        if busy:
            st.button("Show new results")
        elif len(grid.finished_cells) < len(CELLS) and st.button(
            "Resume",
            key=f"resume-{grid.id}",
            help="If labels have changed since, all cells are run again.",
        ):
            start_grid(workspace, corpus, grid.encoder, grid.preset, grid.changes)
        download_button("Download CSV", grid.to_csv().encode, f"grid-{grid.id}.csv")
    if grid.scores:
        left, right = st.columns(2, gap="large")
        with left:
            grid_results.heat_map(grid, subset)
        with right:
            grid_results.best_cells_table(grid, subset)
        grid_results.train_a_cell(grid)
        tables = st.container(key="grid-tables")
        for column, head in zip(tables.columns(2, gap="large"), Head, strict=True):
            with column:
                grid_results.head_table(grid, subset, head)
