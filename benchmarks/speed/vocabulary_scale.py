"""A vocabulary of the UMLS's size, and of a tenth of it: importing, indexing and serving it."""

import json
import resource
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.harness.runs import (
    Measured,
    curalink,
    measure,
    options,
    print_table,
    scratch_workspace,
)
from workflows.curation.outbox import receive
from workflows.teams.policy import operator
from workflows.workspace.workspace import Workspace

Figures = dict[str, float]

_STEPS = (
    "generate", "import", "search", "train_encoder", "index_for_linking",
    "index_for_suggestions", "start", "recall", "serve", "read_synonymy_data", "rebuild_index",
    "new_release", "delete",
)  # fmt: skip
_SECONDS_BETWEEN_SAVES = 0.5


def run_step(step: str, folder: Path, names: int) -> Figures:
    """Measure a step in a process of its own, start-up included."""
    before = _cpu_seconds()
    if step in _COMMANDS:
        measured, figures = _while_saving(folder / "workspace", _COMMANDS[step](folder))
    else:
        measured = measure(
            [sys.executable, "-m", "benchmarks.speed.vocabulary_steps", step, folder, names]
        )
        figures = measured.json()
    return {
        "wall time, s": measured.seconds,
        "CPU time, s": _cpu_seconds() - before,
        "peak memory, GB": measured.peak_gigabytes,
        **figures,
    }


def _importing(*files: Path) -> list[object]:
    return ["vocab", "import", *files, "--name", "umls"]


_COMMANDS: dict[str, Callable[[Path], list[object]]] = {
    "import": lambda folder: _importing(folder / "rrf"),
    # Without its semantic types, every concept differs from the release before.
    "new_release": lambda folder: _importing(folder / "rrf/MRCONSO.RRF", folder / "rrf/MRREL.RRF"),
    "delete": lambda _: ["vocab", "delete", "umls", "--yes"],
}


def _while_saving(root: Path, command: list[object]) -> tuple[Measured, Figures]:
    """Measure a command while a curator saves verdicts on the terms of another vocabulary."""
    workspace, client, waits = Workspace(root), uuid.uuid4().hex, []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(curalink, root, *command)
        for seq in count(1):
            verdict = {"vocabulary": "other", "term": f"term {seq}", "verdict": "unsure"}
            began = time.perf_counter()
            receipt = receive(
                workspace,
                operator("curator"),
                [
                    verdict
                    | {"kind": "judge", "workspace": workspace.id, "client": client, "seq": seq}
                ],
            )
            waits.append(1000 * (time.perf_counter() - began))
            if receipt.failure or receipt.refused:
                raise SystemExit(f"A save failed: {receipt}")
            if running.done():
                break
            time.sleep(_SECONDS_BETWEEN_SAVES)
    return running.result(), {
        "saves": len(waits),
        "save, 95th percentile, ms": float(np.percentile(waits, 95)),
        "slowest save, ms": max(waits),
    }


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--names", type=int, nargs="+", default=[600_000, 6_000_000])
    parser.add_argument(
        "--steps", nargs="+", choices=_STEPS, default=_STEPS, help="each needs those before it"
    )
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as root:
        rows: dict[tuple[str, str], list[str]] = {}
        for names in arguments.names:
            for step in arguments.steps:
                figures = run_step(step, root.resolve() / str(names), names)
                print(names, step, json.dumps(figures), file=sys.stderr, flush=True)
                for figure, value in figures.items():
                    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
                    rows.setdefault((step, figure), []).append(shown)
        print_table(
            ["Step", "Figure", *(f"{size:,} names" for size in arguments.names)],
            [(*key, *values) for key, values in rows.items()],
        )


if __name__ == "__main__":
    main()
