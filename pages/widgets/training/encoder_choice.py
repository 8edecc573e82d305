"""The choice of an encoder, which starts on the last one."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import streamlit as st

from core.errors import CuralinkError
from pages.widgets.common.visitor import allowed_encoder

LABEL = "Language model (encoder)"
HINT = "Or type any Hugging Face id, or a folder. It is downloaded once, when it is first used."


def choose_encoder(
    key: str, known: Iterable[str], last: Callable[[], str | None], **options: Any
) -> str | None:
    """Offer the known encoders and the last one. With `index=None`, the choice may be empty."""
    # Asked only when the form opens, so that a colleague's run changes no half-filled form.
    if key not in st.session_state:
        st.session_state[f"{key}-last"] = _as_typed(last())
    start = st.session_state[f"{key}-last"]
    if start and key not in st.session_state:
        st.session_state[key] = start
    offered = list(dict.fromkeys(filter(None, (*known, start))))
    given = st.selectbox(LABEL, offered, key=key, accept_new_options=True, help=HINT, **options)
    return allowed_encoder(given) if given else None


def _as_typed(stored: str | None) -> str | None:
    """Spell it as the visitor would. A shared server takes a folder only by its name."""
    for name in (stored, Path(stored).name) if stored else ():
        try:
            allowed = allowed_encoder(name)
        except CuralinkError:
            continue
        if stored and (allowed == stored or Path(allowed).resolve() == Path(stored)):
            return name
    return None
