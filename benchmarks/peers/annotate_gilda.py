"""Finds mentions with Gilda's `annotate`. It runs in Gilda's own environment, without Curalink."""

import json
import sys
import time
from pathlib import Path

import gilda.ner
from gilda import Grounder, Term
from gilda.process import normalize

task = json.loads(Path(sys.argv[1]).read_bytes())
grounder = Grounder(
    [
        Term(normalize(name), name, *concept.split(":", 1), name, status, "benchmark")
        for concept, name, status in task["names"]
        if normalize(name).strip()
    ]
)
# Its disambiguation models are for other vocabularies, and would be downloaded.
grounder.disambiguate = lambda _, matches, __: matches
gilda.ner.annotate("This loads what it needs.", grounder=grounder)
began, cpu_began = time.perf_counter(), time.process_time()
found = [
    [
        (hit.start, hit.end, f"{hit.matches[0].term.db}:{hit.matches[0].term.id}")
        for hit in gilda.ner.annotate(text, grounder=grounder)
    ]
    for text in task["texts"]
]
seconds = {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - cpu_began}
print(json.dumps({"found": found} | seconds))
