"""The Synonyms screen's forms: filling a queue, comparing two terms, and exporting."""

from functools import partial

import streamlit as st

from core.formats.archives import safe_file_name
from core.formats.term_files import TERM_LIST
from core.synonymy.known_pairs import DecidedBy
from db.vocabularies.vocabularies import Vocabulary
from pages.widgets.common.download import download_button
from pages.widgets.common.plain import notice, showing_errors
from pages.widgets.common.uploads import clear_form, form_key
from pages.widgets.common.visitor import may, person
from pages.widgets.common.vocabulary_choice import named_vocabularies
from pages.widgets.data.table_preview import upload_preview
from workflows.jobs.queue import start_job
from workflows.synonymy import export
from workflows.synonymy.duplicates_job import FindDuplicatesJob
from workflows.synonymy.jobs import AlignJob, QueueTermsJob
from workflows.synonymy.models import (
    describe_ranker,
)
from workflows.synonymy.suggest import PairVerdict, concepts_named, score_pairs
from workflows.synonymy.term_queues import delete_term_list, list_term_lists
from workflows.teams.policy import Permission
from workflows.vocabularies.preview import term_previews
from workflows.workspace.workspace import Workspace

_WIDTH = 420


def queue_forms(workspace: Workspace, vocabulary: Vocabulary) -> None:
    files = st.file_uploader(
        "A term on each line, or a table (TSV, CSV, xlsx); also in an archive",
        accept_multiple_files=True,
        key=form_key("terms"),
        width=_WIDTH,
    )
    if files:
        uploads = [(file.name, file) for file in files]
        # Under the preview, the button would be out of the popover's sight.
        action = st.container()
        with st.container(width=_WIDTH):
            upload = upload_preview("terms", files, TERM_LIST, partial(term_previews, uploads))
        if action.button("Queue these terms", type="primary", disabled=bool(upload.unreadable)):
            request = QueueTermsJob(vocabulary=vocabulary.name, layouts=upload.layouts)
            start_job(workspace, person(), request, uploads)
            clear_form("terms")
    others = [other.name for other in named_vocabularies(workspace) if other != vocabulary]
    other = st.selectbox(
        "Or match all terms of another vocabulary (align)",
        others,
        index=None,
        placeholder="Choose one" if others else "Add another under Data first",
        key=form_key("alignment"),
    )
    if other and st.button("Align", type="primary"):
        start_job(workspace, person(), AlignJob(vocabulary=vocabulary.name, other=other))
        clear_form("alignment")
    if may(Permission.DELETE) and (lists := list_term_lists(workspace, vocabulary)):
        with st.expander("Remove a queue"):
            chosen = st.selectbox("Its verdicts stay", lists, format_func=lambda queue: queue.name)
            if st.button("Remove"):
                delete_term_list(workspace, person(), chosen)
                st.rerun()


def duplicates_button(workspace: Workspace, vocabulary: Vocabulary) -> None:
    hint = "Queues the pairs of this vocabulary's concepts that may be one."
    if st.button("Find duplicates", icon=":material/join_inner:", help=hint):
        start_job(workspace, person(), FindDuplicatesJob(vocabulary=vocabulary.name))


@st.fragment
def pair_form(workspace: Workspace, vocabulary: Vocabulary) -> None:
    with st.form("pair", border=False, width=_WIDTH):
        terms = st.text_input("First term"), st.text_input("Second term")
        if not st.form_submit_button("Compare", type="primary"):
            return
    with showing_errors(), st.spinner("Comparing"):
        (verdict,) = score_pairs(workspace, person(), vocabulary, [terms])
        model = describe_ranker(workspace, vocabulary)
        lines = [_answer(verdict, vocabulary, model)]
        for term in terms:
            concepts = concepts_named(workspace, person(), vocabulary, term)
            named = ", ".join(f"{concept.name} ({concept.id})" for concept in concepts)
            lines.append(f"“{term}” names {named or 'no concept'} in {vocabulary.name}.")
        with st.container(width=_WIDTH):
            notice("success" if verdict.synonymous else "info", "\n".join(lines))


def _answer(verdict: PairVerdict, vocabulary: Vocabulary, model: str) -> str:
    answer = "Synonyms" if verdict.synonymous else "Not synonyms"
    if verdict.decided_by is DecidedBy.MODEL:
        ubert = "" if verdict.ubert_score is None else f" UBERT alone: {verdict.ubert_score:.0%}."
        line = f"Its threshold is {verdict.threshold:.1%}."
        return f"{answer}: {verdict.score:.1%}, by {model}. {line}{ubert}"
    if verdict.decided_by is DecidedBy.VERDICT:
        return f"{answer}: an editor's verdict says so."
    named = "one concept" if verdict.synonymous else "different concepts"
    return f"{answer}: {vocabulary.name} has them as names of {named}."


def downloads(workspace: Workspace, vocabulary: Vocabulary) -> None:
    """Offer the exports. Each is made at the click, so it has the latest verdicts."""
    mapping_set = partial(export.mapping_set, workspace, person(), vocabulary)
    table = partial(export.verdict_table, workspace, person(), vocabulary)
    for label, suffix, content in (
        ("Mappings, as SSSOM", export.SSSOM, partial(mapping_set, negative=False)),
        ("Rejected pairs, as SSSOM", export.NEGATIVE_SSSOM, partial(mapping_set, negative=True)),
        ("All verdicts, as CSV", ".csv", partial(table, ".csv")),
        ("All verdicts, as xlsx", ".xlsx", partial(table, ".xlsx")),
    ):
        name = safe_file_name(vocabulary.name) + suffix
        download_button(label, content, name, width="stretch")
