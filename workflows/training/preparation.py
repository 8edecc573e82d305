"""Each vocabulary learns from its own names, unasked. This part serves linking and detection.

Commands and jobs call `prepare_linking` first. Pages take the encoders that are ready, and go by
names where there are none yet.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from core.linking.index.lexicon import Lexicon
from core.progress import Progress, silent, stages
from db.vocabularies.vocabularies import Vocabulary
from workflows.vocabularies.index_folders import index_folders
from workflows.vocabularies.vocabularies import list_vocabularies, open_lexicon
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.linking.index.retrieval import Encoders

PREPARING = "Preparing the vocabulary"
"""Begins each step of a preparation that takes long enough to be worth a word."""

_MOST_NAMES_AT_ONCE = 1000


def is_tiny(vocabulary: Vocabulary) -> bool:
    """Say whether it takes so little time that even a page prepares it on the spot."""
    return vocabulary.name_count < _MOST_NAMES_AT_ONCE


def preparing(progress: Progress, vocabulary: Vocabulary, purpose: str) -> Progress:
    """Give all of one preparation's steps the same name."""
    step = f"{PREPARING} {vocabulary.name} for {purpose}, once"
    return silent if is_tiny(vocabulary) else lambda share, _: progress(share, step)


def prepare_linking(
    workspace: Workspace, vocabularies: Sequence[Vocabulary], progress: Progress = silent
) -> None:
    """Train the encoders that are missing, or wait for whoever is training them."""
    from workflows.training.linking_encoders import linking_encoders

    missing = [v for v in vocabularies if not _has_encoders(workspace, v)]
    for vocabulary, report in stages(progress, missing):
        linking_encoders(workspace, [vocabulary], progress=preparing(report, vocabulary, "linking"))


def unprepared(workspace: Workspace, vocabularies: Sequence[Vocabulary]) -> list[Vocabulary]:
    """List those that have no encoders yet, after preparing the tiny ones."""
    missing = [v for v in vocabularies if not _has_encoders(workspace, v)]
    tiny = list(filter(is_tiny, missing))
    if tiny and not workspace.is_locked("encoder training"):
        prepare_linking(workspace, tiny)
        missing = [vocabulary for vocabulary in missing if vocabulary not in tiny]
    for vocabulary in missing:
        mark_unprepared(workspace, vocabulary)
    return missing


def ready_encoders(workspace: Workspace, lexicon: Lexicon) -> "dict[str, Encoders]":
    """Return the encoders of the lexicon's indexes, as far as nobody has to wait for them."""
    from workflows.training.linking_encoders import prepared_encoders

    names = {index.name for index in lexicon.all_indexes}
    used = [v for v in list_vocabularies(workspace) if names & index_folders(workspace, v).keys()]
    unprepared(workspace, used)
    return prepared_encoders(workspace, used)


def is_prepared(workspace: Workspace, vocabulary: Vocabulary) -> bool:
    """Say whether no job need prepare it. Every page asks, so this opens no index."""
    return is_tiny(vocabulary) or _mark(workspace, vocabulary).exists()


def mark_prepared(workspace: Workspace, vocabulary: Vocabulary) -> None:
    _mark(workspace, vocabulary).touch()


def mark_unprepared(workspace: Workspace, vocabulary: Vocabulary) -> None:
    """Have the next page prepare it again, since a file turned out to be missing or damaged."""
    with suppress(OSError):
        _mark(workspace, vocabulary).unlink()


def _mark(workspace: Workspace, vocabulary: Vocabulary) -> Path:
    folder = index_folders(workspace, vocabulary)[vocabulary.name]
    return folder / f"prepared-{vocabulary.fingerprint}"


def _has_encoders(workspace: Workspace, vocabulary: Vocabulary) -> bool:
    from workflows.training.linking_encoders import prepared_encoders

    indexes = open_lexicon(workspace, [vocabulary]).all_indexes
    return len(prepared_encoders(workspace, [vocabulary])) == len(indexes)
