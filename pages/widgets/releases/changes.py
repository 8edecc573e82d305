"""What has changed since a release."""

import math
from collections.abc import Sequence
from html import escape

import streamlit as st

from core.formats.tables.spreadsheets import table_bytes
from core.releases.changes import Change, ChangeKind
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.releases.releases import CorpusRelease
from pages.widgets.common.download import download_button
from pages.widgets.common.plain import marked, notice, review_link
from pages.widgets.common.visitor import person
from workflows.releases.changes import (
    COLUMNS,
    ReleaseChanges,
    change_context,
    change_rows,
    changes_since,
)
from workflows.releases.export import file_stem
from workflows.releases.releases import frozen_sheet
from workflows.workspace.workspace import Workspace

_PAGE = 25
_COLUMNS = '<col style="width: 11rem"><col><col style="width: 34%">'


def changes_view(
    workspace: Workspace, corpus: Corpus, release: CorpusRelease, listed: Sequence[CorpusRelease]
) -> None:
    laters = {other.id: other for other in listed if other.id > release.id}
    row = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = row.selectbox(
        "Up to",
        [0, *laters],
        format_func=lambda key: f"Release {laters[key].name}" if key else "Now",
        key=f"up-to-{release.id}",
        width=200,
    )
    later = laters.get(chosen)
    with st.spinner("Comparing"):
        found = changes_since(workspace, person(), corpus, release, later)
    if later is None and frozen_sheet(release).model:
        st.caption("A predicted link counts as changed only where a curator has decided since.")
    if not found.changes:
        notice("info", f"Nothing has changed since release {release.name}.")
        return
    counts = {kind: count for kind, count in found.counts.items() if count}
    kind = row.selectbox(
        "Kind",
        ["", *counts],
        format_func=lambda name: ChangeKind(name).words if name else "All changes",
        key=f"kind-{release.id}-{chosen}",
        width=220,
    )
    changes = [change for change in found.changes if kind in ("", change.kind)]
    pages = math.ceil(len(changes) / _PAGE)
    page = row.number_input(f"Page, of {pages:,}", 1, pages, width=130)

    def table() -> bytes:
        current = changes_since(workspace, person(), corpus, release, later)
        return table_bytes(".csv", COLUMNS, change_rows(workspace, current, current.changes))

    with row:
        name = f"{file_stem(release, 'changes')}.csv"
        download_button("Download all, as CSV", table, name, icon=":material/download:")
    totals = f"{counted(len(found.changes), 'change')} in {counted(len(found.entries), 'document')}"
    kinds = " · ".join(f"{escape(k.words)}: <b>{count:,}</b>" for k, count in counts.items())
    st.html(f'<p class="excerpt"><b>{totals}.</b> {kinds}</p>')
    shown = changes[(page - 1) * _PAGE : page * _PAGE]
    rows = "".join(_row(workspace, corpus, found, change) for change in shown)
    st.html(f'<table class="excerpt">{_COLUMNS}{rows}</table>')


def _row(workspace: Workspace, corpus: Corpus, found: ReleaseChanges, change: Change) -> str:
    entry, around = found.entries[change.document], change_context(workspace, change)
    link = review_link(corpus.name, entry.name, change.mention)
    sides = (("Was", change.before), ("Now", change.after))
    cells = (
        f"<b>{escape(change.kind.words)}</b><br><small>{link}</small>",
        marked(around, change.words.fragments) if around and change.words else escape(entry.title),
        "<br>".join(f"<small>{label}:</small> {escape(text)}" for label, text in sides if text),
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
