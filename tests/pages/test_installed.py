"""The app, served from the installed wheel."""

from pathlib import Path

import psutil
from playwright.sync_api import expect


def test_the_wheel_serves_the_sample_on_loopback_alone(installed, server, page, tmp_path, cli):
    command = (installed.python.with_name("curalink"), "serve", "--no-browser", "--port")
    server.start(command, cwd=tmp_path)
    process = psutil.Process(server.process.pid)
    assert any(Path(word).is_relative_to(installed.packages) for word in process.cmdline())
    listening = {link.laddr.ip for link in process.net_connections() if link.status == "LISTEN"}
    assert listening == {"127.0.0.1"}
    page.goto("/")
    page.press_button("Try the sample")
    expect(page.locator(".prediction")).to_contain_text("v1")
    token = {"Authorization": f"Bearer {cli('token', 'create', 'ada').out.strip()}"}
    asked = {"headers": token, "data": {"texts": ["lithium"]}, "timeout": 150_000}
    linked = page.request.post("/api/v1/corpora/sample/link", **asked).json()
    assert linked["results"][0]["candidates"][0]["names"] == ["Lithium"]
