"""Checks a machine and a workspace. It repairs nothing, and contacts no model hub."""

import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from importlib import metadata
from pathlib import Path
from typing import Any

from core.errors import CuralinkError
from core.linking.index import name_index
from core.linking.index.faiss_trial import try_faiss
from core.linking.index.retriever_choice import TRANSFORMERS
from core.nen import settings as nen_settings
from core.neural.gpu_advice import NO_GPU, gpu_advice
from core.neural.gpu_trial import compute_on, try_gpus
from core.synonymy import settings as synonymy_settings
from core.text.plurals import counted
from core.text.sizes import in_units
from db import care
from db.models import pruning
from db.releases import files, releases
from db.releases.releases import CorpusRelease
from workflows.maintenance.restore_journal import has_workspace
from workflows.models.models import get_model, model_name, open_model
from workflows.releases.export import checked_bytes
from workflows.releases.releases import frozen_sheet
from workflows.vocabularies.index_folders import index_folders
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

_LITTLE_SPACE = 2 * 10**9
_TOO_LITTLE_SPACE = 100 * 10**6
_FAISS_PACKAGES = ("faiss-cpu", "faiss-gpu")


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


@dataclass(frozen=True, slots=True)
class Check:
    subject: str
    health: Health
    summary: str
    details: dict[str, Any] = field(default_factory=dict)


def run_checks(root: Path, database_url: str | None = None) -> Iterator[Check]:
    """Yield each check's result. A workspace that doesn't exist yet is not created."""
    yield _run("device", _check_device, False)
    yield _run("faiss", _check_faiss, False)
    yield _run("encoders", _check_encoders, root)
    yield _run("disk", _check_disk, root)
    if not has_workspace(root):
        yield Check("database", Health.WARNING, f"{root} holds no workspace yet.")
        return
    try:
        workspace = Workspace(root, database_url)
    except CuralinkError as problem:
        yield Check("database", Health.PROBLEM, str(problem))
        return
    with closing(workspace.database):
        if workspace.notice:
            yield Check("migration", Health.OK, workspace.notice)
        yield (database := _run("database", _check_database, workspace))
        if database.health is Health.PROBLEM:
            return
        active = workspace.database.query(pruning.active_versions)
        for version in sorted(active):
            yield _run(f"model {model_name(version)}", _check_model, workspace, version)
        for release in workspace.database.query(releases.standing):
            yield _run(f"release {release.name}", _check_release, workspace, release)
        for vocabulary in list_vocabularies(workspace):
            for name, folder in index_folders(workspace, vocabulary).items():
                yield _run(f"index {name}", _check_index, name, folder)


def run_gpu_checks() -> Iterator[Check]:
    """Check only torch and FAISS, and count it as a problem if either is left on the CPU."""
    yield _run("device", _check_device, True)
    yield _run("faiss", _check_faiss, True)


_Result = tuple[Health, str, dict[str, Any]]


def _run(subject: str, check: Callable[..., _Result], *arguments: Any) -> Check:
    try:
        return Check(subject, *check(*arguments))
    except CuralinkError as problem:
        return Check(subject, Health.PROBLEM, str(problem))
    except ImportError as problem:
        cause = f"A library doesn't load ({problem}); install Curalink again."
        return Check(subject, Health.PROBLEM, cause)
    except Exception as problem:  # noqa: BLE001 - one failure mustn't hide the other findings
        return Check(subject, Health.PROBLEM, f"It can't be checked ({problem!r}).")


def _check_device(needs_gpu: bool) -> _Result:
    import torch

    from core.neural.device import choose_device, choose_precision

    trial, backend = try_gpus(), choose_device().backend
    compute_on(backend)
    details = {
        "device": backend,
        "gpus": trial.gpus,
        "threads": torch.get_num_threads(),
        "mixed_precision": choose_precision(),
        "torch": str(torch.__version__),
        "python": platform.python_version(),
    }
    name = "CPU" if backend == "cpu" else ", ".join(trial.gpus)
    summary = f"{name}, {counted(torch.get_num_threads(), 'thread')}; torch {torch.__version__}."
    advice = gpu_advice(trial) or NO_GPU * (needs_gpu and backend == "cpu")
    return _advised(summary, advice, details, needs_gpu)


