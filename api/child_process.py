"""Runs slow work in a process of low priority. In the server, it would hold up curators' saves."""

import json
import subprocess
import sys
from contextlib import suppress

import anyio
from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from api import limits, tasks
from api.errors import ApiError, Cause
from api.tasks import Task
from workflows.workspace.processes import child_environment
from workflows.workspace.workspace import Workspace


class ChildProcess:
    """It starts at the first task, and again after it has died. It ends when its pipe closes."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = anyio.Lock()

    async def run(self, request: Request, task: Task) -> Response:
        """Wait for this request's turn, and return the task's answer as JSON."""
        if self._turn.statistics().tasks_waiting >= limits.WAITING_REQUESTS:
            raise ApiError(
                Cause.UNAVAILABLE,
                f"{limits.WAITING_REQUESTS} such requests are waiting already; try again soon, and "
                "send fewer at once.",
            )
        async with self._turn:
            if await request.is_disconnected():
                raise ClientDisconnect
            line = await anyio.to_thread.run_sync(self._ask, request.state.workspace, task)
        cause, _, answer = line.partition(b" ")
        if cause != tasks.DONE:
            raise ApiError(Cause(cause.decode()), json.loads(answer))
        return Response(answer, media_type="application/json")

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:
                pass

    def _ask(self, workspace: Workspace, task: Task) -> bytes:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = _start(workspace)
        questions, answers, line = self._process.stdin, self._process.stdout, b""
        assert questions
        assert answers
        with suppress(OSError):
            questions.write(task.model_dump_json().encode() + b"\n")
            questions.flush()
            line = answers.readline()
        if not line.endswith(b"\n"):
            self.close()
            raise ApiError(
                Cause.UNAVAILABLE,
                "The process that did this work died, perhaps out of memory; try again, with less.",
            )
        return line


def _start(workspace: Workspace) -> subprocess.Popen[bytes]:
    # It stays in the server's session, since Linux may weigh priorities only within one.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", tasks.__name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=child_environment(workspace) | {"OMP_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
