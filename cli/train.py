"""`curalink train`."""

from typing import Annotated

import typer

from cli.common import AsJson, group, open_workspace, progress_bar, show
from workflows.train import TrainingReport, train_linker

app = group("Train a model in the foreground.")

Corpora = Annotated[list[str], typer.Option("--corpus", help="May be repeated.")]
Holdout = Annotated[
    bool, typer.Option(help="Keep a tenth of the documents back, to score the model.")
]


@app.command()
def linker(
    context: typer.Context, corpora: Corpora, holdout: Holdout = True, as_json: AsJson = False
) -> None:
    """Train the default linker on the curated state outside the test split."""
    with progress_bar() as progress:
        report = train_linker(open_workspace(context), corpora, holdout=holdout, progress=progress)
    _show_report(as_json, report)


def _show_report(as_json: bool, report: TrainingReport) -> None:
    value = {
        "version": report.model.id,
        "active_in": report.active_in,
        **report.model.card.to_json(),
    }
    show(as_json, value, report.summary)
