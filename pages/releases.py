"""Releases: the corpus as it was frozen under a name, with its files, changes and accuracy."""

import streamlit as st

from core.text.plurals import counted
from db.releases.releases import CorpusRelease
from pages.widgets.common.job_panel import job_panel
from pages.widgets.common.linked_choice import linked_select, linked_tabs
from pages.widgets.common.plain import local_time, notice
from pages.widgets.common.screen import header, screen
from pages.widgets.common.visitor import may, person
from pages.widgets.releases.accuracy import accuracy_view
from pages.widgets.releases.changes import changes_view
from pages.widgets.releases.contents import files_view, sheet_view
from pages.widgets.releases.forms import confirm_deletion, freeze_form
from workflows.releases.jobs import FreezeReleaseJob
from workflows.releases.releases import frozen_sheet, list_releases
from workflows.teams.policy import Permission

_VIEWS = {
    "files": "Files",
    "sheet": "Data sheet",
    "changes": "Changes since",
    "accuracy": "Accuracy",
}
_EMPTY = (
    "There is no release yet. A release freezes the corpus under a name, for a paper or for "
    "another group. It gives the same files ever after, with a data sheet, and shows what has "
    "changed since."
)


def describe(release: CorpusRelease) -> str:
    sheet = frozen_sheet(release)
    facts = [
        f"Frozen {local_time(release.created_at)} by {release.curator}",
        counted(sheet.whole.documents, "document"),
        counted(sheet.whole.mentions, "mention"),
    ]
    return " · ".join(facts + [f"predictions of the {sheet.model}"] * bool(sheet.model))


with screen("Releases") as workspace:
    corpus = header(workspace, "Releases", with_curator=True)
    listed, may_release = list_releases(workspace, person(), corpus), may(Permission.RELEASE)
    top, progress, below = st.container(), st.container(), st.container()
    with progress:
        # A release's own warnings stay with its files, so only a failure needs announcing.
        running = job_panel(
            workspace,
            "Releases",
            corpus.name,
            is_announced=lambda job: not job.result,
            only_if_waiting=True,
        )
    is_freezing = any(j.kind == FreezeReleaseJob.kind and corpus.name in j.corpora for j in running)
    if not listed:
        with top:
            notice("info", _EMPTY if may_release else f"{_EMPTY} An admin can freeze one.")
            if may_release and not is_freezing:
                freeze_form(workspace, corpus, 0)
        st.stop()
    with top, st.container(horizontal=True, vertical_alignment="bottom"):
        by_name = {release.name: release for release in listed}
        release = linked_select("Release", "release", by_name, lambda one: one.name, width=200)
        if not is_freezing:
            # Otherwise someone else's new release would take this one's place on the screen.
            st.query_params["release"] = release.name
        st.container(key="release-facts").text(describe(release))
        if may_release and not is_freezing:
            with st.popover("New release", type="primary"):
                freeze_form(workspace, corpus, listed[0].id)
        if may_release and st.button("Delete", type="tertiary", key=f"delete-{release.id}"):
            confirm_deletion(workspace, release)
    with below:
        match linked_tabs("View", "view", _VIEWS):
            case "files":
                files_view(workspace, corpus, release)
            case "sheet":
                sheet_view(workspace, release)
            case "changes":
                changes_view(workspace, corpus, release, listed)
            case _:
                accuracy_view(workspace, corpus, release)
