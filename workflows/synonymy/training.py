"""Trains a vocabulary's synonymy model as a version, scores it, and resumes a stopped run."""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.corpus.documents import Split
from core.curation.teams import Person
from core.drafts import write_file
from core.errors import CuralinkError
from core.model_folders.encoder_paths import relocated
from core.model_folders.model_cards import ModelCard
from core.progress import Progress, silent, stage
from core.synonymy.settings import PairSplit, UbertSettings, Variant
from core.text.plurals import counted
from core.vocabulary.identifiers import distinct
from db.corpora import documents
from db.curation import actions
from db.models import models
from db.models.models import ModelVersion
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import curated_documents, list_corpora
from workflows.models.kinds.ubert import UbertModel
from workflows.models.models import model_name
from workflows.synonymy.models import (
    active_synonymy_model,
    build_suggester,
    open_synonymy_model,
)
from workflows.synonymy.prepared_judge import prepared_judge, sampled_concepts, spelling_judge
from workflows.synonymy.verdicts import additions_to
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.launched import process_metrics
from workflows.training.run_inputs import unchanged_inputs
from workflows.training.train import begin_version, clear_unpublished
from workflows.training.train_nen import encoder_name
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.synonymy.dataset import SynonymyData
    from core.synonymy.ensemble import SynonymyModel

_RUN_FILE = "run.json"
_REJECTED_NAMES = 3
_MOST_PASSAGES = 200_000
_FEWEST_TEST_POSITIVES = 20


@dataclass(frozen=True, slots=True)
class SynonymyReport:
    model: ModelVersion
    active: bool

    @property
    def summary(self) -> str:
        card = self.model.card
        metrics, (vocabulary,) = card.metrics, card.vocabularies
        status = "is now active" if self.active else "was not made active"
        measured = "It is unscored"
        if "f1" in metrics:
            measured = (
                f"F1 on {metrics['test_pairs']:,.0f} held-out pairs is {metrics['f1']:.3f} "
                f"(UBERT alone {metrics['ubert_f1']:.3f}, without it {metrics['lexical_f1']:.3f}; "
                f"{model_name(int(metrics['rival']) or None)}: {metrics['rival_f1']:.3f})"
            )
        return (
            f"{model_name(self.model.id)}, {card.description}, learned from "
            f"{metrics['names']:,.0f} names and {counted(card.decisions, 'verdict')}. "
            f"{measured}; it {status} for {vocabulary}."
        )


def train_ubert(
    workspace: Workspace,
    person: Person,
    vocabulary: Vocabulary,
    requested: UbertSettings,
    progress: Progress = silent,
) -> SynonymyReport:
    """Train and publish a version. A stopped run resumes if it gets the same settings again."""
    policy.require(person, Permission.TRAIN)
    requested = replace(requested, encoder=requested.encoder and encoder_name(requested.encoder))
    with (
        workspace.exclusive("training", progress),
        unchanged_inputs(workspace, vocabularies=[vocabulary]) as inputs,
    ):
        progress = inputs.watching(progress)
        began = time.monotonic()
        clear_unpublished(workspace)
        progress(0.0, f"Reading {vocabulary.name}")
        from core.neural.processes import ProcessError
        from trainers import synonymy

        last_action = workspace.database.query(actions.last_id)
        data = read_synonymy_data(workspace, vocabulary, requested)
        synonymy.check_trainable(data, vocabulary.name)
        settings = synonymy.with_device_defaults(requested)
        literature = _literature(workspace, settings)
        run = _run_folder(workspace, vocabulary, requested, settings, last_action)
        # A resumed run's finished stages haven't seen the verdicts given since it began.
        last_action = _stored_run(workspace, run)["last_action"]
        try:
            model, metrics = synonymy.train_synonymy(
                data,
                literature,
                settings,
                partial(build_suggester, workspace, vocabulary),
                run,
                began,
                stage(progress, 0.01, 0.95),
            )
        except ProcessError:
            raise
        except CuralinkError:
            # The same settings would only fail in the same way.
            shutil.rmtree(run)
            raise
        progress(0.95, "Scoring on the held-out pairs")
        most_pairs = int(metrics["dev_pairs"])
        scores, clearly_lower = _score(workspace, vocabulary, data, model, most_pairs)
        verdicts = additions_to(workspace, vocabulary).verdicts
        card = ModelCard(
            kind=UbertModel.kind,
            description=settings.description,
            settings=settings.to_json(),
            vocabularies={vocabulary.name: vocabulary.fingerprint},
            data_fingerprint=_digest([vocabulary.fingerprint, data.verdicts]),
            decisions=sum(verdict.action <= last_action for verdict in verdicts),
            metrics=metrics | scores | process_metrics(),
        )
        # From here on, a kill means training again: the run's files become the version's.
        (run / _RUN_FILE).unlink()
        version = begin_version(workspace, run / synonymy.MODEL_FOLDER, card, last_action)
        with workspace.database.write() as connection:
            inputs.check()
            models.publish(connection, version.id)
            if not clearly_lower:
                models.activate_for_vocabulary(connection, vocabulary.name, version.id)
        shutil.rmtree(run)
    return SynonymyReport(version, not clearly_lower)


def stopped_run(workspace: Workspace, vocabulary: Vocabulary) -> UbertSettings | None:
    """Return the settings that resume a stopped run on this release, if there is one."""
    stored = _stored_run(workspace, _folder_of(workspace, vocabulary))
    if stored.get("release") != vocabulary.fingerprint or workspace.is_locked("training"):
        return None
    return UbertSettings.from_json(stored["asked"])


