"""The Team screen's people and assignments."""

import uuid
from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from core.corpus.documents import Split
from core.curation.teams import AssignmentMode, TeamRole
from db.corpora.corpora import Corpus
from db.curation.actions import ActionKind
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.text_table import text_table
from pages.widgets.common.visitor import may, person, signs_in
from workflows.curation.history import last_action, list_people
from workflows.teams import access
from workflows.teams.assign import assign, withdraw
from workflows.teams.policy import Permission
from workflows.teams.tasks import AssignedDocument, tasks
from workflows.workspace.workspace import Workspace

_ROLES: list[TeamRole] = list(TeamRole)
_MODES = {
    AssignmentMode.OPEN: "Each to one person",
    AssignmentMode.BLIND: "Each to two, blind",
    AssignmentMode.UNAIDED: "Each to two, blind, predictions hidden",
}
_DONE_AS = _MODES | {AssignmentMode.ADJUDICATED: "Adjudicated"}
_BY_OTHERS = "Finished by others"


def people(workspace: Workspace) -> None:
    members = access.team(workspace, person())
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
            members[access.set_role(workspace, person(), name, role)] = role
    for member, role in sorted(members.items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{member} · {role}", width="stretch")
            remove = st.button("Remove", key=f"remove-{member}")
        if remove:
            with showing_errors():
                st.session_state["removed"] = access.remove(workspace, person(), member)
                st.rerun()
    if removed := st.session_state.pop("removed", None):
        notice("success", removed)


def assignments(workspace: Workspace, corpus: Corpus) -> None:
    manages = may(Permission.MANAGE_TEAM)
    if manages:
        _assign_form(workspace, corpus)
        _confirmation(workspace, corpus)
    standing = tasks(workspace, person(), corpus)
    if not standing:
        st.caption("Nothing is assigned. Anyone may work on any document.")
        return
    groups: dict[tuple[str, AssignmentMode], list[AssignedDocument]] = defaultdict(list)
    for task in standing:
        groups[task.curator, task.mode].append(task)
    rows = [_row(*key, group) for key, group in groups.items()]
    if not any(task.finished_by_others for task in standing):
        for row in rows:
            del row[_BY_OTHERS]
    text_table("Assignments", rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        link_to("Review", "Review starts with your own documents", corpus.name)
        if manages:
            _take_back_form(workspace, corpus, standing)


def _row(curator: str, mode: AssignmentMode, group: Sequence[AssignedDocument]) -> dict[str, str]:
    counts = {
        "Documents": len(group),
        "Finished": sum(task.status.is_finished for task in group),
        _BY_OTHERS: sum(task.finished_by_others for task in group),
        "Mentions": sum(task.status.mentions for task in group),
        "Decided": sum(task.status.decided for task in group),
        "Unsure": sum(task.status.unsure for task in group),
    }
    figures = {name: f"{count:,}" for name, count in counts.items()}
    return {"Curator": curator, "How": _DONE_AS[mode], **figures}


def _assign_form(workspace: Workspace, corpus: Corpus) -> None:
    known = (
        list(access.team(workspace, person())) if signs_in() else list_people(workspace, person())
    )
    # A form assigns once, however often it is sent. The next one starts empty.
    request = st.session_state.setdefault("assign-request", uuid.uuid4().hex)
    with st.form(f"assign-{corpus.id}-{request}"):
        with st.container(horizontal=True):
            chosen = st.multiselect(
                "Assign to", known, accept_new_options=not signs_in(), wrap=True
            )
            mode = st.selectbox("How", list(_MODES), format_func=_MODES.__getitem__, width=340)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = st.text_input("Document ids", placeholder="Any that nobody has yet")
            split = st.selectbox("Split", list(Split), index=None, placeholder="Any", width=130)
            count = st.number_input("At most", 1, None, None, placeholder="All", width=150)
            submitted = st.form_submit_button("Assign", type="primary")
    if not submitted:
        return
    with showing_errors():
        report = assign(
            workspace,
            person(),
            corpus,
            chosen,
            mode,
            names=names.replace(",", " ").split(),
            split=split,
            count=count,
            request=request,
        )
        st.session_state.update({"assign-request": uuid.uuid4().hex, "assigned": report.summary})
        st.rerun()


def _take_back_form(
    workspace: Workspace, corpus: Corpus, standing: Sequence[AssignedDocument]
) -> None:
    # Whoever was chosen stays chosen, so that a second click can't reach the next person.
    key = f"take-back-from-{corpus.id}"
    names = {task.curator for task in standing} | {st.session_state.get(key, standing[0].curator)}
    name = st.selectbox("From", sorted(names), key=key, label_visibility="collapsed", width=260)
    shown = {t.status.entry.id for t in standing if t.curator == name and t.is_outstanding}
    st.button(
        "Take unfinished documents back",
        key=f"take-back-{name}",
        disabled=not shown,
        on_click=lambda: st.session_state.update({"take-back": (name, shown)}),
    )


def _confirmation(workspace: Workspace, corpus: Corpus) -> None:
    if asked := st.session_state.pop("take-back", None):
        with showing_errors():
            st.session_state["assigned"] = withdraw(workspace, person(), corpus, *asked).summary
    newest = last_action(workspace, person(), corpus, ActionKind.ASSIGN)
    if newest and newest.summary == st.session_state.get("assigned"):
        notice("success", f"{newest.summary}.")
