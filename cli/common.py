"""What all commands share: the workspace, progress, and output for people or programs."""

import json
import math
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from core.errors import CuralinkError
from core.progress import Progress
from db.corpora.corpora import Corpus
from db.postgresql.address import Address
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import get_corpus
from workflows.synonymy.suggest import named_vocabulary
from workflows.training.preparation import PREPARING
from workflows.workspace.database_link import DATABASE_VARIABLE
from workflows.workspace.workspace import Workspace

DATABASE_URL = "curalink.database_url"
"""The key of --database in a context's `meta`."""
_SECONDS_A_LINE = 15

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value on stdout.")]
CorpusName = Annotated[str, typer.Argument(metavar="CORPUS", help="The corpus's name.")]
VocabularyName = Annotated[str, typer.Option("--vocab", help="The vocabulary's name.")]
Types = Annotated[
    list[str] | None, typer.Option("--type", help="Find only this type. May be repeated.")
]
Nested = Annotated[
    bool | None,
    typer.Option(
        "--nested/--no-nested",
        help="Whether to find mentions inside others too. By default, as the corpus does.",
        show_default=False,
    ),
]
Yes = Annotated[bool, typer.Option("--yes", help="Don't ask first.")]
Curator = Annotated[str | None, typer.Option(help="Who decides. By default, your login name.")]


def group(help_text: str) -> typer.Typer:
    return typer.Typer(help=help_text, no_args_is_help=True, rich_markup_mode=None)


def open_workspace(context: typer.Context) -> Workspace:
    return announced(context, Workspace(context.obj, context.meta.get(DATABASE_URL)))


def open_corpus(context: typer.Context, name: str) -> tuple[Workspace, Corpus]:
    workspace = open_workspace(context)
    return workspace, get_corpus(workspace, name)


def open_vocabulary(context: typer.Context, name: str) -> tuple[Workspace, Vocabulary]:
    workspace = open_workspace(context)
    return workspace, named_vocabulary(workspace, name)


def announced(context: typer.Context, workspace: Workspace) -> Workspace:
    """Print what opening the workspace did, and close it when the command ends."""
    context.call_on_close(workspace.database.close)
    if workspace.notice:
        print(workspace.notice, file=sys.stderr)
    return workspace


def without_password(url: str) -> str:
    """Refuse a URL with a password, since every user of a machine can read its arguments."""
    if Address.parse(url).password:
        raise CuralinkError(
            "Others could read a password on the command line; leave it out and set PGPASSWORD, "
            f"or put the whole URL in {DATABASE_VARIABLE}."
        )
    return url


@contextmanager
def progress_bar(*, logged: bool = False) -> Iterator[Progress]:
    """Show a bar on stderr, if that is a terminal. Otherwise, say what is being prepared.

    If `logged`, long work then also gets a line now and then.
    """
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _log_lines(logged)
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, step: bar.update(task, completed=share, description=step)


def _log_lines(of_every_step: bool) -> Progress:
    """Explain in a log why a command that is usually quick takes minutes this once."""
    said_at: dict[str, float] = {"": time.monotonic()}

    def report(share: float, step: str) -> None:
        kind = step if PREPARING in step else ""
        is_due = time.monotonic() - said_at.get(kind, -math.inf) > _SECONDS_A_LINE
        if is_due and (kind or of_every_step):
            said_at[kind] = time.monotonic()
            shown = f"{step} ({share:.0%})" if share or kind else step
            print(shown, file=sys.stderr, flush=True)

    return report


def show(as_json: bool, value: Any, text: str, warnings: Iterable[str] = ()) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(json.dumps(value, indent=2, default=str) if as_json else text)


def show_table(
    as_json: bool, value: Any, headers: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    if as_json:
        show(True, value, "")
        return
    table = Table(*headers, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console().print(table)


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise CuralinkError(f"{question} Add --yes to confirm.")
    typer.confirm(question, abort=True)
