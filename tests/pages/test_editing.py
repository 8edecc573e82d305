"""Editing mentions, scopes, notes, the concept card and conflicts, in Review."""

import psutil
from playwright.sync_api import expect

from core.corpus.documents import Collection, Document, Segment
from core.formats.corpora.corpus_files import write_corpus_file
from tests.support.browsers import in_each_browser

TEXT = "😀 Cafe\u0301 test\r\n🧪 severe renal and hepatic failure after aspirin."


@in_each_browser
def test_selected_words_become_a_mention_whose_edges_and_type_can_change(
    sample, server, page, cli, tmp_path, stored_mentions
):
    def shapes():
        page.wait_until_saved()
        curated = [mention.curated for mention in stored_mentions(sample, "a") if mention.is_entity]
        return [(m.type, [TEXT[start:end] for start, end in m.fragments]) for m in curated]

    texts = {"a": TEXT, "b": "Ear pain, pains, back pain; rash."}
    raw = [Document(name, (Segment(0, text, {}),)) for name, text in texts.items()]
    write_corpus_file(tmp_path / "a.json", Collection(), raw)
    cli("corpus", "import", tmp_path / "a.json", "--name", "sample")
    server.start()
    page.goto("/review?corpus=sample&document=a")
    expect(page.get_by_text("This document has no mentions")).to_be_visible()
    page.select_words("renal")
    page.press_button("Disease")
    expect(page.current_mention()).to_have_text("renal")
    page.select_words("failure")
    page.keyboard.press("f")
    assert shapes() == [("Disease", ["renal", "failure"])]
    expect(page.locator(".prediction")).to_contain_text("Renal Insufficiency")
    page.keyboard.type("[]}t")
    expect(page.locator(".panel header p")).to_contain_text("Chemical")
    assert shapes() == [("Chemical", ["severe renal", "failure"])]
    page.select_words("aspirin")
    page.keyboard.type("ma")
    expect(page.locator(".misses")).to_be_visible()
    page.keyboard.press("d")
    expect(page.locator(".toolbar .name")).to_have_text("S01")
    assert shapes() == [("Chemical", ["aspirin"])]
    page.keyboard.type("zzzzzzzzz")
    expect(page.get_by_text("This document has no mentions")).to_be_visible()
    assert shapes() == []

    page.get_by_role("searchbox", name="Find documents").fill("back pain; rash")
    page.locator(".item", has_text="Ear pain").click()
    expect(page.locator(".toolbar .name")).to_have_text("b")
    page.select_words("pain")
    page.keyboard.press("e")
    expect(page.locator(".spread")).to_contain_text("Offered in 2 more places in the same document")
    page.keyboard.type("njx")
    expect(page.locator(".spread")).to_contain_text("Withdrew 1 undecided repeat")
    expect(page.locator(".misses")).to_be_visible()
    page.keyboard.press("h")
    expect(page.locator(".misses")).to_have_count(0)
    page.wait_until_saved()
    stored = [(m.is_entity, m.is_decided) for m in stored_mentions(sample, "b") if m.exists]
    assert stored == [(True, True), (True, False), (False, True)]


def test_scopes_notes_cards_help_and_history(sample, server, page, stored_mention):
    first = stored_mention(sample, "S21", "funny turns")
    server.start()
    page.open_workbench(f"/review?corpus=sample&document=S21&mention={first.id}")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Not an entity")
    page.keyboard.type("x?rrsseizres\n")
    expect(page.locator("mark.decided").first).to_have_text("funny turns")
    page.wait_until_saved()
    here, there = (stored_mention(sample, name, "funny turns") for name in ("S21", "S22"))
    assert here.label.link == there.label.link == ("MESH:D012640",)
    assert (here.decided.bulk, there.decided.bulk) == (False, True)

    page.locator("mark.decided").first.click()
    page.keyboard.press("v")
    card = page.get_by_role("dialog", name="Concept")
    expect(card).to_contain_text("“funny turns”")
    expect(card.get_by_role("link", name="Open at")).to_have_attribute(
        "href", "https://meshb.nlm.nih.gov/record/ui?ui=D012640"
    )
    page.keyboard.press("Escape")
    page.keyboard.type("ru<b>lay</b> *term*\nx")
    expect(page.locator("mark.removed")).to_have_count(1)
    page.wait_until_saved()

    page.open_screen("History")
    row = page.locator("[class*=st-key-action-]", has_text="Chose Seizures (MESH:D012640)")
    expect(page.get_by_text("Was unsure of “funny turns”: <b>lay</b> *term*")).to_be_visible()
    row.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert stored_mention(sample, "S22", "funny turns").decided is None
    assert stored_mention(sample, "S21", "funny turns").unsure


def test_a_save_on_a_stale_view_waits_as_a_conflict_through_a_reload(
    sample, server, page, stored_mentions, save
):
    server.start()
    page.open_workbench()
    first, second = stored_mentions(sample, "S01")[:2]
    # A tab that is hidden doesn't ask for changes.
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    expect(page.locator(".suggestions .option").first).to_be_visible()
    for tab in (first, second):
        save(sample, "choose", tab.id, curator="bo", link=["X:1"])
    page.keyboard.type("nn", delay=300)
    expect(page.locator(".conflict")).to_have_count(2)
    page.reload()
    expect(page.locator(".conflict").first).to_contain_text("bo saved meanwhile: X:1")
    page.press_button("Keep theirs")
    page.press_button("Use mine")
    page.wait_until_saved()
    expect(page.locator(".conflict")).to_have_count(0)
    decided = [mention.decided for mention in stored_mentions(sample, "S01")[:2]]
    assert [(d.curator, d.decision.label.link) for d in decided] == [("bo", ("X:1",)), ("ada", ())]


def test_text_typed_behind_a_slow_edit_reaches_its_field_or_does_nothing(
    sample, server, page, wait_until, stored_mentions
):
    server.start()
    page.open_workbench()
    # The first edit opens the linker, which on a busy machine may take longer than keys wait.
    page.keyboard.press("t")
    page.wait_until_saved()
    process = psutil.Process(server.process.pid)
    process.suspend()
    page.keyboard.type("tuAsk Bo, and then decide?\n")
    process.resume()
    wait_until(lambda: page.wait_for_timeout(50) or stored_mentions(sample, "S01")[0].unsure)
    assert stored_mentions(sample, "S01")[0].unsure.decision.note == "Ask Bo, and then decide?"
    page.wait_until_saved()

    process.suspend()
    page.keyboard.type("ts")
    dropped = page.get_by_text("Your last keys weren't used")
    wait_until(lambda: page.keyboard.type("an", delay=100) or dropped.count())
    process.resume()
    page.keyboard.type("and kidney toxicity", delay=100)
    page.wait_until_saved()
    assert not any(mention.decided for mention in stored_mentions(sample, "S01"))
