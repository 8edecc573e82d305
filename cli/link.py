"""`curalink link`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import AsJson, Nested, Types, open_corpus, progress_bar, show
from cli.table_options import Columns, HeaderRow, Sheet, chosen_layout
from core.errors import CuralinkError
from core.formats.corpora.text_tables import TEXTS
from core.text.plurals import counted
from workflows.batches.link_file import link_file
from workflows.teams.policy import operator


def link(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A file, folder or archive of documents. Any ids are ignored.")
    ],
    corpus: Annotated[
        str, typer.Option(help="The corpus whose active linker and vocabularies to use.")
    ],
    out: Annotated[
        Path,
        typer.Option(help="Ends in .xml, .json, .pubtator, .txt, .jsonl, .conll or .zip (brat)."),
    ],
    detect: Annotated[bool, typer.Option("--detect", help="Find the mentions too.")] = False,
    types: Types = None,
    nested: Nested = None,
    columns: Columns = None,
    header_row: HeaderRow = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Link a file's mentions to concepts."""
    if types and not detect:
        raise CuralinkError("--type says what to find; add --detect.")
    if nested is not None and not detect:
        raise CuralinkError(f"--{'no-' * (not nested)}nested says what to find; add --detect.")
    layout = chosen_layout(TEXTS, columns, header_row, sheet)
    workspace, chosen = open_corpus(context, corpus)
    to_find = (types or ()) if detect else None
    with progress_bar() as progress:
        report = link_file(
            workspace,
            operator(),
            chosen,
            file,
            out,
            progress,
            detect=to_find,
            nested=nested,
            layout=layout,
        )
    summary = (
        f"Linked {counted(report.mentions, 'mention')} in "
        f"{counted(report.documents, 'document')} ({report.model})."
    )
    show(as_json, asdict(report), summary, report.warnings)
