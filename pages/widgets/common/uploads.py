"""What the upload forms share."""

from collections.abc import Iterable
from pathlib import Path

import streamlit as st


def file_stem(file_name: str) -> str:
    return Path(file_name).name.split(".")[0]


def suggested_corpus_name(file_names: Iterable[str]) -> str:
    """Name it after the first file, unless that is one of many and named by its document's id."""
    first, *others = (file_stem(name).split("_")[0] for name in file_names)
    is_an_id = bool(others) and first not in others and any(map(str.isdigit, first))
    return "my-corpus" if is_an_id else first


def form_key(form: str) -> str:
    return f"{form}-{st.session_state.get(f'{form}-round', 0)}"


def clear_form(form: str) -> None:
    """Give the form new keys, which is the only way to empty an uploader."""
    st.session_state[f"{form}-round"] = st.session_state.get(f"{form}-round", 0) + 1
    st.rerun()
