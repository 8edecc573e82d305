import csv
import hashlib
import json
import subprocess
import sys
import zipfile
from collections import Counter

import pytest
from sqlalchemy import func, select, update

from core.corpus.documents import Split
from core.curation.teams import AssignmentMode, Person, TeamRole
from core.errors import CuralinkError
from db import schema
from db.curation.actions import ActionKind
from db.postgresql.address import Address
from tests.support.inputs import ADA
from workflows.corpora.corpora import delete_corpus, imported_files, move_to_split
from workflows.corpora.export import export_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.history import last_action, undo_action
from workflows.maintenance.move_to_postgresql import move_to_server
from workflows.releases.changes import changes_since
from workflows.releases.export import FORMATS, export_release, file_name, release_files
from workflows.releases.releases import delete_release, list_releases
from workflows.releases.sample import open_sample
from workflows.releases.sheet import data_sheet
from workflows.teams.assign import assign
from workflows.teams.policy import AccessError
from workflows.vocabularies.vocabularies import delete_vocabulary
from workflows.workspace.workspace import Workspace

CY = Person("cy", TeamRole.CURATOR)


def exported(small, release, folder, workspace=None):
    """Export each file, and check it against its checksum."""
    workspace, contents = workspace or small.workspace, {}
    for file in release_files(workspace, ADA, release):
        path = folder / file_name(release, file)
        export_release(workspace, ADA, small.corpus, release, path, split=file.split)
        contents[path.name] = path.read_bytes()
        assert hashlib.sha256(contents[path.name]).hexdigest() == file.sha256
    return contents


def content(path):
    """Read a file. An archive's own bytes have the time in them."""
    if path.suffix not in (".zip", ".xlsx"):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}


def count_rows(workspace, table):
    return workspace.database.query(lambda c: c.scalar(select(func.count()).select_from(table)))


def names(small):
    return [release.name for release in list_releases(small.workspace, ADA, small.corpus)]


@pytest.fixture
def curated(small, corpus_file):
    small.save("choose", small.ids["1"][0], link=["X:2"], everywhere=True)
    test_set = corpus_file(
        {"4": "A [rash|X:2], [rash|-1] [itch], [fever].", "5": "Nothing."}, "t.xml"
    )
    import_corpus(small.workspace, ADA, [(test_set, Split.TEST)], "c")
    small.save("attribute", small.ids["1"][0], values={"negated": "true"})
    small.save("define_relation", None, name="near", pairs=[["*", "*"]], level="mentions")
    small.save("relate", "1", type="near", ends=small.ids["1"])
    small.save("guidelines", None, text="Link ``` the *best* one.")
    small.save("done", "5")
    return small


@pytest.mark.parametrize("with_predictions", [False, True])
def test_each_file_is_the_export_of_that_moment(curated, tmp_path, with_predictions):
    release = curated.freeze("v1", with_predictions=with_predictions)
    assert len(exported(curated, release, tmp_path)) == 3 * len(FORMATS)
    (tmp_path / "live").mkdir()
    for file in release_files(curated.workspace, ADA, release):
        live = tmp_path / "live" / file_name(release, file)
        options = {"split": file.split, "with_predictions": with_predictions}
        export_corpus(curated.workspace, ADA, curated.corpus, live, **options)
        assert content(tmp_path / live.name) == content(live), live.name

    sheet = data_sheet(curated.workspace, ADA, release)
    for part, counts in sheet.sheet.counts.items():
        stem = "c-v1" if part == "all" else f"c-v1-{part}"
        table = (tmp_path / f"{stem}.csv").read_text(encoding="utf-8-sig").splitlines()
        rows = [row for row in csv.DictReader(table) if not row["part"]]
        assert Counter(row["status"] or "unlinked" for row in rows) == +Counter(counts.statuses)
        assert Counter(row["type"] for row in rows) == {
            name: typed.mentions for name, typed in counts.types.items()
        }
        lines = (tmp_path / f"{stem}.jsonl").read_text().splitlines()
        assert (counts.documents, counts.mentions) == (len(lines), len(rows))
        assert counts.relations == sum(len(json.loads(line)["relations"]) for line in lines)
    whole = sheet.sheet.whole
    assert (whole.relations, whole.composites, whole.attributes) == (2, 1, {"negated": 1})
    assert all(whole.statuses[status] for status in ("reviewed", "bulk", "imported"))
    assert bool(whole.statuses["predicted"]) == bool(sheet.sheet.model) == with_predictions
    assert "````text\nLink ``` the *best* one.\n````" in sheet.markdown()


