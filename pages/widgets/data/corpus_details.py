"""The parts of the Corpora screen that describe, export and delete one corpus."""

import re
import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from core.corpus.documents import Split
from core.curation.teams import Person
from core.formats.corpora.corpus_files import OutputFormat
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from pages.widgets.common.download import download_button
from pages.widgets.common.navigation import link_to
from pages.widgets.common.plain import local_time, notice, showing_errors, warnings
from pages.widgets.common.screen import forget_corpus
from pages.widgets.common.text_table import text_table
from pages.widgets.common.visitor import may, person
from workflows.corpora import corpora
from workflows.corpora.export import export_corpus
from workflows.corpora.statistics import corpus_statistics, statistics_rows
from workflows.project.schema import corpus_schema
from workflows.relations.relation_table import relation_rows, write_relation_table
from workflows.releases.releases import deletion_warning
from workflows.teams.blind_work import (
    describe_blind_work,
    exportable_annotators,
    unadjudicated_work,
)
from workflows.teams.policy import Permission, check_may_see_imported_links
from workflows.vocabularies.retired import count_still_linked
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

_EXTENSIONS: dict[str, str] = {
    OutputFormat.BIOC_XML: "xml",
    OutputFormat.BIOC_JSON: "json",
    OutputFormat.PUBTATOR: "pubtator",
    OutputFormat.BRAT: "zip",
    OutputFormat.JSON_LINES: "jsonl",
    OutputFormat.CONLL: "conll",
    "Table of links, CSV": "csv",
    "Table of links, xlsx": "xlsx",
}
_PURPOSES = {
    "xml": "Passages, mentions, links and relations, with who decided on each.",
    "json": "Passages, mentions, links and relations, with who decided on each.",
    "pubtator": "A line a mention. It has no place for infons, or for mentions with gaps.",
    "zip": "A text and its annotations for each document. It has no relations between concepts.",
    "jsonl": "A line a document, for Hugging Face datasets and spaCy.",
    "conll": "A line a token, to train a tagger. It has no nested mentions, and can't be imported.",
    "csv": "A row a mention, with its concepts' names and who linked it. It can't be imported.",
    "xlsx": "A row a mention, with its concepts' names and who linked it. It can't be imported.",
}


def retired_notice(workspace: Workspace, corpus: Corpus) -> None:
    """Point to the links that a vocabulary's new release has outdated."""
    if count := count_still_linked(workspace, person(), corpus):
        with st.container(horizontal=True, vertical_alignment="center"):
            concepts = counted(count, "concept")
            notice("warning", f"{corpus.name} links to {concepts} that a new release has retired.")
            link_to("Audit", "See the replacements", corpus.name, problem="unknown_id")


def statistics(workspace: Workspace, corpus: Corpus) -> None:
    st.header("Statistics", anchor=False)
    with st.spinner("Counting"):
        figures = corpus_statistics(workspace, person(), corpus)
    columns = ["Figure", "All", *map(str.title, figures["splits"])]
    rows = [[name.capitalize(), *values] for name, *values in statistics_rows(figures)]
    with st.container(key="statistics"):
        text_table("Statistics", [dict(zip(columns, row, strict=True)) for row in rows])


def files_and_splits(workspace: Workspace, corpus: Corpus) -> None:
    st.header("Files and splits", anchor=False)
    st.caption("Train and dev are trained on. Test is only ever scored.")
    splits: list[Split] = list(Split)
    may_change = may(Permission.IMPORT)
    for file in corpora.imported_files(workspace, person(), corpus):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.text(f"{file.file} · {counted(file.documents, 'document')}", width="stretch")
            split = st.selectbox(
                "Split",
                splits,
                splits.index(file.split),
                key=f"split-{file.id}-{file.split}",
                label_visibility="collapsed",
                width=100,
                disabled=not may_change,
            )
            with st.popover("Report", help="What the import read, and its warnings."):
                st.text(
                    f"{file.report['format']}, imported {local_time(file.created_at)}: "
                    f"{file.report['documents']:,} documents, {file.report['annotations']:,} "
                    "annotations."
                )
                st.text("\n".join(file.report["warnings"]) or "No warnings.")
        if may_change and split != file.split:
            corpora.move_to_split(workspace, person(), file, split)
            st.rerun()


