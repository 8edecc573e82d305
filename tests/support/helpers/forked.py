"""Processes that are forked from one which has loaded torch, which saves each several seconds."""

import multiprocessing
import os
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.forks import forking_after
from tools.testbed.ports import reserve_port

_PRELOADED = [
    "cli.main",
    "tests.support.helpers.seeded_training",
    "trainers.synonymy",
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.models.bert.modeling_bert",
]


@dataclass
class Forked:
    process: multiprocessing.Process
    output: Path

    def ended(self, status=0):
        """Wait for the end, and return stdout and stderr."""
        self.process.join(300)
        out, err = (self.output.with_suffix(suffix).read_text() for suffix in (".1", ".2"))
        assert self.process.exitcode == status, err
        return out, err


@contextmanager
def two_processes(folder, function, *arguments):
    """Start them as on two nodes, with no common launcher. The second has another workspace."""
    context = forking_after(*_PRELOADED)
    address, port = "127.0.0.1", reserve_port()
    both = os.environ | {"MASTER_ADDR": address, "MASTER_PORT": str(port), "WORLD_SIZE": "2"}
    both |= {"LOCAL_RANK": "0", "ACCELERATE_USE_CPU": "1", "OMP_NUM_THREADS": "1"}
    both["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    pair = []
    try:
        for own in ({"RANK": "0"}, {"RANK": "1", "CURALINK_WORKSPACE": str(folder / "unused")}):
            output = folder / f"process-{own['RANK']}"
            process = context.Process(target=_run, args=(both | own, output, function, arguments))
            process.start()
            pair.append(Forked(process, output))
        yield pair
    finally:
        for forked in pair:
            forked.process.kill()
            forked.process.join()


def _run(environment, output, function, arguments):
    import torch

    os.environ.update(environment)
    torch.set_num_threads(1)
    for stream in (1, 2):
        with output.with_suffix(f".{stream}").open("w") as file:
            os.dup2(file.fileno(), stream)
    sys.exit(function(*arguments))
