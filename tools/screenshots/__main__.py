"""Renews the pictures in docs/ from the sample: `python -m tools.screenshots`."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.screenshots.animation import save_animation
from tools.screenshots.scenes import film_the_loop, take_screenshots
from tools.testbed.app_server import Server, open_chromium, serve_command
from tools.testbed.public_data import ROOT
from workflows.corpora.sample import load_sample
from workflows.teams.policy import operator
from workflows.workspace.workspace import Workspace

_CURATOR = "curator"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", type=Path, default=ROOT / "docs")
out = parser.parse_args().out
out.mkdir(parents=True, exist_ok=True)
# The pictures show nobody's login name, and no database but their own.
os.environ.update(CURALINK_CURATOR=_CURATOR, CURALINK_DATABASE_URL="")
with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, open_chromium() as browser:
    workspace = Workspace(Path(scratch) / "workspace")
    load_sample(workspace, operator(_CURATOR))
    workspace.database.close()
    server = Server(Path(scratch) / "server.log")
    try:
        server.start(serve_command(workspace.root))
        page = browser.new_page(base_url=server.url)
        page.set_default_timeout(120_000)
        save_animation(film_the_loop(page), out / "loop.gif")
        take_screenshots(page, out)
    finally:
        server.kill()
print(f"Wrote the screenshots and loop.gif to {out}.")
