"""The Team screen's people and assignments."""

from collections import defaultdict

import pandas as pd
import streamlit as st

from core.documents import Split
from core.teams import AssignmentMode, TeamRole
from db.corpora import Corpus
from pages.widgets.navigation import link_to
from pages.widgets.plain import notice, showing_errors
from pages.widgets.visitor import may, person, signs_in
from workflows import access
from workflows.assign import Task, assign, tasks, withdraw
from workflows.history import everyone
from workflows.policy import Permission
from workflows.workspace import Workspace

_ROLES: list[TeamRole] = list(TeamRole)
_MODES = {
    AssignmentMode.OPEN: "Each to one person",
    AssignmentMode.BLIND: "Each to two, blind",
    AssignmentMode.UNAIDED: "Each to two, blind, predictions hidden",
}
_DONE_AS = _MODES | {AssignmentMode.ADJUDICATED: "Adjudicated"}


def people(workspace: Workspace) -> None:
    if not signs_in():
        notice("info", "There is no sign-in yet, so roles don't apply. See: curalink team sign-in")
    with st.form("person", clear_on_submit=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Email address, or the name that the proxy sends")
            role = st.selectbox("Role", _ROLES, width=140)
            submitted = st.form_submit_button("Add or change", type="primary")
        st.caption("Admins also import, train, delete, assign and adjudicate.")
    if submitted:
        with showing_errors():
            access.set_role(workspace, person(), name, role)
    for member, own in access.team(workspace).items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{member} · {own}", width="stretch")
            remove = st.button("Remove", key=f"remove-{member}")
        if remove:
            with showing_errors():
                access.set_role(workspace, person(), member, None)
                st.rerun()


def assignments(workspace: Workspace, corpus: Corpus) -> None:
    reader = person()
    if may(Permission.MANAGE_TEAM):
        _assign_form(workspace, corpus)
    groups: dict[tuple[str, AssignmentMode], list[Task]] = defaultdict(list)
    for task in tasks(workspace, corpus):
        if may(Permission.MANAGE_TEAM) or task.curator == reader.name:
            groups[task.curator, task.mode].append(task)
    if not groups:
        st.caption("Nothing is assigned. Anyone may work on any document.")
        return
    rows = [
        {
            "Curator": curator,
            "How": _DONE_AS[mode],
            "Documents": len(own),
            "Finished": sum(each.status.is_finished for each in own),
            "Mentions": sum(each.status.mentions for each in own),
            "Decided": sum(each.status.decided for each in own),
            "Unsure": sum(each.status.unsure for each in own),
        }
        for (curator, mode), own in groups.items()
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        link_to("Review", "Review starts with your own documents", corpus.name)
        if not may(Permission.MANAGE_TEAM):
            return
        names = list(dict.fromkeys(curator for curator, _ in groups))
        name = st.selectbox("From", names, label_visibility="collapsed", width=260)
        take_back = st.button("Take unfinished documents back")
    if take_back:
        withdraw(workspace, reader, corpus, name)
        st.rerun()


def _assign_form(workspace: Workspace, corpus: Corpus) -> None:
    known = list(access.team(workspace)) if signs_in() else everyone(workspace)
    with st.form("assign"):
        with st.container(horizontal=True):
            chosen = st.multiselect("Assign to", known, accept_new_options=not signs_in())
            mode = st.selectbox("How", list(_MODES), format_func=_MODES.__getitem__, width=340)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = st.text_input("Document ids", placeholder="Any that nobody has yet")
            split = st.selectbox("Split", list(Split), index=None, placeholder="Any", width=130)
            count = st.number_input("At most", 1, None, None, placeholder="All", width=150)
            submitted = st.form_submit_button("Assign", type="primary")
    if submitted:
        with showing_errors():
            listed = names.replace(",", " ").split()
            assign(
                workspace, person(), corpus, chosen, mode, names=listed, split=split, count=count
            )
