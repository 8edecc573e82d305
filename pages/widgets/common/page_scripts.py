"""The scripts that watch over every screen."""

from functools import cache
from pathlib import Path

import streamlit as st

from pages.widgets.common.download import send_unsaved_files

_SCRIPTS = ("click-guard.js", "connection-dialog.js", "missing-roles.js")


def run_page_scripts() -> None:
    with st.container(key="unseen-scripts"):
        st.html(_html(), unsafe_allow_javascript=True)
        send_unsaved_files()


@cache
def _html() -> str:
    folder = Path(__file__).parent
    blocks = "".join(f"{{{(folder / name).read_text(encoding='utf-8')}}}" for name in _SCRIPTS)
    # Streamlit runs the script again on each screen, and its listeners are wanted once.
    once = "if (!window.curalinkScripts) { window.curalinkScripts = true;"
    return f"<script>{once}{blocks}}}</script>"
