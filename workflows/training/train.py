"""Trains a model, scores it beside the active one, publishes it and promotes it."""

import json
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from core.corpus.mentions import AnnotatedText
from core.curation.teams import Person
from core.drafts import draft_folder, publish
from core.errors import CuralinkError
from core.evaluation.alignment import predicted_outcomes
from core.evaluation.metrics import accuracy, clearly_worse, scored_mentions, strict
from core.linking.interface import Prediction
from core.model_folders import checksums, model_cards
from core.model_folders.model_cards import DetectionScore, HeldOutScore, ModelCard
from core.progress import Progress, stage, stages
from core.relations.examples import FEWEST_RELATIONS
from core.text.plurals import counted
from db.corpora import corpora, documents
from db.corpora.corpora import Corpus
from db.curation import relations
from db.models import models
from db.models.models import ModelVersion
from workflows.corpora.corpora import get_corpus
from workflows.jobs.devices import core_count
from workflows.models.kinds.base import BASE_FOLDER, Model
from workflows.models.models import (
    active_model,
    list_models,
    model_name,
    model_with_a_pack,
    open_model,
)
from workflows.models.predict import predict_corpus
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.baselines import Baseline, Baselines
from workflows.training.launched import process_metrics
from workflows.training.run_inputs import unchanged_inputs
from workflows.training.training_data import (
    TrainingData,
    count_labels,
    data_fingerprint,
    read_training_data,
    teaches,
)
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.own_files import remove_own_folders
from workflows.workspace.spare_cores import spare_cores
from workflows.workspace.workspace import Workspace

_MENTIONS_A_PROCESS = 8000
"""Fewer are predicted in less time than another process takes to open the model."""
_MOST_SPARE_PROCESSES = 3
"""Each holds the model in memory."""


class Promotion(StrEnum):
    UNLESS_WORSE = "unless-worse"
    ALWAYS = "always"
    NEVER = "never"


@dataclass(frozen=True, slots=True)
class Recipe:
    model: type[Model]
    description: str
    settings: dict[str, Any]
    fit: Callable[[TrainingData, Path, Progress], dict[str, float]]
    """Writes a model into the folder, and gives its training metrics."""
    shares_cores: bool = False
    """Several processes may score and predict at once, since the model needs no GPU."""


@dataclass(frozen=True, slots=True)
class TrainingReport:
    model: ModelVersion
    active_in: list[str]

    @property
    def summary(self) -> str:
        card, name = self.model.card, model_name(self.model.id)
        sentences = [
            f"{name} learned from {counted(card.mentions, 'mention')} in "
            f"{counted(card.documents, 'document')}."
        ]
        if card.pack:
            sentences.append(f"It went on from the pack {card.pack}.")
        if strings := int(card.metrics.get("table_strings", 0)):
            sentences.append(f"It also learned {counted(strings, 'decided text')} from tables.")
        if card.metrics.keys() & {"kept_trees", "kept_detector_trees"}:
            sentences.append("It kept earlier trees, since few labels had changed.")
        for corpus in card.corpora:
            status = "is now active" if corpus in self.active_in else "was not made active"
            sentences.append(f"{_measured(card, corpus)}; it {status} in {corpus}.")
        if kept := {name for score in card.detection.values() for name in score.untrained_types}:
            sentences.append(
                f"It finds {' and '.join(sorted(kept))} mentions as "
                f"{'the pack' if card.pack else 'the untrained model'} does, "
                "since that did better in cross-validation. Review more documents in full."
            )
        return " ".join([*sentences, *_on_relations(card.metrics)])


def _on_relations(metrics: Mapping[str, float]) -> Iterator[str]:
    if learned := int(metrics.get("relations", 0)):
        measured = ""
        if "relation_f1" in metrics:
            where = "held out" if "relation_held_out" in metrics else "in cross-validation"
            scored = counted(int(metrics["relation_documents"]), "document")
            measured = f" (F1 {metrics['relation_f1']:.3f} {where}, on {scored})"
        yield f"It learned from {counted(learned, 'relation')} to suggest others{measured}."
    if "kept_relation_model" in metrics:
        yield "It suggests relations as the pack does."
    if unlearned := int(metrics.get("unlearned_relations", 0)):
        yield (
            f"It learned nothing from {counted(unlearned, 'relation')}"
            f"{' of other types' * bool(learned)}: that takes {FEWEST_RELATIONS} in five "
            "documents, and as many pairs that are known not to be related. Mark a document done "
            "once it has all its relations."
        )


