"""A double click on a button that writes acts once, though its second click meets the next item."""

import re
import time

from playwright.sync_api import expect
from sqlalchemy import func, select

from db import schema
from tests.support.inputs import SAMPLE
from workflows.corpora.corpora import get_corpus
from workflows.jobs.queue import open_jobs
from workflows.models.models import list_models

# Too slow for the guard to know the second click by its time alone.
_LEAST_GAP_SECONDS = 0.26
_DIALOG_MS = 450


class Mouse:
    """A button's rows are counted as late as can be, so that a slow second one is found too."""

    def __init__(self, page, workspace, wait_until):
        self._page, self._workspace, self._wait_until = page, workspace, wait_until
        self._expected, self._last = {}, None

    def double_click(self, name, within=None, *, has_acted):
        """Click again once the first click has acted, and the screen has moved on."""
        page = self._page
        button = (within or page).get_by_role("button", name=name).filter(visible=True).first
        expect(button).to_be_enabled()
        page.wait_until_drawn()
        if page.get_by_test_id("stDialog").count():
            # A dialog's content arrives after its button, and moves it.
            page.wait_for_timeout(_DIALOG_MS)
        # Without a move, the guard would take this click for part of the last double click.
        page.mouse.move(0, 0)
        button.click()
        second_at = time.monotonic() + _LEAST_GAP_SECONDS
        self._wait_until(lambda: page.wait_for_timeout(10) or has_acted())
        self._settle()
        page.wait_for_timeout(max(1000 * (second_at - time.monotonic()), 0))
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        self._settle()

    def adds_one(self, table, name, within=None):
        self.check()
        before = self._count(table)
        self._expected = {table: before + 1}
        self.double_click(name, within, has_acted=lambda: self._count(table) > before)
        assert self._page.get_by_role("alert").all_text_contents() == [], name
        self._last = name

    def check(self):
        """Check the last button's rows. Call it before the test writes any of its own."""
        for table, count in self._expected.items():
            assert self._count(table) == count, self._last
        self._expected = {}

    def _settle(self):
        self._page.wait_until_drawn()
        if self._page.locator(".saved").count():
            self._page.wait_until_saved()

    def acts_once(self, name, within=None):
        self.adds_one(schema.actions, name, within)

    def queues_once(self, name):
        self.adds_one(schema.jobs, name)

    def _count(self, table):
        query = select(func.count()).select_from(table)
        if table is schema.jobs:
            # A page starts this one unasked, after a vocabulary's import.
            query = query.where(table.c.kind != "prepare")
        with self._workspace.database.read() as connection:
            return connection.scalar(query)


def starting(words):
    return re.compile(f"^{words}")


def test_each_button_that_writes_acts_once(
    sample, server, page, cli, file, corpus_file, wait_until, save, stored_mentions
):
    texts = {str(n): f"Case {n}: [fits|D012640|D003371], [asthma|D001249]." for n in range(3)}
    texts |= {f"odd{n}": f"Odd {n}: [asthma|D00337{n}]." for n in (1, 2)}
    cli("corpus", "import", corpus_file(texts), "--name", "c", "--vocab", "sample-diseases")
    terms = file("terms.txt", "\n".join(f"ringing ears {n}" for n in range(8)))
    cli("synonyms", "queue", terms, "--vocab", "sample-diseases")
    for name in ("second", "third"):
        cli("model", "import", corpus_file(texts), "--corpus", "c", "--name", name)
    server.start()
    page.set_viewport_size({"width": 1440, "height": 2000})
    mouse = Mouse(page, sample, wait_until)
    click_through_workbench(page, mouse)
    click_through_synonyms(page, mouse)
    click_through_audit(page, mouse)
    click_through_team(page, mouse, sample, save, stored_mentions)
    click_through_training(page, mouse, sample, wait_until)
    click_through_data(page, mouse, file)


def click_through_workbench(page, mouse):
    page.open_workbench()
    panel = page.locator(".panel")
    for name in ("Accept", "Keep", "No concept", "Not an entity", "1 "):
        mouse.acts_once(starting(name), panel)
    mouse.acts_once(starting("Undo"))
    mouse.acts_once("Done, next")
    page.open_workbench("/review?corpus=sample&document=S01")
    mouse.acts_once("Reopen")
    page.open_screen("Composites")
    mouse.acts_once("Save parts")
    mouse.acts_once("One entity that needs several ids")
    page.press_button("Relabel the unlabeled in bulk")
    mouse.acts_once(re.compile(r"Relabel \d"))
    mouse.acts_once("Undo bulk relabelling")
    page.open_screen("Queue")
    expect(page.current_mention()).to_be_visible()
    mouse.acts_once(starting("Accept"), panel)
    page.press_button("Accept in bulk")
    mouse.acts_once(re.compile(r"Accept \d+ predictions"))
    expect(page.get_by_text(re.compile(r"✓ Accepted \d+ predictions"))).to_be_visible()
    page.open_screen("History")
    mouse.acts_once("Undo")
    mouse.acts_once("Restore")


