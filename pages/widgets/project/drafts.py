"""Sends a form's content as an operation, so that it acts once and overwrites nothing unseen."""

import uuid
from dataclasses import dataclass, field

import streamlit as st

from db.corpora.corpora import Corpus
from pages.widgets.common.plain import notice
from pages.widgets.common.visitor import person
from workflows.curation.outbox import receive
from workflows.curation.receipts import UnseenChange
from workflows.workspace.workspace import Workspace


@dataclass
class Draft:
    """One filling of a form. Its widgets have its id in their keys, so the next starts afresh."""

    name: str
    seen: int
    """The newest action when its values were put into it."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, name: str, seen: int) -> "Draft":
        draft: Draft = st.session_state.setdefault(f"draft-{name}", cls(name, seen))
        return draft

    @staticmethod
    def is_open(name: str) -> bool:
        return f"draft-{name}" in st.session_state

    def discard(self) -> None:
        st.session_state.pop(f"draft-{self.name}", None)

    def send(self, workspace: Workspace, corpus: Corpus, **fields: object) -> None:
        """Save it and draw the page again, or say why it isn't saved."""
        sender = {"client": f"form {self.id}", "seq": 1, "workspace": workspace.id}
        operation = {**sender, "corpus": corpus.id, "seen": self.seen, **fields}
        receipt = receive(workspace, person(), [operation])
        if not (receipt.failure or receipt.refused):
            self.discard()
            st.toast("Saved. History can undo it.")
            st.rerun()
        refusal = next(iter(receipt.refused), None)
        if refusal and isinstance(refusal.conflict, UnseenChange):
            self.seen = refusal.conflict.seen
            notice("warning", f"Not saved. {refusal.reason} Look at that, then save again.")
        else:
            notice("error", f"Not saved: {refusal.reason if refusal else receipt.failure}")
