"""`curalink evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import AsJson, open_workspace, show
from core.evaluation.metrics import Prf
from core.text.plurals import counted
from workflows.evaluation.evaluate import evaluate_files
from workflows.teams.policy import operator
from workflows.vocabularies.vocabularies import get_vocabulary


def evaluate(
    context: typer.Context,
    gold: Annotated[Path, typer.Argument(help="A file, folder or archive with the right links.")],
    predicted: Annotated[Path, typer.Argument(help="The same documents, with predicted links.")],
    entity_type: Annotated[
        str | None, typer.Option("--type", help="Score this entity type alone.")
    ] = None,
    vocabularies: Annotated[
        list[str] | None,
        typer.Option("--vocab", help="For alternate ids and the hierarchy. May be repeated."),
    ] = None,
    count_no_concept: Annotated[
        bool,
        typer.Option(
            "--count-no-concept", help="Count “no concept” as an id, as the official scorer does."
        ),
    ] = False,
    per_passage: Annotated[
        bool,
        typer.Option("--per-passage", help="Strict scores over each passage's term-concept pairs."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Score predictions: accuracy, and precision, recall and F1 of links and relations."""
    workspace = open_workspace(context)
    result = evaluate_files(
        workspace,
        operator(),
        gold,
        predicted,
        entity_type=entity_type,
        chosen=[get_vocabulary(workspace, name) for name in vocabularies or ()],
        count_no_concept=count_no_concept,
        per_passage=per_passage,
    )
    scores: dict[str, Prf | None] = {"Strict": result.strict, "Approximate": result.approximate}
    scores["Relations"] = result.relations
    lines = [f"Accuracy     {result.accuracy:.4f} on {counted(result.mentions, 'mention')}"]
    lines += [
        f"{name:<12} P {prf.precision:.4f}  R {prf.recall:.4f}  F1 {prf.f1:.4f}"
        for name, prf in scores.items()
        if prf
    ]
    show(as_json, asdict(result), "\n".join(lines), result.warnings)
