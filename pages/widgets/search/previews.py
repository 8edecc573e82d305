"""A change's preview with its button, and what the last change did."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from html import escape
from typing import Any

import streamlit as st

from core.errors import CuralinkError
from core.formats.tables.spreadsheets import table_bytes
from db.corpora.corpora import Corpus
from db.curation.actions import Action
from pages.widgets.common.download import download_button
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.visitor import person
from workflows.curation.history import undo_action
from workflows.search.preview import Preview
from workflows.search.saving import save_change
from workflows.workspace.workspace import Workspace

_WORDINGS_SHOWN = 100
_COLUMNS = ("document", "mention", "start", "end", "text", "before", "after", "left_out")
_PREVIEW, _SAVED = "search-preview", "search-saved"


@dataclass(slots=True)
class _Saved:
    action: Action
    words: str
    is_announced: bool = False


def shortcut(letter: str, about: int = 0) -> dict[str, Any]:
    """Give a button its key on the keyboard, under a name by which `keys.js` finds it."""
    return {"shortcut": letter, "key": f"shortcut-{letter.lower()}-{about}"}


def forget_preview() -> None:
    st.session_state.pop(_PREVIEW, None)


def show_preview(
    workspace: Workspace, asked: Hashable, make: Callable[[], Preview], verb: str
) -> bool:
    """Draw the preview of what is `asked`, and say whether its change was just saved.

    It is made once, so that the button sends the operation that was on the screen.
    """
    asked = asked, person()
    if st.session_state.get(_PREVIEW, (None,))[0] != asked:
        with st.spinner("Working out what would change"):
            st.session_state[_PREVIEW] = asked, make()
    preview: Preview = st.session_state[_PREVIEW][1]
    operation = preview.operation
    offer = f"{preview.offer}." if operation else "Nothing would change."
    st.html(f'<p role="status"><b>{escape(offer)}</b></p>')
    lines = [f"Left out ({n:,}): {skip.reason}." for skip, n in preview.skip_counts.items()]
    if lines := [*lines, *preview.notes]:
        notice("info", "\n".join(lines))
    with st.container(horizontal=True, vertical_alignment="center"):
        is_confirmed = operation and st.button(
            verb, type="primary", shortcut="Alt+Enter", key=f"save-{operation.client}"
        )
        if preview.changed or preview.skipped:
            download_button("Download the list", lambda: _as_table(preview), "preview.csv")
        if operation:
            st.caption("It is one action in History, and one undo takes it back.")
    if operation and is_confirmed:
        try:
            with st.spinner("Saving"):
                action = save_change(workspace, person(), operation)
                st.session_state[_SAVED] = _Saved(action, preview.outcome)
        except CuralinkError as problem:
            forget_preview()
            notice("error", str(problem))
            st.button("Preview again", type="primary")
            return False
        return True
    _show_changes(preview)
    return False


def last_change(workspace: Workspace, corpus: Corpus) -> None:
    saved: _Saved | None = st.session_state.get(_SAVED)
    # The container keeps what follows in its place, and so keeps the focus there.
    with st.container(horizontal=True, vertical_alignment="center"), showing_errors():
        if saved is None or saved.action.corpus != corpus.id:
            return
        if not saved.is_announced:
            # The notice may be scrolled out of sight.
            st.toast("Saved. Z undoes it.")
            saved.is_announced = True
        told = st.container()
        if st.button("Undo", **shortcut("Z", saved.action.id)):
            del st.session_state[_SAVED]
            forget_preview()
            with st.spinner("Undoing"):
                undo_action(workspace, person(), saved.action)
            st.toast("Undone.")
            st.rerun()
        with told:
            notice("success", f"{saved.words}.")


def _show_changes(preview: Preview) -> None:
    alike = Counter((row.text, row.before, row.after) for row in preview.changed)
    if not alike:
        return
    header = "".join(f"<th>{name}</th>" for name in ("Mentions", "Words", "Before", "After"))
    rows = "".join(
        f"<tr><td>{count:,}</td>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
        for cells, count in alike.most_common(_WORDINGS_SHOWN)
    )
    st.html(f'<table class="excerpt changes"><tr>{header}</tr>{rows}</table>')
    if len(alike) > _WORDINGS_SHOWN:
        st.caption(f"These are the commonest of {len(alike):,} rows. The list has every mention.")


def _as_table(preview: Preview) -> bytes:
    rows = ((*row[:-1], row.skip and row.skip.reason) for row in preview.changed + preview.skipped)
    return table_bytes(".csv", _COLUMNS, rows)
