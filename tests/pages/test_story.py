"""The curation loop, from an empty workspace to an exported file."""

import re

from playwright.sync_api import expect

from tests.support.inputs import SAMPLE
from workflows.workspace.workspace import Workspace


def test_the_whole_story_on_the_sample(server, page, folder, cli, tmp_path, find_annotations):
    server.start()
    page.goto("/")
    expect(page.get_by_text("0 of 5 done")).to_be_visible()
    expect(page.get_by_role("button", name="Retrain")).to_be_disabled()
    page.press_button("Try the sample")
    expect(page.locator(".prediction")).to_contain_text(re.compile(r"Prediction · v1.*\d%"))

    # Accept one prediction, and correct another by searching.
    page.get_by_label("Find documents").fill("funny turns")
    expect(page.locator(".item")).to_have_count(2)
    page.locator(".item", has_text="S21").click()
    expect(page.locator(".toolbar .name")).to_have_text("S21")
    accepted = page.current_mention().inner_text()
    page.keyboard.press("a")
    page.locator(".text mark", has_text="funny turns").click()
    page.keyboard.press("s")
    page.keyboard.type("seizurs")
    page.get_by_role("option", name="Seizures").first.click()
    expect(page.locator(".toolbar")).to_contain_text("2 of")
    page.wait_until_saved()

    # One composite gets its parts, one is a single entity, and the rest go in bulk.
    page.open_screen("Composites")
    expect(page.get_by_role("button", name="Unlabeled 7")).to_be_visible()
    expect(page.current_mention()).to_have_text("renal and hepatic failure")
    first_part = page.get_by_role("group", name="Part 1")
    expect(first_part.locator("[aria-pressed=true]")).to_have_text(["renal", "failure"])
    for words in (["renal"], ["renal", "failure"]):
        first_part.get_by_role("button", name="failure", exact=True).click()
        expect(first_part.locator("[aria-pressed=true]")).to_have_text(words)
    page.press_button("Save parts")
    expect(page.current_mention()).to_have_text("Choreoathetosis")
    page.press_button("One entity that needs several ids")
    expect(page.get_by_role("button", name="Unlabeled 5")).to_be_visible()
    for undo in (True, False):
        page.press_button("Relabel the unlabeled in bulk")
        page.press_button("Relabel 5 composites")
        expect(page.get_by_role("button", name="Unlabeled 0")).to_be_visible()
        expect(page.get_by_text("None of this kind is left")).to_be_visible()
        if undo:
            page.press_button("Undo bulk relabelling")
            expect(page.get_by_role("button", name="Unlabeled 5")).to_be_visible()

    # The retraining is held back, so that it surely still runs while we curate and kill the server.
    with Workspace(folder).lock("training"):
        page.open_screen("Home")
        expect(page.get_by_text("3 of 5 done")).to_be_visible()
        page.locator(".st-key-first-steps").get_by_role("button", name="Retrain").click()
        expect(page.get_by_role("heading", name="Versions")).to_be_visible()
        page.wait_until_drawn()
        page.press_button("Retrain")
        expect(page.get_by_text("Waiting for another training").first).to_be_visible()
        page.goto("/review?corpus=sample&document=S23")
        expect(page.locator(".prediction")).to_be_visible()
        page.keyboard.press("n")
        page.wait_until_saved()
        server.kill()
    server.start()
    page.goto("/training?corpus=sample")
    expect(page.notice(re.compile("v2 learned from.*is now active"))).to_be_visible()

    page.open_screen("Errors")
    # The end of the analysis draws the page again, which would drop a click of that moment.
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    expect(page.locator("[class*=st-key-awaited-]")).to_have_count(0)
    page.wait_until_drawn()
    page.press_button(re.compile(r"^Errors \d"))
    row = page.get_by_role("dialog").locator("tbody tr").first
    link, text = row.locator("a").get_attribute("href"), row.locator("mark").text_content()
    page.goto(link)
    expect(page.current_mention()).to_have_text(text)
    expect(page.locator(".imported")).to_contain_text("≠ the prediction")

    page.open_screen("Data")
    page.press_button("Prepare export")
    with page.expect_download() as download:
        page.press_button("Download 30 documents")
    out = download.value.path()
    assert find_annotations(out, "S21", accepted)[0].infons["status"] == "reviewed"
    assert find_annotations(out, "S21", "funny turns")[0].infons["identifier"] == "MESH:D012640"
    assert find_annotations(out, "S23")[0].infons["identifier"] == "-"
    (renal,) = (
        mark for mark in find_annotations(out, "S02", "renal failure") if len(mark.locations) == 2
    )
    assert (renal.infons["CompositeRole"], renal.infons["identifier"]) == (
        "IndividualMention",
        "MESH:D051437",
    )
    assert {mark.infons["status"] for mark in find_annotations(out, "S04", "HC")} == {"bulk"}
    assert cli("corpus", "stats", "sample", "--json").json["decisions"] == 6
    page.open_screen("Home")
    expect(page.get_by_text("compare by the last column")).to_be_visible()
    expect(page.get_by_text("First steps")).to_have_count(0)
    page.press_button("Review by priority")
    expect(page.locator(".member").first).to_be_visible()


