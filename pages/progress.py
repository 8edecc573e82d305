"""Progress: how much each curator has done on each day."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from datetime import date, datetime, timedelta, timezone, tzinfo

import pandas as pd
import streamlit as st

from core.dashboards.progress import daily_chart
from core.errors import CuralinkError
from core.formats.tables.spreadsheets import table_bytes
from pages.widgets.common.download import download_button
from pages.widgets.common.linked_choice import linked_select, linked_tabs
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice
from pages.widgets.common.screen import header, screen
from pages.widgets.common.visitor import person
from workflows.project.progress import DayOfWork, daily_progress, named_zone

_MEASURES = {
    "individual": "Decisions one by one",
    "bulk": "Decisions in bulk",
    "documents": "Documents done",
}
_PERIODS = {"30": 30, "90": 90, "365": 365, "all": 0}
_COLUMNS = ("Day", "Curator", *_MEASURES.values())


def browser_zone() -> tzinfo:
    """Return the browser's zone, or its offset where this machine doesn't know the name."""
    with suppress(CuralinkError):
        return named_zone(st.context.timezone or "")
    return timezone(-timedelta(minutes=st.context.timezone_offset or 0))


def chart(days: Sequence[DayOfWork], curators: list[str], measure: str, today: date) -> None:
    counts: dict[str, dict[date, int]] = defaultdict(dict)
    for work in days:
        if count := getattr(work, measure):
            counts[work.curator][work.day] = count
    if counts:
        figure = daily_chart(counts, curators, today, _MEASURES[measure])
        st.plotly_chart(figure, config={"displayModeBar": False})
    else:
        notice("info", f"There are no {_MEASURES[measure].lower()} in this period.")


def tables(days: Sequence[DayOfWork]) -> None:
    rows = [[str(work.day), *astuple(work)[1:]] for work in reversed(days)]
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    by_curator = frame.groupby("Curator").agg(
        {"Day": "count"} | dict.fromkeys(_MEASURES.values(), "sum")
    )
    # Under their headings: at the right of a wide column, they would seem to be the next one's.
    number = st.column_config.NumberColumn(format="localized", alignment="left")
    numbers = dict.fromkeys(("Days", *_COLUMNS[2:]), number)
    st.header("By curator", anchor=False)
    totals = by_curator.rename(columns={"Day": "Days"}).reset_index()
    st.dataframe(totals, hide_index=True, column_config=numbers)
    st.header("By day", anchor=False)
    st.dataframe(frame, hide_index=True, column_config=numbers)
    download_button(
        "Download as CSV",
        lambda: table_bytes(".csv", _COLUMNS, rows),
        "progress.csv",
        icon=":material/download:",
    )


with screen("Progress") as workspace:
    corpus, zone = header(workspace, "Progress"), browser_zone()
    with st.spinner("Counting"):
        all_days = daily_progress(workspace, person(), corpus, zone)
    if not all_days:
        notice("info", "Nobody has worked on this corpus yet. Each day's work will be shown here.")
        link_to("Review", "Start reviewing", corpus.name)
        st.stop()
    today = datetime.now(zone).date()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        period = linked_select(
            "Period",
            "period",
            _PERIODS,
            lambda length: f"The last {length} days" if length else "All the time",
            usual="30" if (today - all_days[-1].day).days < 30 else "all",
        )
        measure = linked_tabs("Count", "count", _MEASURES)
    days = [work for work in all_days if not period or (today - work.day).days < period]
    chart(days, list(dict.fromkeys(work.curator for work in all_days)), measure, today)
    st.caption(
        "A decision is on one mention or relation. Work that was undone doesn't count, and blind "
        f"work does. Days are those of your time zone, {zone}."
    )
    if days:
        tables(days)
