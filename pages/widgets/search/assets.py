"""The Search screen's style and keys."""

from functools import cache
from pathlib import Path

import streamlit as st


def add_assets() -> None:
    with st.container(key="unseen-search"):
        st.html(_html(), unsafe_allow_javascript=True)
    st.html(Path(__file__).with_name("search.css"))


@cache
def _html() -> str:
    script = Path(__file__).with_name("keys.js").read_text(encoding="utf-8")
    # Streamlit runs the script at each visit, and its listeners are wanted once.
    return (
        f"<script>if (!window.curalinkSearch) {{ window.curalinkSearch = true; {script} }}</script>"
    )
