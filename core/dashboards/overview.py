"""The headline scores, and the errors by cause."""

from collections import Counter

import pandas as pd

from core.analysis.causes import SPAN_CAUSES, Cause
from core.analysis.intervals import Estimate, headline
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
from core.dashboards.listings import DashboardBuilder, RowFilter, rows_with
from core.evaluation.metrics import ALL_TYPES

_BEHIND: dict[str, tuple[str, RowFilter]] = {
    "Accuracy": ("Wrong mentions", lambda rows: ~rows["right"] & (rows["mention"] > 0)),
    "precision": ("Predicted ids that the document lacks", lambda rows: rows["adds_id"]),
    "recall": ("Ids of the document that were never predicted", lambda rows: rows["loses_id"]),
    "F1": ("Ids that one side lacks", lambda rows: rows["adds_id"] | rows["loses_id"]),
}
_FINDING = "Finding the mentions"
_IN_TILES = ("Accuracy", "Strict F1", "Approximate F1")


def overview(builder: DashboardBuilder, detected: DashboardBuilder | None) -> Dashboard:
    """Build the Causes dashboard. `detected` has the model's cases on the spans that it finds."""
    builder.board.add(_scores(builder))
    builder.board.add(*_causes(builder))
    if detected and len(detected.cases.mentions):
        builder.board.add(_spans(DashboardBuilder(detected.cases, detected.lookups, builder.board)))
    elif detected:
        lacking = "Not scored yet. It needs a fully marked document that the model didn't train on."
        builder.board.add(Panel(_FINDING, lacking))
    return builder.board


def interval_text(estimate: Estimate) -> str:
    return f"{100 * estimate.low:.1f}–{estimate.high:.1%}"


def _scores(builder: DashboardBuilder) -> Panel:
    counts = builder.cases.document_counts
    types = sorted(counts["type"].unique())
    groups = {entity_type: counts[counts["type"] == entity_type] for entity_type in types}
    groups = {ALL_TYPES: counts} | groups if len(types) > 1 else groups
    scores = {entity_type: headline(group) for entity_type, group in groups.items()}

    def opens(entity_type: str, metric: str | None) -> str:
        part = metric.split()[-1] if metric else "all"
        title, mask = _BEHIND.get(part, ("All mentions", lambda rows: rows["mention"] > 0))
        return builder.opens(
            f"{part}-{entity_type}".lower(),
            f"{title} · {entity_type}",
            lambda rows: mask(rows) & ((rows["type"] == entity_type) | (entity_type == ALL_TYPES)),
        )

    first, whole = next(iter(scores.items()))
    errors = builder.opens("errors", "All errors", lambda rows: ~rows["right"])
    tiles = [
        *(
            Tile(name, f"{whole[name].value:.1%}", interval_text(whole[name]), opens(first, name))
            for name in _IN_TILES
        ),
        Tile(
            "Errors",
            f"{(~builder.cases.mentions['right']).sum():,}",
            f"on {counts['mentions'].sum():,} mentions",
            errors,
        ),
    ]
    bounds = [f"{name} {end}" for name in whole for end in ("low", "high")]
    rows = [
        [
            Cell(entity_type),
            count(groups[entity_type]["mentions"].sum(), opens(entity_type, None)),
            *(
                share(e.value, opens(entity_type, name), interval_text(e))
                for name, e in estimates.items()
            ),
            *(share(end) for e in estimates.values() for end in (e.low, e.high)),
        ]
        for entity_type, estimates in scores.items()
    ]
    return Panel(
        "Scores",
        "Accuracy is the share of mentions that are linked right. The others compare each "
        "document's set of ids: strict needs the very concept, and approximate gives some credit "
        "for one that is near it in the hierarchy. The ranges are 95% intervals.",
        tiles,
        table=DashboardTable("scores", ("Type", "Mentions", *whole, *bounds), rows, bounds),
    )


def _causes(builder: DashboardBuilder) -> tuple[Panel, ...]:
    wrong = builder.cases.mentions[~builder.cases.mentions["right"]]
    if wrong.empty:
        return (Panel("Causes", verdict="This version gets every linked mention here right."),)
    points, rows = [], []
    for name, errors in sorted(wrong.groupby("cause"), key=lambda pair: -len(pair[1])):
        cause, part = Cause(name), len(errors) / len(wrong)
        key = _opens_cause(builder, cause)
        points.append(
            Point(cause.heading, len(errors), key, cause.meaning, f"{len(errors):,} · {part:.0%}")
        )
        text, times = Counter(errors["text"]).most_common(1)[0]
        example = builder.opens(
            f"commonest-{cause}", f"{cause.heading} · {text}", rows_with(cause=name, text=text)
        )
        rows.append(
            [
                Cell(cause.heading, opens=key),
                count(len(errors), key),
                share(part, key),
                Cell(cause.meaning),
                Cell(f"{text} ×{times}" if times > 1 else text, opens=example),
            ]
        )
    table = DashboardTable(
        "causes", ("Cause", "Errors", "Share", "Meaning", "Commonest"), rows, ("Errors", "Share")
    )
    return (
        Panel(
            "Causes",
            "Each error has one cause. Click a bar, or any number, for its mentions.",
            chart=charts.bars(points, "Errors"),
        ),
        Panel("What they mean", table=table),
    )


def _opens_cause(builder: DashboardBuilder, cause: Cause, prefix: str = "cause") -> str:
    return builder.opens(f"{prefix}-{cause}", cause.heading, rows_with(cause=cause.value))


def _spans(builder: DashboardBuilder) -> Panel:
    rows = builder.cases.mentions
    counts = {cause: int((rows["cause"] == cause).sum()) for cause in SPAN_CAUSES}
    exact = len(rows) - sum(counts.values())

    def without(label: str, left_out: Cause) -> Tile:
        causes = [cause.value for cause in SPAN_CAUSES if cause is not left_out]
        whole = exact + sum(counts[cause] for cause in SPAN_CAUSES if cause is not left_out)

        def mask(mentions: pd.DataFrame) -> pd.Series:
            return mentions["cause"].isin(causes)

        key = builder.opens(
            label.lower().replace(" ", "-"), f"What lowers the {label.lower()}", mask
        )
        return Tile(label, f"{exact / max(whole, 1):.1%}", f"{exact:,} of {whole:,}", key)

    return Panel(
        _FINDING,
        f"On the {rows['document'].nunique():,} of these documents that have all their mentions "
        "marked, and that the model didn't train on.",
        [
            without("Span precision", Cause.MISSED),
            without("Span recall", Cause.SPURIOUS),
            *(
                Tile(cause.heading, f"{number:,}", opens=_opens_cause(builder, cause, "span"))
                for cause, number in counts.items()
            ),
        ],
    )
