"""Choosing branches at an import and later, and what becomes of all that lies outside them."""

import shutil
from dataclasses import replace

import pytest

from core.analysis.causes import Cause, CauseFinder, WrongLink
from core.errors import CuralinkError
from core.linking.memory import Memory
from core.vocabulary.branches import Branch
from tests.support.inputs import ADA
from tests.support.vocabulary_samples import MAPPED, MRCONSO, MRSTY, TREE, mesh_record
from workflows.corpora.corpora import get_corpus
from workflows.evaluation.evaluate import corpus_hierarchy
from workflows.training.run_inputs import unchanged_inputs
from workflows.vocabularies.branches import set_vocabulary_branches
from workflows.vocabularies.concepts import describe_concepts, search_concepts
from workflows.vocabularies.vocabularies import get_vocabulary, open_index, open_lexicon

HEADER = "id\tname\tsynonyms\talt_ids\tparents\tobsolete\treplaced_by"
ROWS = [
    "X:0\tall",
    "X:1\tabnormality\t\t\tX:0",
    "X:2\tseizure\tfit|convulsion\tOLD:2\tX:1",
    "X:3\tfocal seizure\t\t\tOLD:2",
    "X:4\tmodifier\t\t\tX:0",
    "X:5\tfocal\tlocal\tOLD:5\tX:4",
    "X:6\tgone\t\t\t\ttrue",
    "X:7\tmerged\t\t\t\ttrue\tX:2",
]


@pytest.fixture
def load(cli, file):
    def load(*options, rows=ROWS, fails=False):
        padded = (row + "\t" * (6 - row.count("\t")) for row in rows)
        path = file("v.tsv", "\n".join((HEADER, *padded)))
        ran = cli("vocab", "import", path, "--name", "v", "--json", *options, fails=fails)
        return ran.err if fails else ran.json

    return load


def indexed(workspace, entity_type="Sign", name="v"):
    (index,) = open_lexicon(workspace, [get_vocabulary(workspace, name)]).indexes(entity_type)
    return set(index.concepts_at(range(index.name_count)))


def found(workspace, text, entity_type="Sign"):
    hits = search_concepts(workspace, [get_vocabulary(workspace, "v")], entity_type, text)
    return [hit.concept for hit in hits]


def test_only_the_branch_is_searched_and_counted(workspace, cli, load):
    report = load("--branch", "X:1")
    assert (report["concepts"], report["names"], report["concepts_in_release"]) == (3, 5, 8)
    assert report["branches"] == "abnormality (X:1)"
    assert indexed(workspace) == {"X:1", "X:2", "X:3"}
    assert (found(workspace, "focal")[0], found(workspace, "OLD:5")) == ("X:3", ["X:5"])
    (listed,) = cli("vocab", "list", "--json").json
    assert (listed["concepts"], listed["branches"][0]["ids"]) == (3, ["X:1"])
    assert cli("vocab", "branches", "v", "--json").json == [
        {"id": "X:1", "name": "abnormality", "concepts": 3},
        {"id": "X:4", "name": "modifier", "concepts": 2},
    ]
    assert [top["id"] for top in cli("vocab", "branches", "v", "X:1", "--json").json] == ["X:2"]


@pytest.mark.parametrize("written", ["x:2", "OLD:2", "X:7", "X_2", "http://example.org/obo/X_2"])
def test_a_branch_goes_by_any_id_of_its_concept(load, written):
    assert load("--branch", written)["branches"] == "seizure (X:2)"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--branch X:9", "no concept X:9. Its top branches, with their concepts, are abnormality"),
        ("--branch X:6", "X:6 only as an obsolete"),
        ("--branch Sign=", "names no branch"),
        ("--type all --branch Sign=X:1", "same branches for each"),
        ("--semantic-type Sign", "It has no semantic types"),
    ],
)
def test_a_bad_branch_stores_nothing(cli, load, options, message):
    assert message in load(*options.split(), fails=True)
    assert cli("vocab", "list", "--json").json == []


