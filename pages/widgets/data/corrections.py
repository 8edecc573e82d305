"""The preview of the corrections that an imported file offers, and the button that applies them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from core.curation.corrections.changes import Doubt
from core.errors import CuralinkError
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.curation.actions import Action, ActionKind
from db.curation.corrections import CorrectionSet
from pages.widgets.common.plain import local_time, notice, showing_errors, warnings
from pages.widgets.common.visitor import person
from workflows.curation.corrections import (
    Numbered,
    Preview,
    apply_corrections,
    describe_kinds,
    discard_corrections,
    preview_corrections,
    waiting_corrections,
)
from workflows.curation.history import last_action, undo_action
from workflows.workspace.workspace import Workspace

_OUTCOME = "corrections-outcome"
_APPLY = "Apply"
_ROW_HEIGHT, _MOST_ROWS = 35, 10


@dataclass(slots=True)
class _Choice:
    """Which of a set's changes are ticked. It goes by their numbers, since rows may drop out."""

    set_id: int
    changes: Numbered = field(default_factory=dict)
    """Those on the screen."""
    ticks: dict[int, bool] = field(default_factory=dict)
    included: set[Doubt] = field(default_factory=set)
    drawn: dict[str, dict[int, bool]] = field(default_factory=dict)
    """By each table's key, the ticks that it was first drawn with."""
    tables: list[str] = field(default_factory=list)
    redraws: int = 0

    def show(self, changes: Numbered) -> None:
        self.changes, self.tables, self.included = changes, [], self._boxes()
        self.ticks = {number: not change.doubts for number, change in changes.items()} | self.ticks

    @property
    def ticked(self) -> list[int]:
        return [number for number in self.changes if self.ticks[number]]

    def box_key(self, doubt: Doubt) -> str:
        return f"include-{doubt}-{self.set_id}"

    def read(self) -> None:
        """Read all widgets. A tick may arrive with a click, and their callbacks in any order."""
        for key in self.tables:
            edited = st.session_state.get(key, {}).get("edited_rows", {})
            for row, (number, tick) in enumerate(self.drawn[key].items()):
                self.ticks[number] = edited.get(row, {}).get(_APPLY, tick)
        toggled = self.included ^ self._boxes()
        self.tables, self.included = [], self._boxes()
        self.redraws += bool(toggled)
        for number, change in self.changes.items():
            if toggled.intersection(change.doubts):
                self.ticks[number] = self.included.issuperset(change.doubts)

    def _boxes(self) -> set[Doubt]:
        return {doubt for doubt in Doubt if st.session_state.get(self.box_key(doubt))}


def corrections_panel(workspace: Workspace, corpus: Corpus) -> None:
    with st.container():
        if problem := st.session_state.pop(_OUTCOME, None):
            notice("warning", problem)
        newest = last_action(workspace, person(), corpus)
        if newest and newest.kind is ActionKind.CORRECT:
            with st.container(horizontal=True, vertical_alignment="center"):
                notice("success", f"{newest.summary}.")
                undo = partial(_attempt, partial(_undo, workspace, newest))
                st.button("Undo", f"undo-{newest.id}", icon=":material/undo:", on_click=undo)
    for source in waiting_corrections(workspace, person(), corpus):
        with st.container(border=True, key=f"corrections-{source.id}"):
            _offer(workspace, corpus, source)