def _check_faiss(needs_gpu: bool) -> _Result:
    import faiss

    from core.neural.device import uses_gpu

    trial, options = try_faiss(), faiss.get_compile_options().split()
    gpus = trial.gpus
    packages = [name for name in _FAISS_PACKAGES if any(metadata.distributions(name=name))]
    details = {"version": faiss.__version__, "gpus": gpus, "build": options, "packages": packages}
    summary = f"{faiss.__version__} ({' '.join(options)}), searching on the {'CG'[gpus > 0]}PU."
    advice = ""
    if len(packages) > 1:
        advice = "faiss-cpu and faiss-gpu overwrite each other; uninstall both, and install one."
    elif trial.error:
        advice = f"It fails on the GPU ({trial.error}); free the GPU, or go back to faiss-cpu."
    elif not gpus and "faiss-gpu" in packages:
        advice = "It finds no GPU; see the check of the device." * (needs_gpu or uses_gpu())
    elif not gpus and (needs_gpu or (uses_gpu() and sys.platform == "linux")):
        advice = "For the GPU, run `make gpu`."
    return _advised(summary, advice, details, needs_gpu)


def _advised(summary: str, advice: str, details: dict[str, Any], needs_gpu: bool) -> _Result:
    if not advice:
        return Health.OK, summary, details
    return Health.PROBLEM if needs_gpu else Health.WARNING, f"{summary} {advice}", details


def _check_encoders(root: Path) -> _Result:
    from core.neural.checkpoints import is_available_offline

    offered = {**nen_settings.ENCODERS, **synonymy_settings.ENCODERS, **TRANSFORMERS}
    local = sorted(str(config.parent) for config in (root / "encoders").glob("**/config.json"))
    at_hand = [name for name in (*offered, *local) if is_available_offline(name)]
    absent = [name for name in (*offered, *local) if name not in at_hand]
    summary = f"At hand: {', '.join(at_hand) or 'none'}."
    summary += f" Not here: {', '.join(absent)}." if absent else ""
    return Health.OK, summary, {"at_hand": at_hand, "absent": absent}


def _check_disk(root: Path) -> _Result:
    free = shutil.disk_usage(next(path for path in (root, *root.parents) if path.exists())).free
    summary, details = f"{in_units(free)} free at {root}", {"workspace": str(root), "free": free}
    if free >= _LITTLE_SPACE:
        return Health.OK, f"{summary}.", details
    health = Health.PROBLEM if free < _TOO_LITTLE_SPACE else Health.WARNING
    return health, f"Only {summary}; make room, as with `curalink prune`.", details


def _check_database(workspace: Workspace) -> _Result:
    state = care.state_of(workspace.database)
    summary = f"{state.kind} {state.version}, revision {state.revision}, {in_units(state.size)}"
    if state.damage:
        damaged = f"{summary}, is damaged ({state.damage}); restore a backup."
        return Health.PROBLEM, damaged, asdict(state)
    return Health.OK, f"{summary}, passes its check.", asdict(state)


def _check_model(workspace: Workspace, version: int) -> _Result:
    model = get_model(workspace, version)
    with open_model(workspace, model) as opened:
        opened.load_all()
    return Health.OK, f"{model.card.description} loads.", {"version": version}


def _check_release(workspace: Workspace, release: CorpusRelease) -> _Result:
    with workspace.database.read() as connection:
        listed = files.listed(connection, release.id)
        size = sum(
            len(piece)
            for stored, file in listed.items()
            for piece in checked_bytes(connection, release, stored, file)
        )
    corpus = frozen_sheet(release).corpus
    summary = f"The {len(listed)} files of {corpus} have the checksums that they were frozen with."
    return Health.OK, summary, {"corpus": corpus, "files": len(listed), "size": size}


def _check_index(name: str, folder: Path) -> _Result:
    from core.linking.index.dense_index import DenseIndex

    details = {"folder": str(folder), "built": folder.exists()}
    if not folder.exists():
        return Health.OK, "It will be built when it is first needed.", details
    try:
        names = name_index.NameIndex(name, folder).name_count
        damaged = [file.name for file in folder.glob("*/*.faiss") if not DenseIndex.load(file)]
    except (OSError, ValueError, EOFError) as problem:
        damaged = [str(problem)]
    if damaged:
        advice = f"it is built again when it is next used, or delete {folder}"
        return Health.PROBLEM, f"It is damaged ({damaged[0]}); {advice}.", details
    return Health.OK, f"{counted(names, 'name')}; it loads.", details
