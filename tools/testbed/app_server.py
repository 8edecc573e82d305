"""A real server on loopback and a real browser, in processes that the caller owns."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

from tools.testbed.ports import reserve_port
from tools.testbed.public_data import ROOT

SERVE = (sys.executable, "-m", "curalink", "serve", "--no-browser", "--port")
NO_CHROMIUM = "Chromium isn't on the PATH; install it, or set CURALINK_CHROMIUM"
_PATIENCE_SECONDS = 90
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
)


def serve_command(workspace: Path) -> tuple[str, ...]:
    return (*SERVE[:-1], "--workspace", str(workspace), SERVE[-1])


def streamlit_run(script: str, *options: str) -> tuple[str, ...]:
    run = (sys.executable, "-m", "streamlit", "run", script, "--server.headless=true")
    return (*run, *options, "--server.port")


class Server:
    def __init__(self, log: Path) -> None:
        self.port = reserve_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = log
        log.touch()
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, command: Sequence[str] = SERVE, cwd: Path = ROOT) -> None:
        """Run the command with the port as its last argument, and wait until it listens."""
        self.process = self._spawn([*command, str(self.port)], cwd)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._listens():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server didn't start: {self.log.read_text()}")
            time.sleep(0.05)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def _spawn(self, command: list[str], cwd: Path) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as out:
            return subprocess.Popen(command, cwd=cwd, stdout=out, stderr=out)

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def find_chromium() -> str | None:
    """Find the browser. The headless shell comes first: it opens a page in about half the time."""
    usual = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    names = (os.environ.get("CURALINK_CHROMIUM", ""), *usual)
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright: Playwright, *flags: str) -> Browser:
    if not (path := find_chromium()):
        raise SystemExit(NO_CHROMIUM)
    return playwright.chromium.launch(executable_path=path, args=[*_QUIET, *flags])


@contextmanager
def open_chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)
