"""Processes that work beside this one for the length of a run, and keep their models open."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from workflows.workspace.process_pool import open_pool
from workflows.workspace.workspace import Workspace

T = TypeVar("T")

Task = Callable[[Workspace], T]
"""It is pickled, and may be given a workspace that another process has opened."""


class SpareCores:
    def __init__(
        self,
        workspace: Workspace,
        count: int = 0,
        submit: Callable[[Task[Any]], Future[Any]] | None = None,
    ) -> None:
        """With the workspace alone, all work is done in this process."""
        self._workspace, self.count, self._submit = workspace, count, submit

    def start(self, task: Task[T]) -> Future[T]:
        assert self._submit
        return self._submit(task)

    def share(self, tasks: Sequence[Task[T]]) -> Iterator[T]:
        """Yield the results as they come. This process works too, and keeps the others supplied."""
        waiting, running = deque(tasks), list[Future[T]]()
        while waiting or running:
            # Towards the end, a task that waited in another's queue would leave this one idle.
            while len(running) < self.count * (1 + (len(waiting) > 2)) and len(waiting) > 1:
                running.append(self.start(waiting.pop()))
            yield waiting.popleft()(self._workspace) if waiting else running.pop(0).result()
            for future in [future for future in running if future.done()]:
                running.remove(future)
                yield future.result()


@contextmanager
def spare_cores(workspace: Workspace, count: int) -> Iterator[SpareCores]:
    if count < 1:
        yield SpareCores(workspace)
        return
    with open_pool(workspace, _runner, count) as submit:
        yield SpareCores(workspace, count, submit)


def _runner(workspace: Workspace) -> Callable[[Task[Any]], Any]:
    return partial(_run, workspace)


def _run(workspace: Workspace, task: Task[T]) -> T:
    return task(workspace)
