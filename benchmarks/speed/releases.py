"""Time and space of a release of BC5CDR and of ten times as much, and the time of Progress."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import update

from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from benchmarks.speed.corpus_scale import write_files
from core.corpus.mentions import Label
from core.curation.decisions import Decision, Verdict
from core.text.sizes import in_units
from db import schema
from db.corpora import mentions
from db.corpora.corpora import Corpus
from db.curation import actions, decision_rows
from db.curation.actions import ActionKind, Actor
from tools.testbed.public_data import CDR
from workflows.corpora.corpora import find_corpus, get_corpus
from workflows.project.progress import daily_progress
from workflows.releases.changes import changes_since
from workflows.releases.releases import get_release
from workflows.releases.sample import USUAL_SIZE, draw_sample
from workflows.teams.policy import operator
from workflows.workspace.workspace import Workspace

_CHANGES = 1000
_ACTIONS = 100_000
_SECONDS_BETWEEN_SAVES = 0.2


def _timed(step: Callable[[], object]) -> str:
    began = time.perf_counter()
    step()
    return f"{time.perf_counter() - began:.2f} s"


def _save_until(done: threading.Event, workspace: Workspace) -> float:
    slowest = 0.0
    while not done.wait(_SECONDS_BETWEEN_SAVES):
        began = time.perf_counter()
        workspace.database.apply(actions.record, Actor(operator("bo")), None, ActionKind.CODE, "")
        slowest = max(slowest, time.perf_counter() - began)
    return slowest


def _decide(workspace: Workspace, corpus: Corpus, count: int) -> None:
    """Relink random mentions, one an action, by five curators and five minutes apart."""
    chance, decision = random.Random(count), Decision(Verdict.NO_CONCEPT, Label(()))
    with workspace.database.write() as connection:
        ids = [mention.id for mention in mentions.of_corpus(connection, corpus.id)]
        for number in range(count):
            actor = Actor(operator(f"curator {chance.randrange(5)}"))
            action = actions.record(connection, actor, corpus.id, ActionKind.DECIDE, "Decided")
            decision_rows.add_decisions(connection, action, [(chance.choice(ids), decision, None)])
            then = schema.now() - timedelta(minutes=5 * (count - number))
            dated = update(schema.actions).values(created_at=then)
            connection.execute(dated.where(schema.actions.c.id == action))


def _figures(folder: Path, workspace: Workspace, corpus: Corpus) -> dict[str, str]:
    name = f"after-{workspace.database.query(actions.last_id)}"
    person, out = operator(), folder / "export.xml"
    live = curalink(folder, "corpus", "export", corpus.name, "--out", out)
    done = threading.Event()
    with ThreadPoolExecutor(1) as curator:
        saving = curator.submit(_save_until, done, workspace)
        try:
            frozen = curalink(folder, "release", "create", corpus.name, name, "--json")
        finally:
            done.set()
    record, release = frozen.json(), get_release(workspace, person, corpus, name)
    again = curalink(folder, "release", "export", corpus.name, name, "--out", out)
    figures = {
        "Documents": f"{record['documents']:,}",
        "`corpus export`, as BioC XML": f"{live.cpu_seconds:.1f} s of CPU",
        "`release export`, as BioC XML": f"{again.cpu_seconds:.1f} s of CPU",
        "`release create`": f"{frozen.cpu_seconds:.0f} s of CPU, {frozen.seconds:.0f} s in all",
        "Its peak memory": f"{frozen.peak_gigabytes:.2f} GB",
        "Slowest save meanwhile": f"{saving.result():.2f} s",
        "Its files": f"{len(record['files'])}, {in_units(sum(f['size'] for f in record['files']))}",
        "In the database": in_units(record["stored_size"]),
        "Drawing a sample": _timed(
            partial(draw_sample, workspace, person, corpus, release, USUAL_SIZE)
        ),
    }
    _decide(workspace, corpus, _CHANGES)
    comparing = partial(changes_since, workspace, person, corpus, release)
    return figures | {f"Changes after {_CHANGES:,} decisions": _timed(comparing)}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10])
    chosen = parser.parse_args()
    with scratch_workspace(chosen.workspace) as folder:
        workspace, columns = Workspace(folder), []
        load(folder, CDR, {}, "")
        for size in chosen.sizes:
            if not find_corpus(workspace, name := f"times-{size}"):
                files = write_files(folder, size)
                curalink(folder, "corpus", "import", files, "--name", name, *CDR.vocabulary_options)
            corpus = get_corpus(workspace, name)
            columns.append(_figures(folder, workspace, corpus))
        rows = [[step, *(column[step] for column in columns)] for step in columns[0]]
        print_table(["", *(f"BC5CDR × {size}" for size in chosen.sizes)], rows)
        _decide(workspace, corpus, _ACTIONS - _CHANGES)
        counting = partial(daily_progress, workspace, operator(), corpus, UTC)
        times = [[_timed(counting), _timed(counting)]]
        print_table((f"Progress over {_ACTIONS:,} actions", "Again"), times)


if __name__ == "__main__":
    main()
