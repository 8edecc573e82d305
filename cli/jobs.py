"""`curalink job` and `curalink worker`."""

from typing import Annotated

import typer

from cli.common import AsJson, group, open_workspace, show_table
from core.errors import CuralinkError
from workflows.jobs import cancel_job, open_jobs, recent_jobs
from workflows.worker import run_job, work

app = group("Watch and cancel background jobs.")


@app.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the latest jobs, newest first."""
    found = recent_jobs(open_workspace(context))
    keys = ("id", "title", "state", "progress", "step", "log", "pid")
    show_table(
        as_json,
        [{key: getattr(job, key) for key in keys} for job in found],
        ("Job", "Title", "State", "Step or outcome"),
        [(job.id, job.title, job.state, job.step) for job in found],
    )


@app.command()
def cancel(context: typer.Context, job: int) -> None:
    """Stop a job. Nothing of its work is kept."""
    workspace = open_workspace(context)
    if job not in {each.id for each in open_jobs(workspace)}:
        raise CuralinkError(f"Job {job} isn't waiting or running; see `curalink job list`.")
    cancel_job(workspace, job)
    print(f"Asked job {job} to stop.")


@app.command(hidden=True)
def run(context: typer.Context, job: int) -> None:
    """Run one queued job in this process."""
    run_job(open_workspace(context), job)


def worker(
    context: typer.Context,
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Stop when no job is left.")
    ] = False,
) -> None:
    """Run queued jobs. The app starts a worker by itself when it needs one."""
    work(open_workspace(context), until_idle=until_idle)
