"""What is done in the app for each picture."""

import re
from pathlib import Path

from playwright.sync_api import Page

from tools.screenshots.animation import Frame

_BUSY = "[data-test-script-state=running], [class*=st-key-awaited-], .loading, .stale:not(:empty)"
_SETTLING_MS = 800
# By name: the link, what shows that the screen is drawn, and the keys to press.
_SCREENSHOTS = {
    "review": ("/review?document=S01", ".suggestions .option", "aa"),
    "relations": ("/review?document=S02", ".prediction", "l"),
    "queue": ("/queue", ".suggestions .option", ""),
    "composites": ("/composites", ".card.part", ""),
    "synonyms": ("/synonyms?vocabulary=sample-diseases", ".suggestion + .suggestion", "jj"),
    "errors": ("/errors?split=all", ".main-svg", ""),
    "home": ("/", ".text-table", ""),
}
_HEIGHTS = {"errors": 1050, "home": 470}


def take_screenshots(page: Page, folder: Path) -> None:
    for name, (link, drawn, keys) in _SCREENSHOTS.items():
        page.set_viewport_size({"width": 1400, "height": _HEIGHTS.get(name, 820)})
        _open(page, link, drawn)
        page.keyboard.type(keys, delay=300)
        (folder / f"{name}.png").write_bytes(_picture(page))


def film_the_loop(page: Page) -> list[Frame]:
    page.set_viewport_size({"width": 1200, "height": 660})
    return [*_review(page), *_relate(page), *_retrain(page), *_study(page), *_export(page)]


def _review(page: Page) -> list[Frame]:
    caption = "1. Review the predicted links by keyboard"
    _open(page, "/review?document=S21", ".suggestions .option")
    frames = [Frame(_picture(page), caption, 1.4)]
    while page.locator(".panel h3").first.inner_text() != "funny turns":
        page.keyboard.press("a")
        frames.append(Frame(_picture(page), caption, 0.6, "a: accept"))
    page.keyboard.type("ssyncope")
    page.locator(".hits:not(.stale) .option").first.wait_for()
    frames.append(Frame(_picture(page), caption, 1.5, "s: search for a better concept"))
    page.keyboard.press("Enter")
    frames.append(Frame(_picture(page), caption, 0.7, "Enter: choose it"))
    return frames


def _relate(page: Page) -> list[Frame]:
    caption = "2. Confirm a suggested relation"
    page.keyboard.press("l")
    page.locator(".relation .evidence").first.wait_for()
    frames = [Frame(_picture(page), caption, 2.0, "l: relations")]
    page.keyboard.press("a")
    return [*frames, Frame(_picture(page), caption, 1.1, "a: accept")]


def _retrain(page: Page) -> list[Frame]:
    caption = "3. Retrain on your decisions"
    _open(page, "/training", ".text-table")
    frames = [Frame(_picture(page), caption, 1.1)]
    page.get_by_role("button", name="Retrain").click()
    page.locator(".notice", has_text="v2 learned").wait_for()
    return [*frames, Frame(_picture(page), caption, 2.0, "Click Retrain")]


def _study(page: Page) -> list[Frame]:
    caption = "4. Study the errors"
    _open(page, "/errors?split=all", ".main-svg")
    frames = [Frame(_picture(page), caption, 1.6)]
    page.get_by_role("button", name=re.compile(r"^Errors \d")).click()
    page.get_by_role("dialog").locator("mark").first.wait_for()
    return [*frames, Frame(_picture(page), caption, 2.0, "Click any figure")]


def _export(page: Page) -> list[Frame]:
    _open(page, "/data", ".st-key-statistics")
    page.get_by_role("button", name="Prepare export").click()
    page.get_by_role("button", name="Download 30 documents").wait_for()
    return [Frame(_picture(page), "5. Export the curated corpus", 2.0, "BioC, PubTator, brat")]


def _open(page: Page, link: str, drawn: str) -> None:
    page.goto(link)
    page.locator(drawn).first.wait_for()


def _picture(page: Page) -> bytes:
    page.mouse.move(600, 0)
    for _ in range(2):
        page.locator(_BUSY).first.wait_for(state="detached")
        page.wait_for_timeout(_SETTLING_MS)
    # Home names the workspace's folder, which is a temporary one here.
    folder = page.get_by_text(re.compile("^Workspace: "))
    folder.evaluate_all("all => all.forEach((line) => (line.style.visibility = 'hidden'))")
    return page.screenshot(animations="disabled")
