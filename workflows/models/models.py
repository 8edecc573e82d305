"""Model versions: which suit a corpus, which is active, and loading one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from core.corpus.mentions import AnnotatedText
from core.curation.teams import Person
from core.errors import CuralinkError
from core.linking.index.lexicon import Lexicon
from core.linking.interface import Linker
from core.model_folders.model_cards import ModelCard
from db.coding import string_decisions
from db.corpora import corpora
from db.corpora.corpora import Corpus
from db.curation import actions
from db.models import models
from db.models.models import ModelVersion
from workflows.corpora.corpora import corpus_vocabularies
from workflows.models.kinds.base import Model
from workflows.models.kinds.linker import DefaultLinkerModel, UntrainedModel
from workflows.models.kinds.registry import kind_of
from workflows.models.renamed_types import with_renamed_types
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

UNTRAINED = ModelVersion(
    0,
    "",
    ModelCard(
        kind=UntrainedModel.kind, description="Vocabularies alone", settings={}, data_fingerprint=""
    ),
    0,
    datetime.min,
)
"""Stands among the versions wherever they are scored. It is never stored, listed or active."""


def list_models(workspace: Workspace) -> list[ModelVersion]:
    return workspace.database.query(models.listed)


def get_model(workspace: Workspace, version: int) -> ModelVersion:
    model = workspace.database.query(models.by_id, version)
    if model is None:
        raise CuralinkError(
            f"There is no model version {version}; it may have been deleted. The Training screen "
            "and `curalink model list` show the others."
        )
    return model


def get_scored_model(workspace: Workspace, version: int) -> ModelVersion:
    return UNTRAINED if version == UNTRAINED.id else get_model(workspace, version)


def active_model(workspace: Workspace, corpus: Corpus) -> ModelVersion | None:
    return None if corpus.active_model is None else get_model(workspace, corpus.active_model)


def model_with_a_pack(workspace: Workspace, corpora: Sequence[Corpus]) -> ModelVersion | None:
    """Find the corpora's first active default linker that is a pack's, or went on from one."""
    active = filter(None, (active_model(workspace, corpus) for corpus in corpora))
    return next((m for m in active if m.card.pack and m.card.kind == DefaultLinkerModel.kind), None)


def version_of(model: ModelVersion | None) -> int | None:
    return None if model is None or model is UNTRAINED else model.id


def model_name(version: int | None) -> str:
    return f"v{version}" if version else "untrained"


def decisions_since(
    workspace: Workspace, person: Person, corpus: Corpus, model: ModelVersion | None
) -> int:
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        return actions.count_changes(connection, corpus.id, model.last_action if model else 0)


def string_decisions_since(
    workspace: Workspace, person: Person, corpus: Corpus, model: ModelVersion | None
) -> int:
    """Count the decisions on tables that were coded with the corpus's vocabularies."""
    policy.require(person, Permission.VIEW)
    names = {vocabulary.name for vocabulary in corpus_vocabularies(workspace, corpus)}
    since = model.last_action if model else 0
    return workspace.database.query(string_decisions.count_changes, names, since)


def suitable_models(workspace: Workspace, person: Person, corpus: Corpus) -> list[ModelVersion]:
    """List the linkers trained on this corpus, or with all its vocabularies, newest first."""
    policy.require(person, Permission.VIEW)
    needed = {used.name for used in corpus_vocabularies(workspace, corpus)}
    return [
        model
        for model in list_models(workspace)
        if kind_of(model).links_mentions
        if model.id == corpus.active_model
        or corpus.name in model.card.corpora
        or (needed and needed <= model.card.vocabularies.keys())
    ]


def offered_model(workspace: Workspace, person: Person, corpus: Corpus) -> ModelVersion | None:
    """Suggest, if the corpus has no model, the one that scored best on its own held-out data."""
    policy.require(person, Permission.VIEW)

    def rank(model: ModelVersion) -> tuple[float, int, int]:
        scores = model.card.held_out.values()
        scored = sum(score.mentions for score in scores)
        # Two right and two wrong answers are added, so that a tiny perfect score doesn't win.
        right = sum(score.accuracy * score.mentions for score in scores)
        return (right + 2) / (scored + 4), model.card.mentions, model.id

    if corpus.active_model is not None:
        return None
    suitable = suitable_models(workspace, person, corpus)
    trained = (model for model in suitable if kind_of(model).is_trained)
    return max(trained, key=rank, default=None)


def activate_model(
    workspace: Workspace, person: Person, corpus: Corpus, version: int
) -> ModelVersion:
    policy.require(person, Permission.TRAIN)
    model = get_model(workspace, version)
    if not kind_of(model).links_mentions:
        raise CuralinkError(f"{model_name(version)} is a synonymy model; activate it with --vocab.")
    if model.id not in map(version_of, suitable_models(workspace, person, corpus)):
        if not kind_of(model).is_trained:
            raise CuralinkError(
                f"{model_name(version)} holds predictions for {model.card.corpora[0]}; import its "
                f"file for {corpus.name} too."
            )
        raise CuralinkError(
            f"{model_name(version)} was trained with other vocabularies "
            f"({', '.join(model.card.vocabularies) or 'none'}) than {corpus.name} uses; train "
            "a new model."
        )
    load_linker(workspace, model, Lexicon([]))
    workspace.database.apply(corpora.set_active_model, corpus.id, model.id)
    return model


def deactivate_model(workspace: Workspace, person: Person, corpus: Corpus) -> None:
    policy.require(person, Permission.TRAIN)
    workspace.database.apply(corpora.set_active_model, corpus.id, None)


def load_linker(
    workspace: Workspace,
    model: ModelVersion | None,
    lexicon: Lexicon,
    lessons: Sequence[AnnotatedText] | None = None,
) -> Linker:
    """Load a version's linker, or for None the untrained one, with the encoders that are ready.

    A linker with a memory takes the `lessons` into it, without any training.
    """

    def linker_of(opened: Model) -> Linker:
        return opened.linker(lexicon) if lessons is None else opened.taught_linker(lexicon, lessons)

    if model is None or model is UNTRAINED:
        # Outside `open_model`, which would take a full disk for a damaged model.
        return linker_of(UntrainedModel(workspace, workspace.models))
    with open_model(workspace, model) as opened:
        return linker_of(opened)


@contextmanager
def open_model(workspace: Workspace, model: ModelVersion) -> Iterator[Model]:
    """Open a version's folder. Load its parts within the block, which names any damage."""

    def damaged(problem: Exception) -> CuralinkError:
        return CuralinkError(
            f"The files of model {model_name(model.id)} are damaged ({problem}); "
            "make another version active, or train again."
        )

    with naming_damage(damaged):
        opened = _open_folder(workspace, kind_of(model), model.folder)
        yield with_renamed_types(workspace, model, opened)


@contextmanager
def naming_damage(damaged: Callable[[Exception], CuralinkError]) -> Iterator[None]:
    """Raise that error in place of those that a model's broken files cause."""
    try:
        yield
    except Exception as problem:
        from lightgbm.basic import LightGBMError
        from safetensors import SafetensorError

        damage = (OSError, ValueError, KeyError, TypeError, LightGBMError, SafetensorError)
        if not isinstance(problem, damage):
            raise
        raise damaged(problem) from problem


@cached(size=8)
def _open_folder(workspace: Workspace, kind: type[Model], folder: str) -> Model:
    return kind(workspace, workspace.models / folder)
