"""The HTTP API's latency, and a curator's save in Chromium alone and while clients annotate.

The server, its model process, the browser and the clients share the machine's cores. The rounds of
saves take turns, so that a drift of the machine's speed reaches each alike.
"""

import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import requests

from benchmarks.accuracy.curation import prepare
from benchmarks.harness.runs import curalink, options, print_table, scratch_workspace
from benchmarks.speed.workbench import STOPWATCH, Times, time_keys
from tools.testbed.app_server import Server, open_chromium, serve_command
from tools.testbed.public_data import CDR

_ROUNDS, _REQUESTS = 2, 100
_LOADS = {
    "alone": (0, 0),
    "while a client annotates, an abstract a request": (1, 1),
    "while 10 clients annotate, 10 abstracts a request": (10, 10),
}


class Client:
    def __init__(self, server: Server, token: str, corpus: str) -> None:
        self._url, self._session = f"{server.url}/api/v1/corpora/{corpus}", requests.Session()
        self._session.headers["Authorization"] = f"Bearer {token}"
        self._session.trust_env = False

    def ask(self, route: str, **body: Any) -> Any:
        method = "POST" if body else "GET"
        response = self._session.request(method, f"{self._url}/{route}", json=body or None)
        response.raise_for_status()
        return response.json()


@contextmanager
def annotating(clients: Sequence[Client], texts: list[str], at_once: int) -> Iterator[list[int]]:
    """Keep each client sending. The list gets the number of texts in each answer."""
    stop, answered = threading.Event(), list[int]()

    def keep_sending(client: Client) -> None:
        endless = cycle(texts)
        while not stop.is_set():
            answer = client.ask("annotate", texts=list(islice(endless, at_once)))
            answered.append(len(answer["documents"]))

    threads = [threading.Thread(target=keep_sending, args=[client]) for client in clients]
    for thread in threads:
        thread.start()
    try:
        yield answered
        if not all(thread.is_alive() for thread in threads):
            raise SystemExit("A client has failed, so the saves weren't measured beside it.")
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def time_requests(
    new_client: Callable[[], Client], abstracts: list[str], terms: list[str]
) -> Times:
    times: Times = defaultdict(list)
    client = new_client()

    def timed(name: str, route: str, **body: object) -> Any:
        began = time.perf_counter()
        answer = client.ask(route, **body)
        times[name].append(1000 * (time.perf_counter() - began))
        return answer

    timed("The first `annotate` after a start", "annotate", texts=abstracts[-1:])
    # A connection from before the server was ready keeps Nagle's algorithm.
    client = new_client()
    for route in ("link", "suggest"):
        client.ask(route, texts=terms[-1:])
    names = [document["id"] for document in client.ask("documents?limit=500")["documents"]]
    for abstract, term, name in islice(
        zip(abstracts, terms, reversed(names), strict=False), _REQUESTS
    ):
        timed("`link`, one mention", "link", texts=[term])
        timed("`annotate`, one abstract", "annotate", texts=[abstract])
        timed("`suggest`, one term", "suggest", texts=[term])
        timed("A page of 100 documents", "documents")
        document = timed("A document with its predictions", f"documents/{name}?predictions=true")
        mention = document["mentions"][0]["id"]
        timed("A decision", "decisions", mention=mention, verdict="no_concept")
    return times


def time_saves(
    server: Server, corpus: str, new_client: Callable[[], Client], texts: list[str], keys: int
) -> tuple[Times, dict[str, float]]:
    """Return the times until "Saved", and the abstracts annotated a second meanwhile."""
    times: Times = defaultdict(list)
    rates: Times = defaultdict(list)
    with open_chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900}, base_url=server.url)
        page.add_init_script(STOPWATCH)
        review = page, f"/review?corpus={corpus}", ".panel h3"
        list(time_keys(*review, 20))
        for load, (clients, at_once) in list(_LOADS.items()) * _ROUNDS:
            with annotating([new_client() for _ in range(clients)], texts, at_once) as answered:
                began = time.perf_counter()
                times[load] += [saved for _, saved in time_keys(*review, keys // _ROUNDS)]
                rates[load].append(sum(answered) / (time.perf_counter() - began))
    return times, {load: float(np.mean(rate)) for load, rate in rates.items()}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--keys", type=int, default=60)
    parser.add_argument("--corpus", help="one that the workspace has, with an active model")
    arguments = parser.parse_args()
    with scratch_workspace(arguments.workspace) as folder, tempfile.TemporaryDirectory() as copy:
        corpus = arguments.corpus or prepare(folder, "test")
        for kind in CDR.vocabularies:
            curalink(folder, "synonyms", "index", "--vocab", CDR.vocabulary(kind))
        workspace = shutil.copytree(folder, Path(copy, "workspace"))
        token = curalink(workspace, "token", "create", "client", "--json").json()["token"]
        documents = CDR.read("test")
        abstracts = [" ".join(block.text for block in d.text.blocks) for d in documents]
        terms = list(dict.fromkeys(m.text for document in documents for m in document.mentions))
        server = Server(workspace / "app.log")
        new_client = partial(Client, server, token, corpus)
        try:
            server.start(serve_command(workspace))
            latencies = time_requests(new_client, abstracts, terms)
            saves, rates = time_saves(server, corpus, new_client, abstracts, arguments.keys)
        finally:
            server.kill()
    print_table(
        ("Milliseconds", "Median", "95th percentile"),
        [[name, *_percentiles(times)] for name, times in latencies.items()],
    )
    print_table(
        ("Milliseconds from key to “Saved”", "Median", "95th percentile", "Abstracts a second"),
        [[load.capitalize(), *_percentiles(saves[load]), f"{rates[load]:.0f}"] for load in saves],
    )


def _percentiles(times: list[float]) -> list[str]:
    return [f"{value:,.0f}" for value in np.percentile(times, (50, 95))]


if __name__ == "__main__":
    main()