def test_a_later_change_gives_what_an_import_would(workspace, cli, load):
    load("--branch", "X:4")
    imported = get_vocabulary(workspace, "v")
    folder = open_index(workspace, imported).folder
    files = {path: path.read_bytes() for path in folder.iterdir()}

    assert cli("vocab", "set-branches", "v", "all", "--json").json["concepts"] == 8
    whole = get_vocabulary(workspace, "v")
    assert imported.fingerprint != whole.fingerprint == imported.release
    assert (len(indexed(workspace)), folder.exists()) == (6, False)
    assert "no concept X:9" in cli("vocab", "set-branches", "v", "X:9", fails=True).err

    cli("vocab", "set-branches", "v", "X:4")
    assert get_vocabulary(workspace, "v") == imported
    assert list(workspace.indexes.iterdir()) == [folder]
    assert {path: path.read_bytes() for path in folder.iterdir()} == files
    shutil.rmtree(folder)
    assert indexed(workspace) == {"X:4", "X:5"}


def test_a_new_release_keeps_the_choice_or_is_refused(workspace, load):
    load("--branch", "X:2")
    assert load()["unchanged"]
    merged = ["Y:1\tseizures\t\tX:2", "Y:2\tabsence\t\t\tY:1", "Y:3\tother"]
    assert load(rows=merged)["branches"] == "seizures (Y:1)"
    assert "lacks a branch that the last one used" in load(fails=True)
    assert indexed(workspace) == {"Y:1", "Y:2"}
    assert load("--branch", "all")["branches"] is None


def test_each_type_gets_its_own_index(workspace, cli, load):
    report = load("--type", "Other", "--branch", "Sign=X:2", "--branch", "Quality=X:4")
    assert report["types"] == ["Other", "Sign", "Quality"]
    assert [len(indexed(workspace, name)) for name in report["types"]] == [6, 2, 2]
    assert get_vocabulary(workspace, "v").branches.distinct_types == ("Sign", "Quality")

    cli("vocab", "set-types", "v", "Sign", "Quality")
    vocabulary = get_vocabulary(workspace, "v")
    assert (vocabulary.concept_count, len(list(workspace.indexes.iterdir()))) == (4, 3)
    names = [index.name for index in open_lexicon(workspace, [vocabulary]).all_indexes]
    assert names == ["v (Sign)", "v (Quality)"]
    (narrowed,) = open_lexicon(workspace, [replace(vocabulary, types=("Sign",))]).all_indexes
    assert narrowed.name == "v (Sign)"
    assert [found(workspace, "focal", name)[0] for name in ("Sign", None)] == ["X:3", "X:5"]

    cli("vocab", "set-types", "v", "Sign")
    cli("vocab", "set-types", "v", "Finding")
    assert indexed(workspace, "Finding") == {"X:2", "X:3"}
    assert open_index(workspace, get_vocabulary(workspace, "v")).name == "v"


def test_a_label_outside_the_branch_keeps_its_concept(workspace, cli, load, corpus_file):
    load("--branch", "X:1")
    documents = corpus_file({"1": "[Local|OLD:5] [fits|X:2] and [spots|X:9]."})
    notes = cli("corpus", "import", documents, "--name", "c").err
    assert "lack 1 id, used 1 time (most often X:9)" in notes
    assert "branches leave out 1 id, used 1 time (most often OLD:5); kept" in notes
    chosen = [get_vocabulary(workspace, "v")]
    assert describe_concepts(workspace, chosen, ["X:5"])["X:5"].name == "focal"
    lexicon = open_lexicon(workspace, chosen)
    assert lexicon.resolve("Sign", ("OLD:5", "X:7", "X:9")) == ("X:5", "X:2", "X:9")
    assert [lexicon.has("Sign", key) for key in ("X:5", "OLD:5", "X:6")] == [True, False, False]
    hierarchy = corpus_hierarchy(workspace, get_corpus(workspace, "c"), ["X:5"])
    assert list(hierarchy.parents("X:4")) == ["X:0"]
    finder = CauseFinder(lexicon, hierarchy, Memory([]))
    wrong = WrongLink("Sign", "focal", ("X:5",), ("X:3",), False, False)
    assert finder.cause(wrong) is Cause.OUTSIDE_BRANCHES