def vocabulary_choice(workspace: Workspace, corpus: Corpus) -> None:
    names = [v.name for v in list_vocabularies(workspace) if v.name_count]
    serving = ", ".join(v.name for v in corpora.corpus_vocabularies(workspace, corpus))
    current = [name for name in corpus.vocabularies or () if name in names]
    chosen = st.multiselect(
        "**Vocabularies**",
        names,
        current,
        placeholder=f"Those that serve its types: {serving or 'none yet'}",
        key=f"vocabularies-{corpus.id}-{current}",
        disabled=not may(Permission.IMPORT),
        wrap=True,
    )
    if may(Permission.IMPORT) and chosen != current:
        corpora.choose_vocabularies(workspace, person(), corpus, chosen)
        st.rerun()


@st.fragment
@showing_errors()
def export_form(workspace: Workspace, corpus: Corpus) -> None:
    st.header("Export", anchor=False)
    check_may_see_imported_links(workspace, person(), corpus)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        file_format = st.selectbox("Format", list(_EXTENSIONS))
        present = {file.split for file in corpora.imported_files(workspace, person(), corpus)}
        splits = [split for split in Split if split in present]
        split = st.selectbox("Documents", [None, *splits], format_func=lambda name: name or "all")
        annotator = None
        if annotators := exportable_annotators(workspace, person(), corpus):
            annotator = st.selectbox(
                "Whose work",
                [None, *annotators],
                format_func=lambda name: f"Blind work of {name}" if name else "The curated state",
            )
        prepare = st.button("Prepare export", type="primary")
    st.caption(_PURPOSES[_EXTENSIONS[file_format]])
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        with_predictions = st.checkbox("Add predictions where a mention has no link")
        with_comments = st.checkbox("Add comments and guidelines")
        if corpus_schema(workspace, corpus.id).relations:
            download_button(
                "Relations as a table",
                partial(_relation_workbook, workspace, person(), corpus),
                "relations.xlsx",
                icon=":material/download:",
            )
    if not prepare:
        return
    stem = re.sub(r"[^\w-]+", "_", "-".join(n[:50] for n in (corpus.name, annotator, split) if n))
    with showing_errors(), tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{stem}.{_EXTENSIONS[file_format]}"
        bar = st.progress(0.0)

        def progress(share: float, step: str) -> None:
            bar.progress(share, step)

        try:
            report = export_corpus(
                workspace,
                person(),
                corpus,
                path,
                split=split,
                with_predictions=with_predictions,
                with_comments=with_comments,
                annotator=annotator,
                progress=progress,
            )
        finally:
            bar.empty()
        warnings(report.warnings)
        of_links = "" if file_format in list(OutputFormat) else "the links of "
        label = f"Download {of_links}{counted(report.documents, 'document')}"
        content = path.read_bytes()
        download_button(label, lambda: content, path.name, icon=":material/download:")


def _relation_workbook(workspace: Workspace, reader: Person, corpus: Corpus) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "relations.xlsx"
        write_relation_table(workspace, path, relation_rows(workspace, reader, corpus))
        return path.read_bytes()


@st.dialog("Delete the corpus?")
@showing_errors()
def confirm_deletion(workspace: Workspace, corpus: Corpus) -> None:
    with st.spinner("Counting"):
        figures = corpus_statistics(workspace, person(), corpus)
    notice(
        "warning",
        f"{corpus.name} has {figures['documents']:,} documents and {figures['decisions']:,} "
        "decisions. They will be gone for good, so export first what you want to keep. Its "
        "models stay.",
    )
    if blind_work := unadjudicated_work(workspace, person(), corpus):
        notice(
            "warning",
            f"{describe_blind_work(blind_work)} is in no export of the curated state; export each "
            "annotator's work too.",
        )
    if releases := deletion_warning(workspace, person(), corpus):
        notice("warning", releases)
    if releases := deletion_warning(workspace, person(), corpus):
        notice("warning", releases)
    typed = st.text_input("Type its name to confirm")
    if st.button("Delete for good", type="primary"):
        if typed.strip() != corpus.name:
            notice("error", f"Type {corpus.name} to delete it.")
            return
        with showing_errors(), st.spinner("Deleting"):
            corpora.delete_corpus(workspace, person(), corpus)
            forget_corpus()
            st.rerun()
