"""A corrected export is uploaded, previewed, applied and undone."""

from playwright.sync_api import expect

from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import history

STORED = "[Fever|X:1], [rash|X:1], [cough|X:1], [pain|X:1] and [gout|X:1]."
CORRECTED = "[Fever|X:2], [rash|X:2], [cough|X:2], [pain|X:2] and [gout|X:1]."


def test_only_what_was_shown_and_ticked_is_applied_once(
    workspace, server, page, cli, corpus_file, save, stored_mentions
):
    def links():
        return [mention.label.link[0] for mention in stored_mentions(workspace, "1", "my notes")]

    def choose(position):
        mention = stored_mentions(workspace, "1", "my notes")[position]
        save(workspace, "choose", mention.id, "bo", corpus="my notes", link=["X:3"])

    cli("corpus", "import", corpus_file({"1": STORED}), "--name", "my notes")
    choose(4)
    server.start()
    page.set_viewport_size({"width": 1440, "height": 2000})
    page.goto("/add")
    expect(page.get_by_role("heading", name="Add a trained model")).to_be_visible()
    page.wait_until_drawn()
    page.upload("documents", corpus_file({"1": CORRECTED}, "my_notes-train (1).xml"))
    expect(page.get_by_label("Corpus name")).to_have_value("my notes")
    page.wait_until_drawn()
    page.press_button("Add to the corpus")
    page.press_button("See the corrections")
    expect(page.get_by_text("offers 4 corrections: 4 relinked.")).to_be_visible()
    expect(page.get_by_text("Set apart: 1 change")).to_be_visible()
    page.wait_until_drawn()
    assert links() == ["X:1"] * 4 + ["X:3"]

    table = page.locator(".st-key-corrections-1").get_by_test_id("stDataFrame").first
    expect(table.locator("td", has_text="Fever").first).to_be_attached()
    table.click(position={"x": 40, "y": 52}, delay=100)
    apply = page.get_by_role("button", name="Apply 3 corrections")
    expect(apply).to_be_visible()
    page.wait_until_drawn()
    choose(3)
    apply.dblclick()
    expect(page.notice("Applied 2 corrections")).to_be_visible()
    expect(page.notice("Left out, as changed since the preview: 1")).to_be_visible()
    assert links() == ["X:1", "X:2", "X:2", "X:3", "X:3"]
    assert len(history(workspace, get_corpus(workspace, "my notes"), ADA).actions) == 3

    page.wait_until_drawn()
    page.press_button("Undo")
    expect(page.get_by_text("offers 3 corrections")).to_be_visible()
    assert links() == ["X:1"] * 3 + ["X:3"] * 2
    page.wait_until_drawn()
    page.get_by_text("before a decision, or before its undo (1)").click()
    page.press_button("Apply 3 corrections")
    expect(page.notice("Applied 3 corrections")).to_be_visible()
    assert links() == ["X:1", "X:2", "X:2", "X:3", "X:1"]
