"""Search: every place of some words or a concept, and changing many mentions at once."""

from pages.widgets.common.linked_choice import linked_tabs
from pages.widgets.common.screen import header, screen
from pages.widgets.common.visitor import may
from pages.widgets.search.across_the_corpus import merge_form, rename_form
from pages.widgets.search.assets import add_assets
from pages.widgets.search.hit_list import search_view
from pages.widgets.search.previews import last_change
from workflows.teams.policy import Permission

with screen("Search") as workspace:
    corpus = header(workspace, "Search", with_curator=True)
    add_assets()
    views = {"find": "Find", "merge": "Merge two concepts"}
    if may(Permission.SET_GUIDELINES):
        views["rename"] = "Rename a type"
    view = linked_tabs("View", "view", views)
    last_change(workspace, corpus)
    {"find": search_view, "merge": merge_form, "rename": rename_form}[view](workspace, corpus)
