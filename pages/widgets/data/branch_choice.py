"""The fields that choose a vocabulary's branches, in an upload and later."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.errors import CuralinkError
from core.vocabulary.branches import WHOLE, Branch, describe_root
from core.vocabulary.concepts import ALL_TYPES
from core.vocabulary.outline import SizedBranch
from db.vocabularies.vocabularies import Vocabulary

_MOST_BYTES_READ_UNASKED = 25_000_000
_PACKED = (".gz", ".tgz", ".bz2", ".xz", ".zip", ".xlsx")
_USUAL_PACKING = 10
_ROWS_SHOWN, _ROW_PIXELS = 8, 28
_READING = "upload-branches"


def upload_branches(
    files: Sequence[UploadedFile], made_for: object, read: Callable[[], list[SizedBranch]]
) -> list[SizedBranch] | None:
    """Read the upload whole for its branches, once. Return None until a large one is asked for."""
    state = [file.file_id for file in files], made_for
    kept: tuple[object, Future[list[SizedBranch]]] | None = st.session_state.get(_READING)
    size = sum(f.size * (_USUAL_PACKING if f.name.lower().endswith(_PACKED) else 1) for f in files)
    with st.empty():
        if kept is None or kept[0] != state:
            if size > _MOST_BYTES_READ_UNASKED and not st.button(
                "List its branches", help="It reads the whole upload, which may take minutes."
            ):
                return None
            # In a thread, so that filling in another field meanwhile doesn't start it again.
            reader = ThreadPoolExecutor(1)
            kept = st.session_state[_READING] = state, reader.submit(read)
            reader.shutdown(wait=False)
        # Where the files can't be read to their end, the import says why.
        with st.spinner("Reading its branches"), suppress(CuralinkError):
            return kept[1].result()
    return []


def branch_fields(
    key: str, offered: Sequence[SizedBranch], types: Sequence[str], present: Vocabulary | None
) -> list[Branch]:
    """Show the branches' sizes, and ask which to use: for each type, if there are several."""
    if offered:
        _show_sizes(offered)
    labels = {
        Branch(root): describe_root(root, name)
        for selection in (present.branches.selections if present else ())
        for root, name in selection.roots
    }
    labels |= {top.branch: f"{top.description} · {top.concepts:,}" for top in offered}
    named = [name for name in types if name != ALL_TYPES]
    chosen = []
    for position, name in enumerate(named if len(named) > 1 else [""]):
        earlier = present.branches.as_asked([name] if name else named) if present else []
        preset = [Branch(old.key, is_semantic_type=old.is_semantic_type) for old in earlier]
        options = {labels.get(branch, branch.key): branch for branch in (*labels, *preset)}
        with st.container(gap=None):
            if name:
                # A label would read the type as Markdown.
                st.text(f"Branches for {name}")
            picked = st.multiselect(
                f"Branches for type {position + 1}" if name else "Branches to use",
                list(options),
                [labels.get(branch, branch.key) for branch in preset],
                placeholder="All of it. Choose, or write any concept's id",
                accept_new_options=True,
                # A fuzzy match would take a written id for a listed one.
                filter_mode="contains",
                select_all=False,
                label_visibility="collapsed" if name else "visible",
                # With other options, a choice that was kept would count as a written id.
                key=f"{key}-branches-{name}-{hash((*options, *preset))}",
                wrap=True,
            )
        branches = [options.get(label) or Branch(label.strip()) for label in picked]
        chosen += [Branch(b.key, name, b.is_semantic_type) for b in branches or [Branch(WHOLE)]]
    return chosen


def _show_sizes(offered: Sequence[SizedBranch]) -> None:
    st.caption("Its top branches. Choose some, and the others aren't detected or linked to.")
    rows = [
        {
            "Branch": top.name or top.branch.key,
            "Id": "Semantic type" if top.branch.is_semantic_type else top.branch.key,
            "Concepts": top.concepts,
        }
        for top in offered
    ]
    st.dataframe(
        pd.DataFrame(rows),
        hide_index=True,
        height="content" if len(rows) <= _ROWS_SHOWN else (_ROWS_SHOWN + 1) * _ROW_PIXELS,
        row_height=_ROW_PIXELS,
        column_config={"Concepts": st.column_config.NumberColumn(format="localized")},
    )
