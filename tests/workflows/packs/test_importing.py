"""Importing a pack into another workspace, and training it further."""

import pytest

import curalink
from core.linking.memory import Memory
from db.curation.actions import Actor
from tests.support.inputs import ADA, SAMPLE
from workflows.coding.decisions import StringRequest, decide_string
from workflows.models.models import get_model
from workflows.synonymy.verdicts import additions_to
from workflows.vocabularies.vocabularies import get_vocabulary
from workflows.workspace.workspace import Workspace

NAMES = "id\tname\nX:1\tgout\nX:2\tasthma\nX:3\tmigraine\nX:4\teczema\n"


@pytest.fixture
def other(tmp_path):
    """Another lab's workspace."""
    workspace = Workspace(tmp_path / "other", "")
    yield workspace
    workspace.database.close()


@pytest.fixture
def there(cli, other):
    return lambda *arguments, **options: cli("--workspace", other.root, *arguments, **options)


@pytest.fixture
def pack(workspace, cli, file, corpus_file, save_verdict, tmp_path):
    """A lab's model, which knows two nicknames, a synonym, a table's text and a local concept."""
    cli("vocab", "import", file("v.tsv", NAMES), "--name", "v", "--type", "Disease")
    save_verdict(workspace, "new", "glass bones")
    save_verdict(workspace, "same", "wheezles", "X:2")
    coded = StringRequest("Disease", "itchy bits", ("X:4",), {"v": ""})
    workspace.database.apply(decide_string, Actor(ADA), coded)
    texts = {"1": "Has [podagra|X:1], [the bends|X:3].", "2": "And [brittleness|CURALINK:1] too."}
    cli("corpus", "import", corpus_file(texts), "--name", "c")
    cli("train", "linker", "--corpus", "c")
    cli("model", "export", "v1", "--out", tmp_path / "lab.curalink")
    return tmp_path / "lab.curalink"


def best(workspace, *texts, corpus="mine"):
    linker = curalink.open(workspace.root, corpus)
    return [linker.link(text)[0].names for text in texts]


def test_training_goes_on_from_the_pack_also_once_its_version_is_deleted(
    pack, other, there, corpus_file
):
    texts = {"9": "Had [the bends|X:2] and a [sore head|X:3]."}
    there("corpus", "import", corpus_file(texts, "mine.xml"), "--name", "mine")
    imported = there("model", "import", pack, "--corpus", "mine", "--json").json
    assert (imported["active_in"], imported["added_vocabularies"]) == (["mine"], ["v"])
    assert best(other, "podagra", "wheezles", "the bends") == [["gout"], ["asthma"], ["migraine"]]
    assert "here already, as v1" in there("model", "import", pack).out

    assert "went on from the pack lab.curalink" in there("train", "linker", "--corpus", "mine").out
    there("prune", "--model", "v1", "--yes")
    there("train", "linker", "--corpus", "mine")
    assert best(other, "podagra", "sore head", "the bends") == [["gout"], ["migraine"], ["asthma"]]
    found = curalink.open(other.root).annotate("Then podagra, and a sore head.")
    assert [mention.text for mention in found] == ["podagra", "sore head"]

    there("model", "activate", "untrained", "--corpus", "mine")
    assert "pack" not in there("train", "linker", "--corpus", "mine").out
    assert best(other, "podagra") != [["gout"]]


def test_the_packs_labels_of_a_test_document_are_not_learned_again(pack, other, there, corpus_file):
    held = corpus_file({"7": "Has [podagra|X:1], [the bends|X:3]."}, "held.xml")
    there("corpus", "import", held, "--name", "mine", "--split", "test")
    there(
        "corpus", "import", corpus_file({"8": "A [sore head|X:3]."}, "mine.xml"), "--name", "mine"
    )
    there("model", "import", pack, "--corpus", "mine")
    there("train", "linker", "--corpus", "mine")
    memory = Memory.load(other.models / get_model(other, 2).folder / "memory.json")
    assert {e.text for e in memory.examples} == {"sore head", "brittleness", "itchy bits"}