def test_nothing_that_happens_later_changes_it(curated, tmp_path, corpus_file, cli, monkeypatch):
    monkeypatch.setattr("workflows.releases.freeze._PIECE_BYTES", 100)
    workspace, corpus = curated.workspace, curated.corpus
    decided = last_action(workspace, ADA, corpus, ActionKind.DECIDE)
    release = curated.freeze("v1")
    before, sheet = exported(curated, release, tmp_path), data_sheet(workspace, ADA, release)
    undo_action(workspace, ADA, decided)
    curated.save("guidelines", None, text="Other rules.")
    import_corpus(workspace, ADA, [(corpus_file({"6": "New [fever|X:1]."}), None)], "c")
    move_to_split(workspace, ADA, imported_files(workspace, ADA, corpus)[0], Split.DEV)
    delete_vocabulary(workspace, ADA, "v")
    assert exported(curated, release, tmp_path) == before
    assert data_sheet(workspace, ADA, release) == sheet

    cli("backup", "--out", tmp_path / "backup.zip")
    monkeypatch.setenv("CURALINK_DATABASE_URL", "")
    cli("restore", tmp_path / "backup.zip", "--workspace", tmp_path / "restored")
    restored = Workspace(tmp_path / "restored")
    assert exported(curated, release, tmp_path, restored) == before
    restored.database.close()


@pytest.mark.parametrize("engine", ["sqlite"])
def test_it_moves_to_postgresql(small, tmp_path, database_url):
    release = small.freeze("v1")
    before = exported(small, release, tmp_path)
    small.workspace.database.close()
    move_to_server(small.workspace, ADA, Address.parse(database_url))
    moved = Workspace(small.workspace.root, database_url)
    assert moved.database.is_server
    assert exported(small, release, tmp_path, moved) == before
    moved.database.close()


def test_work_during_a_freeze_is_left_for_later(small, tmp_path):
    waiting = [small.ids["1"][0], small.ids["2"][0]]

    def decide_meanwhile(share, step):
        if waiting and (step.startswith("Writing") or len(waiting) == 2):
            assert names(small) == []
            small.save("no_concept", waiting.pop())

    release = small.freeze("v1", progress=decide_meanwhile)
    assert waiting == []
    assert not any(b"reviewed" in file for file in exported(small, release, tmp_path).values())
    assert changes_since(small.workspace, ADA, small.corpus, release).counts["relinked"] == 2


def test_a_freeze_is_given_up_if_its_vocabulary_or_corpus_goes(small):
    workspace = small.workspace
    for cause, remove in (
        ("A vocabulary", lambda: delete_vocabulary(workspace, ADA, "v")),
        ("c was deleted", lambda: delete_corpus(workspace, ADA, small.corpus)),
    ):
        due = [remove]
        with pytest.raises(CuralinkError, match=cause):
            small.freeze(
                "v1", progress=lambda share, _, due=due: share > 0.5 and due and due.pop()()
            )
        assert count_rows(workspace, schema.corpus_releases) == 0


_KILLED = """
import os
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.releases.freeze import freeze_release
from workflows.workspace.workspace import Workspace
workspace = Workspace()
die = lambda share, step: share > 0.6 and os._exit(9)
freeze_release(workspace, ADA, get_corpus(workspace, "c"), "v1", progress=die)
"""


@pytest.mark.slow
def test_a_killed_freeze_leaves_nothing_to_see(small, cli, pytestconfig):
    killed = subprocess.run([sys.executable, "-c", _KILLED], cwd=pytestconfig.rootpath)
    assert killed.returncode == 9
    assert count_rows(small.workspace, schema.release_pieces) > 0
    assert (names(small), last_action(small.workspace, ADA, small.corpus)) == ([], None)
    assert cli("prune", "--only", "leftovers", "--json").json["parts"][0]["releases"] == 1
    small.freeze("v1")
    assert count_rows(small.workspace, schema.corpus_releases) == 1
    assert list((small.workspace.root / "cache" / "releases").iterdir()) == []


