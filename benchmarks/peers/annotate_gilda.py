"""Finds mentions with Gilda's `annotate`. It runs in Gilda's own environment, without Curalink."""

import json
import sys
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
found = [
    [
        (hit.start, hit.end, f"{hit.matches[0].term.db}:{hit.matches[0].term.id}")
        for hit in gilda.ner.annotate(text, grounder=grounder)
    ]
    for text in task["texts"]
]
print(json.dumps(found))