def test_a_labs_own_release_verdicts_and_local_concepts_stay_as_they_are(
    pack, other, there, file, corpus_file, save_verdict
):
    newer = file("newer.tsv", NAMES + "X:5\tscurvy\n")
    there("vocab", "import", newer, "--name", "ours", "--type", "Disease")
    save_verdict(other, "new", "moon sickness", vocabulary="ours")
    there("corpus", "import", corpus_file({"9": "Had [gout]."}, "mine.xml"), "--name", "mine")
    assert "your ours, in place of" in there("model", "import", pack, "--corpus", "mine").out
    assert [row["name"] for row in there("vocab", "list", "--json").json] == ["ours"]
    additions = additions_to(other, get_vocabulary(other, "ours"))
    assert additions.names == [("CURALINK:1", "moon sickness"), ("CURALINK:2", "glass bones")]
    assert best(other, "brittleness", "scurvy", "podagra") == [
        ["glass bones"],
        ["scurvy"],
        ["gout"],
    ]
    assert curalink.open(other.root).code(["itchy bits"], min_confidence=0).confidence[0] < 1


def test_an_unrelated_vocabulary_with_the_same_name_and_ids_is_neither_used_nor_joined(
    pack, other, there, file, corpus_file
):
    ours = file("ours.tsv", "id\tname\nX:1\tscurvy\nX:2\trickets\nX:3\tmumps\n")
    there("vocab", "import", ours, "--name", "v", "--type", "Disease")
    there("corpus", "import", corpus_file({"9": "Had [mumps]."}, "mine.xml"), "--name", "mine")
    before = best(other, "gout")
    ran = there("model", "import", pack, "--corpus", "mine")
    assert "Added v-2 to the vocabularies, for the corpora that choose it" in ran.out
    assert "not made active in mine" in ran.err
    assert best(other, "gout") == before
    texts = corpus_file({"9": "Had [gout]."}, "new.xml")
    there("corpus", "import", texts, "--name", "new", "--vocab", "v-2")
    there("model", "activate", "v1", "--corpus", "new")
    assert curalink.open(other.root, "new").link("podgra") == curalink.load(pack).link("podgra")


def test_decisions_made_after_training_are_taught_to_the_imported_model(
    pack, workspace, other, there, cli, corpus_file, save, stored_mention
):
    mention = stored_mention(workspace, "1", "podagra", "c")
    save(workspace, "choose", mention.id, corpus="c", link=["X:4"])
    cli("model", "export", "v1", "--out", pack)
    there("corpus", "import", corpus_file({"9": "Had [gout|X:1]."}, "mine.xml"), "--name", "mine")
    there("model", "import", pack.rename(pack.with_suffix(".zip")), "--corpus", "mine")
    assert best(other, "podagra") == [["eczema"]]
    there("train", "linker", "--corpus", "mine")
    assert best(other, "podagra") == [["eczema"]]


def test_a_vocabulary_stands_in_for_one_of_the_packs_and_only_for_all_its_types(
    sample_pack, workspace, other, there, cli, file, corpus_file, tmp_path
):
    diseases, chemicals = (
        (SAMPLE / f"{name}.tsv").read_text("utf-8") for name in ("diseases", "chemicals")
    )
    both = file("both.tsv", diseases + chemicals.partition("\n")[2])
    cli("vocab", "import", both, "--name", "both", "--type", "Disease", "--type", "Chemical")
    cli("corpus", "import", SAMPLE / "test.bioc.xml", "--name", "c")
    cli("model", "export", "untrained", "--corpus", "c", "--out", tmp_path / "both.curalink")
    added = cli("model", "import", sample_pack, "--json").json["added_vocabularies"]
    assert added == ["sample-chemicals", "sample-diseases"]
    there("vocab", "import", SAMPLE / "diseases.tsv", "--name", "ours", "--type", "Disease")
    imported = there("model", "import", tmp_path / "both.curalink", "--json").json
    assert imported["added_vocabularies"] == ["both"]


def test_a_pack_given_as_documents_or_as_a_vocabulary_is_named(sample_pack, workspace, cli):
    for kind in ("corpus", "vocab"):
        assert "is a model pack" in cli(kind, "import", sample_pack, "--name", "x", fails=True).err
    assert "--corpus" in cli("model", "import", SAMPLE / "test.bioc.xml", fails=True).err
