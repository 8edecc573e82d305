"""What the peers are given: the same vocabularies, with the training mentions as further names."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.accuracy.linker_lab import Lab
from benchmarks.harness.runs import measure
from benchmarks.peers.environments import peer_python

Names = list[tuple[str, str, str]]
"""A concept, a name, and its status as Gilda has it."""


def names_by_type(lab: Lab, learned: Sequence[str] = ()) -> dict[str, Names]:
    labelled = [mention for document in lab.read(*learned) for mention in document.mentions]
    names: dict[str, Names] = {}
    for kind in lab.corpus.vocabularies:
        (index,) = lab.lexicon.indexes(kind)
        every = index.every_name(1)
        concepts = index.concepts_at(range(len(every)))
        names[kind] = [
            (concept, name, "synonym" if n and concepts[n - 1] == concept else "name")
            for n, (concept, name) in enumerate(zip(concepts, every, strict=True))
        ]
        names[kind] += sorted(
            {
                (link[0], mention.text, "curated")
                for mention in labelled
                if mention.type == kind and len(link := mention.label.link or ()) == 1
            }
        )
    return names


def run_peer(environments: Path, script: str, **task: object) -> Any:
    """Run a script of this folder, such as `run_gilda`, in the environment of its peer."""
    python = peer_python(environments, script.partition("_")[2])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "task.json"
        path.write_text(json.dumps(task))
        return measure([python, Path(__file__).with_name(f"{script}.py"), path]).json()
