"""Every screen at 800 px: axe-core's rules, contrast in both themes, and nothing cut off."""

import json

from playwright.sync_api import expect

from core.evaluation.metrics import Prf
from core.formats.coded.text_column import column_layout
from core.nen.grid import CELLS, CellScore, ExperimentGrid
from core.nen.settings import Preset
from pages.widgets.common.navigation import GROUPS
from tests.support.inputs import ADA
from workflows.coding.tables import add_table
from workflows.coding.target import possible_targets

TYPES = ["Chemical", "Disease", "CellLine", "Gene", *(f"Kind{n}" for n in range(20))]
FLAWS = """() => document.querySelector("main").insertAdjacentHTML("afterbegin", `
  <button style="height: 30px"></button><input aria-label="Faint" placeholder="Faint" id="faint">
  <style>#faint::placeholder { opacity: 0.2 !important }</style>
  <p style="color: #444; background: none">Dark</p>
  <p style="flex: none; width: 20px; overflow: hidden">Pneumonoultramicroscopic</p>`)"""


def many_types():
    """A PubTator document with a relation, and with one mention of each type."""
    words = ["cisplatin", "seizures", *(f"thing{n:02}" for n in range(len(TYPES) - 2))]
    text, ids = f"No {' '.join(words)}.", {"cisplatin": "D002945", "seizures": "D012640"}
    mentions = [
        f"a\t{start}\t{start + len(word)}\t{word}\t{kind}\t{ids.get(word, '')}"
        for word, start, kind in zip(words, map(text.index, words), TYPES, strict=True)
    ]
    return "\n".join([f"a|t|{text}", "a|a|", *mentions, "a\tCID\tD002945\tD012640\tNo\n"])


def store_grid(workspace):
    """Its scores run over the whole of the heat map's scale."""
    scores = [
        CellScore(*cell, "test", share, Prf(share, share, share), Prf(share, share, share))
        for cell, share in zip(CELLS, (n / len(CELLS) for n in range(len(CELLS))), strict=True)
    ]
    grid = ExperimentGrid(
        "g", "sample", "bert", next(iter(Preset)), {}, "2999-01-01", ["test"], scores
    )
    (workspace.experiments / "g.json").write_text(json.dumps(grid.to_json()))


def check_review(page, checks):
    page.open_workbench("/review?corpus=types")
    marks = page.locator(".text mark")
    expect(marks.first).to_be_in_viewport()
    expect(page.get_by_role("button", name="Accept")).to_be_in_viewport()
    looks = marks.evaluate_all(
        "all => all.map((mark) => [getComputedStyle(mark).borderBottomColor, mark.dataset.badge])"
    )
    assert [len(set(column)) for column in zip(*looks, strict=True)] == [len(TYPES)] * 2
    for state, keys, shown, back in (
        ("key help", "?", "dialog .columns", "Escape"),
        ("concept card", "v", ".tree:not(.stale) .option", "Escape"),
        ("search", "bsplatin", ".hits:not(.stale) .option", "Escape"),
        ("relations", "gl", ".relation", "e"),
        ("relation form", "", ".relation-form", "Escape"),
    ):
        page.keyboard.type(keys)
        expect(page.locator(shown).first).to_be_visible()
        checks.check(f"Review's {state}")
        page.keyboard.press(back)

    # With the guidelines open, and the relations' button.
    for width in (1280, 1440, 800):
        page.set_viewport_size({"width": width, "height": 800})
        assert (page.locator(".toolbar").bounding_box()["height"] < 40) == (width > 800)
    page.keyboard.type("lg")
    page.press_button("List")
    checks.check("Review's list")
    page.locator(".item").click()
    expect(page.get_by_role("button", name="List")).to_have_attribute("aria-expanded", "false")


def test_each_screen_can_be_read_by_everyone(
    sample, server, page, new_checks, cli, file, save, stored_mentions
):
    vocabularies = "--vocab", "sample-diseases", "--vocab", "sample-chemicals"
    cli("corpus", "import", file("a.txt", many_types()), "--name", "types", *vocabularies)
    first, second, *_ = stored_mentions(sample, "S01")
    save(sample, "comment", first.id, text="Is this one mention?")
    save(sample, "no_concept", second.id)
    table = file("visits.csv", "No,Problem\n1,gout\n2,funny turns\n3,fever | bad ears\n")
    targets = possible_targets(sample, "sample-diseases", None)
    add_table(sample, ADA, targets, table, column_layout("Problem"))
    store_grid(sample)
    cli("release", "create", "sample", "first")
    server.start()
    page.set_viewport_size({"width": 800, "height": 800})
    checks = new_checks(page)

    check_review(page, checks)
    page.choose("Corpus", "sample")
    expect(page.locator(".toolbar .name")).to_have_text("S01")
    for screen in (screen for group in GROUPS.values() for screen in group):
        page.open_screen(screen.name)
        if screen.name == "Search":
            page.get_by_role("textbox", name="Words").fill("kidney")
            page.keyboard.press("Enter")
            expect(page.locator(".st-key-hits mark").first).to_be_visible()
        page.mouse.move(600, 0)
        checks.check(screen.name)
        assert page.locator(".heatmap-label").count() == 18 * (screen.name == "Experiments")
    page.open_screen("Queue")
    page.press_button("Accept in bulk")
    expect(page.get_by_role("dialog").locator("mark").first).to_be_visible()
    checks.check("A dialog")
    page.keyboard.press("Escape")
    page.open_screen("History")
    assert not checks.problems, "\n".join(checks.problems)

    page.evaluate(FLAWS)
    checks.check("Flawed")
    for flaw in ("button-name", "“Faint”::placeholder", "dark: color-contrast", "cut off: p"):
        assert any(flaw in problem for problem in checks.problems), flaw
