"""The form that uploads a table, and asks for its column and what to code it with."""

from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.formats.coded.text_column import COLUMN, FIELD, column_layout
from core.formats.tables.columns import Layout, column_reference
from core.formats.tables.table_start import TableStart
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.uploads import clear_form, form_key
from pages.widgets.common.visitor import person
from pages.widgets.common.vocabulary_choice import named_vocabularies
from pages.widgets.data.column_controls import ColumnControls
from workflows.coding.jobs import AddTableJob
from workflows.coding.preview import preview_table
from workflows.coding.tables import list_tables
from workflows.coding.target import corpus_targets, possible_targets
from workflows.corpora.corpora import list_corpora
from workflows.jobs.queue import start_job
from workflows.models.models import model_name
from workflows.workspace.workspace import Workspace

AWAITED_JOB = "awaited_table_job"
_FORM = "table"


@dataclass(slots=True)
class _Previewed:
    file_id: str
    layouts: dict[str, Layout] = field(default_factory=dict)
    made_for: Layout | None = None
    start: TableStart | None = None


def table_form(workspace: Workspace) -> None:
    st.write(
        "Give a table with free text in one column, such as diagnoses or drug names. You get the "
        "same rows back, with each cell's concepts."
    )
    if not named_vocabularies(workspace):
        notice("info", "There is no vocabulary to code with yet.")
        link_to("Add", "Add a vocabulary")
        return
    file = st.file_uploader("A CSV, TSV or xlsx file", key=form_key(_FORM))
    if not file:
        return
    with showing_errors():
        layout = _choose_column(file)
        vocabulary, corpus, entity_type = _choose_target(workspace)
        st.caption("The table is stored in the workspace, for its whole team, until you delete it.")
        is_ready = layout and (vocabulary or corpus)
        if st.button("Code this column", type="primary", disabled=not is_ready) and layout:
            job = AddTableJob(
                layout=layout,
                curator=person().name,
                vocabulary=vocabulary,
                corpora=(corpus,) if corpus else (),
                entity_type=entity_type,
            )
            st.session_state[AWAITED_JOB] = start_job(workspace, person(), job, [(file.name, file)])
            clear_form(_FORM)


def _choose_column(file: UploadedFile) -> Layout | None:
    """Return just what the preview shows, so that the job recognises nothing anew."""
    state: _Previewed | None = st.session_state.get("table-preview")
    if state is None or state.file_id != file.file_id:
        state = st.session_state["table-preview"] = _Previewed(file.file_id)
    layout = state.layouts.get(file.name, Layout())
    with st.container():
        if state.start is None or state.made_for != layout:
            with st.spinner("Reading the first rows"):
                state.start, state.made_for = preview_table((file.name, file), layout), layout
    start = state.start
    ColumnControls(_FORM, file.name, start, state.layouts, is_one_sheet=True).draw(COLUMN)
    if FIELD not in start.positions:
        return None
    column = column_reference(start.header, start.positions[FIELD][0])
    return column_layout(column, start.header_line, start.sheet)


def _choose_target(workspace: Workspace) -> tuple[str | None, str | None, str | None]:
    """Return a vocabulary or a corpus, and a type. Start on those of the last table."""
    choices: dict[str, tuple[str | None, str | None]] = {
        f"Vocabulary: {vocabulary.name}": (vocabulary.name, None)
        for vocabulary in named_vocabularies(workspace)
    }
    choices |= {
        f"Corpus: {corpus.name}, with its model {model_name(corpus.active_model)}": (
            None,
            corpus.name,
        )
        for corpus in list_corpora(workspace)
        if corpus_targets(workspace, corpus)
    }
    used = [
        (None, table.corpus) if table.corpus else (next(iter(table.coding.vocabularies)), None)
        for table in list_tables(workspace, person())
    ]
    offered = list(choices.values())
    usual = next((offered.index(pair) for pair in used if pair in offered), None)
    with st.container(horizontal=True):
        label = st.selectbox("Code with", list(choices), 0 if len(choices) == 1 else usual)
        if label is None:
            return None, None, None
        types = [target.type for target in possible_targets(workspace, *choices[label])]
        if len(types) == 1:
            return *choices[label], None
        chosen = st.selectbox("Entity type", types, None, placeholder="The one that fits")
    return *choices[label], chosen
