import os
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.helpers.app_page import AppPage
from tests.support.helpers.forked_server import ForkedServer
from tests.support.helpers.oidc_provider import running_provider
from tests.support.helpers.page_checks import AXE, NO_AXE, PageChecks
from tools.testbed import app_server, fault_checks, fault_jobs, typist
from tools.testbed.app_server import launch_chromium

_PATIENCE_MS = 150_000
# A test's page is closed before optimised code would pay for its compilation.
_NO_OPTIMISER = "--js-flags=--max-optimized-bytecode-size=0 --no-maglev"
_NO_ANIMATIONS = """{
  const still = new CSSStyleSheet();
  still.replaceSync(
    "*, ::before, ::after { animation-duration: 0s !important; transition: none !important }"
  );
  document.adoptedStyleSheets = [still];
}"""
_FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "javascript.options.ion": False,
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the browser tests as slow, before `-m` selects."""
    for item in items:
        if "playwright" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package")
def playwright():
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def chromium(playwright, chromium_path):
    return launch_chromium(playwright, _NO_OPTIMISER)


@pytest.fixture(scope="package")
def firefox(playwright, require):
    """The system's own Firefox, driven through WebDriver BiDi."""
    names = (os.environ.get("CURALINK_FIREFOX", ""), "firefox-esr", "firefox")
    path = next(filter(None, map(shutil.which, names)), None)
    require(path, "Firefox isn't on the PATH; install it, or set CURALINK_FIREFOX")
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=_FIREFOX_SETTINGS
    )


@pytest.fixture
def browser_name(request):
    """Tests that are marked `in_each_browser` set it themselves."""
    return request.config.getoption("--browser")


@pytest.fixture
def browser(playwright, browser_name, request):
    return request.getfixturevalue(browser_name)


@pytest.fixture
def new_server(tmp_path):
    """Make a server for the test to start. A traceback in its log fails the test."""
    servers = []

    def make():
        servers.append(ForkedServer(tmp_path / f"server-{len(servers)}.log"))
        return servers[-1]

    yield make
    for server in servers:
        server.kill()
    for server in servers:
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def server(new_server):
    return new_server()


@pytest.fixture
def streamlit_run():
    return app_server.streamlit_run


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture
def new_page(browser, server):
    """Open another person's browser. A script error, or a request elsewhere, fails the test."""
    contexts, problems = [], []

    def note_error(error):
        # Firefox reports a broken WebSocket in this way too, and tests break it on purpose.
        if "/_stcore/stream" not in error.message:
            problems.append(error.stack)

    def open_page(*, signs_in_at=None, **options):
        context = browser.new_context(
            viewport={"width": 1440, "height": 1000}, base_url=server.url, **options
        )
        contexts.append(context)
        context.add_init_script(_NO_ANIMATIONS)
        context.set_default_timeout(_PATIENCE_MS)
        tab = context.new_page()
        allowed = (server.url, signs_in_at or server.url, "data:", "blob:")
        tab.on("pageerror", note_error)
        tab.on("dialog", lambda dialog: dialog.accept())
        tab.on("request", lambda r: r.url.startswith(allowed) or problems.append(r.url))
        return AppPage(tab)

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def new_checks(require):
    """Make the checks of a page's look. Without axe-core the test skips, and in CI it fails."""
    require(AXE.exists(), NO_AXE)
    return PageChecks


@pytest.fixture
def testbed():
    """Simulated curators, the jobs that run beside them, and the checks for afterwards."""
    return SimpleNamespace(
        Typist=typist.Typist,
        curate=typist.curate,
        lost_decisions=typist.lost_decisions,
        count_doubled=typist.count_doubled,
        hanging_jobs=fault_checks.hanging_jobs,
        import_documents=fault_jobs.import_documents,
        invented_documents=fault_jobs.invented_documents,
    )