def test_my_own_files_under_plain_streamlit(server, page, file, cli, streamlit_run):
    server.start(streamlit_run("app.py"))
    page.goto("/review")
    expect(page.get_by_text("There is no corpus yet")).to_be_visible()
    page.get_by_role("link", name="Load my files").click()
    page.upload("documents", file("cut *short*.xml", "<collection>\n<document>\n<id"))
    page.press_button("Import documents")
    expect(page.get_by_role("alert")).to_contain_text("line 3: the XML is cut short")
    page.upload("vocabulary", SAMPLE / "diseases.tsv")
    page.press_button("Import vocabulary")
    expect(page.locator(".st-key-add-vocabulary")).to_contain_text("diseases holds 176 concepts")
    page.upload("documents", SAMPLE / "train.bioc.xml", SAMPLE / "test.bioc.xml")
    expect(page.get_by_label("Split of file 2")).to_be_visible()
    page.get_by_label("Corpus name").fill("*mine*")
    page.press_button("Import documents")
    expect(page.locator(".st-key-add-documents")).to_contain_text(
        "added 6 documents with 78 annotations to test"
    )

    page.open_screen("Review")
    expect(page.get_by_text("No vocabulary serves Chemical")).to_be_visible()
    page.locator(".text mark", has_text="vision and hearing loss").first.click()
    expect(page.locator(".prediction")).to_contain_text(
        re.compile("untrained.*Vision Disorders.*Hearing Loss")
    )
    page.open_screen("Training")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.notice("is now active in *mine*")).to_be_visible()

    page.open_screen("Data")
    page.press_button("Delete corpus")
    page.press_button("Delete for good")
    expect(page.get_by_text("Type *mine* to delete it.")).to_be_visible()
    page.get_by_label("Type its name to confirm").fill("*mine*")
    page.press_button("Delete for good")
    expect(page.get_by_text("There is no corpus yet")).to_be_visible()
    assert cli("corpus", "list", "--json").json == []


def test_the_paper_s_classifier_and_its_grid_by_click(sample, server, page, tiny_encoder):
    def name_the_encoder():
        page.wait_until_drawn()
        page.get_by_role("combobox", name="Encoder").fill(tiny_encoder)
        page.get_by_role("option", name=tiny_encoder).click()

    server.start()
    page.goto("/training")
    page.get_by_role("tab", name="classifier").click()
    expect(page.get_by_role("cell", name="gains 7, loses 14")).to_be_visible()
    name_the_encoder()
    page.choose("Head", "one-to-one")
    page.press_button("Train the classifier")
    expect(page.notice("was not made active")).to_be_visible()
    page.press_button("Make active")
    expect(page.get_by_role("combobox", name="Version")).to_have_value(re.compile("v1"))
    page.open_screen("Review")
    expect(page.locator(".prediction")).to_contain_text(re.compile("v2.*The classifier's choice"))

    page.goto("/experiments")
    expect(page.get_by_role("combobox", name="Encoder")).to_have_value(tiny_encoder)
    page.press_button("Try all 18")
    expect(page.notice("All 18 cells are scored")).to_be_visible()
    expect(page.locator(".heatmap-label")).to_have_count(18)
    with page.expect_download() as download:
        page.press_button("Download CSV")
    assert len(download.value.path().read_text().splitlines()) == 37

    cell = {"Head": "One (one-to-one)", "Pooling": "Its end (last)", "Context": "As much as fits"}
    page.get_by_role("combobox", name="A combination").fill(" · ".join(cell.values()))
    page.get_by_role("option", name=" · ".join(cell.values())).click()
    link = page.get_by_role("link", name="Train this cell")
    expect(link).to_have_attribute("href", re.compile("last.*full"))
    link.click()
    for label, value in (cell | {"Encoder": tiny_encoder}).items():
        expect(page.get_by_role("combobox", name=label)).to_have_value(value)
    expect(page.get_by_role("row", name="NEN one-to-one")).to_contain_text("batch size: 256")

    page.open_screen("Errors")
    page.get_by_text("Score a file").click()
    page.locator("input[type=file]").set_input_files(SAMPLE / "test.bioc.xml")
    expect(page.locator("td", has_text="100.00%").first).to_be_attached()
