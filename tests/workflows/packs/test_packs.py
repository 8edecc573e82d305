"""Exporting a pack, and linking with it."""

import json
import random
import shutil
import zipfile

import pytest

import curalink
from core.errors import CuralinkError
from core.formats.packs import MANIFEST
from db.curation.actions import Actor
from tests.support.inputs import ADA, SAMPLE
from workflows.coding.decisions import StringRequest, decide_string
from workflows.packs.opening import open_pack

TEST_FILE = SAMPLE / "test.bioc.xml"


def changed_pack(pack, target, change):
    """Copy a pack, with `change` applied to its manifest and its other members."""
    with zipfile.ZipFile(pack) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop(MANIFEST))
    change(manifest, members)
    manifest["files"] = {name: len(content) for name, content in members.items()}
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return target


@pytest.fixture
def curated(sample, save, save_verdict, stored_mention):
    """The sample, with each kind of work that outranks its model."""
    failure = stored_mention(sample, "S02", "renal and hepatic failure")
    save(sample, "choose", failure.id, "Quillon", link=["MESH:D012640"])
    save_verdict(sample, "same", "fitting spells", "MESH:D012640", vocabulary="sample-diseases")
    save_verdict(sample, "new", "glass bones", vocabulary="sample-diseases")
    coded = StringRequest("Disease", "the trots", ("MESH:D003967",), {"sample-diseases": ""})
    sample.database.apply(decide_string, Actor(ADA), coded)
    return sample


def test_a_pack_answers_as_its_corpus_does_and_makes_no_workspace(
    curated, cli, tmp_path, file, corpus_file, monkeypatch
):
    pack = tmp_path / "lab.curalink"
    assert "licence may forbid sharing" in cli("model", "export", "v1", "--out", pack).out
    own = corpus_file({"1": "[renal and hepatic failure], [fitting spells] and [glass bones]"})
    table = file("t.csv", "dx\nthe trots\nglass bones\nrenal and hepatic failure\nnausea; fever\n")
    commands = {
        "given.xml": ("link", TEST_FILE),
        "own.xml": ("link", own),
        "coded.csv": ("code", table, "--column", "dx", "--type", "Disease"),
    }
    commands["found.xml"] = (
        "link",
        file("raw.txt", "Cisplatin caused fitting spells."),
        "--detect",
    )
    for name, command in commands.items():
        cli(*command, "--corpus", "sample", "--out", tmp_path / f"corpus-{name}")
    monkeypatch.setenv("CURALINK_WORKSPACE", str(tmp_path / "elsewhere"))
    for name, command in commands.items():
        cli(*command, "--model", pack, "--out", tmp_path / name)
        assert (tmp_path / name).read_text() == (tmp_path / f"corpus-{name}").read_text()
    assert (tmp_path / "own.xml").read_text().count(">MESH:D012640<") == 2
    assert "the trots,MESH:D003967,Diarrhea,1" in (tmp_path / "coded.csv").read_text()
    assert ",glass bones," in (tmp_path / "coded.csv").read_text()
    assert not (tmp_path / "elsewhere").exists()


def test_a_pack_holds_no_document_no_name_of_a_person_or_a_folder_and_no_pickle(
    curated, cli, tmp_path, read_documents, tiny_encoder
):
    cli(
        "train", "nen", "--corpus", "sample", "--encoder", tiny_encoder, "--folds", 2, "--epochs", 1
    )
    documents = read_documents(SAMPLE / "train.bioc.xml")
    private = [passage.text[:40] for document in documents for passage in document.passages]
    private += ["Quillon", '"ada"', '"S02"', str(tmp_path.parent)]
    for version in ("v1", "v2"):
        cli("model", "export", version, "--out", tmp_path / f"{version}.curalink")
        with zipfile.ZipFile(tmp_path / f"{version}.curalink") as archive:
            for name in archive.namelist():
                content = archive.read(name)
                assert [words for words in private if words.encode() in content] == [], name
                assert not content.startswith((b"\x80\x02", b"\x80\x04", b"\x80\x05", b"PK")), name
    cli("model", "activate", "v2", "--corpus", "sample")
    linked = cli(
        "link", TEST_FILE, "--model", tmp_path / "v2.curalink", "--out", tmp_path / "o.xml"
    )
    assert "(v2)" in linked.out
    expected = curalink.open(curated.root).link("nausea", "Disease")
    assert curalink.load(tmp_path / "v2.curalink").link("nausea", "Disease") == expected


def test_blind_work_and_decisions_on_the_test_split_stay_out(
    sample, cli, save, stored_mentions, tmp_path
):
    for name in ("ada", "ben"):
        cli("team", "add", name, "--role", "admin")
    cli("team", "assign", "sample", "--to", "ada", "--to", "ben", "--document", "S05", "--blind")
    test_document = next(iter(json.loads(_exported(cli, tmp_path))["documents"]))["id"]
    for document in ("S05", test_document):
        save(sample, "no_concept", stored_mentions(sample, document)[0].id)
    cli("model", "export", "v1", "--out", tmp_path / "p.curalink")
    with zipfile.ZipFile(tmp_path / "p.curalink") as archive:
        assert json.loads(archive.read(MANIFEST))["corpus"]["decided_words"] == []


