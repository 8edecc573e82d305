"""An experiment grid as a heat map, and as the NEN paper's Tables 2 to 4."""

from itertools import product

import plotly.graph_objects as go
import streamlit as st

from core.evaluation.metrics import Prf
from core.nen.grid import ExperimentGrid
from core.nen.settings import ContextWindow, Head, Pooling
from pages.widgets.common.navigation import link_to
from pages.widgets.common.text_table import TextCell, text_table
from pages.widgets.training.nen_form import (
    CONTEXT,
    CONTEXTS,
    HEAD,
    HEADS,
    POOLING,
    POOLINGS,
    cell_in_link,
)

# Light throughout: over a middle tone, neither dark nor light numbers would be easy to read.
_HEAT_COLOURS = ("#f1f8f7", "#35a3ab")
_HEAT_TEXT_COLOUR = "#111111"
_TITLES = {
    Head.ONE_TO_ONE: "One concept per mention (one-to-one)",
    Head.ONE_TO_MANY: "Several concepts per mention (one-to-many)",
}


def heat_map(grid: ExperimentGrid, subset: str) -> None:
    f1 = {cell: score.strict.f1 for cell, score in grid.of(subset).items()}
    rows = list(product(Head, Pooling))
    values = [[f1.get((*row, context)) for context in ContextWindow] for row in rows]
    figure = go.Figure(
        go.Heatmap(
            z=values,
            x=list(CONTEXTS.values()),
            y=[f"{HEADS[head]}<br>{POOLINGS[pooling]}" for head, pooling in rows],
            text=[["" if value is None else f"{value:.3f}" for value in row] for row in values],
            texttemplate="%{text}",
            hovertemplate="%{y}; %{x}: %{z:.4f}<extra></extra>",
            hoverongaps=False,
            colorscale=list(_HEAT_COLOURS),
            textfont={"color": _HEAT_TEXT_COLOUR},
            xgap=3,
            ygap=3,
        )
    )
    figure.update_layout(height=340, margin={"l": 0, "r": 0, "t": 30, "b": 0})
    figure.update_xaxes(side="top").update_yaxes(autorange="reversed", showgrid=False)
    st.header("How well each links (strict F1)", anchor=False)
    st.plotly_chart(figure, config={"displayModeBar": False})


def head_table(grid: ExperimentGrid, subset: str, head: Head) -> None:
    scores = grid.of(subset)
    rows = [
        {CONTEXT: CONTEXTS[context], POOLING: POOLINGS[pooling]} | _columns(scores[key].strict)
        for context, pooling in product(ContextWindow, Pooling)
        if (key := (head, pooling, context)) in scores
    ]
    if rows:
        st.header(_TITLES[head], anchor=False)
        text_table(_TITLES[head], rows)


def best_cells_table(grid: ExperimentGrid, subset: str) -> None:
    rows: list[dict[str, TextCell | str]] = [
        {
            HEAD: TextCell(HEADS[head], f"{POOLINGS[best.pooling]}\n{CONTEXTS[best.context]}"),
            "Strict F1": _with_parts(best.strict),
            "Approximate F1": _with_parts(best.approximate),
        }
        for head in Head
        if (best := grid.best(subset, head))
    ]
    st.header("The best combinations", anchor=False)
    text_table("The best combinations", rows)
    st.caption(
        f"Chosen by strict F1 on the {grid.subsets[0]} documents. Strict needs the very concept; "
        "approximate gives some credit for one that is near it in the hierarchy."
    )


def train_a_cell(grid: ExperimentGrid) -> None:
    """Carry a cell to the Training form. The best comes first, and never by the test split."""
    scores = grid.of(grid.subsets[0])
    labels = {
        cell_in_link(cell): f"{HEADS[cell[0]]} · {POOLINGS[cell[1]]} · {CONTEXTS[cell[2]]}"
        for cell in sorted(scores, key=lambda cell: -scores[cell].strict.f1)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "A combination to use as a model, best first"
        cell = st.selectbox(label, list(labels), format_func=labels.__getitem__, width=460)
        link_to("Training", "Train this cell", grid.corpus, run=grid.id, cell=cell)


def _with_parts(prf: Prf) -> TextCell:
    return TextCell(f"{prf.f1:.4f}", f"precision {prf.precision:.4f}\nrecall {prf.recall:.4f}")


def _columns(prf: Prf) -> dict[str, str]:
    return {
        "Precision": f"{prf.precision:.4f}",
        "Recall": f"{prf.recall:.4f}",
        "F1": f"{prf.f1:.4f}",
    }
