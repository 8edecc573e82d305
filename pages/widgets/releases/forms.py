"""Freezing a release, and deleting one."""

import streamlit as st

from db.corpora.corpora import Corpus
from db.releases.releases import CorpusRelease
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.visitor import person
from workflows.jobs.queue import start_job
from workflows.releases.jobs import FreezeReleaseJob
from workflows.releases.releases import delete_release, free_name
from workflows.teams.blind_work import describe_blind_work, unadjudicated_work
from workflows.workspace.workspace import Workspace


def freeze_form(workspace: Workspace, corpus: Corpus, newest: int) -> None:
    """`newest` is the id of the newest release, so that the form is empty again after one."""
    if blind_work := unadjudicated_work(workspace, person(), corpus):
        notice("warning", f"{describe_blind_work(blind_work)} will be left out.")
    with st.form(f"freeze-{corpus.id}-{newest}", border=False):
        name = st.text_input("Name", placeholder="Such as v1.0", max_chars=100, width=300)
        with_predictions = st.checkbox("Add predictions where a mention has no link")
        if not st.form_submit_button("Freeze", type="primary"):
            return
        with showing_errors():
            job = FreezeReleaseJob(
                corpora=[corpus.name],
                release=free_name(workspace, person(), corpus, name),
                curator=person().name,
                with_predictions=with_predictions,
            )
            start_job(workspace, person(), job)
            # The page opens the newest release, which will be this one.
            st.query_params.pop("release", None)
            st.rerun()


@st.dialog("Delete the release?")
@showing_errors()
def confirm_deletion(workspace: Workspace, release: CorpusRelease) -> None:
    notice(
        "warning",
        f"Release {release.name} will no longer be listed or exported. The corpus stays as it is. "
        "Undo in History brings it back, until deleted releases are pruned.",
    )
    if st.button("Delete", type="primary"):
        delete_release(workspace, person(), release)
        st.query_params.pop("release", None)
        st.rerun()
