"""A vocabulary editor's day, on the sample."""

from playwright.sync_api import expect

from tests.browser.steps import choose, go_to, notice, press, wait_until_saved
from workflows.synonym_verdicts import additions_to
from workflows.vocabularies import get_vocabulary

LINK = "/synonyms?vocabulary=sample-diseases"


def verdicts(workspace):
    return additions_to(workspace, get_vocabulary(workspace, "sample-diseases")).verdicts


def term(page):
    return page.locator(".term h3")


def look_up(page, text):
    page.keyboard.press("l")
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(term(page)).to_contain_text(text)
    expect(page.locator(".footer")).to_contain_text("perhaps a new concept")


def test_look_up_judge_undo_and_export(sample, server, page):
    server.start()
    page.goto(LINK)
    expect(page.locator(".panel")).to_contain_text("Ranked by the untrained model")
    look_up(page, "loss of hearing <b>*x*</b>")
    best = page.locator(".suggestion").first
    expect(best).to_contain_text("Hearing Loss")
    page.keyboard.press("x")
    wait_until_saved(page)
    page.reload()
    expect(page.locator(".saved")).to_be_visible()
    look_up(page, "loss of hearing <b>*x*</b>")
    expect(page.locator(".suggestion", has_text="MESH:D034381")).to_have_count(0)
    page.keyboard.press("z")
    expect(page.locator(".suggestion", has_text="MESH:D034381")).to_have_count(1)

    look_up(page, "zebra fever")
    page.keyboard.press("n")
    look_up(page, "stripes")
    page.keyboard.press("s")
    page.keyboard.type("zebra fev")
    page.keyboard.press("Enter")
    page.keyboard.press("a")
    expect(page.locator(".card.decision")).to_contain_text("Same · ada")
    made, accepted = verdicts(sample)
    assert (made.relation, accepted.term, accepted.concept) == ("new", "stripes", made.concept)

    press(page, "Compare two terms")
    page.get_by_label("First term").fill("Hearing losses")
    page.get_by_label("Second term").fill("hearing loss")
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(notice(page, "Synonyms:")).to_contain_text("names Hearing Loss")
    page.keyboard.press("Escape")
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Mappings, as SSSOM")
    assert f"stripes\tskos:exactMatch\t\t{made.concept}" in download.value.path().read_text()


def test_fast_keys_on_an_uploaded_list_survive_a_killed_server(sample, server, page, file):
    terms = [f"kidney trouble {number}" for number in range(25)]
    server.start()
    page.goto(LINK)
    press(page, "Add terms")
    page.locator("input[type=file]").set_input_files(file("terms.txt", "\n".join(terms)))
    press(page, "Queue these terms")
    expect(notice(page, "has 25 terms")).to_be_visible()
    page.keyboard.press("Escape")
    expect(term(page)).to_contain_text("kidney trouble")
    order = page.locator(".item .clamp").all_text_contents()
    keys = {"a": "same", "b": "broader", "w": "narrower", "n": "new", "u": "unsure"}
    page.keyboard.type("".join(keys) * 2, delay=30)
    server.kill()
    page.keyboard.type("".join(keys) * 2, delay=30)
    server.start()
    page.reload()
    expect(page.get_by_role("button", name="Done 20")).to_be_visible()
    expected = list(zip(order, [*keys.values()] * 4, strict=False))
    assert [(each.term, each.relation) for each in verdicts(sample)] == expected

    page.keyboard.press("u")
    page.get_by_label("Queue").select_option("mentions")
    expect(term(page)).not_to_contain_text("kidney trouble")
    page.keyboard.press("z")
    expect(term(page)).to_have_text(order[20])
    page.keyboard.press("n")
    expect(page.locator(".card.decision")).to_contain_text("New concept · ada")
    assert [(v.term, v.relation) for v in verdicts(sample)[20:]] == [(order[20], "new")]


def test_a_click_trains_ubert_and_review_shows_its_suggestions(sample, server, page):
    server.start()
    page.goto("/training")
    page.get_by_text("Synonymy (UBERT)").click()
    choose(page, "Variant", "A: from random weights")
    page.get_by_label("Minutes").fill("0.1")
    page.keyboard.press("Enter")
    press(page, "Train UBERT")
    expect(notice(page, "is now active for sample-diseases")).to_be_visible()
    go_to(page, "Synonyms")
    expect(page.locator(".panel")).to_contain_text("Ranked by v2, an ensemble with UBERT-A")
    page.keyboard.press("a")
    wait_until_saved(page)
    assert [each.relation for each in verdicts(sample)] == ["same"]

    go_to(page, "Review")
    page.locator("mark[data-badge^=D]").first.click()
    expect(page.locator(".suggestions h4")).to_contain_text("v2")
    page.locator(".suggestions .option").first.click()
    expect(page.locator(".toolbar")).to_contain_text("1 of")
