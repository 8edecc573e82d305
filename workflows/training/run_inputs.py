"""Stops training and scoring whose corpus or vocabulary is deleted or replaced meanwhile."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from core.errors import CuralinkError
from core.progress import Progress
from db.corpora.corpora import Corpus
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_vocabularies, list_corpora
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

_SECONDS_BETWEEN_CHECKS = 2


class InputChangedError(CuralinkError):
    pass


class RunInputs:
    def __init__(
        self, workspace: Workspace, corpora: Sequence[Corpus], vocabularies: Sequence[Vocabulary]
    ) -> None:
        self._workspace, self._corpora = workspace, corpora
        listed = list_vocabularies(workspace)
        linked = {
            used.name for corpus in corpora for used in corpus_vocabularies(workspace, corpus)
        }
        # Types matter only for linking a corpus's mentions.
        self._linked = [vocabulary for vocabulary in listed if vocabulary.name in linked]
        self._releases = [*self._linked, *vocabularies]
        self._checked_at = time.monotonic()

    def check(self) -> None:
        """Raise if one has changed. Within a write, that holds until the commit."""
        self._checked_at = time.monotonic()
        if change := next(self._changes(), None):
            raise InputChangedError(
                f"{change} while this ran, so its result was not kept; start it again."
            )

    def watching(self, progress: Progress) -> Progress:
        """Wrap the progress, so that a long run stops soon after a change."""

        def report(share: float, step: str) -> None:
            progress(share, step)
            if time.monotonic() - self._checked_at > _SECONDS_BETWEEN_CHECKS:
                self.check()

        return report

    def _changes(self) -> Iterator[str]:
        present = {corpus.id for corpus in list_corpora(self._workspace)}
        for corpus in self._corpora:
            if corpus.id not in present:
                yield f"The corpus {corpus.name} was deleted"
        current = {vocabulary.name: vocabulary for vocabulary in list_vocabularies(self._workspace)}
        for used in self._releases:
            if used.name not in current:
                yield f"The vocabulary {used.name} was deleted"
            elif current[used.name].id != used.id:
                yield f"The vocabulary {used.name} was replaced"
            elif used in self._linked and current[used.name].types != used.types:
                yield f"The vocabulary {used.name} was given other types"
            # A corpus gives branches under its own names for their types.
            elif current[used.name].branches.in_use != used.branches.in_use or (
                used in self._linked and current[used.name].branches != used.branches
            ):
                yield f"The vocabulary {used.name} was given other branches"


@contextmanager
def unchanged_inputs(
    workspace: Workspace, corpora: Sequence[Corpus] = (), vocabularies: Sequence[Vocabulary] = ()
) -> Iterator[RunInputs]:
    """Watch the vocabularies, and the corpora with theirs. Call `check` before keeping a result."""
    inputs = RunInputs(workspace, corpora, vocabularies)
    inputs.check()
    try:
        yield inputs
    except Exception:
        # Files and rows that vanish under a run fail it in ways that don't name the cause.
        inputs.check()
        raise
