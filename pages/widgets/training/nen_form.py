"""The settings of the NEN paper's classifier, and what relabelling does to its examples."""

from collections.abc import Mapping
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from core.nen.examples import ExampleChange
from core.nen.grid import CELLS, ExperimentGrid
from core.nen.settings import (
    ENCODERS,
    ContextWindow,
    Head,
    NenSettings,
    Pooling,
    Preset,
    short_name,
)
from db.corpora.corpora import Corpus
from pages.widgets.common.plain import notice
from pages.widgets.common.visitor import person
from pages.widgets.training.encoder_choice import choose_encoder
from workflows.training.last_encoders import last_classifier_encoder
from workflows.training.nen_grid import list_grids
from workflows.training.train_nen import relabelling_in_bulk, relabelling_so_far
from workflows.workspace.workspace import Workspace

Cell = tuple[Head, Pooling, ContextWindow]
_Option = TypeVar("_Option")

HEADS = {Head.ONE_TO_MANY: "Several (one-to-many)", Head.ONE_TO_ONE: "One (one-to-one)"}
POOLINGS = {
    Pooling.MEAN: "All of it (mean)",
    Pooling.FIRST: "Its start (first)",
    Pooling.LAST: "Its end (last)",
}
CONTEXTS = {
    ContextWindow.SENTENCE: "Its sentence",
    ContextWindow.NEIGHBOURS: "Three sentences",
    ContextWindow.FULL: "As much as fits",
}
HEAD, POOLING, CONTEXT = (
    "Concepts per mention (head)",
    "Part that is read (pooling)",
    "Text around it (context)",
)
_PRESETS = {Preset.TUNED: "Tuned (faster)", Preset.PAPER: "The paper's"}
_NUMBERS: dict[str, tuple[str, str]] = {
    "learning_rate": ("Learning rate", "%g"),
    "batch_size": ("Batch size", "%d"),
    "epochs": ("Passes over the data (epochs)", "%d"),
    "patience": ("Passes without gain (patience)", "%d"),
    "no_concept_weight": ("Weight of “no concept”", "%g"),
    "threshold": ("Least score for a concept", "%g"),
    "folds": ("Models to predict its own data (folds)", "%d"),
    "seed": ("Random seed", "%d"),
    "encoder_learning_rate": ("Encoder's learning rate", "%g"),
}


def cell_in_link(cell: Cell) -> str:
    return ",".join(cell)


def linked_cell(workspace: Workspace, corpus: Corpus) -> tuple[ExperimentGrid, Cell] | None:
    """Find the experiment's cell that the page's link carries."""
    run, asked = st.query_params.get("run"), st.query_params.get("cell")
    if not asked:
        return None
    grid = next((g for g in list_grids(workspace, person(), corpus) if g.id == run), None)
    cell = next((cell for cell in CELLS if cell_in_link(cell) == asked), None)
    if grid is None or cell is None:
        notice("warning", "This corpus has no such experiment, so the usual settings are shown.")
        return None
    return grid, cell


def choose_encoder_and_preset(
    workspace: Workspace, corpus: Corpus, form: str, grid: ExperimentGrid | None = None
) -> tuple[str, Preset]:
    """Start on the grid's, else on the last encoder."""
    encoder = choose_encoder(
        f"{form}-encoder",
        ENCODERS,
        lambda: grid.encoder if grid else last_classifier_encoder(workspace, person(), corpus),
        format_func=lambda name: (
            f"{short_name(name)} ({ENCODERS[name]})" if name in ENCODERS else name
        ),
    )
    presets = list(_PRESETS)
    start = presets.index(grid.preset) if grid else 0
    preset = st.selectbox("Settings", presets, start, _PRESETS.__getitem__, width=180)
    return encoder or "", preset


def choose_settings(
    workspace: Workspace, corpus: Corpus, carried: tuple[ExperimentGrid, Cell] | None
) -> dict[str, Any]:
    """Return the chosen values unchecked; `NenSettings` checks them when training starts."""
    grid, cell = carried or (None, (Head.ONE_TO_MANY, Pooling.MEAN, ContextWindow.SENTENCE))
    with st.container(horizontal=True):
        hint = "One-to-many learns from composites, and one-to-one from their individual mentions."
        head = _choose(HEAD, HEADS, cell[0], hint)
        pooling = _choose(POOLING, POOLINGS, cell[1], "Which word pieces stand for the mention.")
        context = _choose(CONTEXT, CONTEXTS, cell[2], None)
    with st.container(horizontal=True):
        form = f"classifier-{grid and grid.id}"
        encoder, preset = choose_encoder_and_preset(workspace, corpus, form, grid)
    changes = dict(grid.changes) if grid else {}
    with st.expander("All settings"):
        fine_tune = changes["fine_tune"] = st.checkbox(
            "Fine-tune the encoder too (slow without a GPU)", changes.get("fine_tune", False)
        )
        changes["encoder"] = encoder
        values = NenSettings.of(preset, head, pooling, context, **changes).to_json()
        values["standardise"] = st.checkbox("Standardise the vectors", values["standardise"])
        with st.container(horizontal=True):
            for name, (label, style) in _NUMBERS.items():
                if fine_tune or name != "encoder_learning_rate":
                    values[name] = st.number_input(
                        label, value=values[name], format=style, width=260
                    )
    return values


def _choose(label: str, words: Mapping[_Option, str], start: _Option, hint: str | None) -> _Option:
    options = list(words)
    return st.selectbox(
        label, options, options.index(start), words.__getitem__, help=hint, width=220
    )


def relabelling_table(workspace: Workspace, corpus: Corpus) -> None:
    so_far = relabelling_so_far(workspace, person(), corpus)
    in_bulk = relabelling_in_bulk(workspace, person(), corpus)
    rows = [
        {
            "Training examples, by concepts per mention": HEADS[head],
            "From your decisions on composites": describe_change(so_far[head]),
            "If you relabel the rest in bulk": describe_change(in_bulk[head]),
        }
        for head in HEADS
    ]
    st.table(pd.DataFrame(rows), hide_index=True, border="horizontal")


def describe_change(change: ExampleChange) -> str:
    if change.gained or change.lost:
        return f"gains {change.gained:,}, loses {change.lost:,}"
    return "no change"
