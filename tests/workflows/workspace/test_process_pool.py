"""Sharing work between this process and spare ones."""

import os
import time
from functools import partial

from workflows.workspace.process_pool import with_spare_processes


def open_slow_work(_workspace):
    return slow_work


def slow_work(item):
    time.sleep(0.02)
    return item, os.getpid()


def test_results_keep_their_order_and_each_process_takes_a_share(workspace):
    taken = []

    def items(count):
        for item in range(count):
            taken.append(item)
            yield item

    share = partial(
        with_spare_processes, workspace, open_slow_work, spares=1, open_here=lambda: slow_work
    )
    results = []
    for result in share(items=items(60)):
        results.append(result)
        assert len(taken) - len(results) < 20
    assert [item for item, _ in results] == list(range(60))
    assert len({pid for _, pid in results}) == 2
    assert list(share(items=[7])) == [(7, os.getpid())]
    assert list(share(items=[])) == []
