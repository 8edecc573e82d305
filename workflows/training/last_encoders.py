"""The encoder that was last chosen for each kind of training, so that its form starts there."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from core.curation.teams import Person
from core.linking.index.retriever_choice import Transformer
from core.nen.settings import MINILM
from core.synonymy.settings import LAYERS_ON_A_CPU, Start
from db.corpora.corpora import Corpus
from db.jobs import JobState
from workflows.jobs.kind import JobRequest
from workflows.jobs.queue import jobs_of_kind
from workflows.models.kinds.base import Model
from workflows.models.kinds.linker import DefaultLinkerModel
from workflows.models.kinds.nen import NenClassifierModel
from workflows.models.kinds.ubert import UbertModel
from workflows.models.models import list_models
from workflows.synonymy.jobs import TrainUbertJob
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.jobs import NenGridJob, TrainLinkerJob, TrainNenJob
from workflows.training.nen_grid import list_grids
from workflows.workspace.workspace import Workspace

_Settings = dict[str, Any]
_Run = tuple[datetime, _Settings]


def last_classifier_encoder(workspace: Workspace, person: Person, corpus: Corpus) -> str | None:
    """Go by the classifiers of any corpus, and by this corpus's grids."""
    grids = list_grids(workspace, person, corpus)
    newest = _newest(
        [
            *_versions(workspace, NenClassifierModel),
            *_jobs(workspace, TrainNenJob, lambda arguments: arguments["settings"]),
            *_jobs(workspace, NenGridJob),
            *((datetime.fromisoformat(g.created_at), {"encoder": g.encoder}) for g in grids),
        ]
    )
    return newest.get("encoder")


def last_transformer(workspace: Workspace, person: Person) -> Transformer | None:
    """Find the bi-encoder of the last default linker that had one."""
    policy.require(person, Permission.TRAIN)
    runs = *_versions(workspace, DefaultLinkerModel), *_jobs(workspace, TrainLinkerJob)
    newest = _newest(run for run in runs if run[1].get("transformer"))
    return Transformer(**newest["transformer"]) if newest else None


def last_synonymy_encoder(workspace: Workspace, person: Person) -> str | None:
    """Return None if the last run left the choice to its device. Students don't count."""
    policy.require(person, Permission.TRAIN)
    asked = _jobs(workspace, TrainUbertJob, lambda arguments: arguments["settings"])
    # A run that goes on from a version names no encoder, and keeps that version's.
    runs = [run for run in asked if run[1].get("start") == Start.ANEW]
    runs += [run for run in _versions(workspace, UbertModel) if run[1].get("start") != Start.DISTIL]
    newest = _newest(runs)
    is_usual = (newest.get("encoder"), newest.get("layers")) == (MINILM, LAYERS_ON_A_CPU)
    return None if is_usual else newest.get("encoder")


def _versions(workspace: Workspace, kind: type[Model]) -> Iterator[_Run]:
    for model in list_models(workspace):
        if model.card.kind == kind.kind and not model.card.pack_digest:
            yield model.created_at, model.card.settings


def _jobs(
    workspace: Workspace,
    kind: type[JobRequest],
    settings_in: Callable[[_Settings], _Settings] = dict,
) -> Iterator[_Run]:
    """Leave out the failed runs, whose encoder may have been mistyped."""
    for job in jobs_of_kind(workspace, kind):
        if job.state is not JobState.FAILED:
            yield job.created_at, settings_in(job.arguments)


def _newest(runs: Iterable[_Run]) -> _Settings:
    return max(runs, key=lambda run: run[0], default=(None, {}))[1]
