"""The list of screens."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

NAVIGATED = "navigated"
_ICON = Path(__file__).with_name("icon.svg")
_SCREENS = {
    "Home": "home",
    "Data": "database",
    "Review": "fact_check",
    "Composites": "call_split",
    "Synonyms": "join_inner",
    "Training": "model_training",
    "Experiments": "science",
    "Errors": "monitoring",
}


def script(screen: str) -> str:
    return f"pages/{screen.lower()}.py"


def navigate() -> StreamlitPage:
    st.session_state[NAVIGATED] = True
    # An icon of our own comes first: Streamlit would fetch an emoji or a page's icon from the web.
    st.set_page_config(page_icon=_ICON.read_text(encoding="utf-8"), layout="wide")
    pages = [
        st.Page(script(screen), title=screen, icon=f":material/{icon}:", default=screen == "Home")
        for screen, icon in _SCREENS.items()
    ]
    return st.navigation(pages, position="top")


def link_to(
    screen: str, label: str, corpus: str | None = None, *, vocabulary: str | None = None
) -> None:
    parameters = (
        {"corpus": corpus} if corpus else {"vocabulary": vocabulary} if vocabulary else None
    )
    st.page_link(
        script(screen), label=label, icon=f":material/{_SCREENS[screen]}:", query_params=parameters
    )
