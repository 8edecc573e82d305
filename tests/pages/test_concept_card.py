"""Browsing a concept's parents and children, and choosing among them."""

from playwright.sync_api import expect

from workflows.synonymy.verdicts import additions_to
from workflows.vocabularies.vocabularies import get_vocabulary

TREE = (
    "id\tname\tparents\nX:0\tAll\t\nX:1\tDisease\tX:0\nX:2\tFever\tX:1\nX:3\tLeft\tX:0\n"
    + "".join(f"Y:{n}\tKind <b>{n:03}</b>\tX:2\n" for n in range(300))
)


def test_the_keys_walk_the_hierarchy_and_choose_within_the_branches(
    workspace, server, page, cli, file, corpus_file, stored_mentions
):
    def press(key, highlighted):
        page.keyboard.press(key)
        expect(page.locator(".tree:not(.stale) [aria-selected=true]")).to_contain_text(highlighted)

    cli("vocab", "import", file("v.tsv", TREE), "--name", "v", "--type=Disease", "--branch=X:1")
    cli("corpus", "import", corpus_file({"1": "A [fever|X:2] came."}), "--name", "c")
    server.start()
    page.goto("/review?corpus=c")
    expect(page.locator(".panel:visible")).to_contain_text("Fever")
    press("v", "Fever")
    press("ArrowUp", "Disease")
    press("ArrowRight", "Disease")
    press("ArrowUp", "All")
    page.keyboard.press("a")
    page.keyboard.press("a")
    expect(page.locator(".obstacle")).to_contain_text("outside the branches in use")
    press("ArrowLeft", "Disease")
    expect(page.locator(".tree")).to_contain_text("Children · 300")
    page.keyboard.press("s")
    page.keyboard.type("kind 271")
    expect(page.locator(".tree:not(.stale)")).to_contain_text("Children · 1 of 300")
    press("Enter", "Kind <b>271</b>")
    page.keyboard.press("a")
    expect(page.locator(".concept-card")).to_be_hidden()
    page.wait_until_saved()
    assert [mention.label.link for mention in stored_mentions(workspace, "1", "c")] == [("Y:271",)]

    # Disease has one child, so its filter is hidden. No key waits for the server here.
    page.goto("/review?corpus=c&document=1")
    page.get_by_text("fever", exact=True).first.click()
    for key in ("v", "ArrowUp", "ArrowRight", "ArrowUp", "ArrowRight", "s", *"axn"):
        page.keyboard.press(key)
    expect(page.locator(".tree:not(.stale)")).to_contain_text("Children · 0 of 1")
    for key in ("Enter", "a"):
        page.keyboard.press(key)
    expect(page.locator(".concept-card")).to_be_hidden()
    page.wait_until_saved()
    assert [mention.label.link for mention in stored_mentions(workspace, "1", "c")] == [("X:1",)]

    page.goto("/synonyms?vocabulary=v&term=fevers")
    expect(page.locator(".suggestion").first).to_contain_text("Fever")
    press("v", "Fever")
    page.keyboard.press("PageDown")
    expect(page.locator(".tree:not(.stale)")).not_to_contain_text("Y:0")
    chosen = page.locator(".tree [aria-selected=true] .id").text_content()
    page.keyboard.type("aa")
    expect(page.locator(".card.decision")).to_contain_text("Same · ada")
    (verdict,) = additions_to(workspace, get_vocabulary(workspace, "v")).verdicts
    assert (verdict.term, verdict.concept) == ("fevers", chosen)
