"""Times Gilda on a task file. It runs in Gilda's own environment, without Curalink."""

import json
import sys
import time
from pathlib import Path

from gilda import Grounder, Term
from gilda.process import normalize

task = json.loads(Path(sys.argv[1]).read_bytes())
began = time.perf_counter()
grounders = {
    kind: Grounder(
        [
            Term(normalize(name), name, *concept.split(":", 1), name, status, "benchmark")
            for concept, name, status in names
            if normalize(name).strip()
        ]
    )
    for kind, names in task["names"].items()
}
indexed, cpu_began = time.perf_counter(), time.process_time()
results = [grounders[kind].ground(text) for kind, text in task["mentions"]]
seconds = {"seconds": time.perf_counter() - indexed, "cpu_seconds": time.process_time() - cpu_began}
answers = [[f"{match.term.db}:{match.term.id}" for match in matches[:1]] for matches in results]
print(json.dumps({"index": indexed - began, "answers": answers} | seconds))
