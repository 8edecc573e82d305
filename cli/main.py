"""The `curalink` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cli import (
    care,
    code,
    corpus,
    database,
    download,
    evaluate,
    jobs,
    link,
    model,
    progress,
    relate,
    release,
    serve,
    synonyms,
    team,
    token,
    train,
    vocab,
)
from cli.common import DATABASE_URL, group, without_password
from core.errors import CuralinkError
from workflows.workspace.workspace import disk_full_message, is_disk_full

app = group("Link biomedical mentions to concepts, curate the links, and retrain.")
app.command()(serve.serve)
app.command()(corpus.sample)
app.command()(download.download)
app.command()(link.link)
app.command()(relate.relate)
app.command()(code.code)
app.command()(evaluate.evaluate)
app.command()(progress.progress)
app.command()(jobs.worker)
app.command()(care.backup)
app.command()(care.restore)
app.command()(care.prune)
app.command()(care.doctor)
app.add_typer(vocab.app, name="vocab")
app.add_typer(corpus.app, name="corpus")
app.add_typer(release.app, name="release")
app.add_typer(train.app, name="train")
app.add_typer(synonyms.app, name="synonyms")
app.add_typer(model.app, name="model")
app.add_typer(team.app, name="team")
app.add_typer(token.app, name="token")
app.add_typer(jobs.app, name="job")
app.add_typer(database.app, name="database")


@app.callback()
def choose_workspace(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            help="The folder for all data. By default $CURALINK_WORKSPACE, else your data folder."
        ),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(
            "--database",
            metavar="URL",
            help="A PostgreSQL database in place of SQLite. By default $CURALINK_DATABASE_URL, "
            "else the one that the workspace has used.",
        ),
    ] = None,
) -> None:
    context.obj = workspace
    context.meta[DATABASE_URL] = url and without_password(url)


def run(arguments: list[str]) -> int:
    """Run a command, and give its exit status."""
    for option in ("--workspace", "--database"):
        arguments = _put_first(option, arguments)
    try:
        return int(app(arguments, "curalink", standalone_mode=False) or 0)
    except CuralinkError as problem:
        return _fail(str(problem), 1)
    except typer.Abort:
        return _fail("Stopped.", 130)
    except typer.TyperException as problem:
        message = getattr(problem, "format_message", problem.__str__)()
        if message.startswith("Usage:"):
            print(message, file=sys.stderr)
            return 2
        return _fail(f"{message} See --help.", 2)
    except Exception as problem:
        if is_disk_full(problem):
            place = getattr(problem, "filename", None) or "the workspace or the output"
            return _fail(disk_full_message(place), 1)
        if isinstance(problem, OSError):
            return _fail(f"{problem}; check the path, its rights and the free space.", 1)
        raise


def _put_first(option: str, arguments: list[str]) -> list[str]:
    """Move an option to the front, so that users may type it anywhere on the line."""
    for position, argument in enumerate(arguments):
        if argument == option or argument.startswith(f"{option}="):
            end = position + (1 if "=" in argument else 2)
            if end <= len(arguments):
                return [*arguments[position:end], *arguments[:position], *arguments[end:]]
    return arguments


def _fail(message: str, status: int) -> int:
    print(f"Error: {' '.join(message.split())}", file=sys.stderr)
    return status
