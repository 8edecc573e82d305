"""Each kind of job: how a page asks for it, and what its process then does."""

import re
import shutil
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import IO, Any

from core.documents import Split
from core.formats.vocabularies.rrf import UmlsFilter
from core.linking.retriever_choice import Transformer
from core.nen.settings import NenSettings, Preset
from core.progress import Progress
from core.synonymy.settings import PairSplit, UbertSettings
from db.corpora import Corpus
from db.jobs import Job
from workflows.corpora import get_corpus
from workflows.detect import detect_mentions
from workflows.experiments import grid_summary, run_grid
from workflows.import_corpus import OnConflict, import_corpus
from workflows.import_predictions import import_predictions
from workflows.jobs import enqueue, open_jobs
from workflows.models import get_model, model_name
from workflows.nen import train_nen
from workflows.predict import predict_corpus
from workflows.sample import load_sample
from workflows.synonym_comparison import ComparisonPlan, comparison_summary, run_comparison
from workflows.synonym_training import train_ubert
from workflows.synonyms import named_vocabulary
from workflows.term_queues import queue_alignment, queue_terms
from workflows.train_linker import train_linker
from workflows.vocabularies import import_vocabulary
from workflows.workspace import Workspace, checked_name

Upload = tuple[str, IO[bytes]]
Outcome = tuple[str, dict[str, Any]]
"""A sentence or two, and details; `warnings` among them are shown with it."""

_ABANDONED_SECONDS = 3600


class JobKind(StrEnum):
    IMPORT_VOCABULARY = "import_vocabulary"
    IMPORT_CORPUS = "import_corpus"
    SAMPLE = "sample"
    TRAIN_LINKER = "train_linker"
    TRAIN_NEN = "train_nen"
    GRID = "grid"
    PREDICT = "predict"
    DETECT = "detect"
    IMPORT_PREDICTIONS = "import_predictions"
    TRAIN_UBERT = "train_ubert"
    COMPARE_SYNONYMY = "compare_synonymy"
    QUEUE_TERMS = "queue_terms"
    ALIGN = "align"


def start_vocabulary_import(
    workspace: Workspace,
    uploads: Sequence[Upload],
    name: str,
    types: Sequence[str],
    umls_filter: UmlsFilter,
) -> int:
    name = checked_name(name, "vocabulary")
    arguments = {"name": name, "types": list(types), "umls_filter": asdict(umls_filter)}
    arguments |= _keep_uploads(workspace, uploads)
    return enqueue(workspace, JobKind.IMPORT_VOCABULARY, f"Import the vocabulary {name}", arguments)


def start_corpus_import(
    workspace: Workspace,
    uploads: Sequence[Upload],
    splits: Sequence[Split],
    name: str,
    id_infon: str | None,
    on_conflict: OnConflict,
    partly_annotated: bool = False,
) -> int:
    name = checked_name(name, "corpus")
    arguments = {
        "name": name,
        "splits": list(splits),
        "id_infon": id_infon,
        "on_conflict": on_conflict,
        "partly_annotated": partly_annotated,
    }
    arguments |= _keep_uploads(workspace, uploads)
    return enqueue(workspace, JobKind.IMPORT_CORPUS, f"Import documents into {name}", arguments)


def start_sample(workspace: Workspace) -> int:
    return enqueue(workspace, JobKind.SAMPLE, "Load the sample", {})


def start_linker_training(
    workspace: Workspace,
    corpora: Sequence[str],
    transformer: Transformer | None = None,
    *,
    holdout: bool,
) -> int:
    arguments = {
        "corpora": list(corpora),
        "holdout": holdout,
        "transformer": transformer and asdict(transformer),
    }
    return enqueue(
        workspace, JobKind.TRAIN_LINKER, f"Train the linker on {', '.join(corpora)}", arguments
    )


def start_nen_training(
    workspace: Workspace,
    corpora: Sequence[str],
    settings: NenSettings,
    *,
    holdout: bool,
    activate: bool,
) -> int:
    arguments = {
        "corpora": list(corpora),
        "settings": settings.to_json(),
        "holdout": holdout,
        "activate": activate,
    }
    return enqueue(workspace, JobKind.TRAIN_NEN, f"Train {settings.description}", arguments)


