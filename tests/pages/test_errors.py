"""From a figure to its mentions, from a finding to its fix, and the report."""

import re

from playwright.sync_api import expect


def click_in_chart(page, selector):
    point = page.locator(f".js-plotly-plot {selector}").first
    point.scroll_into_view_if_needed()
    # Plotly answers clicks through a layer above its marks, and only once it has seen a hover.
    point.hover(force=True)
    expect(page.locator(".hovertext").first).to_be_attached()
    point.click(force=True)


def test_figures_open_their_mentions_and_the_link_keeps_the_place(sample, server, page):
    server.start()
    page.goto("/errors?corpus=sample")
    expect(page.get_by_role("heading", name="Finding the mentions")).to_be_visible()
    page.choose("Split", "All")
    page.choose("Type", "Disease")
    expect(page.tab).to_have_url(re.compile("split=all.*type=Disease"))
    expect(page.locator(".board-table").first).not_to_contain_text("Chemical")
    page.wait_until_drawn()
    errors = page.locator(".js-plotly-plot .bartext").first.text_content().split()[0]
    click_in_chart(page, ".bars .point")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(re.compile(rf"{errors} mentions? in"))
    expect(page.tab).to_have_url(re.compile("show=cause-"))

    page.reload()
    words = dialog.locator("mark").first.text_content()
    page.wait_until_drawn()
    with page.expect_download() as download:
        dialog.get_by_role("button", name="CSV").click()
    assert words in download.value.path().read_text(encoding="utf-8-sig")
    review = page.follow_link(dialog.locator("td a").first)
    expect(review.current_mention()).to_have_text(words)
    review.close()
    dialog.get_by_role("button", name="Close").click()
    expect(page.tab).not_to_have_url(re.compile("show="))

    for view, heading in (
        ("Weak spots (slices)", "Most confused"),
        ("Confidence", "Is it as sure"),
    ):
        page.get_by_text(view, exact=True).click()
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    page.get_by_text("Two models").click()
    expect(page.notice("needs a second version")).to_be_visible()


def test_the_report_is_one_click_and_opens_offline(
    sample, server, page, chromium, tmp_path, new_checks
):
    server.start()
    page.goto("/errors?corpus=sample&split=all")
    with page.expect_download() as download:
        page.press_button("Report")
    download.value.save_as(tmp_path / "report.html")
    server.kill()

    with chromium.new_context(offline=True, color_scheme="dark") as context:
        report, problems = context.new_page(), []
        report.on("pageerror", lambda error: problems.append(error))
        report.on("console", lambda message: problems.append(message.text))
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.get_by_role("heading", name="Suspect labels")).to_be_visible()
        report.set_viewport_size({"width": 800, "height": 1000})
        checks = new_checks(report, "dark")
        checks.check("The report")
        assert not checks.problems, "\n".join(checks.problems)
        click_in_chart(report, ".bars .point")
        expect(report.locator("dialog mark").first).to_be_visible()
        assert report.locator("dialog a").first.get_attribute("href").startswith(server.url)
        assert problems == []


def test_a_finding_is_fixed_and_the_fix_undone(
    sample, server, page, cli, corpus_file, stored_mention
):
    texts = {str(n): f"Case {n} had [asthma|MESH:D001249]." for n in range(3)}
    texts["odd"] = "*A* <b>case</b> of [asthma|MESH:D003371], and a [cough|C000001]."
    cli("corpus", "import", corpus_file(texts), "--name", "c", "--vocab", "sample-diseases")

    def link(words):
        return stored_mention(sample, "odd", words, "c").label.link

    server.start()
    page.goto("/audit?corpus=c")
    page.press_button("Check with a model")
    page.press_button(re.compile("Contradicted by the model 1"))
    expect(page.locator(".finding")).to_have_count(1)
    expect(page.locator(".finding")).to_contain_text("*A* <b>case</b> of asthma")
    page.wait_until_drawn()
    page.press_button("Fix")
    expect(page.notice("Nothing is suspect")).to_be_visible()
    assert link("asthma") == ("MESH:D001249",)
    page.press_button("Undo")
    expect(page.locator(".finding")).to_have_count(1)
    assert link("asthma") == ("MESH:D003371",)

    page.press_button("Retired or unknown id")
    page.press_button("Replace in bulk")
    page.press_button("Replace 1 id in 1 mention")
    expect(page.get_by_text("Saved: Replaced MESH:C000001")).to_be_visible()
    assert link("cough") == ("MESH:D003371",)


def test_empty_states_say_what_comes_next(
    workspace, server, page, cli, corpus_file, tmp_path, write_invented
):
    cli("corpus", "import", corpus_file({"1": "A [rash]."}), "--name", "c")
    server.start()
    page.goto("/errors?corpus=c")
    expect(page.notice("No vocabulary serves")).to_be_visible()
    cli("vocab", "import", write_invented(tmp_path, 240), "--name", "v", "--type", "Disease")
    page.goto("/errors?corpus=c")
    expect(page.notice("no links to score against")).to_be_visible()
    page.goto("/audit?corpus=c")
    expect(page.notice("no links to audit")).to_be_visible()
    page.goto("/errors?vocabulary=v")
    page.press_button("Recall")
    expect(page.get_by_role("dialog")).to_contain_text("Missed synonyms")
