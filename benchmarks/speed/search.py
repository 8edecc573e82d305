"""Searches and changes of a much-decided corpus, beside reading all of it for each search."""

import multiprocessing
import random
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import product
from multiprocessing.queues import Queue
from multiprocessing.synchronize import Event
from pathlib import Path
from statistics import median

from benchmarks.harness.runs import curalink, load, options, print_table, scratch_workspace
from benchmarks.speed.corpus_scale import write_files
from core.corpus.mentions import Label
from core.curation.decisions import Decision, Effect, Verdict
from core.search.changes import HitChange, Mark, Relink, Remove, Retype, SetValues
from core.search.query import HitStatus, Query
from core.search.words import Wording
from db.corpora import documents, mentions, outlines
from db.corpora.corpora import Corpus
from db.curation import actions, decision_rows
from db.curation.actions import ActionKind, Actor
from db.rows import chunked
from tools.testbed.public_data import CDR
from workflows.corpora.corpora import corpus_lexicon, find_corpus, get_corpus
from workflows.curation.attributes import attribute_decision
from workflows.curation.history import undo_action
from workflows.curation.outbox import receive
from workflows.evaluation.analysis_files import delete_corpus_analyses
from workflows.search.concordance import hits_in_context, search
from workflows.search.mention_index import warm_up_search
from workflows.search.planning import MOST_CHANGED
from workflows.search.preview import Preview, Reach, preview_change, preview_merge, preview_renaming
from workflows.search.saving import save_change
from workflows.teams.policy import operator
from workflows.workspace.database_link import SQLITE_FILE
from workflows.workspace.workspace import Workspace

_ADA = operator("ada")
_PAGE = 25
_SEIZURES, _EPILEPSY = "MESH:D012640", "MESH:D004827"
_QUERIES = {
    "A rare phrase": Query(words="acute renal failure"),
    "The word “the”": Query(words="the"),
    "“patients”, unmarked": Query(words="patients", statuses=frozenset({HitStatus.UNMARKED})),
    "A concept": Query(concept=_SEIZURES),
    "Nervous system diseases, with descendants": Query(concept="MESH:D009422", descendants=True),
    "Organic chemicals, with descendants": Query(concept="MESH:D009930", descendants=True),
    "A type": Query(type="Disease"),
    "A curator": Query(curator="bo"),
    "A status": Query(statuses=frozenset({HitStatus.BULK})),
    "An attribute": Query(attribute="negated"),
    "“of”, a type, a status and descendants": Query(
        "of", False, "MESH:D009422", True, "Disease", statuses=frozenset({HitStatus.BULK})
    ),
}


