"""`curalink backup`, `restore`, `prune` and `doctor`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import DATABASE_URL, AsJson, open_workspace, progress_bar, show, show_table
from cli.model import version_number
from core.errors import CuralinkError
from core.text.sizes import in_units
from db.postgresql.address import Address
from workflows.maintenance import prune as pruning
from workflows.maintenance import restore as restoring
from workflows.maintenance.backup import back_up
from workflows.maintenance.doctor import Health, run_checks, run_gpu_checks
from workflows.maintenance.prune import DEFAULT_CATEGORIES, KEPT_VERSIONS, PruneCategory
from workflows.maintenance.restore_journal import has_workspace
from workflows.teams.policy import operator
from workflows.workspace.database_link import DATABASE_VARIABLE
from workflows.workspace.workspace import Workspace, workspace_folder


def backup(
    context: typer.Context,
    out: Annotated[
        Path, typer.Option(help="A file, or a folder for one that is named after the time.")
    ] = Path(),
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the workspace into one file. The app and its jobs may go on running."""
    with progress_bar() as progress:
        report = back_up(
            _existing_workspace(context), operator(), out, replace=replace, progress=progress
        )
    show(as_json, asdict(report), report.summary, report.warnings)


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="From `curalink backup`.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Set the workspace's present data aside.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make the workspace what a backup holds."""
    url = context.meta.get(DATABASE_URL)
    url = os.environ.get(DATABASE_VARIABLE) if url is None else url
    root, server = workspace_folder(context.obj), Address.parse(url) if url else None
    with progress_bar() as progress:
        report = restoring.restore(
            root, operator(), file, server, replace=replace, progress=progress
        )
    show(as_json, asdict(report), report.summary)


def prune(
    context: typer.Context,
    only: Annotated[
        list[PruneCategory] | None,
        typer.Option(help="May be repeated. By default all but stopped-runs and deleted-releases."),
    ] = None,
    keep: Annotated[
        int, typer.Option(min=0, help="Inactive versions to keep, of each kind and training data.")
    ] = KEPT_VERSIONS,
    names: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="VERSION", help="Just this version. May be repeated."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete. Without it, only list.")] = False,
    as_json: AsJson = False,
) -> None:
    """Free the space of old model versions and caches."""
    versions = [version_number(name) for name in names or ()]
    chosen = {*(only or ()), *([PruneCategory.MODELS] if versions else ())} or DEFAULT_CATEGORIES
    workspace = _existing_workspace(context)
    reports = pruning.prune(
        workspace, operator(), chosen, keep=keep, versions=versions, dry_run=not yes
    )
    size = sum(report.size for report in reports)
    if not as_json:
        rows = [(report.part, report.content, in_units(report.size)) for report in reports]
        show_table(False, None, ("Part", "Deleted" if yes else "To delete", "Space"), rows)
    value = {"deleted": yes, "size": size, "parts": [asdict(report) for report in reports]}
    listed = f"Nothing was deleted; with --yes, this frees {in_units(size)}."
    skipped = (f"Skipped {report.part}. {why}" for report in reports for why in report.skipped)
    show(as_json, value, f"Freed {in_units(size)}." if yes else listed, dict.fromkeys(skipped))


def doctor(
    context: typer.Context,
    gpu: Annotated[
        bool, typer.Option("--gpu", help="Check only torch and FAISS, which must use a GPU.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the device, FAISS, encoders, disk, database, active models and indexes."""
    checks, root = [], workspace_folder(context.obj)
    for check in run_gpu_checks() if gpu else run_checks(root, context.meta.get(DATABASE_URL)):
        checks.append(check)
        if not as_json:
            print(f"{check.health:<9}{check.subject}: {check.summary}", flush=True)
    problems = [check for check in checks if check.health is Health.PROBLEM]
    if as_json:
        show(True, {"healthy": not problems, "checks": list(map(asdict, checks))}, "")
    if problems:
        raise CuralinkError(" ".join(f"{check.subject}: {check.summary}" for check in problems))


def _existing_workspace(context: typer.Context) -> Workspace:
    """Open the workspace without creating it: a mistyped path mustn't give an empty backup."""
    if not has_workspace(root := workspace_folder(context.obj)):
        raise CuralinkError(f"{root} holds no workspace; name yours with --workspace.")
    return open_workspace(context)
