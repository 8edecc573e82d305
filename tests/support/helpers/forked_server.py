"""`curalink serve` in a new process that is forked with its libraries already imported.

Importing them takes longer than most browser tests do. Any other command starts as usual.
"""

import os
import runpy
import sys

from cli.main import run
from tests.support.forks import forking_after
from tests.support.helpers.forked_jobs import fork_commands
from tools.testbed.app_server import SERVE, Server


class ForkedServer(Server):
    def _spawn(self, command, cwd):
        if sys.platform != "linux" or tuple(command[:-1]) != SERVE:
            return super()._spawn(command, cwd)
        context = forking_after(__name__, "tests.support.helpers.server_imports")
        arguments = command[command.index("serve") :], cwd, dict(os.environ), self.log
        return _AsPopen(context.Process(target=_serve, args=arguments))


class _AsPopen:
    def __init__(self, process):
        process.start()
        self.pid, self.kill, self.wait = process.pid, process.kill, process.join
        self.poll = lambda: process.exitcode


def _serve(arguments, cwd, environment, log):
    os.chdir(cwd)
    _set_environment(environment)
    with log.open("ab") as out:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(out.fileno(), stream.fileno())
    os.execve = _run_here
    sys.exit(run(arguments))


def _run_here(_, command, environment):
    """Run `python -m MODULE …` without the exec, which would forget the imports."""
    _set_environment(environment)
    fork_commands()
    sys.argv = command[command.index("-m") + 1 :]
    runpy.run_module(sys.argv[0], run_name="__main__")


def _set_environment(environment):
    os.environ.clear()
    os.environ.update(environment)
