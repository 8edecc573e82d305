"""The one way to give the browser a file.

`st.download_button` serves a file at an address that asks for no sign-in, and can keep an earlier
file's bytes there. Here the bytes go over the signed-in session's own connection.
"""

import json
import uuid
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Literal

import streamlit as st

from pages.widgets.common.plain import showing_errors
from pages.widgets.common.visitor import person

# Streamlit refuses a message of more than 200 MB.
_PIECE_BYTES = 16 * 2**20


def download_button(
    label: str,
    content: Callable[[], bytes],
    file_name: str,
    *,
    key: str | None = None,
    icon: str | None = None,
    kind: Literal["secondary", "tertiary"] = "secondary",
    width: Literal["content", "stretch"] = "content",
) -> None:
    """Draw a button that makes the file when it is clicked. The label is Markdown."""

    # A job's end runs the page again, which drops a click of that moment, but not its callback.
    clicked = f"download-clicked-{key or label}"

    @st.fragment
    def button() -> None:
        note_click = partial(st.session_state.update, {clicked: True})
        st.button(label, key=key, on_click=note_click, icon=icon, type=kind, width=width)
        if clicked in st.session_state:
            with showing_errors():
                try:
                    person()
                    file = content()
                finally:
                    del st.session_state[clicked]
                save_file(file, file_name)

    with st.container(width=width):
        button()


def save_file(content: bytes, file_name: str) -> None:
    """Have the browser save the file at once."""
    transfer = uuid.uuid4().hex
    _unsaved()[transfer] = content, file_name
    with st.container(key=f"unseen-{transfer}"):
        _send(transfer)


def send_unsaved_files() -> None:
    """Send again each file that a run of the page may have cleared before the browser saw it."""
    for transfer in list(_unsaved()):
        _send(transfer)


def _unsaved() -> dict[str, tuple[bytes, str]]:
    files: dict[str, tuple[bytes, str]] = st.session_state.setdefault("unsaved-files", {})
    return files


def _forget(transfer: str) -> None:
    _unsaved().pop(transfer, None)


@st.fragment
def _send(transfer: str) -> None:
    if transfer not in (files := _unsaved()):
        return
    content, name = files[transfer]
    send = st.components.v2.component("download", js=_script())
    starts = range(0, len(content) or 1, _PIECE_BYTES)
    for piece, start in enumerate(starts):
        header = {"id": transfer, "name": name, "piece": piece, "pieces": len(starts)}
        receipt = send(
            key=f"{transfer}-{piece}",
            data=f"{json.dumps(header)}\n".encode() + content[start : start + _PIECE_BYTES],
            on_saved_change=partial(_forget, transfer),
        )
        # The callback is missed if the state arrives between two drawings of the component.
        if receipt.get("saved"):
            _forget(transfer)
            return


@cache
def _script() -> str:
    return Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
