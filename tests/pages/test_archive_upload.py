from playwright.sync_api import expect

from tests.support.archives import zipped
from tests.support.inputs import SAMPLE


def test_an_archive_is_previewed_and_its_splits_corrected(server, page, file, cli):
    members = {
        "README.txt": "About the corpus.",
        "data/*a*_test.xml": (SAMPLE / "test.bioc.xml").read_bytes(),
        "data/b_train.xml": (SAMPLE / "train.bioc.xml").read_bytes(),
        "data/c_dev.xml": "<html>Busy</html>",
    }
    server.start()
    page.goto("/add")
    page.upload("documents", file("mine.zip", zipped(members)), file("note.txt", "<3 mg a day."))
    form = page.locator(".st-key-add-documents")
    expect(form).to_contain_text("BioC XML · 6 documents · 78 annotations")
    expect(form).to_contain_text("*a*_test.xml")
    expect(form).to_contain_text("Document note: <3 mg a day.")
    expect(form).to_contain_text("left out 1 file without documents: README.txt")
    expect(page.notice("c_dev.xml, line 1: this is a web page")).to_be_visible()
    page.choose("Split of file 1", "leave out")
    expect(page.notice("this is a web page")).to_be_hidden()
    page.choose("Split of file 3", "dev")
    page.press_button("Import documents")
    expect(page.notice("added 24 documents with 285 annotations to dev")).to_be_visible()
    splits = cli("corpus", "stats", "mine", "--json").json["splits"]
    assert {key: counts["documents"] for key, counts in splits.items()} == {
        "train": 1,
        "dev": 24,
        "test": 6,
    }
