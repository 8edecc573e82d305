"""A vocabulary editor's day, on the sample."""

import re

from playwright.sync_api import expect

from core.curation.teams import Person, TeamRole
from core.synonymy.additions import TermRelation
from db.curation.actions import Actor
from workflows.synonymy.pair_verdicts import judge_pair, judged_pairs
from workflows.synonymy.verdicts import VerdictRequest, additions_to
from workflows.vocabularies.vocabularies import get_vocabulary

BOB = Person("bob", TeamRole.CURATOR)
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
    ranking = page.locator(".suggestion").all_text_contents()
    page.keyboard.press("x")
    page.wait_until_saved()
    page.reload()
    expect(page.locator(".saved")).to_be_visible()
    look_up(page, "loss of hearing <b>*x*</b>")
    expect(page.locator(".suggestion", has_text="MESH:D034381")).to_have_count(0)
    page.keyboard.press("z")
    expect(page.locator(".footer")).to_contain_text("perhaps a new concept")
    expect(page.locator(".suggestion")).to_have_text(ranking)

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

    look_up(page, "zebra fever")
    page.locator(".card.decision").get_by_role("button", name="Undo").click()
    expect(page.locator(".note.error")).to_contain_text("is in use, by 1 term (“stripes”)")
    expect(page.locator(".card.decision")).to_contain_text("New concept · ada")

    page.press_button("Compare two terms")
    page.get_by_label("First term").fill("Heart attacks")
    page.get_by_label("Second term").fill("myocardial infarction")
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.notice("Synonyms:")).to_contain_text("names of one concept")
    page.keyboard.press("Escape")
    page.press_button("Export")
    with page.expect_download() as download:
        page.press_button("Mappings, as SSSOM")
    assert f"stripes\tskos:exactMatch\t\t{made.concept}" in download.value.path().read_text()


def test_duplicates_are_found_judged_and_merged_in_the_export(
    workspace, server, page, cli, file, read_vocabulary
):
    def said():
        page.wait_until_saved()
        pairs = judged_pairs(workspace, get_vocabulary(workspace, "v"))
        return {verdict.pair: verdict.relation for verdict in pairs.verdicts}

    rows = "X:1\tRenal tumour\nX:2\tTumors, Renal\nX:3\tHearing loss\nX:4\tLoss of hearing\n"
    cli("vocab", "import", file("v.tsv", f"id\tname\n{rows}"), "--name", "v")
    server.start()
    page.goto("/synonyms?vocabulary=v")
    expect(page.locator(".workbench")).to_be_visible()
    page.wait_until_drawn()
    page.press_button("Find duplicates")
    expect(page.get_by_role("button", name="Open 2")).to_be_visible()
    expect(page.locator(".pair .id")).to_have_count(2)
    assert re.search(r"queue=\d", page.evaluate("location.search"))
    left, right = page.locator(".pair .id").all_text_contents()
    others = tuple(sorted({"X:1", "X:2", "X:3", "X:4"} - {left, right}))
    page.keyboard.type("nfax")
    expect(page.locator(".reader")).to_contain_text("Every pair has a verdict")
    assert said() == {(right, left): "same", others: "different"}
    page.reload()
    expect(page.get_by_role("button", name="Done 2")).to_be_visible()
    page.keyboard.press("z")
    expect(page.locator(".pair .id")).to_have_text(list(others))
    assert said() == {(right, left): "same"}

    theirs = VerdictRequest("v", "Loss", TermRelation.BROADER, *others)
    workspace.database.apply(judge_pair, Actor(BOB), theirs)
    page.keyboard.press("b")
    first, second = (rf"[\w, ]+ \({concept}\)" for concept in others)
    expect(page.locator(".notices")).to_have_text(
        re.compile(
            f"^Conflict on a pair. bob saved meanwhile: {first} is broader than {second}. "
            f"Yours isn't saved: {second} is broader than {first}.Keep theirsUse mine$"
        )
    )

    page.press_button("Export")
    page.get_by_text("Merge the concepts").click()
    with page.expect_download() as download:
        page.press_button("Export the vocabulary")
    expect(page.notice("Wrote 3 concepts")).to_be_visible()
    exported = {concept.id: concept for concept in read_vocabulary(download.value.path())}
    assert exported[right].replaced_by == (left,)


