"""`curalink relate`."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import AsJson, progress_bar, show
from cli.link import FORMATS, STANDARD_OUTPUT, chosen_format, open_model
from cli.standard_output import standard_output
from core.errors import CuralinkError
from core.progress import silent
from core.text.plurals import counted
from workflows.relations.relate_file import relate_file
from workflows.teams.policy import operator
from workflows.workspace.outputs import check_output


def relate(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(
            help="A file, folder or archive of documents with linked mentions, or - for stdin. "
            "Any relations are ignored."
        ),
    ],
    out: Annotated[
        str,
        typer.Option(
            metavar="PATH",
            help="A file that ends in .xml, .json, .pubtator, .txt, .jsonl or .zip (brat), "
            "or - for stdout.",
        ),
    ],
    corpus: Annotated[
        str | None, typer.Option(help="The corpus whose active model and schema to use.")
    ] = None,
    pack: Annotated[
        Path | None, typer.Option("--model", help="A model pack, in place of --corpus.")
    ] = None,
    format_name: Annotated[
        str | None, typer.Option("--format", help=f"For stdout: {FORMATS}. By default jsonl.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Predict a file's relations in place of its own, and keep its mentions and links."""
    if (corpus is None) == (pack is None):
        raise CuralinkError("Say what to relate with: give either --corpus or --model.")
    if not out:
        raise CuralinkError("--out is empty; name a file.")
    is_stream = out == STANDARD_OUTPUT
    if is_stream and as_json:
        raise CuralinkError("With --out -, stdout holds the documents alone; leave out --json.")
    file_format = chosen_format(out, format_name, is_named=not is_stream)
    # A bar would be drawn over the documents.
    bar = nullcontext(silent) if is_stream and sys.stdout.isatty() else progress_bar(logged=True)
    with standard_output() if is_stream else nullcontext(Path(out)) as target:
        workspace, chosen = open_model(context, corpus, pack)
        if pack and not is_stream:
            check_output(workspace, Path(out), [pack])
        with bar as progress:
            report = relate_file(workspace, operator(), chosen, file, target, file_format, progress)
        relations = counted(report.relations, "relation")
        summary = f"Predicted {relations} in {counted(report.documents, 'document')}"
        show(as_json, asdict(report), f"{summary} ({report.model}).", report.warnings)
