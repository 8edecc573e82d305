"""The list of screens, in the groups of the top navigation."""

from pathlib import Path
from typing import NamedTuple, NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.errors import CuralinkError
from pages.widgets.common.visitor import may
from workflows.teams.policy import Permission

_ICON = Path(__file__).with_name("icon.svg")


class Screen(NamedTuple):
    name: str
    """What the code calls it. In lower case it names its script and its link, so it stays."""
    title: str
    icon: str
    purpose: str
    """Short enough for one line under the title."""

    @property
    def needs(self) -> Permission:
        return _NEEDED.get(self.name, Permission.VIEW)


GROUPS = {
    "": [Screen("Home", "Home", "home", "Link mentions to concepts, correct them, and retrain")],
    "Data": [
        Screen("Data", "Corpora", "database", "Export a corpus, find its mentions, see its counts"),
        Screen("Vocabularies", "Vocabularies", "menu_book", "The concepts to link mentions to"),
        Screen("Add", "Add data", "upload", "Upload your own files, or download public data"),
    ],
    "Curate": [
        Screen("Review", "Review documents", "fact_check", "Read a text, and decide each mention"),
        Screen("Queue", "Review by priority", "stacks", "A queue that puts likely errors first"),
        Screen("Search", "Search", "search", "Find mentions, and change many at once"),
        Screen("Composites", "Split composites", "call_split", "Mentions with several concepts"),
        Screen("Questions", "Open questions", "forum", "Answer colleagues' comments and doubts"),
        Screen("Audit", "Audit labels", "rule", "Find and fix labels that are suspect"),
        Screen("Code", "Code a column", "table_view", "Give a table's free texts their concepts"),
        Screen("Synonyms", "Match synonyms", "join_inner", "Find a term's concept, or make one"),
    ],
    "Models": [
        Screen("Training", "Training", "model_training", "Teach a model, and choose its version"),
        Screen("Errors", "Accuracy and errors", "monitoring", "How often a model errs, and why"),
        Screen("Experiments", "Experiments", "science", "Compare methods on your data"),
    ],
    "Project": [
        Screen("Guidelines", "Guidelines", "gavel", "Agree on rules, attributes and relations"),
        Screen("Progress", "Progress", "bar_chart", "How much each curator did, day by day"),
        Screen("Releases", "Releases", "inventory_2", "Freeze a corpus, to publish and to compare"),
        Screen("History", "History", "history", "See who did what, and undo any of it"),
        Screen("Team", "Team", "group", "Share out the work, and compare it"),
    ],
}
_NEEDED = {"Add": Permission.IMPORT, "Training": Permission.TRAIN, "Experiments": Permission.TRAIN}
_SCREENS = {screen.name: screen for group in GROUPS.values() for screen in group}


def script(screen: str) -> str:
    return f"pages/{screen.lower()}.py"


def screen_named(name: str) -> Screen:
    return _SCREENS[name]


def navigate() -> StreamlitPage:
    # An icon of our own comes first: Streamlit would fetch an emoji or a page's icon from the web.
    st.set_page_config(page_icon=_ICON.read_text(encoding="utf-8"), layout="wide")
    pages = {group: list(map(_page, screens)) for group, screens in GROUPS.items()}
    return st.navigation(pages, position="top")


def link_to(screen: str, label: str, corpus: str | None = None, **more: str | None) -> None:
    if _is_offered(target := _SCREENS[screen]):
        icon, parameters = f":material/{target.icon}:", _parameters(corpus=corpus, **more)
        st.page_link(script(screen), label=label, icon=icon, query_params=parameters)


def go_to(screen: str, corpus: str | None = None, **more: str | None) -> NoReturn:
    st.switch_page(script(screen), query_params=_parameters(corpus=corpus, **more))


def _parameters(**given: str | None) -> dict[str, str]:
    return {key: value for key, value in given.items() if value}


def _page(screen: Screen) -> StreamlitPage:
    return st.Page(
        script(screen.name),
        title=screen.title,
        help=screen.purpose,
        default=screen.name == "Home",
        visibility="visible" if _is_offered(screen) else "hidden",
    )


def _is_offered(screen: Screen) -> bool:
    try:
        return screen.needs is Permission.VIEW or may(screen.needs)
    except CuralinkError:
        return False
