"""Has a test's server fork its worker, and the worker its jobs, with their libraries imported.

Each is still a process in a group of its own, which outlives the server. Only the imports are
saved, and they take longer than a small job does.
"""

import multiprocessing
import os
import runpy
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from signal import SIGKILL
from subprocess import TimeoutExpired

from workflows.workspace import processes


def fork_commands():
    """Call it while this process has no thread and no lock, since a fork would keep those."""
    requests, incoming = multiprocessing.Pipe()
    if os.fork() == 0:
        requests.close()
        _fork_on_request(incoming)
    incoming.close()

    def start(command, *, stdout, env, **_):
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            send_handle(requests, theirs.fileno(), None)
        ours.send((command[command.index("-m") + 1 :], stdout.name, env))
        return _AsPopen(ours)

    processes.start_detached = start


class _AsPopen:
    def __init__(self, watcher):
        self.pid, self._status, self._ended = watcher.recv(), None, threading.Event()
        threading.Thread(target=self._await_end, args=(watcher,), daemon=True).start()

    def poll(self):
        return self._status

    def wait(self, timeout=None):
        if not self._ended.wait(timeout):
            raise TimeoutExpired(str(self.pid), timeout)
        return self._status

    def kill(self):
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, SIGKILL)

    def _await_end(self, watcher):
        with watcher:
            self._status = watcher.recv()
        self._ended.set()


def _fork_on_request(incoming):
    """Serve until the process that asks is gone."""
    try:
        while True:
            with Connection(recv_handle(incoming)) as asker:
                if os.fork() == 0:
                    incoming.close()
                    _watch(asker)
    finally:
        os._exit(0)


def _watch(asker):
    """Start the command, and tell the asker its id and then its exit status."""
    arguments, log, environment = asker.recv()
    if (pid := os.fork()) == 0:
        asker.close()
        os._exit(_run(arguments, log, environment))
    asker.send(pid)
    asker.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def _run(arguments, log, environment):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output, stream.fileno())
    if "worker" in arguments:
        fork_commands()
    sys.argv = arguments
    try:
        runpy.run_module(arguments[0], run_name="__main__")
    except SystemExit as ended:
        return ended.code or 0
    except BaseException:  # noqa: BLE001 - as the interpreter would at the end of a process
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 1
