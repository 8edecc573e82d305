"""Shares work among processes that each open the workspace, and a model, once."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from itertools import islice
from multiprocessing.synchronize import Event
from typing import Any, TypeVar

from core.errors import CuralinkError
from workflows.workspace.workspace import Workspace

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WAITING = 6
"""Results for each process that may wait for an earlier one."""

_open_work: bytes
_stop: Event


def in_processes(
    workspace: Workspace,
    open_work: Callable[[Workspace], Callable[[Item], Result]],
    items: Iterable[Item],
    processes: int,
    ahead: int | None = None,
) -> Generator[Result, None, None]:
    """Yield each item's result, in order. Close the generator to stop the processes.

    It takes at most `ahead` items before their turn: by default two for each process.
    """
    waiting = deque[Future[Result]]()
    with open_pool(workspace, open_work, processes) as submit:
        for item in items:
            waiting.append(submit(item))
            while waiting and (len(waiting) > (ahead or 2 * processes) or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def with_spare_processes(
    workspace: Workspace,
    open_work: Callable[[Workspace], Callable[[Item], Result]],
    items: Iterable[Item],
    spares: int,
    open_here: Callable[[], Callable[[Item], Result]],
) -> Generator[Result, None, None]:
    """Yield each item's result, in order. This process works too, also while the others start."""
    waiting, has_started = deque[Future[Result]](), False
    remaining = iter(items)
    ahead = deque(islice(remaining, 2 * spares + 2))
    if not ahead:
        return
    with open_pool(workspace, open_work, spares) as submit:
        # The others get the second item and those after it, so that results can flow at once.
        sent = [submit(ahead[1 + n]) for n in range(min(spares, len(ahead) - 1))]
        work = open_here()
        first = Future[Result]()
        first.set_result(work(ahead[0]))
        waiting.extend([first, *sent])
        for _ in waiting:
            ahead.popleft()
        while ahead:
            item = ahead.popleft()
            ahead.extend(islice(remaining, 1))
            has_started = has_started or any(future.done() for future in sent)
            busy = sum(not future.done() for future in waiting)
            # Towards the end, an item that waited in another's queue would leave this one idle.
            room = spares * (2 if has_started and len(ahead) > spares else 1)
            if busy < room and ahead:
                waiting.append(submit(item))
            else:
                waiting.append(Future())
                waiting[-1].set_result(work(item))
            while waiting and (waiting[0].done() or len(waiting) > _MOST_WAITING * (spares + 1)):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def open_pool(
    workspace: Workspace, open_work: Callable[[Workspace], Callable[[Item], Result]], processes: int
) -> Iterator[Callable[[Item], Future[Result]]]:
    """Yield a function that hands an item to the processes, which start as they are needed."""
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    # Unpickling imports NumPy, which must wait until the process has limited its threads.
    start = workspace.environment(), pickle.dumps(open_work), stop
    pool = ProcessPoolExecutor(processes, context, _start, start)
    try:
        yield lambda item: pool.submit(_work_on, item)
    except BrokenProcessPool as problem:
        raise CuralinkError(
            "A process died while linking, perhaps out of memory; try again."
        ) from problem
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def until_stopped(share: float, step: str) -> None:
    """Stand for `Progress` in a pool's process, so that long work ends when the parent stops."""
    if _stop.is_set():
        raise KeyboardInterrupt


def _start(environment: dict[str, str], open_work: bytes, stop: Event) -> None:
    global _open_work, _stop
    _open_work, _stop = open_work, stop
    os.environ.update(environment, OMP_NUM_THREADS="1")
    gc.set_threshold(100_000, 20, 20)
    # Taking the libraries apart at the exit would keep the parent waiting.
    atexit.register(gc.freeze)
    # The parent's standard output may be data.
    sys.stdout = sys.stderr
    # Ctrl-C is for the parent to answer. A parent that is killed can't end its pool.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _work() -> Callable[[Any], Any]:
    work: Callable[[Any], Any] = pickle.loads(_open_work)(Workspace())
    return work


def _work_on(item: Any) -> Any:
    until_stopped(0.0, "")
    return _work()(item)
