import os
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.workflows.curation.state_machine.machine import Curation


@pytest.mark.slow
def test_three_curators_in_any_order(tmp_path, make_workspace):
    workspace = make_workspace(tmp_path)
    chosen = settings(
        max_examples=int(os.environ.get("CURALINK_SEQUENCES", 25)),
        stateful_step_count=int(os.environ.get("CURALINK_STEPS", 12)),
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    with closing(workspace.database), closing(sqlite3.connect(":memory:")) as untouched:
        with closing(sqlite3.connect(workspace.root / "curalink.sqlite")) as source:
            source.backup(untouched)
        machine = seed(int(os.environ.get("CURALINK_SEED", 0)))(
            lambda: Curation(workspace, untouched)
        )
        run_state_machine_as_test(machine, settings=chosen)