@st.fragment
@showing_errors()
def _offer(workspace: Workspace, corpus: Corpus, source: CorrectionSet) -> None:
    if st.session_state.pop(f"corrections-done-{source.id}", False):
        st.rerun()
    with st.spinner("Comparing"):
        preview = preview_corrections(workspace, person(), corpus, source.id)
    choice: _Choice = st.session_state.setdefault(
        f"corrections-choice-{source.id}", _Choice(source.id)
    )
    offered, apart = preview.chosen(), preview.set_apart
    choice.show(preview.changes)
    st.header("Corrections", anchor=False)
    kinds = f": {describe_kinds(offered.values())}" if offered else ""
    st.text(
        f"{source.files}, imported {local_time(source.created_at)}, offers "
        f"{counted(len(offered), 'correction')}{kinds}."
    )
    with st.container():
        warnings(preview.warnings)
    with st.container():
        if offered:
            _table(preview, offered, choice, f"offered-{source.id}")
    with st.container():
        if apart:
            _set_apart(preview, apart, choice)
    ticked = len(choice.ticked)
    with st.container(horizontal=True, vertical_alignment="center"):
        apply = partial(_apply, workspace, corpus, source, choice)
        st.button(
            f"Apply {counted(ticked, 'correction')}",
            f"apply-corrections-{source.id}",
            type="primary",
            disabled=not ticked,
            on_click=partial(_attempt, apply, source),
        )
        discard = partial(_discard, workspace, corpus, source)
        key = f"discard-corrections-{source.id}"
        st.button("Discard", key, on_click=partial(_attempt, discard, source))
        st.caption("They become one action, which Undo takes back. Only mentions are compared.")


def _set_apart(preview: Preview, apart: Numbered, choice: _Choice) -> None:
    st.markdown(f"**Set apart: {counted(len(apart), 'change')}**")
    st.caption("These may not be meant, so they are left out unless you tick them.")
    with st.container(horizontal=True, gap="medium"):
        for doubt in Doubt:
            if count := sum(doubt in change.doubts for change in apart.values()):
                label = f"{doubt.description} ({count:,})"
                st.checkbox(label, key=choice.box_key(doubt), on_change=choice.read)
    _table(preview, apart, choice, f"apart-{preview.source.id}-{choice.redraws}")


def _table(preview: Preview, changes: Numbered, choice: _Choice, name: str) -> None:
    numbers = list(changes)
    key = f"{name}-{hash(tuple(numbers))}"
    if key not in st.session_state:
        choice.drawn[key] = {number: choice.ticks[number] for number in numbers}
    choice.tables.append(key)
    frame = pd.DataFrame(
        {
            _APPLY: tick,
            "Document": change.document_name,
            "Words": change.subject.text,
            "Change": ", ".join(change.kinds),
            "Before": preview.describe(change, change.before),
            "After": preview.describe(change, change.after),
            **({"Why": "; ".join(d.description for d in change.doubts)} if change.doubts else {}),
            "Context": change.context,
        }
        for tick, change in zip(choice.drawn[key].values(), changes.values(), strict=True)
    )
    widths = {_APPLY: 80, "Words": 200, "Before": 340, "After": 340}
    st.data_editor(
        frame,
        key=key,
        hide_index=True,
        height=_ROW_HEIGHT * (min(len(numbers), _MOST_ROWS) + 1) + 3,
        disabled=[column for column in frame.columns if column != _APPLY],
        column_config={name: st.column_config.Column(width=w) for name, w in widths.items()},
        on_change=choice.read,
    )


def _attempt(act: Callable[[], None], source: CorrectionSet | None = None) -> None:
    """Run a button's action. Being a callback, it acts on what was drawn before the click."""
    try:
        act()
    except CuralinkError as problem:
        st.session_state[_OUTCOME] = str(problem)
    if source:
        st.session_state[f"corrections-done-{source.id}"] = True


def _apply(workspace: Workspace, corpus: Corpus, source: CorrectionSet, choice: _Choice) -> None:
    choice.read()
    applied = apply_corrections(workspace, person(), corpus, source.id, choice.ticked)
    if applied.was_applied_before:
        st.session_state[_OUTCOME] = "These corrections were applied already; see History."
    elif applied.left_out:
        left_out = counted(applied.left_out, "correction")
        st.session_state[_OUTCOME] = f"Left out, as changed since the preview: {left_out}."


def _discard(workspace: Workspace, corpus: Corpus, source: CorrectionSet) -> None:
    discard_corrections(workspace, person(), corpus, source.id)


def _undo(workspace: Workspace, action: Action) -> None:
    undo_action(workspace, person(), action)
