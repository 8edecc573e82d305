from playwright.sync_api import expect

from tests.support import public_sites as public


def test_an_admin_reads_the_terms_and_downloads_after_a_failure(
    page, server, monkeypatch, serve_mirror
):
    with serve_mirror() as mirror:
        monkeypatch.setenv("CURALINK_MIRROR", mirror.url)
        mirror.first[public.PUBTATOR].append(public.CAPTCHA)
        mirror.add_article(11, "A case of [gout|D000001].")
        server.start()
        page.goto("/")
        page.get_by_role("link", name="Download public data").click()

        page.choose("Public source", "Articles")
        expect(page.get_by_text("doi:10.1093/nar/gkae235")).to_be_visible()
        ids = page.get_by_role("textbox", name="PMIDs and PMCIDs")
        ids.fill("11 *12*")
        ids.blur()
        expect(page.notice("Not a PMID or a PMCID: '*12*'")).to_be_visible()
        ids.fill("11, 12")
        ids.blur()
        expect(page.get_by_text("2 PMIDs and 0 PMCIDs")).to_be_visible()
        page.wait_until_drawn()
        assert mirror.asked == []
        page.press_button("Accept the terms and download")
        expect(page.notice("CAPTCHA")).to_contain_text(f"https://{public.PUBTATOR}?pmids=11,12")

        page.wait_until_drawn()
        page.choose("Public source", "Articles")
        expect(ids).to_have_value("11 12")
        page.wait_until_drawn()
        page.press_button("Accept the terms and download")
        expect(page.locator(".st-key-public-data")).to_contain_text(
            "Added 1 document to the train split of articles"
        )
        with page.expect_download() as saved:
            page.press_button("Save the 1 id")
        assert saved.value.path().read_text() == "12\n"