def start_grid(
    workspace: Workspace, corpus: Corpus, encoder: str, preset: Preset, changes: dict[str, Any]
) -> int:
    arguments = {"corpora": [corpus.name], "encoder": encoder, "preset": preset, "changes": changes}
    return enqueue(workspace, JobKind.GRID, f"Run the grid on {corpus.name}", arguments)


def start_prediction(workspace: Workspace, corpus: Corpus, version: int) -> int:
    title = f"Predict {corpus.name} with {model_name(version)}"
    return enqueue(
        workspace, JobKind.PREDICT, title, {"corpora": [corpus.name], "version": version}
    )


def start_detection(workspace: Workspace, corpus: Corpus, types: Sequence[str] = ()) -> int:
    arguments = {"corpora": [corpus.name], "types": list(types)}
    return enqueue(workspace, JobKind.DETECT, f"Find mentions in {corpus.name}", arguments)


def start_predictions_import(
    workspace: Workspace, corpus: str, upload: Upload, system: str, *, activate: bool
) -> int:
    """Documents that the corpus lacks are added only for a review."""
    corpus, system = checked_name(corpus, "corpus"), checked_name(system, "system")
    arguments = {"corpora": [corpus], "system": system, "activate": activate}
    arguments |= _keep_uploads(workspace, [upload])
    title = f"Import the predictions of {system}"
    return enqueue(workspace, JobKind.IMPORT_PREDICTIONS, title, arguments)


def start_ubert_training(workspace: Workspace, vocabulary: str, settings: UbertSettings) -> int:
    arguments = {"vocabulary": vocabulary, "settings": settings.to_json()}
    title = f"Train {settings.description} for {vocabulary}"
    return enqueue(workspace, JobKind.TRAIN_UBERT, title, arguments)


def start_comparison(workspace: Workspace, vocabulary: str, plan: ComparisonPlan) -> int:
    arguments = {"vocabulary": vocabulary, "plan": asdict(plan)}
    title = f"Compare synonymy models on {vocabulary}"
    return enqueue(workspace, JobKind.COMPARE_SYNONYMY, title, arguments)


def start_term_queue(workspace: Workspace, vocabulary: str, upload: Upload) -> int:
    arguments = {"vocabulary": vocabulary} | _keep_uploads(workspace, [upload])
    return enqueue(workspace, JobKind.QUEUE_TERMS, f"Suggest concepts for {upload[0]}", arguments)


def start_alignment(workspace: Workspace, vocabulary: str, other: str) -> int:
    arguments = {"vocabulary": vocabulary, "other": other}
    return enqueue(workspace, JobKind.ALIGN, f"Align {other} with {vocabulary}", arguments)


def perform(workspace: Workspace, job: Job, progress: Progress) -> Outcome:
    try:
        return _PERFORMERS[job.kind](workspace, job.arguments, progress)
    finally:
        if "upload" in job.arguments:
            shutil.rmtree(workspace.uploads / job.arguments["upload"], ignore_errors=True)


def _import_vocabulary(
    workspace: Workspace, arguments: dict[str, Any], progress: Progress
) -> Outcome:
    paths = _upload_paths(workspace, arguments)
    wanted = UmlsFilter.of(**arguments["umls_filter"])
    report = import_vocabulary(
        workspace, paths, arguments["name"], arguments["types"], progress, umls_filter=wanted
    )
    return report.summary, {"warnings": report.warnings}


