"""Tables whose columns aren't recognised, and the table of links."""

import io

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.archives import zipped
from tests.support.inputs import ADA
from tests.support.tables import workbook
from workflows.guidance.first_steps import FirstStep, first_steps
from workflows.vocabularies.concepts import describe_concepts
from workflows.vocabularies.vocabularies import get_vocabulary


def test_map_columns_import_and_export_links(sample, server, page, file):
    rows = [["Our list"], ["Nr", "Begriff", "Auch", "parents"]]
    rows += [
        ["X:1", "HLA-B*57:01 *rash*", "a|b", "X:0"],
        ["X:2", "left", "", "X:0"],
        ["X:0", "all"],
    ]
    book = workbook(About=[["By us"]], Terms=rows)
    server.start()
    # Scrolling closes an open list of options.
    page.set_viewport_size({"width": 1440, "height": 2000})
    page.goto("/add")
    expect(page.get_by_role("heading", name="Add a trained model")).to_be_visible()
    page.wait_until_drawn()
    page.upload("vocabulary", file("ours.zip", zipped({"t.xlsx": book, "README": "Hello"})))
    expect(page.notice("The columns weren't recognised")).to_be_visible()
    expect(page.get_by_role("button", name="Import vocabulary")).to_be_disabled()
    page.choose("Id column", "Nr")
    expect(page.get_by_role("combobox", name="Sheet")).to_have_value("Terms")
    page.choose("Name column", "Begriff")
    expect(page.notice("weren't read: 'Auch'")).to_be_visible()
    page.wait_until_drawn()
    page.choose("Synonyms column", "Auch")
    page.keyboard.press("Escape")
    expect(page.notice("weren't read")).to_have_count(0)
    expect(page.get_by_role("button", name="Import vocabulary")).to_be_disabled()
    page.choose("Entity types that it serves", "Disease")
    page.keyboard.press("Escape")
    page.wait_until_drawn()
    page.choose("Branches to use", "HLA-B*57:01 *rash* (X:1) · 1")
    page.keyboard.press("Escape")
    page.wait_until_drawn()
    page.press_button("Import vocabulary")
    expect(page.notice("ours holds 1 concept with 3 names")).to_be_visible()
    described = describe_concepts(sample, [get_vocabulary(sample, "ours")], ["X:1"])
    assert described["X:1"].names == ("HLA-B*57:01 *rash*", "a", "b")

    page.open_screen("Vocabularies")
    page.press_button("Change branches")
    page.get_by_role("dialog").get_by_role("combobox").click()
    page.get_by_role("option", name="ours").click()
    page.choose("Branches to use", "left (X:2)")
    page.get_by_text("Its top branches").click()
    page.wait_until_drawn()
    page.press_button("Save branches")
    expect(page.notice("ours now holds 2 concepts with 4 names")).to_be_visible()

    page.open_screen("Data")
    page.choose("Format", "Table of links, xlsx")
    page.press_button("Prepare export")
    with page.expect_download() as download:
        page.press_button("Download the links of 30 documents")
    header, first, *_ = load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values
    assert dict(zip(header, first, strict=True))["status"] == "imported"
    assert first_steps(sample, ADA)[FirstStep.EXPORT]

    page.goto("/synonyms?vocabulary=ours")
    expect(page.locator(".workbench")).to_be_visible()
    page.wait_until_drawn()
    page.press_button("Add terms")
    page.locator("input[type=file]").set_input_files(file("t.csv", "No;Phrase\n1;rash\n2;itch\n"))
    page.choose("Term column", "Phrase")
    page.press_button("Queue these terms")
    expect(page.notice("has 2 terms")).to_be_visible()
