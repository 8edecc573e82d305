"""Keeps a workspace of today's format: `python -m tests.released.make`, once for each format.

It is the sample, with an action of each kind and a version of each kind of model. The models keep
their files' layout, but every weight is replaced by one constant.
"""

import json
import re
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from cli.main import run
from core.formats.coded.text_column import column_layout
from core.linking.index.ngram_encoder import NgramEncoder
from core.model_folders import checksums
from core.nen.settings import MINILM
from db.api import answered_writes, tokens
from db.curation.actions import Actor
from db.database import REVISION
from tests.released.contents import TOKEN, ask, contents
from tests.support.helpers.decisions import save, save_verdict, stored_mentions
from tests.support.inputs import ADA, SAMPLE
from workflows.coding.decisions import StringRequest, decide_string
from workflows.coding.tables import add_table
from workflows.coding.target import possible_targets
from workflows.corpora.corpora import get_corpus
from workflows.corpora.sample import load_sample
from workflows.curation.bulk_accept import bulk_accept, plan_bulk_accept
from workflows.teams.access import hash_secret
from workflows.workspace.workspace import Workspace

_CONSTANT = 0.01


def curate(workspace, scratch):
    def command(*arguments):
        assert run(["--workspace", str(workspace.root), *map(str, arguments)]) == 0

    command("corpus", "relabel-composites", "sample", "--curator", "ada")
    ids = [mention.id for name in ("S01", "S02") for mention in stored_mentions(workspace, name)]
    save(workspace, "choose", ids[1], link=["MESH:D012640"], everywhere=True)
    save(workspace, "no_concept", ids[2])
    save(workspace, "not_entity", ids[3])
    save(workspace, "unsure", ids[4], note="Ask a pharmacist")
    save(workspace, "undo", save(workspace, "no_concept", ids[5]))
    save(workspace, "add", "S03", type="Disease", fragments=[[0, 4]])
    save(workspace, "reshape", ids[6], type="Chemical", fragments=[[0, 3]])
    for mark in ("done", "reopen", "done"):
        save(workspace, mark, "S04")
    save(workspace, "no_concept", ids[7], leftOut=[ids[8]])
    save(workspace, "no_concept", ids[9])
    save(workspace, "reshape", ids[9], type="Gene")
    save(workspace, "attribute", ids[10], values={"negated": "true"})
    save(workspace, "comment", ids[10], text="Is this denied?")
    save(workspace, "guidelines", None, text="Link the most specific concept.")
    save(workspace, "concept_note", "MESH:D012640", text="Also for convulsions.")
    save(workspace, "define_relation", None, name="near", pairs=[["*", "*"]], level="mentions")
    save(
        workspace,
        "relate",
        "S06",
        type="near",
        ends=[m.id for m in stored_mentions(workspace, "S06")[:2]],
    )
    for name in ("ada", "ben"):
        command("team", "add", name, "--role", "admin" if name == "ada" else "curator")
    workspace.database.apply(tokens.add, "ben", "nightly", hash_secret(TOKEN))
    answered = answered_writes.AnsweredWrite("a fingerprint", {"action": 2})
    workspace.database.apply(answered_writes.add, "ben", "a key", answered)
    blind = ("--to", "ada", "--to", "ben", "--document", "S05", "--blind", "--curator", "ada")
    command("team", "assign", "sample", *blind)
    for name in ("ada", "ben"):
        save(workspace, "no_concept", stored_mentions(workspace, "S05")[0].id, curator=name)
        save(workspace, "done", "S05", curator=name)
    command("team", "assign", "sample", "--to", "ben", "--document", "S04", "--curator", "ada")
    corpus = get_corpus(workspace, "sample")
    bulk_accept(workspace, ADA, corpus, plan_bulk_accept(workspace, ADA, corpus, 0.99, "Chemical"))
    for relation, term in (("same", "fitting spells"), ("different", "fit as a fiddle")):
        save_verdict(workspace, relation, term, "MESH:D012640", vocabulary="sample-diseases")
    (scratch / "terms.txt").write_text("ringing ears\nsore liver\n")
    command("synonyms", "queue", scratch / "terms.txt", "--vocab", "sample-diseases")
    (scratch / "visits.csv").write_text("No;Problem\n01;gout\n02;fits, sort of\n")
    targets = possible_targets(workspace, "sample-diseases", None)
    add_table(workspace, ADA, targets, scratch / "visits.csv", column_layout("Problem"))
    coded = StringRequest("Disease", "fits, sort of", ("MESH:D012640",), {"sample-diseases": ""})
    workspace.database.apply(decide_string, Actor(ADA), coded)
    for name in ("first", "dropped"):
        command("release", "create", "sample", name, "--predictions", "--curator", "ada")
    command("release", "delete", "sample", "dropped", "--yes", "--curator", "ada")
    drawn = ask(
        workspace.root, "release", "sample", "sample", "first", "--size", 3, "--curator", "cy"
    )
    for item, verdict in zip(drawn["items"], ("right", "wrong_link"), strict=False):
        command("release", "judge", "sample", "first", item["mention"], verdict, "--curator", "cy")
    save(workspace, "no_concept", stored_mentions(workspace, "S07")[0].id)
    command("model", "import", SAMPLE / "test.bioc.xml", "--corpus", "sample", "--name", "other")
    command("train", "nen", "--corpus", "sample", "--encoder", MINILM, "--folds", 2)
    tiny = ("--variant", "A", "--size", "tiny", "--epochs", 1, "--minutes", 0.5)
    command("train", "ubert", "--vocab", "sample-diseases", *tiny)


def blank_weights(folder):
    for path in folder.rglob("*.safetensors"):
        with safe_open(path, "numpy") as file:
            names, about = file.keys(), file.metadata()
            arrays = {name: file.get_tensor(name) for name in names}
        blank = {n: np.full_like(a, _CONSTANT) for n, a in arrays.items() if a.dtype.kind == "f"}
        if "checksum" in (about or {}):
            weights = {name: blank[name] for name in ("idf", "embeddings")}
            replace(NgramEncoder.load(path), **weights).save(path)
        else:
            save_file(arrays | blank, path, about)
    for path in folder.rglob("*.txt"):
        trees = re.sub(r"(?m)^tree_sizes=.*\n", "", path.read_text())
        learned = r"(?m)^(leaf_value|internal_value|threshold)=(.*)"
        path.write_text(
            re.sub(learned, lambda m: f"{m[1]}={' '.join('0' for _ in m[2].split())}", trees)
        )
    checksums.write_checksums(folder)


def main():
    out = Path(__file__).with_name(f"format-{REVISION}.zip")
    if out.exists():
        raise SystemExit(f"{out} is a released format's; it must stay as it is.")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        workspace, packed = Workspace(scratch / "made", ""), scratch / "kept"
        load_sample(workspace, ADA)
        curate(workspace, scratch)
        workspace.database.close()
        shutil.copytree(workspace.models, packed / "models")
        for path in (packed / "models").iterdir():
            blank_weights(path)
        with closing(sqlite3.connect(workspace.root / "curalink.sqlite")) as connection:
            connection.execute("VACUUM INTO ?", [str(packed / "curalink.sqlite")])
        expected = contents(workspace.root, scratch)
        assert len(ask(workspace.root, "model", "list")) == 4
        with zipfile.ZipFile(out, "w", zipfile.ZIP_LZMA) as archive:
            archive.writestr("expected.json", json.dumps(expected, indent=1))
            for path in sorted(packed.rglob("*")):
                if path.is_file():
                    archive.write(path, f"workspace/{path.relative_to(packed).as_posix()}")


if __name__ == "__main__":
    main()
