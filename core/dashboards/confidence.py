"""Whether confidence can be believed, and from where on predictions can be accepted in bulk."""

import numpy as np
import pandas as pd

from core.analysis.thresholds import THRESHOLDS, with_confidence
from core.dashboards import charts
from core.dashboards.blocks import (
    Cell,
    Dashboard,
    DashboardTable,
    Panel,
    Tile,
    count,
    share,
)
from core.dashboards.charts import Point
from core.dashboards.listings import DashboardBuilder, RowFilter
from core.evaluation.binary import calibration_error

_BINS = 10
_CURVE = np.concatenate([np.arange(0, 50, 5) / 100, THRESHOLDS[:80:4], THRESHOLDS[80:]])


def confidence(
    builder: DashboardBuilder, wanted: float, threshold: float | None, why_none: str
) -> Dashboard:
    """Build the Confidence dashboard, for a threshold that was chosen outside the test split."""
    rated = with_confidence(builder.cases.mentions)
    if rated.empty:
        return Dashboard.saying("Confidence", "This system gives no confidence.")
    builder.board.add(_threshold(builder, rated, wanted, threshold, why_none))
    builder.board.add(_calibration(builder, rated), _coverage(builder, rated, wanted, threshold))
    return builder.board


def _from(least: float, below: float = np.inf) -> RowFilter:
    return lambda rows: (rows["confidence"] >= least) & (rows["confidence"] < below)


def _opens_from(builder: DashboardBuilder, least: float) -> str:
    return builder.opens(f"from-{least:g}", f"Confidence of {least:.1%} or more", _from(least))


def _threshold(
    builder: DashboardBuilder,
    rated: pd.DataFrame,
    wanted: float,
    threshold: float | None,
    why_none: str,
) -> Panel:
    title = "Threshold for bulk accept"
    if threshold is None:
        return Panel(title, verdict=why_none)
    above, key = rated[rated["confidence"] >= threshold], _opens_from(builder, threshold)
    below = builder.opens("below", f"Confidence under {threshold:.1%}", _from(0, threshold))
    right = f"{above['right'].mean():.1%}" if len(above) else "–"
    return Panel(
        title,
        f"The lowest at which {wanted:.0%} were right outside the test split, in nine of ten "
        "bootstrap samples. The other figures are for the documents chosen above.",
        [
            Tile("Accept from", f"{threshold:.1%}", "confidence", key),
            Tile("Accepted", f"{len(above) / len(rated):.1%}", f"{len(above):,} mentions", key),
            Tile("Right among them", right, f"{(~above['right']).sum():,} wrong", key),
            Tile("Left to review", f"{len(rated) - len(above):,}", "mentions", below),
        ],
    )


def _calibration(builder: DashboardBuilder, rated: pd.DataFrame) -> Panel:
    points, sizes, cells = [], [], []
    for number in range(_BINS):
        least, below = number / _BINS, (number + 1) / _BINS
        mask = _from(least, below if number < _BINS - 1 else np.inf)
        if len(rows := rated[mask(rated)]):
            name = f"{100 * least:.0f}–{below:.0%}"
            expected, right = rows["confidence"].mean(), rows["right"].mean()
            key = builder.opens(f"bin-{number}", f"Confidence of {name}", mask)
            points.append(
                Point(expected, right, key, f"{name}: {right:.1%} right of {len(rows):,}")
            )
            sizes.append(9 + 18 * (len(rows) / len(rated)) ** 0.5)
            cells.append([Cell(name), count(len(rows)), share(expected), share(right)])
    error = calibration_error(rated["right"].to_numpy(), rated["confidence"].to_numpy(), _BINS)
    traces = [
        charts.line("Measured", points, marker={"size": sizes, "opacity": 1}),
        charts.guide("Perfectly calibrated", (0, 1), (0, 1)),
    ]
    axis = {"range": [-0.02, 1.04], "tickformat": ".0%"}
    return Panel(
        "Is it as sure as it should be?",
        f"Calibration. Under the dotted line it is too sure. The mean gap (ECE) is {error:.3f}.",
        chart=charts.lines(traces, axis | {"title": "Confidence"}, axis | {"title": "Right"}),
        table=DashboardTable(
            "calibration", ("Confidence", "Mentions", "Mean confidence", "Right"), cells
        ),
    )


def _coverage(
    builder: DashboardBuilder, rated: pd.DataFrame, wanted: float, threshold: float | None
) -> Panel:
    confidences, right = rated["confidence"].to_numpy(), rated["right"].to_numpy()

    def at(least: float) -> Point:
        above = right[confidences >= least]
        kept, precision = len(above) / len(rated), above.mean()
        hover = f"From {least:.1%}: {kept:.1%} accepted, {precision:.1%} right"
        return Point(kept, precision, _opens_from(builder, least), hover)

    curve = {least: at(least) for least in _CURVE.tolist() if least <= confidences.max()}
    traces = [
        charts.line("By threshold", list(curve.values()), marker={"size": 6}),
        charts.guide(
            f"{wanted:.0%} right", (min(p.x for p in curve.values()), 1), (wanted, wanted)
        ),
    ]
    if threshold is not None and threshold <= confidences.max():
        at_threshold = [at(threshold)]
        traces.append(charts.line(f"From {threshold:.1%}", at_threshold, 1, marker={"size": 14}))
    cells = [[share(least), share(point.x), share(point.y)] for least, point in curve.items()]
    return Panel(
        "What a threshold accepts",
        "Precision against coverage. A lower threshold accepts more mentions, and more errors.",
        chart=charts.lines(traces, {"title": "Accepted", "tickformat": ".0%"}, {"title": "Right"}),
        table=DashboardTable("coverage", ("Threshold", "Accepted", "Right"), cells),
    )
