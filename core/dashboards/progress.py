"""The chart of a corpus's progress."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

import plotly.graph_objects as go

from core.dashboards.charts import COLOURS, chart_text

# One more than there are colours, so that 42 curators each have a pair of their own.
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|")
_DAY_MS = 86_400_000
_FEWEST_DAYS = 14


def daily_chart(
    counts: Mapping[str, Mapping[date, int]], curators: Sequence[str], last: date, axis: str
) -> go.Figure:
    """Stack the curators' bars for each day. Their place in `curators` gives them their look."""
    bars = [
        go.Bar(
            name=chart_text(name),
            x=list(by_day),
            y=list(by_day.values()),
            width=0.8 * _DAY_MS,
            marker={
                "color": COLOURS[number % len(COLOURS)],
                "pattern": {
                    "shape": _PATTERNS[number % len(_PATTERNS)],
                    "fillmode": "overlay",
                    "fgcolor": "#111111",
                    "size": 6,
                },
            },
            hovertext=[chart_text(f"{day}, {name}: {count:,}") for day, count in by_day.items()],
            hoverinfo="text",
        )
        for number, name in enumerate(curators)
        if (by_day := counts.get(name))
    ]
    days = [day for by_day in counts.values() for day in by_day]
    first = min([last - timedelta(_FEWEST_DAYS - 1), *days])
    highest = max((count for by_day in counts.values() for count in by_day.values()), default=0)
    layout = {
        "barmode": "stack",
        "height": 380,
        "margin": {"l": 0, "r": 0, "t": 30, "b": 0},
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "dragmode": False,
        "xaxis": {
            "type": "date",
            "range": [f"{first - timedelta(1)} 12:00", f"{max([last, *days])} 12:00"],
            "fixedrange": True,
            "automargin": True,
        },
        "yaxis": {
            "title": axis,
            "tickformat": ",d",
            "dtick": 1 if highest < 5 else None,
            "fixedrange": True,
            "automargin": True,
        },
    }
    return go.Figure(bars, layout)