def click_through_synonyms(page, mouse):
    page.goto("/synonyms?vocabulary=sample-diseases")
    for name in (
        "Same",
        "Not the same",
        "Concept is broader",
        "Concept is narrower",
        "New concept",
        "Unsure",
    ):
        expect(page.locator(".suggestion").first).to_be_visible()
        mouse.acts_once(starting(name), page.locator(".choices"))


def click_through_audit(page, mouse):
    page.goto("/audit?corpus=c")
    mouse.acts_once(re.compile("Fix$"))
    mouse.acts_once("Undo")
    mouse.acts_once("Keep")
    page.press_button("Unlabeled composite")
    page.press_button("Fix in bulk")
    mouse.acts_once(re.compile(r"Make \d changes"))


def click_through_team(page, mouse, workspace, save, stored_mentions):
    mouse.check()
    save(workspace, "no_concept", stored_mentions(workspace, "0", "c")[1].id, "di", corpus="c")
    page.goto("/team?corpus=c")
    for how, names in (("Each to two, blind", ("bo", "cy")), ("Each to one person", ("bo",))):
        page.wait_until_drawn()
        page.get_by_role("combobox", name="How").click()
        page.get_by_role("option", name=how, exact=True).click()
        for name in names:
            page.get_by_role("combobox", name="Assign to").fill(name)
            page.get_by_role("option", name=name).first.click()
        page.keyboard.press("Escape")
        page.get_by_label("At most").fill("1")
        mouse.acts_once(re.compile("^Assign$"))
        expect(page.notice("Assigned 1 document")).to_be_visible()
    mouse.check()
    for name in ("bo", "cy"):
        for mention in stored_mentions(workspace, "0", "c"):
            save(workspace, "choose", mention.id, name, corpus="c", link=[f"X:{name}"])
    page.reload()
    mouse.acts_once("Take unfinished documents back")
    page.goto("/team?corpus=c&view=adjudication")
    mouse.acts_once("Take")
    mouse.acts_once("Keep")
    mouse.acts_once("Finish this document")


def click_through_training(page, mouse, workspace, wait_until):
    page.goto("/training?corpus=c")
    shown = page.get_by_role("combobox", name="Version").input_value()
    active = get_corpus(workspace, "c").active_model
    mouse.double_click(
        "Make active", has_acted=lambda: get_corpus(workspace, "c").active_model != active
    )
    wait_until(lambda: not open_jobs(workspace))
    assert shown.startswith(f"v{get_corpus(workspace, 'c').active_model} ")
    page.reload()
    page.press_button("Delete")
    mouse.double_click("Delete for good", has_acted=lambda: len(list_models(workspace)) < 3)
    with workspace.lock("training"):
        mouse.queues_once(re.compile("^Train$"))
        mouse.double_click("Cancel", has_acted=lambda: not open_jobs(workspace))
    assert len(list_models(workspace)) == 2


def click_through_data(page, mouse, file):
    page.goto("/add")
    page.upload("documents", file("notes.txt", "A cough."))
    mouse.queues_once("Import documents")
    expect(page.notice("added 1 document")).to_be_visible()
    page.upload("vocabulary", file("signs.tsv", "id\tname\nX:1\tCough\n"))
    page.choose("Entity types that it serves", "Disease")
    page.keyboard.press("Escape")
    mouse.queues_once("Import vocabulary")
    expect(page.notice("signs holds 1 concept")).to_be_visible()
    page.open_screen("Data")
    mouse.queues_once("Find mentions")
    expect(page.locator(".st-key-find-mentions .notice.success")).to_be_visible()
    mouse.check()


def test_make_active_never_falls_on_another_version(sample, server, page, cli):
    for name in ("second", "third"):
        cli("model", "import", SAMPLE / "test.bioc.xml", "--corpus", "sample", "--name", name)
    server.start()
    page.goto("/training?corpus=sample")
    expect(page.get_by_role("combobox", name="Version")).to_have_value(starting("v3"))
    page.wait_until_drawn()
    cli("prune", "--model", "v3", "--yes")
    page.press_button("Make active")
    expect(page.get_by_role("alert")).to_contain_text("no model version 3")
    assert get_corpus(sample, "sample").active_model == 1
