"""A release's files, and its data sheet."""

import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path

import streamlit as st

from core.releases.sheet_text import Section
from core.text.sizes import in_units
from db.corpora.corpora import Corpus
from db.releases.releases import CorpusRelease
from pages.widgets.common.download import download_button
from pages.widgets.common.plain import warnings
from pages.widgets.common.visitor import person
from workflows.releases.export import FORMATS, export_release, file_name, file_stem, release_files
from workflows.releases.releases import check_may_read, frozen_sheet
from workflows.releases.sheet import data_sheet
from workflows.workspace.workspace import Workspace


def files_view(workspace: Workspace, corpus: Corpus, release: CorpusRelease) -> None:
    check_may_read(workspace, person(), corpus, release)
    files = {(f.extension, f.split or ""): f for f in release_files(workspace, person(), release)}
    extensions, splits = (list(dict.fromkeys(column)) for column in zip(*files, strict=True))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        extension = st.selectbox(
            "Format", extensions, format_func=lambda key: FORMATS.get(key, key), width=240
        )
        split = st.selectbox("Documents", splits, format_func=lambda key: key or "all", width=140)
        file = files[extension, split]
        name = file_name(release, file)

        def content() -> bytes:
            with st.spinner("Unpacking"), tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / name
                export_release(workspace, person(), corpus, release, path, split=file.split)
                return path.read_bytes()

        # A click that is still on its way must not fetch another file than the one that was shown.
        key = f"release-{release.id}-{extension}-{split}"
        label = f"Download {in_units(file.size)}"
        download_button(label, content, name, key=key, icon=":material/download:")
    st.caption("These bytes never change. The saved file has this SHA-256 checksum:")
    st.code(f"{file.sha256}  {name}", language=None, wrap_lines=True)
    warnings([*frozen_sheet(release).left_out, *file.warnings])


def sheet_view(workspace: Workspace, release: CorpusRelease) -> None:
    sheet = data_sheet(workspace, person(), release)
    st.code(sheet.paragraph, language=None, wrap_lines=True)
    download_button(
        "Download the data sheet",
        lambda: data_sheet(workspace, person(), release).markdown().encode(),
        f"{file_stem(release, 'data-sheet')}.md",
        icon=":material/download:",
    )
    st.expander("As Markdown, to copy").code(sheet.markdown(), language=None, wrap_lines=True)
    *sections, checksums = sheet.sections()
    for section in sections:
        st.html(f"<h2>{escape(section.title)}</h2>{_html(section)}")
    if sheet.sheet.guidelines:
        st.expander("The guidelines, as they were").text(sheet.sheet.guidelines)
    st.expander("Checksums").html(_html(checksums))


def _html(section: Section) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        sides = ["left" if n < section.names else "right" for n in range(len(cells))]
        style = "padding: 0.3rem 0.5rem; overflow-wrap: break-word; text-align:"
        written = (
            f'<{tag} style="{style} {side}">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(written)}</tr>"

    text = f'<p class="excerpt">{escape(section.text)}</p>' if section.text else ""
    rows = row("th", section.header) + "".join(row("td", cells) for cells in section.rows)
    table = f'<table class="excerpt" style="max-width: 60rem">{rows}</table>'
    return text + (f'<div style="overflow-x: auto">{table}</div>' if section.rows else "")
