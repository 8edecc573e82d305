"""The groups of screens, their links, and Home's lead through the first loop."""

import re

from playwright.sync_api import expect

from pages.widgets.common.navigation import GROUPS, screen_named
from tests.support.inputs import ROOT

# As docs/commands.md gives them, each with words that show that its parameters were used.
LINKS = {
    "/review?corpus=sample&document=S03": ("Review", ".toolbar .name", "S03"),
    "/data?corpus=sample": ("Data", ".st-key-export", "Prepare export"),
    "/queue?corpus=sample&type=Disease&text=fits": ("Queue", ".panel h3", "fits"),
    "/composites?corpus=sample": ("Composites", ".panel h3", "renal and hepatic failure"),
    "/code?table=new": ("Code", "label", "A CSV, TSV or xlsx file"),
    "/synonyms?vocabulary=sample-diseases&term=bad+ears": ("Synonyms", ".term h3", "bad ears"),
    "/training?vocabulary=sample-diseases": ("Training", "button", "Train the synonym model"),
    "/experiments?corpus=sample": ("Experiments", "button", "Try all 18"),
    "/errors?corpus=sample&view=file": ("Errors", "label", "Any system's predictions"),
    "/errors?corpus=sample&view=causes&model=v1&split=all": ("Errors", "h2", "Scores"),
    "/audit?corpus=sample&problem=unlabeled_composite": ("Audit", "button", "Fix in bulk"),
    "/history?corpus=sample": ("History", "p", "Nothing here"),
    "/team?view=people": ("Team", "button", "Add or change"),
}
CUT_OFF = """() => [...document.querySelectorAll("[data-testid=stMain], div:has(> table)")]
  .filter((element) => element.scrollWidth > element.clientWidth + 1)
  .map((element) => element.innerText.slice(0, 60))"""


def test_every_script_is_a_listed_screen():
    listed = [screen.name.lower() for group in GROUPS.values() for screen in group]
    assert sorted(listed) == sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def test_each_documented_link_opens_its_screen_and_nothing_is_cut_off(sample, server, page):
    server.start()
    page.set_viewport_size({"width": 800, "height": 1000})
    for link, (screen, selector, words) in LINKS.items():
        page.goto(link)
        title = screen_named(screen).title
        expect(page.get_by_role("heading", name=title, level=1)).to_be_attached()
        expect(page.locator(selector, has_text=words).first).to_be_attached()
        # Also on the first visit after the start, which could run a screen without app.py.
        groups = page.get_by_test_id("stTopNavSection").filter(visible=True)
        expect(groups).to_contain_text(["Data", "Curate", "Models", "Project"])
        page.wait_until_drawn()
        assert page.evaluate(CUT_OFF) == [], link
        assert page.get_by_role("alert").count() == 0, link
    page.open_screen("Home")
    expect(page.locator(".text-table")).to_contain_text(re.compile(r"v1.*active.*\d%.*untrained"))
