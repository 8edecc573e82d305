"""A table of texts, brat's two files, and pasted text."""

from playwright.sync_api import expect

from tests.support.document_samples import BRAT_MARKS, BRAT_TEXT


def test_choose_columns_upload_brat_and_paste(
    workspace, server, page, file, cli, tmp_path, read_documents
):
    def import_into(name, said):
        page.wait_until_drawn()
        page.get_by_label("Corpus name").fill(name)
        page.keyboard.press("Tab")
        page.wait_until_drawn()
        page.press_button("Import documents")
        expect(page.notice(said)).to_be_visible()
        page.wait_until_drawn()
        cli("corpus", "export", name, "--out", tmp_path / "out.json")
        return read_documents(tmp_path / "out.json")

    server.start()
    # Scrolling closes an open list of options.
    page.set_viewport_size({"width": 1440, "height": 2000})
    page.goto("/add")
    expect(page.get_by_role("heading", name="Add a trained model")).to_be_visible()
    page.wait_until_drawn()
    page.upload("documents", file("a.csv", "Nr;Befund;Ward\n007;HLA-B*57:01 *rash*;B\n"))
    expect(page.notice("The columns weren't recognised")).to_be_visible()
    page.wait_until_drawn()
    page.choose("Id column", "Nr")
    page.wait_until_drawn()
    page.choose("Text column", "Befund")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Document 007: HLA-B*57:01 *rash*")).to_be_visible()
    (row,) = import_into("rows", "a.csv (table): added 1 document")
    assert (row.id, row.passages[0].text, row.infons) == (
        "007",
        "HLA-B*57:01 *rash*",
        {"Ward": "B"},
    )

    page.upload("documents", file("7.ann", BRAT_MARKS), file("7.txt", BRAT_TEXT))
    expect(page.get_by_text("brat · 1 document · 3 annotations")).to_be_visible()
    (annotated,) = import_into("marked", "7.txt (brat): added 1 document")
    assert len(list(annotated.all_annotations())) == 3

    page.get_by_text("Or paste a text").click()
    page.get_by_role("textbox", name="Text", exact=True).fill("Gout rose.\n\nIt fell.")
    page.press_button("Use this text")
    expect(page.get_by_text("plain text · 1 document")).to_be_visible()
    (pasted,) = import_into("typed", "(plain text): added 1 document")
    assert [passage.text for passage in pasted.passages] == ["Gout rose.", "It fell."]

    page.get_by_label("Document id").fill("doi:10.1/a")
    page.get_by_role("textbox", name="Text", exact=True).fill("Gout rose.\n\nIt fell.")
    page.press_button("Use this text")
    expect(page.get_by_text("BioC JSON · 1 document")).to_be_visible()
    (named,) = import_into("cited", "(BioC JSON): added 1 document")
    assert (named.id, [p.text for p in named.passages]) == (
        "doi:10.1/a",
        ["Gout rose.", "It fell."],
    )
