"""`curalink train`."""

from typing import Annotated

import typer

from cli.common import AsJson, group, open_workspace, progress_bar, show, show_table
from core.nen.settings import BIOBERT, Context, Head, NenSettings, Pooling, Preset
from workflows.corpora import get_corpus
from workflows.experiments import grid_summary, run_grid
from workflows.nen import train_nen
from workflows.train import TrainingReport, train_linker

app = group("Train a model in the foreground.")

Corpora = Annotated[list[str], typer.Option("--corpus", help="May be repeated.")]
Holdout = Annotated[
    bool, typer.Option(help="Keep a tenth of the documents back, to score the model.")
]
EncoderName = Annotated[str, typer.Option(help="A Hugging Face id, or a folder.")]
PresetName = Annotated[Preset, typer.Option(help="The settings that the options below change.")]
Patience = Annotated[int | None, typer.Option(help="Epochs without a lower loss before it stops.")]
Threshold = Annotated[float | None, typer.Option(help="For the one-to-many head.")]
Standardise = Annotated[
    bool | None, typer.Option(help="Scale the vectors, and start classes at their frequency.")
]


@app.command()
def linker(
    context: typer.Context, corpora: Corpora, holdout: Holdout = True, as_json: AsJson = False
) -> None:
    """Train the default linker on the curated state outside the test split."""
    with progress_bar() as progress:
        report = train_linker(open_workspace(context), corpora, holdout=holdout, progress=progress)
    _show_report(as_json, report)


@app.command()
def nen(
    context: typer.Context,
    corpora: Corpora,
    head: Head = Head.ONE_TO_MANY,
    pooling: Pooling = Pooling.MEAN,
    window: Annotated[Context, typer.Option("--context")] = Context.SENTENCE,
    encoder: EncoderName = BIOBERT,
    activate: Annotated[bool, typer.Option("--activate", help="Make it the active model.")] = False,
    holdout: Holdout = True,
    preset: PresetName = Preset.TUNED,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    patience: Patience = None,
    no_concept_weight: float | None = None,
    threshold: Threshold = None,
    standardise: Standardise = None,
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Train the encoder too.")] = False,
    encoder_learning_rate: float | None = None,
    folds: Annotated[
        int | None, typer.Option(help="For out-of-fold predictions; 0 for none.")
    ] = None,
    seed: int | None = None,
    as_json: AsJson = False,
) -> None:
    """Train the classifier of Cuffy et al. (2022) as a new model version."""
    settings = NenSettings.of(
        preset,
        head,
        pooling,
        window,
        encoder=encoder,
        learning_rate=learning_rate,
        batch_size=batch_size,
        epochs=epochs,
        patience=patience,
        no_concept_weight=no_concept_weight,
        threshold=threshold,
        standardise=standardise,
        fine_tune=fine_tune,
        encoder_learning_rate=encoder_learning_rate,
        folds=folds,
        seed=seed,
    )
    with progress_bar() as progress:
        report = train_nen(
            open_workspace(context),
            corpora,
            settings,
            holdout=holdout,
            activate=activate,
            progress=progress,
        )
    _show_report(as_json, report)


@app.command()
def grid(
    context: typer.Context,
    corpus: Annotated[str, typer.Option()],
    encoder: EncoderName = BIOBERT,
    preset: PresetName = Preset.TUNED,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    patience: Patience = None,
    no_concept_weight: float | None = None,
    threshold: Threshold = None,
    standardise: Standardise = None,
    seed: int | None = None,
    out: Annotated[
        typer.FileTextWrite | None, typer.Option(help="Write the scores here, as CSV.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score the classifier with every head, pooling and context. Run it again to resume."""
    workspace = open_workspace(context)
    changes = {
        "learning_rate": learning_rate,
        "batch_size": batch_size,
        "epochs": epochs,
        "patience": patience,
        "no_concept_weight": no_concept_weight,
        "threshold": threshold,
        "standardise": standardise,
        "seed": seed,
    }
    with progress_bar() as progress:
        result = run_grid(
            workspace, get_corpus(workspace, corpus), encoder, preset, changes, progress
        )
    if out:
        out.write(result.to_csv())
    by_subset = [result.of(subset) for subset in result.subsets]
    rows = [
        (*cell, *(f"{own[cell].strict.f1:.4f}" for own in by_subset))
        for cell in sorted(by_subset[0])
    ]
    headers = ("Head", "Pooling", "Context", *(f"Strict F1, {each}" for each in result.subsets))
    show_table(as_json, result.to_json(), headers, rows)
    if not as_json:
        print(grid_summary(result))


def _show_report(as_json: bool, report: TrainingReport) -> None:
    value = {
        "version": report.model.id,
        "active_in": report.active_in,
        **report.model.card.to_json(),
    }
    show(as_json, value, report.summary)