def _import_corpus(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    reports = import_corpus(
        workspace,
        list(
            zip(_upload_paths(workspace, arguments), map(Split, arguments["splits"]), strict=True)
        ),
        arguments["name"],
        id_infon=arguments["id_infon"],
        on_conflict=OnConflict(arguments["on_conflict"]),
        partly_annotated=arguments["partly_annotated"],
        progress=progress,
    )
    warnings = [f"{each.file}: {warning}" for each in reports for warning in each.warnings]
    return "\n".join(each.summary for each in reports), {"warnings": warnings}


def _sample(workspace: Workspace, _: dict[str, Any], progress: Progress) -> Outcome:
    return load_sample(workspace, progress), {}


def _train_linker(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    chosen = arguments.get("transformer")
    report = train_linker(
        workspace,
        arguments["corpora"],
        holdout=arguments["holdout"],
        transformer=Transformer(**chosen) if chosen else None,
        progress=progress,
    )
    return report.summary, {"version": report.model.id}


def _train_nen(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    report = train_nen(
        workspace,
        arguments["corpora"],
        NenSettings.from_json(arguments["settings"]),
        holdout=arguments["holdout"],
        activate=arguments["activate"],
        progress=progress,
    )
    return report.summary, {"version": report.model.id}


def _grid(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    corpus = get_corpus(workspace, arguments["corpora"][0])
    preset = Preset(arguments["preset"])
    grid = run_grid(workspace, corpus, arguments["encoder"], preset, arguments["changes"], progress)
    return grid_summary(grid), {"grid": grid.id}


def _predict(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    corpus = get_corpus(workspace, arguments["corpora"][0])
    predict_corpus(workspace, corpus, get_model(workspace, arguments["version"]), progress)
    return f"The predictions of {model_name(arguments['version'])} are up to date.", {}


def _detect(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    corpus = get_corpus(workspace, arguments["corpora"][0])
    report = detect_mentions(workspace, corpus, arguments["types"], progress)
    return report.summary, {"warnings": report.warnings}


def _import_predictions(
    workspace: Workspace, arguments: dict[str, Any], progress: Progress
) -> Outcome:
    (path,) = _upload_paths(workspace, arguments)
    report = import_predictions(
        workspace,
        arguments["corpora"][0],
        path,
        arguments["system"],
        add_documents=arguments["activate"],
        activate=arguments["activate"],
        progress=progress,
    )
    return report.summary, {"version": report.model.id, "warnings": report.warnings}


def _train_ubert(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    vocabulary = named_vocabulary(workspace, arguments["vocabulary"])
    report = train_ubert(
        workspace, vocabulary, UbertSettings.from_json(arguments["settings"]), progress
    )
    return report.summary, {"version": report.model.id}


def _compare(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    vocabulary = named_vocabulary(workspace, arguments["vocabulary"])
    plan = ComparisonPlan(**arguments["plan"] | {"split": PairSplit(arguments["plan"]["split"])})
    return comparison_summary(run_comparison(workspace, vocabulary, plan, progress)), {}


def _queue_terms(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    vocabulary = named_vocabulary(workspace, arguments["vocabulary"])
    (path,) = _upload_paths(workspace, arguments)
    return queue_terms(workspace, vocabulary, path, path.name, progress), {}


def _align(workspace: Workspace, arguments: dict[str, Any], progress: Progress) -> Outcome:
    vocabulary, other = (named_vocabulary(workspace, arguments[k]) for k in ("vocabulary", "other"))
    return queue_alignment(workspace, vocabulary, other, progress), {}


_PERFORMERS: dict[str, Callable[[Workspace, dict[str, Any], Progress], Outcome]] = {
    JobKind.IMPORT_VOCABULARY: _import_vocabulary,
    JobKind.IMPORT_CORPUS: _import_corpus,
    JobKind.SAMPLE: _sample,
    JobKind.TRAIN_LINKER: _train_linker,
    JobKind.TRAIN_NEN: _train_nen,
    JobKind.GRID: _grid,
    JobKind.PREDICT: _predict,
    JobKind.DETECT: _detect,
    JobKind.IMPORT_PREDICTIONS: _import_predictions,
    JobKind.TRAIN_UBERT: _train_ubert,
    JobKind.COMPARE_SYNONYMY: _compare,
    JobKind.QUEUE_TERMS: _queue_terms,
    JobKind.ALIGN: _align,
}


def safe_file_name(uploaded: str) -> str:
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", uploaded).strip(". ")[-60:] or "file"


def _keep_uploads(workspace: Workspace, uploads: Sequence[Upload]) -> dict[str, Any]:
    """Put uploaded files where the job's process will find them."""
    in_use = {job.arguments.get("upload") for job in open_jobs(workspace)}
    for old in workspace.uploads.iterdir():
        if old.name not in in_use and time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    names = [safe_file_name(name) for name, _ in uploads]
    arguments = {"upload": uuid.uuid4().hex, "files": names}
    for path, (_, stream) in zip(_upload_paths(workspace, arguments), uploads, strict=True):
        path.parent.mkdir(parents=True)
        stream.seek(0)
        with path.open("wb") as out:
            shutil.copyfileobj(stream, out)
    return arguments


def _upload_paths(workspace: Workspace, arguments: dict[str, Any]) -> list[Path]:
    folder = workspace.uploads / arguments["upload"]
    return [folder / str(position) / name for position, name in enumerate(arguments["files"])]
