"""Guesses a column's strings a batch at a time, in several processes if there are many."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial

from core.coding.codes import Guess
from core.coding.guessing import Guesser
from core.progress import Progress
from db.rows import chunked
from workflows.jobs.devices import core_count
from workflows.workspace.process_pool import in_processes
from workflows.workspace.workspace import Workspace

OpenGuesser = Callable[[Workspace], Guesser]

_STRINGS_AT_ONCE = 400
_STRINGS_A_PROCESS = 1500
"""Fewer are linked in less time than a process takes to open the model."""
_MOST_PROCESSES = 4
"""Each holds the model in memory."""


def processes_for(strings: int) -> int:
    return max(min(strings // _STRINGS_A_PROCESS, core_count(), _MOST_PROCESSES), 1)


def guess_in_batches(
    workspace: Workspace,
    open_guesser: OpenGuesser,
    keys: Sequence[str],
    processes: int,
    progress: Progress,
) -> dict[str, Guess]:
    batches, step = list(chunked(keys, _STRINGS_AT_ONCE)), f"Linking {len(keys):,} different texts"
    progress(0.0, step)
    guesses: dict[str, Guess] = {}
    with closing(_guessed(workspace, open_guesser, batches, processes)) as results:
        for done, guessed in enumerate(results, 1):
            guesses |= guessed
            progress(done / len(batches), step)
    return guesses


def _guessed(
    workspace: Workspace, open_guesser: OpenGuesser, batches: list[list[str]], processes: int
) -> Generator[dict[str, Guess], None, None]:
    if processes == 1:
        yield from map(open_guesser(workspace).guess, batches)
    else:
        yield from in_processes(workspace, partial(_open, open_guesser), batches, processes)


def _open(
    open_guesser: OpenGuesser, workspace: Workspace
) -> Callable[[list[str]], dict[str, Guess]]:
    return open_guesser(workspace).guess
