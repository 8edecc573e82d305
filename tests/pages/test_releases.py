import hashlib

from playwright.sync_api import expect

from core.releases.sampling import SampleVerdict
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.releases.releases import get_release
from workflows.releases.sample import judge_mention, open_sample
from workflows.teams.policy import operator

_TIME_TO_READ_MS = 400
# Four keys within one task of the page, so that no mention is painted between them.
_BURST = """() => {
  for (const key of "2111") {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  }
}"""


def test_a_release_is_frozen_downloaded_and_checked(sample, server, page, save, stored_mentions):
    server.start()
    page.goto("/releases")
    page.get_by_label("Name", exact=True).fill("*v1*")
    page.press_button("Freeze")
    with page.expect_download() as saved:
        page.press_button("Download")
    checksum = hashlib.sha256(saved.value.path().read_bytes()).hexdigest()
    expect(page.get_by_text(f"{checksum}  {saved.value.suggested_filename}")).to_be_visible()

    save(sample, "no_concept", stored_mentions(sample, "S01")[0].id, "<b>bo</b>")
    page.get_by_text("Changes since").click()
    expect(page.locator("table.excerpt")).to_contain_text("Now: No concept")

    page.get_by_text("Accuracy", exact=True).click()
    page.get_by_label("Mentions in all").fill("3")
    page.press_button("Draw the sample")

    def read(number):
        expect(page.locator(".card")).to_contain_text(f"Number {number} ")
        page.evaluate("new Promise(requestAnimationFrame)")
        page.wait_for_timeout(_TIME_TO_READ_MS)

    read(1)
    page.evaluate(_BURST)
    expect(page.get_by_role("alert")).to_contain_text("3 keys weren't used")
    page.wait_until_saved()
    corpus = get_corpus(sample, "sample")
    release = get_release(sample, ADA, corpus, "*v1*")
    items = open_sample(sample, ADA, corpus, release).items
    judge_mention(sample, operator("cy"), corpus, release, items[1].mention, SampleVerdict.RIGHT)
    read(2)
    page.keyboard.press("4")
    expect(page.get_by_role("alert")).to_contain_text("cy was first")
    page.press_button("Use mine")
    for key in "3z1":
        if key != "z":
            read(3)
        page.keyboard.press(key)
    expect(page.get_by_text("Words, type and link were right in 1 of 2")).to_be_visible()
    verdicts = open_sample(sample, ADA, corpus, release).verdicts
    assert [verdicts[n].verdict for n in range(3)] == ["wrong_link", "cant_tell", "right"]
    links = page.get_by_role("link", name="Open in Review")
    assert f"mention={items[0].mention}" in links.first.get_attribute("href")

    page.goto("/progress")
    expect(page.locator(".legendtext")).to_have_text("<b>bo</b>")
