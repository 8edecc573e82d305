"""A synonymy model's dev F1 over its training time, and the control that finishes a run."""

import plotly.graph_objects as go
import streamlit as st

from core.synonymy.curve import Curve
from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.plain import showing_errors
from pages.widgets.common.visitor import may, person
from workflows.synonymy.runs import finish_run, live_curve
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

_MARGIN = 0.01


def curve_chart(curve: Curve, key: str) -> None:
    minutes = [round(point.seconds / 60, 1) for point in curve.points]
    with_ubert = [point.f1 for point in curve.points]
    without = [point.lexical_f1 for point in curve.points]
    figure = go.Figure(
        [
            go.Scatter(x=minutes, y=with_ubert, name="With UBERT", mode="lines+markers"),
            go.Scatter(x=minutes, y=without, name="Without", mode="lines+markers", line_dash="dot"),
        ]
    )
    lowest, highest = min(*with_ubert, *without), max(*with_ubert, *without)
    figure.update_layout(
        height=260,
        margin={"t": 10, "b": 10},
        hovermode="x unified",
        xaxis={"title": "Minutes of training in all", "rangemode": "tozero"},
        yaxis={
            "title": "Finds synonyms (F1)",
            "tickformat": ".3f",
            "range": [lowest - _MARGIN, highest + _MARGIN],
        },
    )
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)
    st.caption(
        f"On {curve.points[-1].dev_pairs:,} pairs set aside (dev), at the best threshold. A run "
        "keeps its best point, so stopping late does no harm."
    )


@st.fragment(run_every=2)
def live_training(workspace: Workspace, vocabulary: Vocabulary, *, has_job: bool) -> None:
    """Follow a run, whether a job or a command started it."""
    with showing_errors():
        may_finish = may(Permission.TRAIN)
        if (live := live_curve(workspace, vocabulary)) is None:
            if not has_job:
                st.rerun()
            return
        curve, is_finishing = live
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header("Training now", anchor=False, width="stretch")
            if may_finish and st.button(
                "Finishing" if is_finishing else "Stop and keep it",
                key="finish-ubert",
                disabled=is_finishing,
                help="It is scored and becomes a version, as if its time were over.",
            ):
                finish_run(workspace, person(), vocabulary)
        if curve.points:
            curve_chart(curve, key="live-curve")
        else:
            st.caption("The curve begins once the model has been scored for the first time.")
