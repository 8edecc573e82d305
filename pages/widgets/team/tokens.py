"""The Team screen's tokens."""

import uuid

import streamlit as st

from db.api.tokens import Token
from pages.widgets.common.plain import local_time, notice, showing_errors
from pages.widgets.common.visitor import person
from workflows.teams.tokens import NewToken, create_token, list_tokens, revoke_token
from workflows.workspace.workspace import Workspace


def tokens(workspace: Workspace) -> None:
    st.text(
        f"With a token, a program uses the HTTP API as {person().name}: it sees what you see, and "
        "its decisions are yours in History."
    )
    _token_form(workspace)
    listed = list_tokens(workspace, person())
    with st.container():
        # Shown by one run alone, so that it doesn't stay on an unattended screen.
        if new := st.session_state.pop("new-token", None):
            _show_secret(new)
    for token in reversed(listed):
        _token_row(workspace, token)
    if not listed:
        st.caption("You have no tokens.")


def _token_form(workspace: Workspace) -> None:
    # A form makes one token, however often it is sent. The next one starts empty.
    request = st.session_state.setdefault("token-request", uuid.uuid4().hex)
    with st.form(f"token-{request}"), st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.text_input("What it is for", placeholder="Such as: nightly import")
        submitted = st.form_submit_button("Make a token", type="primary")
    if submitted:
        with showing_errors():
            new = create_token(workspace, person(), label)
            st.session_state.update({"token-request": uuid.uuid4().hex, "new-token": new})
            st.rerun()


def _show_secret(new: NewToken) -> None:
    notice("success", f"Copy token {new.id} now. It isn't shown again.")
    st.code(new.secret, language=None, wrap_lines=True)
    st.caption("Send it as `Authorization: Bearer TOKEN`. The schema is `/api/v1/openapi.json`.")


def _token_row(workspace: Workspace, token: Token) -> None:
    used = f"last used about {local_time(token.used_at)}" if token.used_at else "never used"
    facts = (f"Token {token.id}", token.label, token.holder, f"made {local_time(token.created_at)}")
    with st.container(horizontal=True, vertical_alignment="center", key=f"token-{token.id}"):
        st.text(" · ".join((*filter(None, facts), used)), width="stretch")
        revoke = st.button("Revoke", key=f"revoke-{token.id}")
    if revoke:
        with showing_errors():
            revoke_token(workspace, person(), token.id)
            st.toast(f"Token {token.id} is revoked.")
            st.rerun()
