"""The list of screens."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.errors import CuralinkError
from pages.widgets.common.visitor import may
from workflows.teams.policy import Permission

_ICON = Path(__file__).with_name("icon.svg")
_SCREENS = {
    "Home": "home",
    "Data": "database",
    "Review": "fact_check",
    "Queue": "stacks",
    "Composites": "call_split",
    "Code": "table_view",
    "Synonyms": "join_inner",
    "Training": "model_training",
    "Experiments": "science",
    "Errors": "monitoring",
    "Audit": "rule",
    "Releases": "inventory_2",
    "Progress": "bar_chart",
    "History": "history",
    "Team": "group",
}
_NEEDED = {"Training": Permission.TRAIN, "Experiments": Permission.TRAIN}


def script(screen: str) -> str:
    return f"pages/{screen.lower()}.py"


def needed_for(screen: str) -> Permission:
    return _NEEDED.get(screen, Permission.VIEW)


def navigate() -> StreamlitPage:
    # An icon of our own comes first: Streamlit would fetch an emoji or a page's icon from the web.
    st.set_page_config(page_icon=_ICON.read_text(encoding="utf-8"), layout="wide")
    pages = [
        st.Page(
            script(screen),
            title=screen,
            default=screen == "Home",
            visibility="visible" if _is_offered(screen) else "hidden",
        )
        for screen in _SCREENS
    ]
    return st.navigation(pages, position="top")


def link_to(screen: str, label: str, corpus: str | None = None, **more: str | None) -> None:
    if not _is_offered(screen):
        return
    parameters = {key: value for key, value in {"corpus": corpus, **more}.items() if value}
    st.page_link(
        script(screen), label=label, icon=f":material/{_SCREENS[screen]}:", query_params=parameters
    )


def _is_offered(screen: str) -> bool:
    try:
        return screen not in _NEEDED or may(_NEEDED[screen])
    except CuralinkError:
        return False
