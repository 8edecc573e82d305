"""`curalink model`."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.common import AsJson, group, open_workspace, progress_bar, show, show_table
from core.errors import CuralinkError
from core.formats.packs import SUFFIX, holds_a_pack
from core.model_folders.model_cards import ModelCard
from db.models.models import ModelVersion
from workflows.corpora.corpora import get_corpus, list_corpora
from workflows.models.import_predictions import import_predictions
from workflows.models.kinds.registry import kind_of
from workflows.models.models import (
    activate_model,
    deactivate_model,
    get_model,
    list_models,
    model_name,
)
from workflows.models.predict import needs_predicting, predict_corpus
from workflows.packs.export import export_pack, plan_pack
from workflows.packs.importing import import_pack
from workflows.synonymy.models import activate_synonymy_model, active_synonymy_model
from workflows.teams.policy import operator
from workflows.vocabularies.vocabularies import get_vocabulary, list_vocabularies

app = group("List model versions, make one active, and export or import one.")


@app.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the model versions, newest first."""
    workspace = open_workspace(context)
    corpora = list_corpora(workspace)
    active = [(corpus.active_model, corpus.name) for corpus in corpora]
    for vocabulary in list_vocabularies(workspace):
        if model := active_synonymy_model(workspace, vocabulary):
            active.append((model.id, vocabulary.name))
    values, rows = [], []
    for model in list_models(workspace):
        card, places = model.card, [name for version, name in active if version == model.id]
        data = model.training_corpora(corpora) or ", ".join(card.vocabularies)
        data = data if kind_of(model).is_trained else ""
        values.append(version_json(model, places))
        rows.append((model.id, card.description, data, _held_out_score(card), ", ".join(places)))
    headers = ("Version", "Model", "Trained on", "Held-out score", "Active in")
    show_table(as_json, values, headers, rows)


@app.command()
def activate(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="VERSION", help="Such as v2, or untrained.")],
    corpus_name: Annotated[str | None, typer.Option("--corpus", help="For a linker.")] = None,
    vocabulary: Annotated[str | None, typer.Option("--vocab", help="For a synonymy model.")] = None,
) -> None:
    """Make a version a corpus's linker, or a vocabulary's synonymy model."""
    if (corpus_name is None) == (vocabulary is None):
        raise CuralinkError("Give --corpus for a linker, or --vocab for a synonymy model.")
    if corpus_name is not None and name == model_name(None):
        workspace = open_workspace(context)
        deactivate_model(workspace, operator(), get_corpus(workspace, corpus_name))
        print(f"{corpus_name} has no active model now, so its links come from its vocabularies.")
        return
    version = version_number(name)
    workspace = open_workspace(context)
    if corpus_name is None:
        release = get_vocabulary(workspace, str(vocabulary))
        activate_synonymy_model(workspace, operator(), release, version)
        print(f"{model_name(version)} is now active for {vocabulary}.")
        return
    corpus = get_corpus(workspace, corpus_name)
    model = activate_model(workspace, operator(), corpus, version)
    if needs_predicting(workspace, operator(), corpus, model):
        with progress_bar() as progress:
            predict_corpus(workspace, operator(), corpus, model, progress)
    print(f"{model_name(version)} is active in {corpus.name}.")


@app.command("import")
def import_file(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A model pack, or another system's output in BioC or PubTator.")
    ],
    corpus: Annotated[
        str | None,
        typer.Option(
            help="The corpus to make a pack active in, or that has the output's documents."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The system's. By default, the file's.")] = None,
    add_documents: Annotated[
        bool, typer.Option("--add-documents", help="Add those that the corpus lacks, unannotated.")
    ] = False,
    activate: Annotated[
        bool, typer.Option("--activate", help="Show its mentions and links in Review.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Take in a model pack to train further, or another system's predictions to compare."""
    if holds_a_pack(file):
        if name is not None or add_documents:
            raise CuralinkError("--name and --add-documents are for predictions, not for a pack.")
        if activate and corpus is None:
            raise CuralinkError("Name the corpus to make the pack active in, with --corpus.")
        _import_pack(context, file, corpus, as_json)
        return
    if corpus is None:
        raise typer.BadParameter(
            f"predictions need their documents' corpus, and a pack's name ends in {SUFFIX}.",
            param_hint="--corpus",
        )
    with progress_bar() as progress:
        report = import_predictions(
            open_workspace(context),
            operator(),
            corpus,
            file,
            file.stem[:100] if name is None else name,
            add_documents=add_documents,
            activate=activate,
            progress=progress,
        )
    show(as_json, version_json(report.model, report.active_in), report.summary, report.warnings)


def _import_pack(context: typer.Context, file: Path, corpus: str | None, as_json: bool) -> None:
    workspace = open_workspace(context)
    chosen = None if corpus is None else get_corpus(workspace, corpus)
    with progress_bar() as progress:
        report = import_pack(workspace, operator(), file, chosen, progress)
    value: dict[str, Any] = {"version": None, "active_in": []}
    if report.versions:
        value = version_json(report.versions[0], report.active_in)
    value["added_vocabularies"] = [p.vocabulary.name for p in report.placed if p.is_new]
    show(as_json, value, report.summary, report.warnings)


@app.command()
def export(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="VERSION", help="Such as v2, or untrained.")],
    out: Annotated[Path, typer.Option(help=f"Ends in {SUFFIX}.")],
    corpus: Annotated[
        str | None,
        typer.Option(
            help="Whose vocabularies and decisions to add. By default, the version's own."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a model pack: one file that links and detects without a workspace."""
    number = None if name == model_name(None) else version_number(name)
    workspace = open_workspace(context)
    version = None if number is None else get_model(workspace, number)
    chosen = None if corpus is None else get_corpus(workspace, corpus)
    plan = plan_pack(workspace, operator(), version, chosen)
    with progress_bar() as progress:
        report = export_pack(workspace, operator(), plan, out, progress)
    show(as_json, asdict(report), report.summary, [report.notice] * as_json)


def version_json(model: ModelVersion, active_in: list[str]) -> dict[str, Any]:
    return {"version": model.id, "active_in": active_in, **model.card.model_dump()}


def _held_out_score(card: ModelCard) -> str:
    if not card.corpora and "f1" in card.metrics:
        return f"F1 {card.metrics['f1']:.3f}"
    accuracies = (f"accuracy {score.accuracy:.1%}" for score in card.held_out.values())
    found = (f"mention F1 {s.f1:.3f}" for s in card.detection.values() if not s.cross_validated)
    return ", ".join((*accuracies, *found)) or "unscored"


def version_number(name: str) -> int:
    if not re.fullmatch(r"v?0*[1-9][0-9]{0,8}", name):
        raise CuralinkError(
            f"{name!r} is no version; give one such as v2, from `curalink model list`."
        )
    return int(name.removeprefix("v"))
