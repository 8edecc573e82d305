"""Training the default linker, with its detector and its relation model, as a model version."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from core.corpus.mentions import AnnotatedText
from core.curation.teams import Person
from core.linking.index.retriever_choice import Transformer
from core.linking.memory import Memory
from core.progress import Progress, silent, stage
from workflows.coding.target import corpus_targets
from workflows.jobs.devices import core_count
from workflows.models.kinds.linker import DefaultLinkerModel
from workflows.models.models import list_models
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.train import Promotion, Recipe, TrainingReport, train_model
from workflows.training.train_nen import encoder_name
from workflows.training.training_data import TrainingData
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.linking.index.retrieval import Encoders
    from workflows.training.kept_trees import KeptTrees
    from workflows.training.pack_base import PackBase


def train_linker(
    workspace: Workspace,
    person: Person,
    corpus_names: Sequence[str],
    *,
    holdout: bool = True,
    transformer: Transformer | None = None,
    refit: bool = False,
    progress: Progress = silent,
) -> TrainingReport:
    """Train a version. Unless `refit`, it keeps earlier trees if few labels have changed."""
    policy.require(person, Permission.TRAIN)
    # Imported here, so that commands that train nothing start without the learning libraries.
    from trainers import linker, updates
    from workflows.training.kept_trees import KeptTrees
    from workflows.training.linking_encoders import linking_encoders
    from workflows.training.pack_base import pack_base
    from workflows.training.train_relations import write_relation_model

    settings = linker.LinkerSettings()
    if transformer:
        transformer = replace(transformer, encoder=encoder_name(transformer.encoder))

    def fit(data: TrainingData, folder: Path, progress: Progress) -> dict[str, float]:
        encoders = linking_encoders(
            workspace, data.vocabularies, transformer, stage(progress, 0, 0.3)
        )
        # The detector doesn't get them: a cell says nothing of where a mention ends.
        lessons = _table_lessons(workspace, data)
        documents, step = [*data.train, *lessons], stage(progress, 0.3, 0.65)
        memory = Memory.of(documents)
        base = pack_base(workspace, data.corpora, data.lexicon, with_transformer=bool(transformer))
        if base:
            base.save(folder)
            memory = base.joined_with(memory, data.scored_texts)
        kept = KeptTrees(workspace, data, encoders, folder, refit=refit, base=base)
        if earlier := kept.linker(memory):
            step(0.0, "Adapting dense retrieval to the labels")
            model = updates.update_linker(earlier, documents, memory, data.lexicon, settings)
            metrics = {"kept_trees": 1.0}
        else:
            model, metrics = linker.train_linker(
                documents,
                data.lexicon,
                encoders,
                settings,
                step,
                base.starter if base else None,
                memory,
                threads=core_count(),
            )
            model = base.completing(model) if base else model
        model.save(folder)
        metrics |= _write_detector(
            workspace, data, encoders, kept, base, folder, stage(progress, 0.65, 0.9)
        )
        metrics |= write_relation_model(workspace, data, base, folder, stage(progress, 0.9, 1))
        return metrics | ({"table_strings": len(lessons)} if lessons else {})

    recipe = Recipe(
        DefaultLinkerModel,
        transformer.description if transformer else "Default linker",
        asdict(settings) | {"transformer": transformer and asdict(transformer)},
        fit,
        shares_cores=transformer is None,
    )
    return train_model(
        workspace, person, corpus_names, recipe, holdout, Promotion.UNLESS_WORSE, progress
    )


def _table_lessons(workspace: Workspace, data: TrainingData) -> list[AnnotatedText]:
    targets = {t.type: t for corpus in data.corpora for t in corpus_targets(workspace, corpus)}
    return [lesson for target in targets.values() for lesson in target.lessons(workspace)]


def _write_detector(
    workspace: Workspace,
    data: TrainingData,
    encoders: "Mapping[str, Encoders]",
    kept: "KeptTrees",
    base: "PackBase | None",
    folder: Path,
    progress: Progress,
) -> dict[str, float]:
    """Train the detector, or reuse an earlier one: most decisions change links and no spans."""
    from core.detection.storage import find_detector, save_detector
    from trainers.detector import DetectorSettings, spans_fingerprint, train_detector
    from trainers.updates import update_detector

    settings = DetectorSettings()
    served = [(used.fingerprint, used.types) for used in data.vocabularies]
    learned_from = spans_fingerprint(
        data.train, (settings, served, *([base.digest] if base else []))
    )
    earlier = (workspace.models / model.folder for model in list_models(workspace))
    models = find_detector(earlier, learned_from)
    if models is not None:
        kept.record_detector()
    # Counting again would lose a pack's counts.
    elif not base and (near := kept.detector()):
        progress(0.0, "Counting the mentions")
        # No later run may take it for a fit to these documents.
        save_detector(update_detector(near, data.train), "", folder)
        return {"kept_detector_trees": 1.0}
    else:
        models = train_detector(
            data.train,
            data.lexicon,
            settings,
            progress,
            encoders=encoders,
            base=base.detector if base else None,
        )
    save_detector(models, learned_from, folder)
    return {}
