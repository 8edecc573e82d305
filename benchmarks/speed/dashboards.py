"""How fast the dashboards open in Chromium, and the mentions behind a figure.

An opening runs from the browser's request to the last chart or finding on the page.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from tools.testbed.app_server import Server, open_chromium, streamlit_run
from tools.testbed.public_data import CDR
from workflows.workspace.workspace import WORKSPACE_VARIABLE

_REPEATS = 5
_CHART = ".js-plotly-plot .main-svg .point"
_DRAWN = """(selector) => (window.curalink?.workbench?.element ?? document).querySelector(selector)
  && document.querySelector("[data-test-script-state=notRunning]")
  && [...document.querySelectorAll("[data-testid=stPlotlyChart]")]
    .every((chart) => chart.querySelector(".point"))
  && !document.querySelector("[data-testid=stSkeleton]")"""
SCREENS = {
    "Causes": ("errors?view=causes", _CHART),
    "Slices": ("errors?view=slices", _CHART),
    "Confidence": ("errors?view=confidence", _CHART),
    "Two models": ("errors?view=compare", _CHART),
    "Versions": ("errors?view=versions", _CHART),
    "Audit": ("audit?split=test", ".finding"),
}


def time_opening(page: Page, link: str, selector: str) -> float:
    page.goto("about:blank")
    began = time.perf_counter()
    page.goto(link, wait_until="commit")
    page.wait_for_function(_DRAWN, arg=selector)
    return time.perf_counter() - began


def time_drill_downs(page: Page, corpus: str) -> Iterator[float]:
    for view in ("causes", "slices"):
        time_opening(page, f"/errors?corpus={corpus}&view={view}", _CHART)
        for opener in page.locator("[data-opens]").all()[:60:6]:
            opener.scroll_into_view_if_needed()
            began = time.perf_counter()
            opener.dispatch_event("click")
            page.wait_for_function("document.querySelector('[role=dialog] tbody tr')")
            yield time.perf_counter() - began
            page.keyboard.press("Escape")
            page.wait_for_timeout(1500)


def dashboard_times(page: Page, corpus: str) -> dict[str, list[float]]:
    times = {
        name: [
            time_opening(page, f"/{link}&corpus={corpus}", selector) for _ in range(1 + _REPEATS)
        ]
        for name, (link, selector) in SCREENS.items()
    }
    return times | {"The mentions behind a figure": list(time_drill_downs(page, corpus))}


def prepare(folder: Path) -> None:
    """Train two versions: one on the training set, and one on train and dev."""
    if any(row["name"] == CDR.name for row in curalink(folder, "corpus", "list", "--json").json()):
        return
    for splits in ({"train": "train", "test": "test"}, {"dev": "dev"}):
        load(folder, CDR, splits, CDR.name)
        curalink(folder, "train", "linker", "--corpus", CDR.name)


def main() -> None:
    with scratch_workspace(options(__doc__).parse_args().workspace) as folder:
        prepare(folder)
        report = ("corpus", "report", CDR.name, "--out", folder / "report.html")
        first, again = (curalink(folder, *report).seconds for _ in range(2))
        size = (folder / "report.html").stat().st_size / 1e6
        print(f"The report: {first:.0f} s with its analyses, {again:.0f} s again, {size:.1f} MB.\n")
        os.environ[WORKSPACE_VARIABLE] = str(folder)
        server, bare = Server(folder / "server.log"), Server(folder / "bare.log")
        try:
            server.start()
            bare.start(streamlit_run("benchmarks/speed/plain_button_app.py"))
            with open_chromium() as browser:
                page = browser.new_page(
                    base_url=server.url, viewport={"width": 1440, "height": 950}
                )
                time_opening(page, f"/history?corpus={CDR.name}", "h1")
                times = dashboard_times(page, CDR.name)
                times["The Queue"] = [
                    time_opening(page, f"/queue?corpus={CDR.name}", ".panel h3")
                    for _ in range(1 + _REPEATS)
                ]
                times["Baseline: a bare Streamlit page"] = [
                    time_opening(page, bare.url, "[data-testid=stButton]")
                    for _ in range(1 + _REPEATS)
                ]
        finally:
            server.kill()
            bare.kill()
    print_table(
        ("Seconds", "First after a start", "Median", "Slowest of the rest"),
        [
            [
                name,
                *(
                    f"{figure:.2f}"
                    for figure in (seconds[0], np.median(seconds[1:]), max(seconds[1:]))
                ),
            ]
            for name, seconds in times.items()
        ],
    )


if __name__ == "__main__":
    main()
