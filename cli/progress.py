"""`curalink progress`."""

from dataclasses import asdict
from typing import Annotated

import typer

from cli.common import AsJson, CorpusName, open_corpus, show_table
from workflows.project.progress import daily_progress, named_zone
from workflows.teams.policy import operator


def progress(
    context: typer.Context,
    name: CorpusName,
    time_zone: Annotated[
        str | None, typer.Option(help="Such as Europe/Berlin. By default, this machine's.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count a corpus's decisions and finished documents, by day and curator."""
    zone = None if time_zone is None else named_zone(time_zone)
    workspace, corpus = open_corpus(context, name)
    days = daily_progress(workspace, operator(), corpus, zone)
    rows = [
        (d.day, d.curator, f"{d.individual:,}", f"{d.bulk:,}", f"{d.documents:,}") for d in days
    ]
    headers = ("Day", "Curator", "One by one", "In bulk", "Documents done")
    show_table(as_json, list(map(asdict, days)), headers, rows)
