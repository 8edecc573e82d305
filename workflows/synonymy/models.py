"""A vocabulary's synonymy models: which is active, and opening it with its FAISS index."""

import threading
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from core.curation.teams import Person
from core.errors import CuralinkError
from core.progress import Progress, silent
from core.synonymy.additions import Additions
from core.vocabulary.concepts import Concept
from db.models import models
from db.models.models import ModelVersion
from db.vocabularies import vocabularies
from db.vocabularies.vocabularies import Vocabulary
from workflows.models.kinds.registry import kind_of
from workflows.models.kinds.ubert import UbertModel
from workflows.models.models import get_model, list_models, model_name, open_model, version_of
from workflows.synonymy.prepared_judge import (
    data_to_prepare_from,
    is_judge_ready,
    prepared_judge,
    save_judge,
    spelling_judge,
)
from workflows.synonymy.verdicts import additions_to
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.preparation import preparing
from workflows.training.run_inputs import unchanged_inputs
from workflows.vocabularies.concepts import describe_concepts
from workflows.vocabularies.vocabularies import open_index
from workflows.workspace.caches import cached
from workflows.workspace.processes import start_process
from workflows.workspace.workspace import Workspace

# FAISS, LightGBM and torch are imported only when a model is opened, to keep every start quick.
if TYPE_CHECKING:
    from core.synonymy.ensemble import SynonymyModel
    from core.synonymy.suggestions import Suggester

JUDGE_LOCK = "judge training"

_MOST_NAMES_INDEXED_IN_THE_SERVER = 20_000


def synonymy_models(workspace: Workspace, vocabulary: Vocabulary) -> list[ModelVersion]:
    """List the models trained on any release of the vocabulary, newest first."""
    synonymy = (model for model in list_models(workspace) if not kind_of(model).links_mentions)
    return [model for model in synonymy if vocabulary.name in model.card.vocabularies]


def active_synonymy_model(workspace: Workspace, vocabulary: Vocabulary) -> ModelVersion | None:
    return workspace.database.query(models.active_for_vocabulary, vocabulary.name)


def activate_synonymy_model(
    workspace: Workspace, person: Person, vocabulary: Vocabulary, version: int
) -> None:
    policy.require(person, Permission.TRAIN)
    model = get_model(workspace, version)
    if model not in synonymy_models(workspace, vocabulary):
        raise CuralinkError(
            f"{model_name(version)} is no synonymy model of {vocabulary.name}; "
            "train one with `curalink train ubert`."
        )
    open_synonymy_model(workspace, vocabulary, model)
    workspace.database.apply(models.activate_for_vocabulary, vocabulary.name, version)


def describe_synonymy_model(model: ModelVersion | None) -> str:
    if model is None:
        return "the untrained model (learned from the vocabulary alone)"
    return f"{model_name(model.id)}, an ensemble with {model.card.description}"


def describe_ranker(workspace: Workspace, vocabulary: Vocabulary) -> str:
    """Say what ranks and judges terms on a page, which never waits for the preparation."""
    model = active_synonymy_model(workspace, vocabulary)
    if model or is_judge_ready(workspace, vocabulary):
        return describe_synonymy_model(model)
    return f"the untrained model (spelling alone, until {vocabulary.name} is prepared)"


def prepare_synonymy(
    workspace: Workspace,
    vocabulary: Vocabulary,
    model: ModelVersion | None,
    progress: Progress = silent,
) -> None:
    """Train the vocabulary's own judge, if that is to stand in for a `model` and is missing."""
    if model or prepared_judge(workspace, vocabulary):
        return
    from trainers.prepared_judge import train_prepared_model

    progress = preparing(progress, vocabulary, "synonyms")
    with (
        workspace.exclusive(JUDGE_LOCK, progress),
        unchanged_inputs(workspace, vocabularies=[vocabulary]) as inputs,
    ):
        # Whoever held the lock may have trained it.
        if prepared_judge(workspace, vocabulary) is None:
            progress(0.0, "Reading the concepts")
            data = data_to_prepare_from(workspace, vocabulary)
            suggester_for = partial(build_suggester, workspace, vocabulary)
            trained = train_prepared_model(data, suggester_for, inputs.watching(progress))
            save_judge(workspace, vocabulary, trained)