@pytest.mark.slow
def test_audit_and_the_doctor_accept_what_lies_outside(cli, load, corpus_file):
    load("--branch", "Disease=X:1", "--branch", "Quality=X:4")
    documents = corpus_file({"1": "[Focal|X:5], [local|OLD:5] and [spots|X:9]."})
    cli("corpus", "import", documents, "--name", "c")
    assert [row["id"] for row in cli("corpus", "retired", "c", "--json").json] == ["X:9"]
    checks = cli("doctor", "--json").json["checks"]
    built = {
        c["subject"]: c["details"]["built"] for c in checks if c["subject"].startswith("index")
    }
    assert built == {"index v": True, "index v (Disease)": True, "index v (Quality)": True}


@pytest.mark.slow
def test_each_type_is_found_by_its_own_names_until_they_change(
    workspace, cli, load, file, stored_mentions
):
    def detected():
        cli("corpus", "detect", "c")
        mentions = [m for m in stored_mentions(workspace, "1", "c") if m.is_entity]
        return {mention.curated.text: mention.curated.type for mention in mentions}

    rows = ["X:1\tepilepsy", "X:2\tmyoclonus\t\t\tX:1", "X:3\tvalproate"]
    load("--branch", "Disease=X:1", "--branch", "Chemical=X:3", rows=rows)
    text = file("1.txt", "We gave valproate for epilepsy with myoclonus.")
    cli("corpus", "import", text, "--name", "c")
    assert detected() == {"valproate": "Chemical", "epilepsy": "Disease", "myoclonus": "Disease"}
    cli("vocab", "set-branches", "v", "Disease=X:2", "Chemical=X:3")
    assert detected() == {"valproate": "Chemical", "myoclonus": "Disease"}


def test_a_run_stops_when_the_branches_change(workspace, load):
    load()
    with unchanged_inputs(workspace, vocabularies=[get_vocabulary(workspace, "v")]) as inputs:
        set_vocabulary_branches(workspace, ADA, "v", [Branch("X:1")])
        with pytest.raises(CuralinkError, match="v was given other branches"):
            inputs.check()


def test_mesh_serves_types_by_category_and_tree(workspace, cli, file):
    descriptors = "".join(
        mesh_record("Descriptor", f"D00000{n}", [f"Heading {n}"], TREE.format(number))
        for n, number in enumerate(("D08", "C01", "F03", "F03.1", "F01"), 1)
    )
    # All three are mapped to the enzymes, and the second is a disease.
    supplement = "".join(
        mesh_record("Supplemental", f"C00000{n}", [f"Record {n}"], MAPPED).replace(
            "<SupplementalRecord>", f"<SupplementalRecord{attribute}>"
        )
        for n, attribute in enumerate((' SCRClass="1"', ' SCRClass="3"', ""), 1)
    )
    files = (
        file("supp.xml", f"<SupplementalRecordSet>{supplement}</SupplementalRecordSet>"),
        file("desc.xml", f"<DescriptorRecordSet>{descriptors}</DescriptorRecordSet>"),
    )
    cli("vocab", "import", *files, "--name", "v", "--type", "all")
    said = cli("vocab", "set-branches", "v", "Disease=C", "disease=F03", "Chemical=D").out
    assert "Heading 3 (MESH:D000003), Diseases [C] for Disease; Chemicals and Drugs [D]" in said
    ids = [
        sorted(key[5] + key[-1] for key in indexed(workspace, t)) for t in ("Disease", "Chemical")
    ]
    assert ids == [["C2", "D2", "D3", "D4"], ["C1", "C3", "D1"]]


def test_a_umls_serves_a_type_by_semantic_type(workspace, cli, file):
    files = file("MRCONSO.RRF", MRCONSO), file("MRSTY.RRF", MRSTY)
    cli("vocab", "import", *files, "--name", "v", "--semantic-type", "Sign=sign or symptom")
    assert get_vocabulary(workspace, "v").types == ("Sign",)
    assert indexed(workspace) == {"UMLS:C9000002"}