def read_synonymy_data(
    workspace: Workspace, vocabulary: Vocabulary, settings: UbertSettings
) -> "SynonymyData":
    """Read the concepts and verdicts to learn from.

    Accepted names join their concepts, and every verdict but "unsure" gives pairs of its own.
    """
    from core.synonymy.dataset import MOST_NAMES, SynonymyData
    from core.synonymy.pairs import Pair

    additions = additions_to(workspace, vocabulary)
    judged = {verdict.concept for verdict in additions.verdicts if verdict.concept}
    concepts = (
        sampled_concepts(workspace, vocabulary, MOST_NAMES, judged) | additions.local_concepts
    )
    pairs = [
        Pair(verdict.term, name, verdict.relation.accepts)
        for verdict in additions.verdicts
        if verdict.concept in concepts
        for name in concepts[verdict.concept].names[:_REJECTED_NAMES]
        if name.lower() != verdict.term.lower()
    ]
    for key in additions.synonyms.keys() & concepts.keys():
        synonyms = distinct((*concepts[key].synonyms, *additions.synonyms[key]))
        concepts[key] = replace(concepts[key], synonyms=synonyms)
    return SynonymyData.of(concepts.values(), settings.split, pairs, judged)


def _literature(workspace: Workspace, settings: UbertSettings) -> list[str]:
    """Read the passages outside the test splits, for the variants that train a tokenizer."""
    passages: list[str] = []
    with workspace.database.read() as connection:
        for corpus in list_corpora(workspace) if settings.size else ():
            entries = documents.entries(connection, corpus.id)
            usable = (entry for entry in entries if entry.split is not Split.TEST)
            for batch in curated_documents(connection, usable):
                if len(passages) < _MOST_PASSAGES:
                    blocks = chain(*(document.annotated.text.blocks for document in batch))
                    passages += [block.text for block in blocks if block.text.strip()]
    if settings.variant is Variant.B1 and not passages:
        raise CuralinkError(
            "B1 pretrains on literature, and the workspace has no documents outside a test split; "
            "import some, or choose B2."
        )
    return passages


def _folder_of(workspace: Workspace, vocabulary: Vocabulary) -> Path:
    return workspace.checkpoints / _digest(vocabulary.name)


def _stored_run(workspace: Workspace, folder: Path) -> dict[str, Any]:
    try:
        stored = dict(json.loads((folder / _RUN_FILE).read_bytes()))
    except (OSError, ValueError):
        return {}
    for settings in (stored["asked"], stored["settings"]):
        settings["encoder"] = settings["encoder"] and relocated(settings["encoder"], workspace.root)
    return stored


def _run_folder(
    workspace: Workspace,
    vocabulary: Vocabulary,
    requested: UbertSettings,
    settings: UbertSettings,
    last_action: int,
) -> Path:
    """Return the run's folder. A vocabulary has one, so other settings replace a stopped run."""
    folder = _folder_of(workspace, vocabulary)
    identity = {"release": vocabulary.fingerprint, "settings": settings.to_json()}
    if not identity.items() <= _stored_run(workspace, folder).items():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        stored = identity | {"asked": requested.to_json(), "last_action": last_action}
        write_file(folder / _RUN_FILE, json.dumps(stored))
    return folder


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _score(
    workspace: Workspace,
    vocabulary: Vocabulary,
    data: "SynonymyData",
    model: "SynonymyModel",
    most_pairs: int,
) -> tuple[dict[str, float], bool]:
    """Return the model's test figures beside the active one's, and whether it is clearly worse."""
    from core.evaluation.binary import BinaryScore, McNemar, calibration_error
    from core.synonymy.dataset import DatasetSplit
    from core.synonymy.pairs import NEGATIVES_PER_KIND, answers

    positives = most_pairs // (1 + 3 * NEGATIVES_PER_KIND)
    pairs = data.pairs(DatasetSplit.TEST, positives, NEGATIVES_PER_KIND)
    gold, terms = answers(pairs), [pair.terms for pair in pairs]
    if gold.sum() < _FEWEST_TEST_POSITIVES:
        return {}, False
    baseline, baseline_model, decides = _baseline(workspace, vocabulary, data)
    scores = model.score(terms)
    predicted = {name: values >= cutoff for name, (values, cutoff) in model.parts(scores).items()}
    # Model cards call the baseline "rival".
    threshold = baseline_model.calibration.threshold
    predicted["rival"] = baseline_model.score(terms).ensemble >= threshold
    measured = {name: BinaryScore.of(gold, labels) for name, labels in predicted.items()}
    ensemble = measured["ensemble"]
    test = McNemar.of(predicted["ensemble"] == gold, predicted["rival"] == gold)
    figures = asdict(ensemble)
    del figures["pairs"], figures["positives"]
    figures |= {f"{name}_f1": measured[name].f1 for name in ("ubert", "lexical", "rival")}
    figures |= {
        "test_pairs": len(pairs),
        "rival": baseline.id if baseline else 0,
        "calibration_error": calibration_error(gold, scores.ensemble),
    }
    worse = ensemble.f1 < measured["rival"].f1 and test.only_first_right < test.only_second_right
    return figures, decides and worse and test.p_value / 2 < 0.05


def _baseline(
    workspace: Workspace, vocabulary: Vocabulary, data: "SynonymyData"
) -> tuple[ModelVersion | None, "SynonymyModel", bool]:
    """Return what a new model is scored beside, and whether that is what it would replace."""
    active = active_synonymy_model(workspace, vocabulary)
    # On another split than its own, a model has trained on the test pairs.
    if active and active.card.settings["split"] == data.split:
        # Training again is how a damaged model gets replaced.
        with suppress(CuralinkError):
            return active, open_synonymy_model(workspace, vocabulary, active), True
    if data.split is PairSplit.CONCEPT and (prepared := prepared_judge(workspace, vocabulary)):
        return None, prepared, active is None
    return None, spelling_judge(workspace, vocabulary), False
