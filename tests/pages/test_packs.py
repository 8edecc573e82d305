from playwright.sync_api import expect

import curalink


def test_a_pack_goes_from_training_to_a_file_and_back_into_a_corpus(
    sample, server, page, cli, corpus_file, tmp_path
):
    server.start()
    page.goto("/training?corpus=sample")
    page.press_button("Export a model pack…")
    expect(page.notice("whose licence may forbid sharing")).to_be_visible()
    with page.expect_download() as download:
        page.press_button("Export the pack")
    pack = tmp_path / download.value.suggested_filename
    download.value.save_as(pack)
    assert pack.name == "sample-v1.curalink"
    assert curalink.load(pack).link("nausea") == curalink.open(sample.root).link("nausea")

    notes = corpus_file({"1": "Has [gout]."})
    cli("corpus", "import", notes, "--name", "notes", "--vocab", "sample-diseases")
    page.goto("/training?corpus=notes")
    page.press_button("Import a model pack…")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(pack)
    page.press_button("Import the pack")
    expect(page.notice("Imported sample-v1.curalink as v2")).to_contain_text("now active in notes")
    assert [(m["version"], m["active_in"]) for m in cli("model", "list", "--json").json] == [
        (2, ["notes"]),
        (1, ["sample"]),
    ]
