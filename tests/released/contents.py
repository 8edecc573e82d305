"""What a workspace holds, as its user can see it."""

import contextlib
import hashlib
import io
import json

from cli.main import run
from db.api import tokens
from db.models import predictions
from tests.support.inputs import ADA
from workflows.coding.tables import export_table, list_tables
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import history
from workflows.teams.access import hash_secret
from workflows.workspace.workspace import Workspace

TOKEN = "curalink_of-a-released-workspace"


def ask(folder, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run(["--workspace", str(folder), *map(str, arguments), "--json"]) == 0
    return json.loads(out.getvalue())


def releases(folder, scratch):
    """Give each release with what its files hash to now, its changes, and its sample."""
    listed = ask(folder, "release", "list", "sample")
    for release in listed:
        named = "sample", release["name"]
        for file in release["files"]:
            out, split = scratch / file["name"], ["--split", file["split"]] * bool(file["split"])
            ask(folder, "release", "export", *named, "--out", out, *split)
            file["exported"] = hashlib.sha256(out.read_bytes()).hexdigest()
        sheet = ask(folder, "release", "sheet", *named)
        release["sheet"] = {key: sheet[key] for key in sheet.keys() - {"markdown", "paragraph"}}
        release["changes"] = ask(folder, "release", "changes", *named)["counts"]
        release["sample"] = ask(folder, "release", "sample", *named, "--curator", "cy")
    return listed


def contents(folder, scratch):
    ask(folder, "corpus", "export", "sample", "--out", scratch / "sample.json")
    ask(folder, "synonyms", "export", "--vocab", "sample-diseases", "--out", scratch / "v.tsv")
    workspace = Workspace(folder)
    with contextlib.closing(workspace.database):
        corpus = get_corpus(workspace, "sample")
        actions = history(workspace, corpus, ADA).actions
        tables = [
            export_table(
                workspace, ADA, table, table.least_confidence, table.column.suffix
            ).decode()
            for table in list_tables(workspace, ADA)
        ]
        with workspace.database.read() as connection:
            token = tokens.by_hash(connection, hash_secret(TOKEN))
            runs = predictions.runs(connection, corpus.id).values()
            predicted = {each.model: predictions.answers(connection, each) for each in runs}
    return {
        "corpora": ask(folder, "corpus", "list"),
        "statistics": ask(folder, "corpus", "stats", "sample"),
        "vocabularies": ask(folder, "vocab", "list"),
        "models": ask(folder, "model", "list"),
        "people": ask(folder, "team", "list"),
        "token": token and [token.holder, token.label],
        "agreement": ask(folder, "team", "agreement", "sample"),
        "export": json.loads((scratch / "sample.json").read_bytes())["documents"],
        "verdicts": [
            line
            for line in (scratch / "v.tsv").read_text(encoding="utf-8").splitlines()
            if not line.startswith("#")
        ],
        "tables": tables,
        "releases": releases(folder, scratch),
        "predictions": json.loads(json.dumps(predicted)),
        "history": [[each.curator, each.kind, each.summary, each.undone] for each, _ in actions],
    }