def _measured(card: ModelCard, corpus: str) -> str:
    score, detection = card.held_out.get(corpus), card.detection.get(corpus)
    measured = "It is unscored"
    if score:
        measured = (
            f"Held-out accuracy is {score.accuracy:.1%} ({model_name(score.baseline)}: "
            f"{score.baseline_accuracy:.1%}, on {counted(score.mentions, 'mention')})"
        )
    if detection:
        where = "in cross-validation" if detection.cross_validated else "from raw text"
        measured += (
            f"{', and' if score else ' on held-out documents, but'} mention F1 {where} is "
            f"{detection.f1:.3f} ({model_name(detection.baseline)}: {detection.baseline_f1:.3f}, "
            f"on {counted(detection.documents, 'document')})"
        )
    return measured


def train_model(
    workspace: Workspace,
    person: Person,
    corpus_names: Sequence[str],
    recipe: Recipe,
    holdout: bool,
    promotion: Promotion,
    progress: Progress,
) -> TrainingReport:
    policy.require(person, Permission.TRAIN)
    names = list(dict.fromkeys(corpus_names))
    with building_version(workspace, progress):
        progress(0.0, "Reading the curated state")
        chosen = [get_corpus(workspace, name) for name in names]
        with (
            unchanged_inputs(workspace, chosen) as inputs,
            spare_cores(workspace, _spare_processes(workspace, recipe, chosen)) as spare,
        ):
            progress = inputs.watching(progress)
            for _ in range(spare.count):
                spare.start(_import_the_linker)
            relates = recipe.model.learns_relations and _have_relations(workspace, chosen)
            data = read_training_data(workspace, chosen, holdout=holdout, allow_none=relates)
            baselines = Baselines(workspace, data, spare, detects=recipe.model.has_detector)
            model = _build(workspace, data, recipe, baselines, stage(progress, 0.03, 0.85))
            for corpus, step in stages(stage(progress, 0.85, 1), chosen):
                predict_corpus(workspace, person, corpus, model, step, spare)
            promoted = [] if promotion is Promotion.NEVER else chosen
            if promotion is Promotion.UNLESS_WORSE and holdout:
                promoted = [c for c in chosen if not _is_held_back(workspace, model.card, c)]
            with workspace.database.write() as connection:
                inputs.check()
                models.publish(connection, model.id)
                for corpus in promoted:
                    corpora.set_active_model(connection, corpus.id, model.id)
    return TrainingReport(model, [corpus.name for corpus in promoted])


@contextmanager
def building_version(workspace: Workspace, progress: Progress) -> Iterator[None]:
    """Hold the training lock, and clear unpublished versions before and after."""
    with workspace.exclusive("training", progress):
        clear_unpublished(workspace)
        try:
            yield
        finally:
            clear_unpublished(workspace)


def _build(
    workspace: Workspace,
    data: TrainingData,
    recipe: Recipe,
    baselines: Baselines,
    progress: Progress,
) -> ModelVersion:
    with draft_folder(workspace.models) as draft:
        metrics = recipe.fit(data, draft, stage(progress, 0, 0.85))
        trained = recipe.model(workspace, draft)
        held_out, detection = _score(workspace, data, trained, baselines, stage(progress, 0.85, 1))
        continued = model_with_a_pack(workspace, data.corpora)
        card = ModelCard(
            kind=recipe.model.kind,
            description=recipe.description,
            settings=recipe.settings,
            corpora=[corpus.name for corpus in data.corpora],
            vocabularies=fingerprints(data.vocabularies),
            data_fingerprint=data_fingerprint(data.train),
            documents=sum(map(teaches, data.train)),
            mentions=count_labels(data.train),
            decisions=data.decisions,
            metrics=metrics | process_metrics(),
            held_out=held_out,
            detection=detection,
            pack=continued.card.pack if continued and (draft / BASE_FOLDER).is_dir() else "",
        )
        return begin_version(workspace, draft, card, data.last_action)


