"""Which documents teach that two concepts are not related."""

import pytest

from core.relations.statements import End
from workflows.corpora.corpora import get_corpus
from workflows.training.relation_examples import read_relation_data
from workflows.training.training_data import read_training_data

PAIR = End("Chemical", "MESH:D000001"), End("Disease", "MESH:D000003")


def cid(disease, name="CID"):
    return {"type": name, "ends": ["D000001", f"D00000{disease}"]}


@pytest.fixture
def add(workspace, cli, file):
    """A function that imports documents, of which the `related` ones have one relation."""

    def block(name, has_relation):
        lines = [
            "0\t7\tAspirin\tChemical\tD000001",
            "9\t13\tgout\tDisease\tD000002",
            "15\t19\tfits\tDisease\tD000003",
            "21\t25\trash\tDisease",
            *["CID\tD000001\tD000002"] * has_relation,
        ]
        title = f"{name}|t|Aspirin, gout, fits, rash in {name}\n{name}|a|\n"
        return title + "".join(f"{name}\t{line}\n" for line in lines)

    def run(names, related="", split="train"):
        path = file(f"{names}.txt", "\n".join(block(name, name in related) for name in names))
        cli("corpus", "import", path, "--name", "c", "--split", split)

    return run


@pytest.fixture
def read(workspace):
    def run():
        data = read_training_data(workspace, [get_corpus(workspace, "c")], holdout=False)
        return read_relation_data(workspace, data)

    return run


def saying_no(data):
    return "".join(e.document.id for e in data.train if e.rules_on(["CID"], PAIR))


def test_a_file_says_no_only_where_its_relations_were_annotated(add, read):
    add("abc", related="ab")
    add("def", related="d")
    add("gh")
    add("t", related="t", split="test")
    assert saying_no(read()) == "abcd"
    assert len(read().train) == 4


def test_a_concept_that_was_linked_later_was_never_weighed(
    workspace, add, read, save, stored_mention
):
    add("a", related="a")
    for text, concept in (("rash", "D000004"), ("fits", "D000005")):
        mention = stored_mention(workspace, "a", text, "c")
        save(workspace, "choose", mention.id, corpus="c", link=[concept])
    assert read().train[0].unjudged == {"MESH:D000004"}


def test_a_curators_document_says_no_once_it_is_marked_done(workspace, add, read, save):
    add("a", related="a")
    add("bcd")
    save(workspace, "done", "b", corpus="c")
    for name in "bc":
        save(workspace, "relate", name, corpus="c", **cid(2))
    turned_down = save(workspace, "turn_down", "d", corpus="c", **cid(3))
    assert saying_no(read()) == "a"
    assert [(len(e.holding), len(e.refused)) for e in read().train] == [*[(1, 0)] * 3, (0, 1)]
    save(workspace, "done", "c", corpus="c")
    save(workspace, "undo", turned_down, corpus="c")
    assert saying_no(read()) == "ac"
    assert not any(example.refused for example in read().train)


def test_a_type_that_no_file_has_is_learned_apart(workspace, add, read, save):
    add("a", related="a")
    pairs = [["Chemical", "Disease"]]
    save(workspace, "define_relation", None, corpus="c", name="Treats", pairs=pairs)
    save(workspace, "relate", "a", corpus="c", **cid(3, "Treats"))
    assert read().families == [{"CID"}, {"Treats"}]
    assert not read().train[0].rules_on(["Treats"], PAIR)


def test_training_says_when_relations_are_too_few(add, cli, tmp_path):
    add("ab", related="ab")
    assert "learned nothing from 2 relations" in cli("train", "linker", "--corpus", "c").out
    out = tmp_path / "out.xml"
    refused = cli("relate", tmp_path / "ab.txt", "--corpus", "c", "--out", out, fails=True)
    assert "No model that has learned relations is active in c" in refused.err
    assert not out.exists()