def test_a_colleagues_verdict_is_a_conflict_to_settle(sample, server, page, save_verdict):
    def colleague_says(relation, text):
        save_verdict(sample, relation, text, vocabulary="sample-diseases", person=BOB)

    def said():
        return [(verdict.curator, verdict.relation) for verdict in verdicts(sample)]

    server.start()
    page.goto(LINK)
    expect(page.locator(".panel")).to_contain_text("Ranked by")
    look_up(page, "loss of hearing")
    colleague_says("new", "loss of hearing")
    page.keyboard.press("a")
    expect(page.locator(".conflict")).to_contain_text(
        "bob saved meanwhile: a new concept. Yours isn't saved: same as Hearing Loss."
    )
    page.press_button("Keep theirs")
    expect(page.locator(".card.decision")).to_contain_text("New concept · bob")

    look_up(page, "failing kidneys")
    colleague_says("unsure", "failing kidneys")
    page.keyboard.press("a")
    expect(page.locator(".conflict")).to_be_visible()
    page.reload()
    page.press_button("Use mine")
    page.wait_until_saved()
    assert said() == [("bob", "new"), ("ada", "same")]

    look_up(page, "loss of hearing")
    page.keyboard.press("u")
    expect(page.locator(".notices")).to_contain_text("takes the place of bob's verdict")
    assert said() == [("ada", "same"), ("ada", "unsure")]


def test_fast_keys_on_an_uploaded_list_survive_a_killed_server(sample, server, page, file):
    terms = [f"kidney trouble {number}" for number in range(25)]
    server.start()
    page.goto(LINK)
    expect(page.locator(".workbench")).to_be_visible()
    page.wait_until_drawn()
    page.press_button("Add terms")
    page.locator("input[type=file]").set_input_files(file("terms.txt", "\n".join(terms)))
    page.press_button("Queue these terms")
    expect(page.notice("has 25 terms")).to_be_visible()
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
    assert [(verdict.term, verdict.relation) for verdict in verdicts(sample)] == expected

    page.keyboard.press("u")
    page.get_by_label("Queue").select_option("mentions")
    expect(term(page)).not_to_contain_text("kidney trouble")
    page.keyboard.press("z")
    expect(term(page)).to_have_text(order[20])
    page.keyboard.press("n")
    expect(page.locator(".card.decision")).to_contain_text("New concept · ada")
    assert [(v.term, v.relation) for v in verdicts(sample)[20:]] == [(order[20], "new")]


def test_a_click_trains_ubert_and_review_shows_its_suggestions(sample, server, new_page, cli, file):
    def scores_by_command(text):
        suggested = cli("synonyms", "suggest", text, "--vocab=sample-diseases", "--json").json
        return [(concept["id"], concept["score"]) for concept in suggested[:3]]

    cli("synonyms", "queue", file("t.txt", "weak kidneys\nbad ears"), "--vocab=sample-diseases")
    server.start()
    page, left_open = new_page(), new_page()
    left_open.goto(LINK)
    expect(left_open.locator(".panel")).to_contain_text("Ranked by the untrained model")
    page.goto("/training")
    page.get_by_text("Judge synonyms").click()
    page.choose("Variant", "Nothing (UBERT-A)")
    page.get_by_text("Until I stop it").click()
    expect(page.get_by_placeholder("No limit")).to_be_disabled()
    page.wait_until_drawn()
    page.press_button("Train the synonym model")
    job = page.locator("[class*=st-key-job-]", has_text="Train UBERT-A")
    expect(job).to_contain_text("until you stop it")
    expect(job.get_by_role("progressbar")).to_have_count(0)
    page.press_button("Stop and keep it")
    expect(page.notice("is now active for sample-diseases")).to_be_visible()
    expect(page.get_by_text("v2 is active. ")).to_contain_text("UBERT adds")
    expect(page.get_by_text("Go on from v2")).to_be_visible()
    page.open_screen("Synonyms")
    for tab in (page, left_open):
        expect(tab.locator(".panel")).to_contain_text("Ranked by v2, an ensemble with UBERT-A")
        expect(tab.locator(".footer")).to_contain_text("perhaps a new concept")
        for row, (concept, score) in enumerate(scores_by_command(term(tab).inner_text().strip())):
            shown = tab.locator(".suggestion").nth(row)
            expect(shown).to_contain_text(concept)
            percent = float(shown.locator(".confidence").inner_text().strip("<>%"))
            assert abs(percent - 100 * score) <= 1
    left_open.close()
    page.keyboard.press("a")
    page.wait_until_saved()
    assert [verdict.relation for verdict in verdicts(sample)] == ["same"]

    page.open_screen("Review")
    page.locator("mark[data-badge^=D]").first.click()
    expect(page.locator(".suggestions h4")).to_contain_text("v2")
    page.locator(".suggestions .option").first.click()
    expect(page.locator(".toolbar")).to_contain_text("1 of")