def begin_version(
    workspace: Workspace, draft: Path, card: ModelCard, last_action: int, number: int | None = None
) -> ModelVersion:
    """Move a model's files into place. The version stays hidden until it is published."""
    (draft / model_cards.FILE).write_text(json.dumps(card.model_dump(), indent=2))
    checksums.write_checksums(draft)
    folder = f"{card.kind}-{uuid.uuid4().hex[:12]}"
    publish(draft, workspace.models / folder)
    return workspace.database.apply(models.begin, folder, card, last_action, number)


def _score(
    workspace: Workspace,
    data: TrainingData,
    trained: Model,
    baselines: Baselines,
    progress: Progress,
) -> tuple[dict[str, HeldOutScore], dict[str, DetectionScore]]:
    """Score the model beside each corpus's baseline: its links, and its mentions in raw text."""
    linker, check = trained.linker(data.lexicon), None
    if trained.has_detector:
        from workflows.training.detection_check import DetectionCheck

        check = DetectionCheck(workspace, data, trained, linker)
        check.keep_the_better_detector(trained.folder, stage(progress, 0, 0.6))
        progress(0.6, "Scoring detection")
    progress(0.7, "Scoring on the held-out documents")
    linking, detection = {}, {}
    for name in (corpus.name for corpus in data.corpora):
        marks = None
        if held_out := data.held_out.get(name):
            predictions = linker.predict(held_out, out_of_fold=True)
            baseline = baselines.of(name)
            linking[name], marks = _held_out_score(held_out, predictions, baseline), baseline.marks
        if check and (score := check.score(get_corpus(workspace, name), marks)):
            detection[name] = score
    return linking, detection


def _held_out_score(
    held_out: Sequence[AnnotatedText], predictions: list[list[Prediction]], baseline: Baseline
) -> HeldOutScore:
    new = predicted_outcomes(held_out, predictions)
    old = predicted_outcomes(held_out, baseline.predictions)
    return HeldOutScore(
        mentions=len(scored_mentions(new)),
        accuracy=accuracy(new),
        strict_f1=strict(new).f1,
        baseline=baseline.version,
        baseline_accuracy=accuracy(old),
        clearly_lower=clearly_worse(new, old),
    )


def _have_relations(workspace: Workspace, chosen: Sequence[Corpus]) -> bool:
    """Relations between mentions can be learned without any link or vocabulary."""
    return any(workspace.database.query(relations.documents_with_any, c.id) for c in chosen)


def _spare_processes(workspace: Workspace, recipe: Recipe, chosen: Sequence[Corpus]) -> int:
    if not recipe.shares_cores:
        return 0
    with workspace.database.read() as connection:
        mentions = sum(e.mention_count for c in chosen for e in documents.entries(connection, c.id))
    return min(core_count() - 1, mentions // _MENTIONS_A_PROCESS, _MOST_SPARE_PROCESSES)


def _import_the_linker(_: Workspace) -> None:
    from workflows.training import detection_check  # noqa: F401


def _is_held_back(workspace: Workspace, card: ModelCard, corpus: Corpus) -> bool:
    """Say whether it clearly links or detects worse, and what the corpus has now still works."""
    scores = card.held_out.get(corpus.name), card.detection.get(corpus.name)
    if not any(score and score.clearly_lower for score in scores):
        return False
    try:
        if active := active_model(workspace, get_corpus(workspace, corpus.name)):
            with open_model(workspace, active) as opened:
                opened.load_all()
    except CuralinkError:
        return False
    return True


def clear_unpublished(workspace: Workspace) -> None:
    workspace.database.apply(models.purge)
    remove_own_folders(workspace.models, keep={model.folder for model in list_models(workspace)})