def _exported(cli, tmp_path):
    cli("corpus", "export", "sample", "--split", "test", "--out", tmp_path / "test.json")
    return (tmp_path / "test.json").read_text()


def test_an_ontology_without_labels_packs_with_its_branches_and_its_corpus_ids(
    workspace, cli, file, corpus_file, tmp_path
):
    names = "id\tname\talt_ids\tparents\nX:1\tailment\t\t\nX:2\tgout\tOMIM:7\tX:1\nX:3\tspoon\t\t\n"
    cli(
        "vocab",
        "import",
        file("v.tsv", names),
        "--name",
        "v",
        "--type",
        "Disease",
        "--branch",
        "X:1",
    )
    cli("corpus", "import", corpus_file({"1": "Has [gout|OMIM:7]."}), "--name", "c")
    assert "--corpus" in cli("model", "export", "untrained", "--out", "p.curalink", fails=True).err
    cli("model", "export", "untrained", "--corpus", "c", "--out", tmp_path / "p.curalink")
    found = curalink.load(tmp_path / "p.curalink").annotate("A spoon for gout.")
    assert [(mention.text, mention.ids, mention.names) for mention in found] == [
        ("gout", ["OMIM:7"], ["gout"])
    ]


def test_what_cannot_be_a_pack_is_refused(sample, cli, tmp_path):
    assert ".curalink" in cli("model", "export", "v1", "--out", tmp_path / "p.zip", fails=True).err
    cli("model", "import", TEST_FILE, "--corpus", "sample")
    refusal = cli("model", "export", "v2", "--out", tmp_path / "p.curalink", fails=True)
    assert "another system's predictions" in refusal.err
    assert not list(tmp_path.glob("p.*"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m, _: m.update(format=2, vocabularies=None), "from a newer Curalink"),
        (lambda m, _: m["linker"].update(format=9), "from a newer Curalink"),
        (lambda m, _: m["linker"].update(kind="oracle"), "from a newer Curalink"),
        (lambda m, _: m["vocabularies"][0].update(release="../x"), "no valid vocabularies.0"),
        (lambda _, files: files.update({"linker/model.pkl": b"x"}), "has no place in a pack"),
        (lambda _, files: files.update({"linker/../../x.json": b"x"}), "has no place in a pack"),
        (lambda _, files: files.pop("linker/memory.json"), "its model can't be loaded"),
        (lambda _, files: files.update({"concepts/1.jsonl": b"{"}), "concepts of sample-diseases"),
    ],
)
def test_a_newer_or_a_changed_pack_is_refused_and_nothing_is_stored(
    change, cause, sample_pack, workspace, cli, tmp_path
):
    pack = changed_pack(sample_pack, tmp_path / "p.curalink", change)
    assert cause in cli("model", "import", pack, fails=True).err
    assert cli("vocab", "list", "--json").json == cli("model", "list", "--json").json == []
    assert [*workspace.models.iterdir(), *workspace.indexes.iterdir()] == []


def test_a_cut_or_flipped_pack_is_refused_even_after_a_whole_copy_was_loaded(sample_pack, tmp_path):
    curalink.load(sample_pack)
    whole, chance = sample_pack.read_bytes(), random.Random(1)
    with zipfile.ZipFile(sample_pack) as archive:
        members = chance.sample(archive.infolist(), 3)
    broken = [b"", b"<html>", whole[: len(whole) // 2], whole[:-30]]
    for member in members:
        at = member.header_offset + 50 + len(member.filename) + member.compress_size // 2
        broken.append(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    for content in broken:
        (tmp_path / "p.curalink").write_bytes(content)
        with pytest.raises(CuralinkError, match=r"p\.curalink is damaged, or no model pack"):
            curalink.load(tmp_path / "p.curalink")
    assert len([path for path in (tmp_path / "cache" / "packs").iterdir() if path.is_dir()]) == 1


def test_indexes_that_are_missing_or_of_another_format_are_built_from_the_names(
    sample_pack, tmp_path
):
    def drop_indexes(manifest, files):
        for name in [name for name in files if name.startswith("indexes/")]:
            del files[name]
        manifest["links"] = {}

    pack = changed_pack(sample_pack, tmp_path / "p.curalink", drop_indexes)
    text = "Cisplatin caused vision and hearing loss."
    assert curalink.load(pack).annotate(text) == curalink.load(sample_pack).annotate(text) != []


def test_the_cache_mends_itself_and_keeps_the_packs_in_use(sample_pack, tmp_path):
    in_use, _ = open_pack(sample_pack)
    for number in range(4):
        other = changed_pack(
            sample_pack, tmp_path / "p.curalink", lambda m, _, n=number: m.update(notice=str(n))
        )
        last = open_pack(other)[0].root
    kept = [path for path in last.parent.iterdir() if path.is_dir()]
    assert in_use.root in kept
    shutil.rmtree(next((last / "models").iterdir()))
    assert curalink.load(other).link("nausea")[0].names == ["Nausea"]
    assert len([path for path in last.parent.iterdir() if path.is_dir()]) == 4
