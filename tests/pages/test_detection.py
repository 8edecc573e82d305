"""From raw text to reviewed mentions, and another system's predictions."""

from playwright.sync_api import expect

from workflows.corpora.corpora import get_corpus


def test_mentions_are_found_by_a_click_and_then_by_another_system(
    sample, server, page, cli, corpus_file, stored_mentions
):
    text = "{} came with vision and hearing loss, and {}."
    vocabularies = ("--vocab", "sample-diseases")
    cli(
        "corpus",
        "import",
        corpus_file({"1": text.format("Seizures", "zorp")}),
        "--name",
        "raw",
        *vocabularies,
    )
    server.start()
    page.goto("/review?corpus=raw")
    # The workbench is drawn after the choice, and would close its list.
    expect(page.locator(".saved")).to_be_visible()
    page.choose("Nested mentions", "Find no nested mentions")
    page.press_button("Find mentions")
    expect(page.locator("mark").first).to_have_text("Seizures")
    expect(page.current_mention()).to_have_text("Seizures")
    expect(page.notice("no mentions yet")).to_have_count(0)
    page.keyboard.press("a")
    expect(page.locator(".prediction")).to_contain_text("“hearing loss”")
    page.wait_until_saved()
    assert get_corpus(sample, "raw").nested is False
    page.open_screen("Queue")
    expect(page.current_mention()).to_have_text("vision and hearing loss")

    page.open_screen("Add")
    theirs = corpus_file({"1": text.format("[Seizures|X:1]", "[zorp|X:2]")}, "raw_other.xml")
    page.upload("documents", theirs)
    page.choose("Their annotations are", "Another system's predictions")
    expect(page.get_by_role("button", name="Import predictions")).to_be_disabled()
    page.choose("They are for", "raw")
    page.press_button("Import predictions")
    expect(page.notice("It is now active in raw")).to_be_visible()
    page.open_screen("Review")
    expect(page.current_mention()).to_have_text("zorp")
    expect(page.locator(".prediction")).to_contain_text("Predicted by raw_other")
    assert stored_mentions(sample, "1", "raw")[0].label.link == ("MESH:D012640",)


def test_a_key_for_a_withdrawn_mention_decides_no_other(
    sample, server, page, cli, corpus_file, file, stored_mentions
):
    def detect_with(*names):
        rows = "".join(f"X:{name}\t{name}\n" for name in names)
        cli("vocab", "import", file("v.tsv", f"id\tname\n{rows}"), "--name", "v", "--type", "Sign")
        cli("corpus", "detect", "raw")

    cli("corpus", "import", corpus_file({"1": "Fever and rash."}), "--name", "raw")
    detect_with("Fever", "Rash")
    server.start()
    page.goto("/review?corpus=raw")
    expect(page.current_mention()).to_have_text("Fever")
    detect_with("Rash")
    expect(page.get_by_text("withdrew “Fever”")).to_be_visible()
    page.keyboard.press("n")
    page.keyboard.press("j")
    expect(page.current_mention()).to_have_text("rash")
    page.wait_until_saved()
    assert not any(mention.decided for mention in stored_mentions(sample, "1", "raw"))
