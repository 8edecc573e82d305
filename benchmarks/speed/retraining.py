"""Retraining on BC5CDR after some decisions, as whole commands, beside fitting everything again.

Each retrain starts from its own copy of one trained workspace, and predicts all 1,500 documents.
"""

import random
import shutil
import tempfile
from pathlib import Path

from benchmarks.harness.runs import (
    Measured,
    curalink,
    load,
    options,
    print_table,
    scratch_workspace,
)
from core.corpus.documents import Split
from db.corpora import documents, mentions
from tools.testbed.public_data import CDR
from workflows.corpora.corpora import get_corpus
from workflows.curation.outbox import receive
from workflows.teams.policy import operator
from workflows.workspace.workspace import Workspace

_CORPUS = "cdr"
_TRAIN = ("train", "linker", "--corpus", _CORPUS, "--json")
_CASES = {
    "20 decisions on links": (20, 0, ()),
    "200 decisions on links": (200, 0, ()),
    "200 decisions, of which 20 remove a mention": (200, 20, ()),
    "… baseline: the same with `--refit`": (200, 20, ("--refit",)),
}


def decide(folder: Path, count: int, removed: int) -> None:
    """Decide random mentions outside the test split. One in four gets another mention's concept."""
    workspace, chance = Workspace(folder), random.Random(0)
    corpus = get_corpus(workspace, _CORPUS)
    with workspace.database.read() as connection:
        ids = [e.id for e in documents.entries(connection, corpus.id) if e.split is not Split.TEST]
        linked = [m for m in mentions.of_documents(connection, ids) if len(m.label.link or ()) == 1]
    operations = []
    for seq, mention in enumerate(chance.sample(linked, count)):
        verdict: dict[str, object] = {"verdict": "not_entity" if seq < removed else "keep"}
        if seq >= removed and seq % 4 == 0:
            other = chance.choice([m for m in linked if m.curated.type == mention.curated.type])
            verdict = {"verdict": "choose", "link": other.label.link}
        sender = {"client": "simulated", "seq": seq, "workspace": workspace.id}
        operations.append(
            sender | {"kind": "decide", "corpus": corpus.id, "item": mention.id} | verdict
        )
    receipt = receive(workspace, operator("simulated"), operations)
    if receipt.refused or receipt.failure:
        raise SystemExit(str(receipt))
    workspace.database.close()


def row(title: str, run: Measured) -> tuple[str, ...]:
    card = run.json()
    scores = card["held_out"][_CORPUS]["accuracy"], card["detection"][_CORPUS]["f1"]
    costs = f"{run.seconds:.1f} s", f"{run.cpu_seconds:.1f} s", f"{run.peak_gigabytes:.2f} GB"
    return title, *costs, *(f"{100 * score:.1f}" for score in scores)


def main() -> None:
    rows = []
    with scratch_workspace(options(__doc__).parse_args().workspace) as folder:
        if not curalink(folder, "corpus", "list", "--json").json():
            load(folder, CDR, {split: split for split in CDR.files}, _CORPUS)
            rows.append(row("Baseline: the first training", curalink(folder, *_TRAIN)))
        for title, (count, removed, flags) in _CASES.items():
            with tempfile.TemporaryDirectory() as copy:
                shutil.copytree(folder, copy, dirs_exist_ok=True)
                decide(Path(copy), count, removed)
                rows.append(row(title, curalink(Path(copy), *_TRAIN, *flags)))
    headers = ("After", "Time", "CPU time", "Largest process", "Held-out accuracy", "Mention F1")
    print_table(headers, rows)


if __name__ == "__main__":
    main()