def decide_much(workspace: Workspace, corpus: Corpus) -> None:
    """Accept half the mentions in bulk, review 7% one by one, negate 3%, and undo some."""
    chance = random.Random(0)
    people = [Actor(operator(name)) for name in ("ada", "bo", "cy")]
    with workspace.database.write() as connection:
        listed = list(outlines.before_decisions(connection, corpus.id))

        def act(kind: ActionKind, rows: list[tuple[int, Decision]]) -> None:
            actor = chance.choice(people)
            action = actions.record(connection, actor, corpus.id, kind, "Invented")
            decision_rows.add_decisions(connection, action, ((*row, None) for row in rows))
            if kind is ActionKind.DECIDE and chance.random() < 0.05:
                actions.record(connection, actor, corpus.id, ActionKind.UNDO, "", undoes_id=action)

        for chunk in chunked(chance.sample(listed, len(listed) // 2), 20_000):
            accept = partial(Decision, Verdict.ACCEPT, bulk=True, effect=Effect.LINK)
            act(ActionKind.BULK, [(m.id, accept(Label(m.imported))) for m in chunk])
        for mention in chance.sample(listed, len(listed) * 7 // 100):
            choice = Decision(Verdict.CHOOSE, Label(chance.choice(listed).imported))
            kept = Decision(Verdict.KEEP, Label(mention.imported), effect=Effect.LINK)
            rare = Decision(Verdict.UNSURE), Decision(Verdict.NOT_ENTITY)
            act(ActionKind.DECIDE, [(mention.id, chance.choice([choice, *[kept] * 7, *rare]))])
        negated = attribute_decision({"negated": "true"}, bulk=True)
        act(ActionKind.CHANGE, [(m.id, negated) for m in chance.sample(listed, len(listed) // 33)])


def clone(folder: Path, times: int) -> None:
    """Repeat the only corpus's rows. Importing as many documents would take much longer."""
    owners = {"document_id": "documents", "mention_id": "mentions"}
    owners |= dict.fromkeys(("action_id", "undoes_id"), "actions")
    with closing(sqlite3.connect(folder / SQLITE_FILE)) as file, file:
        tables = "documents", "actions", "mentions", "decisions"
        last = {
            table: file.execute(f"SELECT max(id) FROM {table}").fetchone()[0] for table in tables
        }
        for number, table in product(range(1, times), tables):
            names = [row[1] for row in file.execute(f"PRAGMA table_info({table})")]
            new = {c: f"{c} + {number * last[of]}" for c, of in (owners | {"id": table}).items()}
            new |= {"name": f"name || '-c{number}'", "client": "NULL"}
            new["search_text"] = f"name || '-c{number}' || substr(search_text, length(name) + 1)"
            values = ", ".join(new.get(name, f'"{name}"') for name in names)
            rows = f"SELECT {values} FROM {table} WHERE id <= {last[table]}"
            file.execute(f"INSERT INTO {table} {rows}")


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    began = clock()
    work()
    return clock() - began


def first_page(workspace: Workspace, corpus: Corpus, query: Query) -> str:
    found = search(workspace, _ADA, corpus, query)
    list(hits_in_context(workspace, _ADA, corpus, found.hits[:_PAGE]))
    return found.summary


def decide_one(workspace: Workspace, corpus: Corpus, mention: int) -> None:
    sent = {"kind": "decide", "verdict": "no_concept", "corpus": corpus.id, "item": mention}
    sent |= {"workspace": workspace.id, "client": f"benchmark {time.time_ns()}", "seq": 1}
    receipt = receive(workspace, operator("cy"), [sent])
    assert (receipt.refused, receipt.failure) == ([], None)


def time_searches(folder: Path, name: str, rounds: int, clock: Callable[[], float]) -> None:
    workspace, rows, builds = Workspace(folder), [], []
    corpus = get_corpus(workspace, name)
    mention = _last_mention(workspace, corpus)
    for _ in range(rounds):
        delete_corpus_analyses(workspace, corpus.id)
        workspace.caches.clear()
        builds.append(seconds(partial(warm_up_search, workspace, corpus.id), clock))
    print(f"Building the table of mentions: {median(builds):.2f} s\n")
    for title, query in _QUERIES.items():
        times, show = [], partial(first_page, workspace, corpus, query)
        for _ in range(rounds):
            workspace.caches.clear()
            workspace.database.close()
            cold, warm = seconds(show, clock), seconds(show, clock)
            decide_one(workspace, corpus, mention)
            times.append((cold, warm, seconds(show, clock)))
        hits = len(search(workspace, _ADA, corpus, query).hits)
        rows.append((title, f"{hits:,}", *(f"{median(t):.2f}" for t in zip(*times, strict=True))))
    columns = "First after a start (s)", "Again", "After a decision"
    print_table(("Query", "Hits", *columns), rows)


def time_baseline(workspace: Workspace, corpus: Corpus, clock: Callable[[], float]) -> None:
    def by_concept() -> None:
        stored = workspace.database.query(mentions.of_corpus, corpus.id)
        assert any(_SEIZURES in mention.label.ids for mention in stored)

    def by_words() -> None:
        wording = Wording.of("the")
        with workspace.database.read() as connection:
            ids = [entry.id for entry in documents.entries(connection, corpus.id)]
            assert sum(len(list(wording.in_text(t))) for _, t in documents.texts(connection, ids))

    baselines = {"Derive every mention": by_concept, "Parse every document": by_words}
    print_table(
        ("Baseline", "s"), [(n, f"{seconds(work, clock):.1f}") for n, work in baselines.items()]
    )


def _last_mention(workspace: Workspace, corpus: Corpus) -> int:
    with workspace.database.read() as connection:
        last = documents.entries(connection, corpus.id)[-1]
        return mentions.all_of_documents(connection, [last.id])[0].id


def _keep_saving(folder: Path, name: str, stop: Event, waits: "Queue[float]") -> None:
    """Save a decision every 50 ms, as a colleague on another server would."""
    workspace = Workspace(folder)
    corpus = get_corpus(workspace, name)
    save = partial(decide_one, workspace, corpus, _last_mention(workspace, corpus))
    waits.put(seconds(save))
    longest = 0.0
    while not stop.wait(0.05):
        longest = max(longest, seconds(save))
    waits.put(longest)


def time_changes(folder: Path, name: str) -> None:
    workspace = Workspace(folder)
    corpus = get_corpus(workspace, name)
    corpus_lexicon(workspace, corpus)

    def of_hits(query: Query, change: HitChange) -> Preview:
        found = search(workspace, _ADA, corpus, query)
        hits = list(found.hits[:MOST_CHANGED])
        return preview_change(workspace, _ADA, corpus, change, found, hits, Reach(True, True))

    diseases = Query(type="Disease")
    previews: dict[str, Callable[[], Preview]] = {
        "Merge two concepts": partial(preview_merge, workspace, _ADA, corpus, _SEIZURES, _EPILEPSY),
        "Rename a type": partial(preview_renaming, workspace, _ADA, corpus, "Disease", "Illness"),
        "Relink": partial(of_hits, diseases, Relink((_EPILEPSY,))),
        "Retype": partial(of_hits, diseases, Retype("Symptom")),
        "Set an attribute": partial(of_hits, diseases, SetValues({"uncertain": "true"})),
        "Remove": partial(of_hits, diseases, Remove()),
        "Mark, with a link": partial(of_hits, Query("the"), Mark("Disease", (_EPILEPSY,))),
    }
    spawn, rows = multiprocessing.get_context("spawn"), []
    for title, make in previews.items():
        began = time.perf_counter()
        preview = make()
        previewing, stop = time.perf_counter() - began, spawn.Event()
        waits: Queue[float] = spawn.Queue()
        colleague = spawn.Process(target=_keep_saving, args=(folder, name, stop, waits))
        colleague.start()
        waits.get()
        assert preview.operation
        began = time.perf_counter()
        action = save_change(workspace, _ADA, preview.operation)
        times = previewing, time.perf_counter() - began
        searching = seconds(partial(first_page, workspace, corpus, _QUERIES["A status"]))
        undoing = seconds(partial(undo_action, workspace, _ADA, action))
        if isinstance(preview.operation.change, Mark):
            for redo in (True, False):
                undo_action(workspace, _ADA, action, redo=redo)
        stop.set()
        all_times = (*times, searching, undoing, waits.get(timeout=120))
        colleague.join()
        rows.append((title, f"{len(preview.changed):,}", *(f"{t:.1f}" for t in all_times)))
    columns = ("Preview (s)", "Save", "Next search", "Undo", "A colleague's longest save")
    print_table(("Change", "Mentions", *columns), rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--copies", type=int, default=10, help="of BC5CDR's 1,500 abstracts")
    parser.add_argument("--clones", type=int, default=1, help="of that corpus's stored rows")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("searches", "baseline", "changes"))
    parser.add_argument("--cpu", action="store_true", help="time searches by the CPU's clock")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    name = f"times-{arguments.copies}"
    with scratch_workspace(arguments.workspace) as folder, tempfile.TemporaryDirectory() as copy:
        load(folder, CDR, {}, name)
        workspace = Workspace(folder)
        if find_corpus(workspace, name) is None:
            files = write_files(folder, arguments.copies)
            curalink(folder, "corpus", "import", files, "--name", name, *CDR.vocabulary_options)
            shutil.rmtree(files)
            decide_much(workspace, get_corpus(workspace, name))
        workspace.database.close()
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        clone(Path(copy), arguments.clones)
        if arguments.only in (None, "baseline"):
            workspace = Workspace(Path(copy))
            time_baseline(workspace, get_corpus(workspace, name), clock)
        if arguments.only in (None, "searches"):
            time_searches(Path(copy), name, arguments.rounds, clock)
        if arguments.only in (None, "changes"):
            time_changes(Path(copy), name)


if __name__ == "__main__":
    main()
