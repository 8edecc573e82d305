"""The quiet buttons that open the Data screens' dialogs."""

import streamlit as st

from pages.widgets.common.visitor import may
from workflows.teams.policy import Permission


def action_button(permission: Permission, label: str, icon: str) -> bool:
    """Draw the button for those who may use it, and return whether it was clicked."""
    return may(permission) and st.button(label, icon=f":material/{icon}:", type="tertiary")
