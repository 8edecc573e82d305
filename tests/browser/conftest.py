import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server import Server
from tests.support import require

_PATIENCE_MS = 90_000
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(scope="package")
def chromium():
    names = (
        os.environ.get("CURALINK_CHROMIUM", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    path = next(filter(None, map(shutil.which, names)), None)
    require(path, "Chromium isn't on the PATH; install it, or set CURALINK_CHROMIUM")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def server(tmp_path):
    own = Server(tmp_path / "server.log")
    yield own
    own.kill()
    assert "Traceback" not in own.log.read_text()


@pytest.fixture
def page(chromium, server):
    """Fails its test on a script error, or on a request to anywhere but the test's server."""
    context = chromium.new_context(viewport={"width": 1440, "height": 1000}, base_url=server.url)
    context.set_default_timeout(_PATIENCE_MS)
    own = context.new_page()
    problems = []
    own.on("pageerror", lambda error: problems.append(error.stack))
    own.on(
        "request",
        lambda r: r.url.startswith((server.url, "data:", "blob:")) or problems.append(r.url),
    )
    own.on("dialog", lambda dialog: dialog.accept())
    yield own
    context.close()
    assert problems == []
