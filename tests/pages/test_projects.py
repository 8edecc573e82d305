"""Attributes, relations, comments, notes and guidelines, by keyboard."""

import psutil
from playwright.sync_api import expect

from core.curation.teams import AssignmentMode
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import history
from workflows.teams.assign import assign

CASE = """\
a|t|No nausea after cisplatin, but seizures and hypertension.
a|a|
a\t3\t9\tnausea\tDisease\tD009325
a\t16\t25\tcisplatin\tChemical\tD002945
a\t31\t39\tseizures\tDisease\tD012640
a\t44\t56\thypertension\tDisease\tD006973
a\tCID\tD002945\tD012640\tNo
"""
RULE = "HLA-B*57:01 and CYP2D6*4*5 <b>stay</b>"


def test_what_the_screens_say_is_what_is_stored(
    sample, server, page, cli, file, save, stored_mentions, stored_relations
):
    def related():
        page.wait_until_saved()
        statements = (relation.statement for relation in stored_relations(sample, "a", "c"))
        return [(said.ends[1].concept, *said.values.values()) for said in statements]

    cli("corpus", "import", file("a.txt", CASE), "--name", "c", "--vocab", "sample-diseases")
    server.start()
    page.goto("/guidelines?corpus=c")
    page.locator("textarea").fill(f"# Genes\n{RULE}")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".guidelines p")).to_have_text(RULE)

    page.open_workbench("/review?corpus=c")
    expect(page.locator(".cue")).to_contain_text("Negated?")
    page.keyboard.type("gyb2qIs it <i>absent</i>?\n")
    expect(page.locator(".guidelines p")).to_have_text(RULE)
    expect(page.locator(".thread .comment")).to_contain_text("ada")
    page.keyboard.type("vnOnly when the text says so.\n")
    page.keyboard.press("Escape")
    expect(page.locator(".imported .concept-note")).to_have_text("Only when the text says so.")
    nausea = stored_mentions(sample, "a", "c")[0]
    assert (nausea.attributes, nausea.is_open) == ({"negated": "true", "uncertain": "true"}, True)

    page.keyboard.type("jjjl")
    expect(page.locator("mark.lit")).to_have_text(["cisplatin", "seizures"])
    page.keyboard.press("e")
    expect(page.locator("mark.lit")).to_have_text(["cisplatin", "hypertension"])
    page.get_by_label("novel").select_option("Novel")
    page.get_by_label("novel").press("Enter")
    assert related() == [("MESH:D012640", "No"), ("MESH:D006973", "Novel")]
    page.keyboard.press("c")
    page.locator("mark", has_text="nausea").click()
    page.keyboard.press("Enter")
    assert related()[1] == ("MESH:D009325", "Novel")
    page.keyboard.type("z")
    assert related()[1] == ("MESH:D006973", "Novel")

    expect(page.locator("mark.lit")).to_have_text(["cisplatin", "hypertension"])
    page.keyboard.press("k")
    first = stored_relations(sample, "a", "c")[0].id
    save(sample, "change_relation", first, "ben", corpus="c", values={"novel": "Novel"})
    page.keyboard.press("x")
    expect(page.locator(".conflict")).to_contain_text("ben saved meanwhile")
    page.press_button("Use mine")
    expect(page.locator(".relation", has_text="Seizures")).to_have_count(0)
    assert related() == [("MESH:D006973", "Novel")]

    page.goto("/questions?corpus=c")
    expect(page.locator(".comment")).to_contain_text("Is it <i>absent</i>?")
    page.get_by_label("Your answer").fill("Yes.")
    page.get_by_role("button", name="Resolve", exact=True).dblclick()
    expect(page.get_by_text("0 open · 1 resolved")).to_be_visible()
    summaries = [
        action.summary for action, _ in history(sample, get_corpus(sample, "c"), ADA).actions
    ]
    assert sum(summary.startswith("Resolved") for summary in summaries) == 1


def test_shift_enter_resolves_also_when_it_was_typed_ahead(sample, server, page):
    server.start()
    page.open_workbench("/review?corpus=sample")
    process = psutil.Process(server.process.pid)
    process.suspend()
    page.keyboard.type("n")
    page.locator(".workbench").evaluate("(workbench) => workbench.remove()")
    page.keyboard.type("qFine")
    page.keyboard.press("Shift+Enter")
    process.resume()
    expect(page.locator(".thread")).to_contain_text("ada resolved it")


def test_the_form_saves_only_what_was_clicked_and_disputes_show_their_words(
    sample, server, page, cli, file, save, stored_relations
):
    def related():
        page.wait_until_saved()
        statements = (relation.statement for relation in stored_relations(sample, "a", "c"))
        return [(said.type, *(end.concept[-3:] for end in said.ends)) for said in statements]

    cli("corpus", "import", file("a.txt", CASE), "--name", "c", "--vocab", "sample-diseases")
    save(sample, "define_relation", None, corpus="c", name="With", pairs=[["Disease", "Disease"]])
    save(sample, "drop_relation", None, corpus="c", name="CID")
    server.start()
    page.open_workbench("/review?corpus=c")
    page.keyboard.type("l")
    expect(page.locator(".relation")).to_contain_text("“cisplatin” MESH:D002945")
    page.keyboard.type("c\n")
    for _ in range(2):
        page.keyboard.press("e")
        for words in ("seizures", "hypertension"):
            page.locator("mark", has_text=words).click()
        page.keyboard.press("Enter")
        assert related() == [("CID", "945", "640"), ("With", "640", "973")]
    page.keyboard.type("kc")
    page.locator("[data-field=Relation]").select_option("With")
    for words in ("seizures", "hypertension"):
        page.locator("mark", has_text=words).click()
    page.keyboard.press("Enter")
    expect(page.locator(".relation-form")).to_contain_text("has that relation already")

    assign(sample, ADA, get_corpus(sample, "c"), ("bo", "cy"), AssignmentMode.BLIND, names=["a"])
    save(sample, "relate", "a", "bo", corpus="c", type="With", ends=["D009325", "D006973"])
    save(
        sample,
        "comment",
        stored_relations(sample, "a", "c")[0].mentions[1][0],
        "cy",
        corpus="c",
        text=RULE,
    )
    for name in ("bo", "cy"):
        save(sample, "done", "a", name, corpus="c")
    page.goto("/team?corpus=c&view=adjudication")
    expect(page.locator(".excerpt mark")).to_have_text(
        ["nausea", "hypertension", "seizures", "hypertension", "seizures"]
    )
    expect(page.get_by_text(f"cy: {RULE}")).to_be_visible()
    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_text("✓ Settled: It holds")).to_be_visible()
