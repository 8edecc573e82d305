"""The Queue: fast keys on cards, ticks, filters and bulk accept."""

import re

from playwright.sync_api import expect

from db.corpora import mentions
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.card_queue import card_queue


def decided(workspace):
    corpus = get_corpus(workspace, "sample")
    with workspace.database.read() as connection:
        stored = mentions.all_of_corpus(connection, corpus.id)
    return {mention.id: mention.decided for mention in stored if mention.decided}


def test_twenty_fast_keys_decide_the_cards_that_were_shown(sample, server, page):
    server.start()
    page.open_workbench("/queue?corpus=sample")
    page.evaluate("""() => {
      window.shown = [];
      const rows = () => window.curalink.workbench.reader.querySelectorAll(".member");
      const note = () => shown.push([...rows()].map((row) => Number(row.dataset.mention)));
      addEventListener("keydown", note, { capture: true });
    }""")
    keys = "aanaxannaaxaaananana"
    page.keyboard.type(keys, delay=30)
    page.wait_until_saved()
    verdicts = {"a": "accept", "n": "no_concept", "x": "not_entity"}
    shown = page.evaluate("shown")
    assert len({tuple(ids) for ids in shown}) == len(keys)
    assert {key: decided.decision.verdict for key, decided in decided(sample).items()} == {
        mention: verdicts[key] for key, card in zip(keys, shown, strict=True) for mention in card
    }


def test_ticks_filters_undo_and_a_reload(sample, server, page):
    card = max(
        card_queue(sample, ADA, get_corpus(sample, "sample")).cards, key=lambda c: len(c.members)
    )
    server.start()
    page.open_workbench("/queue?corpus=sample")
    page.get_by_role("searchbox", name="Concept").fill(card.link[0])
    page.keyboard.press("Enter")
    page.locator(".item", has_text=f"×{len(card.members)}").first.click()
    expect(page.tab).to_have_url(re.compile("concept="))
    expect(page.locator(".member")).to_have_count(len(card.members))
    for key in ("ArrowDown", "ArrowDown", "Space"):
        page.keyboard.press(key)
    expect(page.tab).to_have_url(re.compile(f"mention={card.members[0].mention}"))
    page.reload()
    expect(page.locator(".member [aria-checked=false]")).to_have_count(1)
    page.keyboard.press("a")
    expect(page.locator(".member")).to_have_count(1)
    left_out = int(page.locator(".member").get_attribute("data-mention"))
    page.keyboard.press("x")
    page.wait_until_saved()
    assert {key: decided.decision.verdict for key, decided in decided(sample).items()} == {
        member.mention: "not_entity" if member.mention == left_out else "accept"
        for member in card.members
    }
    page.keyboard.type("zz")
    expect(page.locator(".member")).to_have_count(len(card.members))
    page.wait_until_saved()
    assert decided(sample) == {}


def test_bulk_accept_shows_a_sample_and_one_key_undoes_it(sample, server, page, wait_until):
    server.start()
    page.open_workbench("/queue?corpus=sample")
    page.press_button("Accept in bulk")
    dialog = page.get_by_test_id("stDialog")
    expect(dialog.locator("mark").first).to_be_visible()
    button = dialog.get_by_role("button", name=re.compile(r"Accept \d+ predictions"))
    count = int(button.inner_text().split()[1])
    button.click()
    expect(page.locator(".progress")).to_contain_text(f"{count} of")
    expect(dialog).to_be_hidden()
    assert [decision.bulk for decision in decided(sample).values()] == [True] * count
    expect(page.current_mention()).to_be_visible()
    page.keyboard.press("z")
    wait_until(lambda: page.wait_for_timeout(50) or not decided(sample))
