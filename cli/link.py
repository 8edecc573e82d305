"""`curalink link`."""

import os
import sys
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cli.common import AsJson, Nested, Types, announced, open_corpus, progress_bar, show
from cli.standard_output import standard_output
from cli.table_options import Columns, HeaderRow, Sheet, chosen_layout
from core.errors import CuralinkError
from core.formats.corpora.corpus_files import EXTENSIONS, OutputFormat, output_format
from core.formats.corpora.text_tables import TEXTS
from core.progress import silent
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from workflows.batches.cluster import dask_cluster
from workflows.batches.link_file import LinkOptions, LinkReport, link_file
from workflows.batches.link_folder import FolderReport, link_folder
from workflows.packs.opening import open_pack
from workflows.teams.policy import operator
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

STANDARD_OUTPUT = "-"
FORMATS = ", ".join(extension[1:] for extension in EXTENSIONS)


def link(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(
            help="A file, folder or archive of documents, or - for stdin. Any ids are ignored."
        ),
    ],
    out: Annotated[
        str,
        typer.Option(
            metavar="PATH",
            help="A file that ends in .xml, .json, .pubtator, .txt, .jsonl, .conll or .zip (brat), "
            "or - for stdout. For a folder, it may be a folder, which gets a file for each file.",
        ),
    ],
    corpus: Annotated[
        str | None, typer.Option(help="The corpus whose active linker and vocabularies to use.")
    ] = None,
    pack: Annotated[
        Path | None, typer.Option("--model", help="A model pack, in place of --corpus.")
    ] = None,
    detect: Annotated[bool, typer.Option("--detect", help="Find the mentions too.")] = False,
    types: Types = None,
    nested: Nested = None,
    format_name: Annotated[
        str | None,
        typer.Option("--format", help=f"For a folder or stdout: {FORMATS}. By default jsonl."),
    ] = None,
    processes: Annotated[
        int | None,
        typer.Option(
            min=1, help="Each holds the model. By default 2 for one long output, and else 1."
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Link a folder on this Dask cluster.")
    ] = None,
    scheduler_file: Annotated[
        Path | None, typer.Option(help="The same, by the file that the scheduler wrote.")
    ] = None,
    columns: Columns = None,
    header_row: HeaderRow = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Link the mentions of a file, or of a folder's files, to concepts."""
    if types and not detect:
        raise CuralinkError("--type says what to find; add --detect.")
    if nested is not None and not detect:
        raise CuralinkError(f"--{'no-' * (not nested)}nested says what to find; add --detect.")
    if (corpus is None) == (pack is None):
        raise CuralinkError("Say what to link with: give either --corpus or --model.")
    is_stream, is_folder = out == STANDARD_OUTPUT, _is_a_folder_of_outputs(file, out, format_name)
    if is_stream and as_json:
        raise CuralinkError("With --out -, stdout holds the documents alone; leave out --json.")
    if on_a_cluster := scheduler is not None or scheduler_file is not None:
        if bool(scheduler) == bool(scheduler_file):
            raise CuralinkError("Give either --scheduler with an address, or --scheduler-file.")
        if not (pack and is_folder) or (processes or 1) > 1:
            raise CuralinkError(
                "A cluster links a folder into a folder, with --model and without --processes."
            )
    options = LinkOptions(
        chosen_format(out, format_name, is_named=not (is_stream or is_folder)),
        tuple(types or ()) if detect else None,
        nested,
        chosen_layout(TEXTS, columns, header_row, sheet),
    )
    report: LinkReport
    if is_folder:
        connecting = (
            dask_cluster(pack, scheduler, scheduler_file, partial(print, file=sys.stderr))
            if pack and on_a_cluster
            else None
        )
        with connecting or nullcontext() as cluster:
            workspace, chosen = open_model(context, corpus, pack)
            with progress_bar(logged=True) as progress:
                report = link_folder(
                    workspace,
                    operator(),
                    chosen,
                    file,
                    Path(out),
                    options,
                    progress,
                    pack=pack,
                    processes=processes or 1,
                    cluster=cluster,
                )
        _show_folder(report, as_json)
        return
    # A bar would be drawn over the documents.
    bar = nullcontext(silent) if is_stream and sys.stdout.isatty() else progress_bar(logged=True)
    with standard_output() if is_stream else nullcontext(Path(out)) as target:
        workspace, chosen = open_model(context, corpus, pack)
        if pack and not is_stream:
            check_output(workspace, Path(out), [pack])
        with bar as progress:
            report = link_file(
                workspace, operator(), chosen, file, target, options, progress, processes=processes
            )
        show(as_json, asdict(report), _summary(report), report.warnings)


def _is_a_folder_of_outputs(file: Path, out: str, format_name: str | None) -> bool:
    """Take a name such as `linked.xm` for a mistyped file's, unless more says otherwise."""
    if not out:
        raise CuralinkError("--out is empty; name a file or a folder.")
    if out == STANDARD_OUTPUT:
        return False
    suffix, is_one = Path(out).suffix.lower(), out.endswith(("/", os.sep)) or Path(out).is_dir()
    is_folder = is_one or not suffix or (format_name is not None and suffix not in EXTENSIONS)
    if is_folder and not file.is_dir():
        if str(file) != "-" and not file.exists():
            raise CuralinkError(f"{file} doesn't exist; check the path.")
        if is_one:
            raise CuralinkError(f"{out} is a folder; name a file, or give a folder of inputs.")
    return is_folder and file.is_dir()


def chosen_format(out: str, name: str | None, *, is_named: bool) -> OutputFormat:
    chosen = EXTENSIONS.get(f".{(name or 'jsonl').lower().lstrip('.')}")
    if chosen is None:
        raise CuralinkError(f"There is no format {name!r}; choose from {FORMATS}.")
    if is_named:
        if name and chosen is not output_format(Path(out)):
            raise CuralinkError(f"{out} names another format than --format; leave that out.")
        return output_format(Path(out))
    if out == STANDARD_OUTPUT and chosen is OutputFormat.BRAT:
        raise CuralinkError("brat is written as a zip, which needs a file; name one with --out.")
    return chosen


def open_model(
    context: typer.Context, corpus: str | None, pack: Path | None
) -> tuple[Workspace, Corpus]:
    if pack is None:
        return open_corpus(context, corpus or "")
    with progress_bar() as progress:
        workspace, of_the_pack = open_pack(pack, progress=progress)
    return announced(context, workspace), of_the_pack


def _summary(report: LinkReport) -> str:
    mentions, documents = counted(report.mentions, "mention"), counted(report.documents, "document")
    return f"Linked {mentions} in {documents} ({report.model})."


def _show_folder(report: FolderReport, as_json: bool) -> None:
    summary = f"{_summary(report)} Wrote {counted(report.linked, 'file')}"
    summary += f", and kept {report.skipped:,} from an earlier run." if report.skipped else "."
    show(as_json, asdict(report), summary, report.warnings)
    for failure in report.failed:
        where = "" if failure.error.startswith(failure.file) else f"{failure.file}: "
        print(f"Failed: {where}{failure.error}", file=sys.stderr)
    if report.failed:
        raise CuralinkError(
            f"{counted(len(report.failed), 'file')} couldn't be linked, starting with "
            f"{report.failed[0].file}; mend or remove each, and repeat this command to resume."
        )
