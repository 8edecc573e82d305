"""`curalink code`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import AsJson, open_workspace, progress_bar, show
from cli.table_options import HeaderRow, Sheet
from core.coding.codes import DEFAULT_CONFIDENCE
from core.errors import CuralinkError
from core.formats.coded.text_column import column_layout
from workflows.coding.code_file import code_file
from workflows.coding.target import possible_targets
from workflows.packs.opening import open_pack
from workflows.teams.policy import operator


def code(
    context: typer.Context,
    table: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file.")],
    column: Annotated[str, typer.Option(help="The column to code, by header or number.")],
    out: Annotated[Path, typer.Option(help="Ends in .csv, .tsv or .xlsx, or as the table does.")],
    vocabulary: Annotated[
        str | None, typer.Option("--vocab", help="The vocabulary to code with.")
    ] = None,
    corpus: Annotated[
        str | None, typer.Option(help="Or the corpus whose active linker and vocabularies to use.")
    ] = None,
    pack: Annotated[
        Path | None, typer.Option("--model", help="Or a model pack, which needs no workspace.")
    ] = None,
    entity_type: Annotated[
        str | None,
        typer.Option("--type", help="The column's entity type. By default, the one that fits."),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(help="Below this, a cell stays empty. From 0 to 1.")
    ] = DEFAULT_CONFIDENCE,
    header_row: HeaderRow = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Give back a table with the concepts of one column's texts."""
    layout = column_layout(column, header_row, sheet)
    if sum(map(bool, (vocabulary, corpus, pack))) != 1:
        raise CuralinkError(
            "Name either a vocabulary, with --vocab, a corpus, with --corpus, or a pack, with "
            "--model."
        )
    with progress_bar() as progress:
        if pack:
            workspace, packed = open_pack(pack, progress=progress)
            corpus = packed.name
        else:
            workspace = open_workspace(context)
        targets = possible_targets(workspace, vocabulary, corpus, entity_type)
        report = code_file(
            workspace, operator(), targets, table, layout, out, min_confidence, progress
        )
    target, counts = report.target, report.counts
    summary = f"{counts.summary}, with {target.description}; model: {report.model}."
    if counts.doubtful:
        summary += (
            f" Doubtful rows are below a confidence of {min_confidence:g}, and stay empty; decide "
            "on them on the Code screen, or lower --min-confidence."
        )
    value = asdict(counts) | {
        "strings": report.strings,
        "type": target.type,
        "vocabularies": sorted(target.names),
        "model": report.model,
        "min_confidence": min_confidence,
        "columns": report.columns,
        "warnings": report.warnings,
    }
    show(as_json, value, summary, report.warnings)
