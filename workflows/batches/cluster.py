"""Links a folder's files on a Dask cluster, whose workers see the same files as this process.

Only paths and counts go over the network. A file may be linked twice, which does no harm: Dask
gives a dead worker's files to another, and an output is published in one step.
"""

import logging
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from core.errors import CuralinkError
from core.formats.corpora.folder_entries import FolderEntry
from core.openmp import make_openmp_safe
from core.progress import silent
from workflows.batches.link_file import LinkBatch, LinkOptions, LinkTask
from workflows.batches.link_folder import Cluster, FolderTask, Outcome
from workflows.batches.output_folder import digest
from workflows.packs.opening import open_pack
from workflows.teams.policy import operator

_opening = threading.Lock()


@contextmanager
def dask_cluster(
    pack: Path, address: str | None, scheduler_file: Path | None, notify: Callable[[str], None]
) -> Iterator[Cluster]:
    """Connect to a scheduler, by its address or by the file that it wrote."""
    if not find_spec("distributed"):
        raise CuralinkError("A cluster needs Dask; install it with `pip install 'curalink[dask]'`.")
    from distributed import Client

    # It would print a traceback for a lost scheduler, which is reported below.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    # Dask would wait for it without end.
    if scheduler_file and not scheduler_file.is_file():
        raise CuralinkError(f"{scheduler_file} doesn't exist; start the scheduler first.")
    try:
        client = Client(
            address, scheduler_file=scheduler_file and str(scheduler_file), set_as_default=False
        )
    except (OSError, ValueError, TypeError, RuntimeError) as problem:
        raise CuralinkError(
            f"The scheduler {address or f'of {scheduler_file}'} can't be reached ({problem}); "
            "check that it runs, and its address."
        ) from problem
    with client:
        if not client.nthreads():
            notify("The cluster has no workers yet; the files wait for them.")
        yield partial(_outcomes, client, pack.resolve(), digest([pack]))


def _outcomes(
    client: Any, pack: Path, checksum: str, task: FolderTask, entries: Sequence[FolderEntry]
) -> Generator[Outcome, None, None]:
    from distributed import KilledWorker, as_completed

    futures = client.map(partial(_link_on_a_worker, pack, checksum, task), entries, pure=False)
    waiting = dict(zip(futures, entries, strict=True))
    try:
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except KilledWorker:
                cause = "each worker that took it died, perhaps out of memory."
                outcome = Outcome(waiting[future], error=f"{waiting[future].file.name}: {cause}")
            # A result that is still wanted would be computed again if its worker died.
            future.release()
            del waiting[future]
            yield outcome
    except CancelledError as problem:
        raise CuralinkError(
            "The scheduler was lost; start it again, and repeat this command to resume."
        ) from problem


def _link_on_a_worker(pack: Path, checksum: str, task: FolderTask, entry: FolderEntry) -> Outcome:
    from distributed import get_worker

    if not task.outputs.drafts.is_dir():
        raise CuralinkError(
            f"The worker {get_worker().address} doesn't see {task.outputs.root}; use folders "
            "that every node has under the same path."
        )
    # The unpacked pack has a SQLite file, which needs the node's own disk.
    cache = Path(get_worker().local_directory) / "curalink"

    def open_model() -> LinkBatch:
        with _opening:
            return _opened(pack, checksum, task.linking.options, cache)

    return task.link(entry, open_model, silent)


@lru_cache(maxsize=1)
def _opened(pack: Path, checksum: str, options: LinkOptions, cache: Path) -> LinkBatch:
    make_openmp_safe()
    workspace, corpus = open_pack(pack, cache)
    if digest([pack]) != checksum:
        raise CuralinkError(f"{pack} was replaced during the run; repeat the command.")
    return LinkTask(operator(), corpus, options).open(workspace)
