"""Files reach the browser whole and current, and at no address."""

import re

from playwright.sync_api import expect

from tests.support.inputs import ROOT

_APP = """
import sys
sys.path.insert(0, {root!r})
from pathlib import Path
from pages.widgets.common.download import download_button
from pages.widgets.common.page_scripts import run_page_scripts
run_page_scripts()
source = Path({source!r})
download_button("Save", source.read_bytes, "β-blockers.xml")
"""
# As the progress of a job does when the job ends, but all the time.
_RESTLESS = """
import time
import streamlit as st

@st.fragment(run_every=0.1)
def progress():
    if not st.session_state.pop("is_page_run", False):
        time.sleep(0.1)
        st.rerun()

st.session_state["is_page_run"] = True
if not st.checkbox("Rest"):
    progress()
"""
# It counts once the source is gone, so that no count from before the click is taken for the last.
_COUNT = """
import streamlit as st

@st.fragment(run_every=0.5)
def count():
    if not source.exists():
        st.text(f"{len(st.session_state['unsaved-files'])} files in memory")

count()
"""
# Chromium drops the eleventh download of a second.
_CLICKS = 10
# As Streamlit does when a run of the page has removed the fragment that the message is for.
_LOSE_FIRST_RECEIPT = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  if (!window.isReceiptLost && new TextDecoder().decode(message).includes('"saved"')) {
    window.isReceiptLost = true;
  } else send.call(this, message);
};
"""


def test_each_download_has_the_bytes_of_its_click_and_no_address(server, page, file, streamlit_run):
    source = file("export", "")
    app = file("app.py", _APP.format(root=str(ROOT), source=str(source)))
    server.start(streamlit_run(str(app)))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto("/")
    # Streamlit's own button takes the first two for one file. The third is sent in pieces.
    large = bytes(range(256)) * 8192
    changed = large[:300_000] + b"changed" + large[300_007:]
    for content in (large, changed, b"\n" + changed * 9, b""):
        source.write_bytes(content)
        with page.expect_download() as download:
            page.get_by_role("button", name="Save").press("Enter")
        assert download.value.path().read_bytes() == content
        assert download.value.suggested_filename == "β-blockers.xml"
        assert download.value.url.startswith("blob:")
    assert not [url for url in requests if re.search(r"(?<!static)/media/", url)]


def test_a_click_saves_once_though_the_page_runs_again(server, page, file, streamlit_run):
    source = file("export", "")
    app = file("app.py", _APP.format(root=str(ROOT), source=str(source)) + _RESTLESS + _COUNT)
    server.start(streamlit_run(str(app)))
    saved = []
    page.on("download", lambda download: saved.append(download))
    page.goto("/")
    for click in range(_CLICKS):
        source.write_text(str(click))
        with page.expect_download():
            page.get_by_role("button", name="Save").press("Enter")
    page.get_by_role("checkbox", name="Rest").press("Space")
    source.unlink()
    expect(page.get_by_text("0 files in memory")).to_be_visible()
    assert [download.path().read_text() for download in saved] == list(map(str, range(_CLICKS)))


def test_a_saved_file_leaves_memory_though_the_first_word_of_it_is_lost(
    server, page, file, streamlit_run
):
    source = file("export", "text")
    app = file("app.py", _APP.format(root=str(ROOT), source=str(source)) + _COUNT)
    server.start(streamlit_run(str(app)))
    page.add_init_script(_LOSE_FIRST_RECEIPT)
    page.goto("/")
    with page.expect_download():
        page.get_by_role("button", name="Save").press("Enter")
    page.wait_for_function("window.isReceiptLost")
    source.unlink()
    expect(page.get_by_text("0 files in memory")).to_be_visible()
