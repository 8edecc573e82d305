"""A corpus's held-out accuracy over its versions, as their model cards recorded it."""

from dataclasses import dataclass

from core.curation.teams import Person
from core.model_folders.model_cards import HeldOutScore
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from workflows.models.kinds.registry import kind_of
from workflows.models.models import suitable_models
from workflows.workspace.workspace import Workspace

NONE_HELD_OUT = "no labels were held out"


@dataclass(frozen=True, slots=True)
class VersionAccuracy:
    model: ModelVersion
    score: HeldOutScore | None
    why_unscored: str
    has_other_labels: bool
    """The labels may have changed since the scored version before it, so only its baseline's
    accuracy is sure to compare with its own."""


def accuracy_over_versions(
    workspace: Workspace, person: Person, corpus: Corpus
) -> list[VersionAccuracy]:
    """List the corpus's own versions and its active one, oldest first."""
    listed: list[VersionAccuracy] = []
    earlier: tuple[object, ...] | None = None
    for model in reversed(suitable_models(workspace, person, corpus)):
        is_own = model.was_trained_on(corpus)
        if score := model.card.held_out.get(corpus.name) if is_own else None:
            labels = score.mentions, model.card.decisions, model.card.data_fingerprint
            listed.append(VersionAccuracy(model, score, "", earlier not in (None, labels)))
            earlier = labels
        elif is_own or model.id == corpus.active_model:
            listed.append(VersionAccuracy(model, None, why_unscored(model, corpus), False))
    return listed


def why_unscored(model: ModelVersion, corpus: Corpus) -> str:
    if not kind_of(model).is_trained:
        return "another system's predictions"
    if not model.was_trained_on(corpus):
        return "trained on other data"
    return NONE_HELD_OUT
