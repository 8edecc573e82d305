"""Charts of scores."""

from collections.abc import Callable, Mapping, Sequence

import plotly.graph_objects as go

from core.evaluation.metrics import TypeScore
from pages.widgets.plain import chart_text
from workflows.models import model_name

METRICS: dict[str, Callable[[TypeScore], float]] = {
    "Accuracy": lambda score: score.accuracy,
    "Strict precision": lambda score: score.strict.precision,
    "Strict recall": lambda score: score.strict.recall,
    "Strict F1": lambda score: score.strict.f1,
}
# Told apart with any colour vision, on light and dark; patterns and markers repeat the meaning.
_COLOURS = ("#3d8fc4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#8a8a8a")
_PATTERNS = ("", "/", ".", "x", "-", "|")
_MARKERS = ("circle", "square", "diamond", "triangle-up", "cross", "star")


def by_type(scores: Sequence[TypeScore]) -> go.Figure:
    figure = go.Figure(
        [
            go.Bar(
                name=chart_text(score.type),
                x=list(METRICS),
                y=[metric(score) for metric in METRICS.values()],
                marker={
                    "color": _COLOURS[n % len(_COLOURS)],
                    "pattern": {
                        "shape": _PATTERNS[n % len(_PATTERNS)],
                        "fillmode": "overlay",
                        "solidity": 0.15,
                    },
                },
                texttemplate="%{y:.1%}",
                textposition="outside",
            )
            for n, score in enumerate(scores)
        ]
    )
    return _styled(figure).update_yaxes(range=[0, 1.08])


def by_version(scores: Mapping[int, Sequence[TypeScore]], metric: str) -> go.Figure:
    lines: dict[str, dict[str, float]] = {}
    for version in sorted(scores):
        for score in scores[version]:
            lines.setdefault(score.type, {})[model_name(version)] = METRICS[metric](score)
    values = [value for points in lines.values() for value in points.values()]
    # Some room around the points, so that a tiny change doesn't fill the chart.
    span = [max(min(values) - 0.03, -0.01), min(max(values) + 0.03, 1.01)]
    return line_chart(lines).update_yaxes(range=span)


def line_chart(lines: Mapping[str, Mapping[str, float | None]]) -> go.Figure:
    figure = go.Figure(
        [
            go.Scatter(
                name=chart_text(name),
                x=list(points),
                y=list(points.values()),
                mode="lines+markers",
                marker={
                    "color": _COLOURS[n % len(_COLOURS)],
                    "symbol": _MARKERS[n % len(_MARKERS)],
                    "size": 11,
                },
            )
            for n, (name, points) in enumerate(lines.items())
        ]
    )
    return _styled(figure)


def _styled(figure: go.Figure) -> go.Figure:
    return figure.update_layout(
        height=300,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        legend={"orientation": "h", "y": 1.15},
        showlegend=True,
        yaxis={"tickformat": ".0%", "hoverformat": ".2%"},
    )