def open_synonymy_model(
    workspace: Workspace, vocabulary: Vocabulary, model: ModelVersion | None
) -> "SynonymyModel":
    """Open a version. None stands for the prepared judge, and for spelling until that is ready."""
    if model is None:
        return prepared_judge(workspace, vocabulary) or spelling_judge(workspace, vocabulary)
    with open_model(workspace, model) as opened:
        assert isinstance(opened, UbertModel)
        return opened.synonymy


def open_suggester(
    workspace: Workspace, vocabulary: Vocabulary, model: ModelVersion | None
) -> "Suggester":
    """Open a suggester that also knows the names that editors have added so far."""
    return _with_additions(workspace, vocabulary, version_of(model))


def build_suggester(
    workspace: Workspace, vocabulary: Vocabulary, model: "SynonymyModel", *, indexed: bool = True
) -> "Suggester":
    from core.linking.index.dense_index import SUGGESTING, open_dense_index
    from core.synonymy.suggestions import Suggester

    names = open_index(workspace, vocabulary)
    dense = open_dense_index(names, model.judge.encoder, SUGGESTING)[0] if indexed else None
    types = workspace.database.query(vocabularies.semantic_types, vocabulary.id)

    def describe(ids: Iterable[str]) -> dict[str, Concept]:
        return describe_concepts(workspace, [vocabulary], ids)

    return Suggester(model, names, dense, describe, types)


def suggester_if_ready(
    workspace: Workspace, vocabulary: Vocabulary, model: ModelVersion | None
) -> "Suggester | None":
    """Open the suggester in the background and return None meanwhile, so that no save waits."""
    opening = workspace.caches.named("suggesters being opened", 8)
    key = vocabulary, version_of(model), model is None and is_judge_ready(workspace, vocabulary)
    fresh: Future[None] = Future()
    opened = opening.setdefault(key, fresh)
    if opened is fresh:
        arguments = workspace, vocabulary, model, fresh
        threading.Thread(target=_open, args=arguments, daemon=True).start()
    if not opened.done():
        return None
    if problem := opened.exception():
        opening.discard(key)
        raise problem
    return open_suggester(workspace, vocabulary, model)


def _open(
    workspace: Workspace, vocabulary: Vocabulary, model: ModelVersion | None, done: Future[None]
) -> None:
    try:
        from core.linking.index.dense_index import SUGGESTING, is_built

        is_large = vocabulary.name_count > _MOST_NAMES_INDEXED_IN_THE_SERVER
        encoder = open_synonymy_model(workspace, vocabulary, model).judge.encoder
        needs_index = is_large and (model or is_judge_ready(workspace, vocabulary))
        if needs_index and not is_built(open_index(workspace, vocabulary), encoder, SUGGESTING):
            # Indexing is long work in Python, which would slow every page of this process.
            command = ["synonyms", "index", f"--vocab={vocabulary.name}"]
            start_process(workspace, command, workspace.logs / "indexing.log").wait()
        open_suggester(workspace, vocabulary, model)
        done.set_result(None)
    except Exception as problem:  # noqa: BLE001 - it is raised again where the result is asked for
        done.set_exception(problem)


def _suggester_stamp(workspace: Workspace, vocabulary: Vocabulary, version: int | None) -> object:
    return open_index(workspace, vocabulary), version or is_judge_ready(workspace, vocabulary)


@cached(size=8, stamp=_suggester_stamp)
def _suggester(workspace: Workspace, vocabulary: Vocabulary, version: int | None) -> "Suggester":
    if version:
        model = open_synonymy_model(workspace, vocabulary, get_model(workspace, version))
        return build_suggester(workspace, vocabulary, model)
    if prepared := prepared_judge(workspace, vocabulary):
        return build_suggester(workspace, vocabulary, prepared)
    spelling = spelling_judge(workspace, vocabulary)
    return build_suggester(workspace, vocabulary, spelling, indexed=False)


def _suggester_and_additions(
    workspace: Workspace, vocabulary: Vocabulary, version: int | None
) -> tuple["Suggester", Additions]:
    return _suggester(workspace, vocabulary, version), additions_to(workspace, vocabulary)


@cached(size=8, stamp=_suggester_and_additions)
def _with_additions(
    workspace: Workspace, vocabulary: Vocabulary, version: int | None
) -> "Suggester":
    plain, additions = _suggester_and_additions(workspace, vocabulary, version)
    if not additions.names:
        return plain
    vectors = plain.model.judge.encoder.encode([name for _, name in additions.names])
    return replace(plain, added=(additions, vectors))