def test_freezing_and_deleting_are_undone(small, cli, tmp_path):
    workspace, corpus = small.workspace, small.corpus
    release = small.freeze(" v1 ")
    with pytest.raises(CuralinkError, match="already"):
        small.freeze("V1")
    freezing = last_action(workspace, ADA, corpus)
    with pytest.raises(AccessError):
        undo_action(workspace, Person("ada", TeamRole.CURATOR), freezing)
    undo_action(workspace, ADA, freezing)
    assert names(small) == []
    with pytest.raises(CuralinkError, match="was deleted"):
        export_release(workspace, ADA, corpus, release, tmp_path / "gone.xml")
    undo_action(workspace, ADA, freezing, redo=True)
    delete_release(workspace, ADA, release)
    deletion = last_action(workspace, ADA, corpus)
    with pytest.raises(CuralinkError, match="was deleted"):
        delete_release(workspace, ADA, release)
    namesake = small.freeze("v1")
    with pytest.raises(CuralinkError, match="this one's name"):
        undo_action(workspace, ADA, deletion)
    delete_release(workspace, ADA, namesake)
    cli("prune", "--yes")
    undo_action(workspace, ADA, deletion)
    assert list_releases(workspace, ADA, corpus) == [release]

    pruned = cli("prune", "--only", "deleted-releases", "--yes", "--json").json
    assert pruned["parts"][0]["releases"] == 1
    with pytest.raises(CuralinkError, match="gone for good"):
        undo_action(workspace, ADA, last_action(workspace, ADA, corpus, ActionKind.RELEASE))
    assert len(exported(small, release, tmp_path)) == len(FORMATS)
    assert "Its releases (v1) go too" in cli("corpus", "delete", "c", fails=True).err
    cli("corpus", "delete", "c", "--yes")
    assert count_rows(workspace, schema.release_pieces) == 0


def test_damaged_bytes_are_never_written(small, tmp_path):
    release = small.freeze("v1")
    small.workspace.database.apply(
        lambda writing: writing.execute(update(schema.release_pieces).values(content=b"x"))
    )
    with pytest.raises(CuralinkError, match="damaged"):
        export_release(small.workspace, ADA, small.corpus, release, tmp_path / "v1.xml")
    assert not (tmp_path / "v1.xml").exists()


def test_blind_work_stays_out_and_unseen(small, tmp_path):
    workspace, corpus, mention = small.workspace, small.corpus, small.ids["1"][0]
    clean = small.freeze("clean")
    decision = small.save("choose", mention, link=["X:2"])
    decided = small.freeze("decided")
    small.save("undo", decision)
    assign(workspace, ADA, corpus, ["cy", "di"], AssignmentMode.BLIND, names=["1"])
    for name in ("cy", "di"):
        small.save("no_concept", mention, name)
        small.save("done", "1", name)
    blind = small.freeze("blind")
    sheet = data_sheet(workspace, ADA, blind)
    assert "1 decision in 1 document by cy" in sheet.sheet.left_out[0]
    assert sheet.sheet.whole.no_concept == 0
    assert "Two annotators worked blind on 1 document" in sheet.paragraph

    for release in (clean, blind):
        export_release(workspace, CY, corpus, release, tmp_path / "seen.xml")
    for read in (
        lambda: export_release(workspace, CY, corpus, decided, tmp_path / "unseen.xml"),
        lambda: changes_since(workspace, CY, corpus, decided),
        lambda: changes_since(workspace, CY, corpus, clean, decided),
        lambda: open_sample(workspace, CY, corpus, decided),
        lambda: data_sheet(workspace, CY, blind),
    ):
        with pytest.raises(AccessError, match="annotating blind"):
            read()


@pytest.mark.parametrize("extension", ["json", "pubtator"])
def test_an_edited_file_comes_back_as_corrections(small, cli, tmp_path, extension):
    small.save("choose", small.ids["1"][0], link=["X:2"])
    small.freeze("v1", with_predictions=True)
    small.save("choose", small.ids["1"][0], link=["X:3"])
    path = tmp_path / f"v1.{extension}"
    cli("release", "export", "c", "v1", "--out", path)
    path.write_text(path.read_text().replace("X:3|X:4", "X:3|X:1"))
    cli("corpus", "import", path, "--name", "c")
    (found,) = cli("corpus", "corrections", "c", "--json").json
    doubts = {change["before"]["text"]: change["doubts"] for change in found["changes"]}
    # Neither its predictions nor its older link are taken for an edit.
    assert {text for text in doubts if not doubts[text]} == {"renal and hepatic failure"}
