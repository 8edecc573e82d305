"""Sign-in, roles and blind annotation, with an OpenID provider on loopback."""

import re

import pytest
from playwright.sync_api import expect

from core.curation.teams import AssignmentMode
from db.curation.actions import ActionKind
from tests.support.inputs import ADA, ROOT
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import last_action
from workflows.teams.assign import assign

ADMIN, CURATOR = "ada@example.org", "bo@example.org"
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


@pytest.fixture
def team(sample, cli):
    cli("team", "add", ADMIN, "--role", "admin")
    cli("team", "add", CURATOR)


def test_oidc_lets_in_the_listed_people_at_the_link_that_they_came_by(
    sample, team, provider, server, new_page, cli, monkeypatch, stored_mentions
):
    def sign_in(name):
        page = new_page(signs_in_at=provider.issuer)
        page.goto("/review?corpus=sample&document=S03&curator=someone")
        page.press_button("Sign in")
        page.locator("input[name=email]").fill(name)
        page.press_button("Authorize")
        return page

    monkeypatch.setenv("CURALINK_CLIENT_SECRET", provider.secret)
    options = ("--url", server.url, "--issuer", provider.issuer, "--client-id", provider.client)
    cli("team", "sign-in", "oidc", *options)
    server.start()
    expect(sign_in("cy@example.org").notice("isn't on this workspace's team")).to_be_visible()
    page = sign_in(CURATOR.upper())
    expect(page.locator(".toolbar .name")).to_have_text("S03")
    page.keyboard.press("n")
    page.wait_until_saved()
    assert stored_mentions(sample, "S03")[0].decided.curator == CURATOR
    cli("team", "remove", CURATOR)
    page.keyboard.press("n")
    expect(page.notice("isn't on this workspace's team")).to_be_visible()
    assert stored_mentions(sample, "S03")[1].decided is None


def test_behind_a_proxy_every_page_checks_the_secret_and_the_role(
    sample, team, server, new_page, cli
):
    proxy = cli("team", "sign-in", "proxy", "--json").json
    server.start()
    stranger = new_page(extra_http_headers={proxy["header"]: ADMIN})
    for name in reversed(PAGES):
        stranger.goto(f"/{name.replace('home', '')}?corpus=sample")
        expect(stranger.notice("only through its proxy")).to_be_visible()
        stranger.wait_until_drawn()
        expect(stranger.get_by_test_id("stMain")).not_to_contain_text("sample")
    curator, admin = (
        new_page(
            extra_http_headers={proxy["header"]: name, proxy["secret_header"]: proxy["secret"]}
        )
        for name in (CURATOR, ADMIN)
    )
    for link in (
        "/add",
        "/training",
        "/experiments",
        "/team?view=adjudication",
        "/team?view=people",
    ):
        curator.goto(link)
        expect(curator.notice("Only an admin can")).to_be_visible()
    for page, offered in ((curator, 0), (admin, 1)):
        page.goto("/data")
        expect(page.get_by_role("heading", name="Statistics")).to_be_visible()
        expect(page.get_by_role("button", name="Delete corpus")).to_have_count(offered)
    curator.open_screen("Home")
    expect(curator.get_by_role("button", name="Review documents")).to_be_visible()
    expect(curator.get_by_text("First steps")).to_have_count(0)


def test_streamlit_run_for_any_host_is_refused_without_sign_in(sample, server, page, streamlit_run):
    server.start(streamlit_run("app.py", "--server.allowedHosts=*"))
    page.goto("/review?corpus=sample")
    expect(page.notice("has no sign-in")).to_be_visible()
    expect(page.locator(".workbench")).to_have_count(0)


def test_blind_annotation_from_the_assignment_to_the_adjudication(
    sample, server, page, stored_mentions, save
):
    server.start()
    page.goto("/team?corpus=sample")
    for name in ("ada", "bo"):
        page.get_by_role("combobox", name="Assign to").fill(name)
        page.get_by_role("option", name=name).first.click()
    page.keyboard.press("Escape")
    page.choose("How", "predictions hidden")
    page.get_by_label("Document ids").fill("S05")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_role("button", name="Take unfinished documents back")).to_be_visible()
    first, *others = stored_mentions(sample, "S05")
    save(sample, "choose", first.id, curator="bo", link=["X:1"])
    for mention in others:
        save(sample, "no_concept", mention.id, curator="bo")

    page.open_workbench()
    expect(page.locator(".toolbar")).to_contain_text("S05 0 of")
    expect(page.current_mention()).to_have_text(first.curated.text)
    expect(page.locator(".prediction, .imported, .decision")).to_have_count(0)
    page.keyboard.type("ai" + "n" * (len(others) + 1), delay=30)
    expect(page.tab).not_to_have_url(re.compile("document=S05"))
    page.wait_until_saved()
    assert not any(mention.decided for mention in stored_mentions(sample, "S05"))

    page.goto("/team?corpus=sample&view=adjudication")
    expect(page.get_by_text("1 dispute")).to_be_visible()
    page.get_by_role("button", name="Take").last.click()
    expect(page.get_by_text("0 disputes")).to_be_visible()
    page.press_button("Finish this document")
    expect(page.notice("No document waits for you")).to_be_visible()
    links = [mention.decided.decision.label.link for mention in stored_mentions(sample, "S05")]
    assert links == [("X:1",)] + [()] * len(others)


def test_a_document_that_others_annotate_blind_offers_no_change(sample, server, page):
    corpus = get_corpus(sample, "sample")
    assign(sample, ADA, corpus, ["bo", "cy"], AssignmentMode.BLIND, names=["S05"])
    server.start()
    page.open_workbench("/review?corpus=sample&document=S05")
    expect(page.get_by_text("you can only read it")).to_be_visible()
    expect(page.locator(".spans")).to_be_hidden()
    expect(page.locator(".toolbar")).not_to_contain_text("Done")
    page.keyboard.type("a]td", delay=30)
    expect(page.tab).not_to_have_url(re.compile("document=S05"))
    page.wait_until_saved()
    assert last_action(sample, ADA, corpus).kind is ActionKind.ASSIGN


def test_a_token_from_the_team_screen_works_until_it_is_revoked(workspace, server, page):
    def ask():
        headers = {"Authorization": f"Bearer {secret}"}
        return page.request.get("/api/v1/me", headers=headers)

    server.start()
    page.goto("/team?view=tokens&curator=bo")
    page.get_by_label("What it is for").fill("*nightly* import")
    page.get_by_role("button", name="Make a token").dblclick()
    secret = page.locator("code", has_text="curalink_").inner_text()
    assert ask().json() == {"name": "bo", "role": "admin"}
    page.reload()
    expect(page.get_by_text("*nightly* import · bo")).to_contain_text("last used")
    expect(page.locator("body")).not_to_contain_text(secret)
    page.press_button("Revoke")
    expect(page.get_by_text("You have no tokens.")).to_be_visible()
    assert ask().status == 401
