"""What the cards of disputes on mentions and on relations share."""

from collections.abc import Callable
from html import escape

import streamlit as st

from core.curation.teams import Person

CLICKED = "adjudicated"
CURATED_NOW = "In the curated state now; any other answer replaces it"


def settle_button(
    label: str, act: Callable[[Person], str | None], *, key: str, enabled: bool = True
) -> None:
    """A click is carried out on what its button showed, not on what the database says by then."""
    st.button(
        label,
        key=key,
        type="secondary" if label in ("Take", "Keep") else "primary",
        disabled=not enabled,
        on_click=lambda: st.session_state.update({CLICKED: act}),
    )


def show_answer(answer: str, *facts: str) -> None:
    small = escape(" · ".join(facts))
    st.html(f'<div class="excerpt"><b>{escape(answer)}</b><br><small>{small}</small></div>')
