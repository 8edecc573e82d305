"""The Search screen, by keyboard: from a concept's link to a change and its undo."""

import re

from playwright.sync_api import expect

from db.curation import actions

SEIZURES = "MESH:D012640"


def test_hits_are_changed_after_a_preview(sample, server, page, save, stored_mention):
    save(sample, "concept_note", "D003693", text="Only *acute* confusion.")
    server.start()
    page.goto(f"/search?corpus=sample&concept={SEIZURES}")
    hits, summary = page.locator(".st-key-hits .excerpt"), page.get_by_role("status").first
    expect(hits.first).to_contain_text(f"Disease · Seizures ({SEIZURES}) · imported")
    page.wait_until_drawn()
    total = hits.count()
    expect(page.get_by_role("checkbox", name="Include the hit")).to_have_count(total)
    page.keyboard.press("j")
    page.keyboard.press("Space")
    expect(page.get_by_text(f"{total - 1} hits ticked")).to_be_visible()
    page.wait_until_drawn()
    page.keyboard.press("l")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("textbox", name="Link to")).to_be_focused()
    page.keyboard.type("delirium")
    page.keyboard.press("Enter")
    expect(dialog.locator(".notice").first).to_contain_text("Only *acute* confusion.")
    offer = dialog.get_by_text(re.compile(r"Relink \d+ mentions .* to Delirium"))
    changed = int(offer.inner_text().split()[1])
    expect(dialog.locator("table")).to_be_visible()
    before = sample.database.query(actions.last_id)
    for _ in range(2):
        page.keyboard.press("Alt+Enter")
    expect(page.notice(f"Relinked {changed} mentions")).to_be_visible()
    expect(hits).to_have_count(total - changed)
    assert sample.database.query(actions.last_id) == before + 1
    page.wait_until_drawn()
    page.keyboard.press("z")
    expect(hits).to_have_count(total)

    page.get_by_role("textbox", name="Concept").fill("")
    page.get_by_role("textbox", name="Words").fill("Patients")
    page.keyboard.press("Enter")
    expect(summary).to_contain_text("unmarked")
    assert "words=Patients" in page.url
    with page.expect_download() as download:
        page.press_button("Download all")
    rows = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert len(rows) == 1 + int(summary.inner_text().split()[0])
