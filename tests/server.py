"""A real server on loopback, in a process that the test owns."""

import socket
import subprocess
import sys

from tests.support import ROOT, wait_until

SERVE = (sys.executable, "-m", "curalink", "serve", "--no-browser", "--port")
STREAMLIT = (
    sys.executable,
    "-m",
    "streamlit",
    "run",
    "app.py",
    "--server.headless=true",
    "--server.port",
)


class Server:
    def __init__(self, log):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = log
        log.touch()
        self.process = None

    def start(self, command=SERVE, cwd=ROOT):
        with self.log.open("ab") as out:
            self.process = subprocess.Popen(
                [*command, str(self.port)], cwd=cwd, stdout=out, stderr=out
            )
        wait_until(self._listens)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def _listens(self):
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
