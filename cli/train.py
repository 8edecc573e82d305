"""`curalink train`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.common import (
    AsJson,
    VocabularyName,
    group,
    open_vocabulary,
    open_workspace,
    progress_bar,
    show,
    show_table,
)
from cli.model import version_json
from core.errors import CuralinkError
from core.formats.output_files import write_output
from core.linking.index.retriever_choice import Transformer
from core.nen.settings import BIOBERT, ContextWindow, Head, NenSettings, Pooling, Preset
from core.synonymy.settings import PairSplit, Size, Start, UbertSettings, Variant
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import get_corpus
from workflows.synonymy.runs import finish_run, live_curve
from workflows.synonymy.training import train_ubert
from workflows.teams.policy import operator
from workflows.training import launched
from workflows.training.nen_grid import grid_summary, run_grid
from workflows.training.train_linker import train_linker
from workflows.training.train_nen import train_nen
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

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


@app.callback()
def join_processes(context: typer.Context) -> None:
    # Under `accelerate launch`, the command runs in the main process alone.
    if not launched.is_one_of_several():
        return
    if not launched.is_main():
        print(launched.follow(), file=sys.stderr)
        raise typer.Exit
    context.with_resource(launched.leading())


@app.command()
def linker(
    context: typer.Context,
    corpora: Corpora,
    holdout: Holdout = True,
    transformer: Annotated[
        bool, typer.Option("--transformer", help="Retrieve with a bi-encoder: the GPU choice.")
    ] = False,
    encoder: Annotated[
        str | None,
        typer.Option(help="The bi-encoder's Hugging Face id or folder. By default SapBERT."),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(help="For training the bi-encoder on each vocabulary. By default 10."),
    ] = None,
    refit: Annotated[
        bool, typer.Option("--refit", help="Fit all trees again, even if few labels have changed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train the default linker and its detector on the curated state outside the test split."""
    choice = None
    if transformer or encoder is not None:
        choice = Transformer() if encoder is None else Transformer(encoder)
        choice = choice if minutes is None else replace(choice, minutes=minutes)
    elif minutes is not None:
        raise CuralinkError("--minutes is for a bi-encoder; add --transformer or --encoder.")
    with progress_bar() as progress:
        report = train_linker(
            open_workspace(context),
            operator(),
            corpora,
            holdout=holdout,
            transformer=choice,
            refit=refit,
            progress=progress,
        )
    show(as_json, version_json(report.model, report.active_in), report.summary)


@app.command()
def nen(
    context: typer.Context,
    corpora: Corpora,
    head: Head = Head.ONE_TO_MANY,
    pooling: Pooling = Pooling.MEAN,
    window: Annotated[ContextWindow, typer.Option("--context")] = ContextWindow.SENTENCE,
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
    changes = _options(context, NenSettings)
    del changes["head"], changes["pooling"]
    settings = NenSettings.of(preset, head, pooling, window, **changes)
    with progress_bar() as progress:
        report = train_nen(
            open_workspace(context),
            operator(),
            corpora,
            settings,
            holdout=holdout,
            activate=activate,
            progress=progress,
        )
    show(as_json, version_json(report.model, report.active_in), report.summary)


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
    out: Annotated[Path | None, typer.Option(help="Write the scores here, as CSV.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score the classifier with every head, pooling and context. Run it again to resume."""
    workspace = open_workspace(context)
    if out:
        check_output(workspace, out, [Path(encoder)])
    changes = _options(context, NenSettings)
    del changes["encoder"]
    chosen = get_corpus(workspace, corpus)
    with progress_bar() as progress:
        result = run_grid(workspace, operator(), chosen, encoder, preset, changes, progress)
    if out:
        write_output(out, result.to_csv().encode())
    by_subset = [result.of(subset) for subset in result.subsets]
    rows = [
        (*cell, *(f"{scores[cell].strict.f1:.4f}" for scores in by_subset))
        for cell in sorted(by_subset[0])
    ]
    headers = ("Head", "Pooling", "Context", *(f"Strict F1, {subset}" for subset in result.subsets))
    show_table(as_json, result.to_json(), headers, rows)
    if not as_json:
        print(grid_summary(result))


@app.command()
def ubert(
    context: typer.Context,
    name: VocabularyName,
    variant: Annotated[
        Variant,
        typer.Option(case_sensitive=False, help="On top of an encoder, or from random weights."),
    ] = Variant.PRETRAINED,
    encoder: Annotated[
        str | None, typer.Option(help="By default SapBERT on a GPU, and MiniLM on a CPU.")
    ] = None,
    minutes: Annotated[float, typer.Option(help="The time budget for the whole run.")] = 10,
    size: Annotated[Size | None, typer.Option(help="For A, B1 and B2.")] = None,
    tokenizer_size: Annotated[int, typer.Option(help="For A, B1 and B2.")] = 50_000,
    layers: Annotated[
        int | None, typer.Option(help="Keep the encoder's first layers: 3 of the default MiniLM.")
    ] = None,
    start: Annotated[
        Start, typer.Option(help="Go on from the active version, begin anew, or distil it.")
    ] = Start.CONTINUE,
    until_stopped: Annotated[
        bool, typer.Option("--until-stopped", help="Train until Ctrl+C, and then keep the model.")
    ] = False,
    split: Annotated[PairSplit, typer.Option(help="What is held out.")] = PairSplit.CONCEPT,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: Annotated[int, typer.Option(help="It ends here, if time is left.")] = 50,
    seed: int = 13,
    as_json: AsJson = False,
) -> None:
    """Train UBERT and the ensemble around it. After a stop, run it again to resume."""
    settings = UbertSettings.from_json(_options(context, UbertSettings))
    workspace, vocabulary = open_vocabulary(context, name)
    ending = _finishing_on_interrupt(workspace, vocabulary) if until_stopped else nullcontext()
    with progress_bar() as progress, ending:
        report = train_ubert(workspace, operator(), vocabulary, settings, progress)
    show(as_json, version_json(report.model, [name] if report.active else []), report.summary)


@contextmanager
def _finishing_on_interrupt(workspace: Workspace, vocabulary: Vocabulary) -> Iterator[None]:
    """Make the first Ctrl+C finish the run. A second one, or one before it runs, stops it."""

    def handle(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        if live_curve(workspace, vocabulary) is None:
            raise KeyboardInterrupt
        print("Finishing. Press Ctrl+C again to stop without a new version.", file=sys.stderr)
        finish_run(workspace, operator(), vocabulary)

    usual = signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _options(context: typer.Context, settings: type) -> dict[str, Any]:
    """Return the command's options that are named like fields of the settings."""
    names = {field.name for field in fields(settings)}
    declared = (str(option.name) for option in context.command.params)
    return {name: context.params[name] for name in declared if name in names}
