"""Relations are read alike from each corpus's own keys, and teach a schema."""

from dataclasses import replace

import pytest

from core.corpus.documents import Collection, Node, Relation
from core.corpus.mentions import read_mentions
from core.corpus.schema import learn_schema
from core.formats.corpora.corpus_files import CorpusFile, write_corpus_file
from core.relations.statements import Level, read_statements
from tests.support.inputs import marked_up


def read(*relations):
    document = marked_up("[Aspirin|D000001], [gout|D000002] and [fits|672].")
    document = replace(document, relations=relations)
    return list(read_statements(document, read_mentions(document).mentions))


@pytest.mark.parametrize(
    "infons",
    [
        {"relation": "CID", "entity1": "D000001", "entity2": "MESH:D000002", "column5": "Novel"},
        {"entity2": "D000002", "entity1": " mesh:D000001", "type": "CID", "novel": "Novel"},
        {"relation": "CID", "Chemical": "D000001", "Disease": "D000002", "novel": "Novel"},
        {
            "score": 0.9,
            "role1": {"identifier": "MESH:D000001"},
            "role2": {"identifier": "MESH:D000002"},
            "type": "CID",
            "novel": "Novel",
            "annotator": "672",
        },
    ],
)
def test_each_spelling_says_the_same(infons):
    (found,) = read(Relation("R1", infons))
    assert found.statement.key() == ("CID", "MESH:D000001", "MESH:D000002")
    assert found.statement.values == {"novel": "Novel"}


@pytest.mark.parametrize(
    "relation",
    [
        Relation("E1", {"type": "Binding"}, (Node("0", "Trigger"), Node("1", "Theme"))),
        Relation("R1", {"type": "Of"}, (Node("0", "a"), Node("nothing", "b"))),
        Relation("R1", {"type": "Of", "entity1": "D000001|D000002", "entity2": "672"}),
        Relation("R1", {"type": "Of", "entity1": "D000001", "entity2": "-1"}),
    ],
)
def test_what_isn_t_clearly_a_relation_of_mentions_or_of_two_concepts_is_passed_over(relation):
    assert read(relation) == []


def test_a_relation_whose_nodes_have_no_roles_has_no_direction():
    found = read(Relation("R1", {"type": "With"}, (Node("0", ""), Node("2", ""), Node("1", ""))))
    assert [end.fragments for end in found[0].statement.ends] == [
        ((0, 7),),
        ((18, 22),),
        ((9, 13),),
    ]
    learned = learn_schema([], [(one.statement, one.style) for one in found]).relations["With"]
    assert (learned.level, learned.directed) == (Level.MENTIONS, False)


@pytest.mark.parametrize("suffix", ["BioC.xml", "PubTator.txt"])
def test_all_of_bc5cdr_s_test_relations_are_read(data, suffix):
    found = [
        one
        for document in CorpusFile(data / "bc5cdr" / f"CDR_TestSet.{suffix}").documents()
        for one in read_statements(document, read_mentions(document).mentions)
    ]
    assert len(found) == 1066
    schema = learn_schema([], [(one.statement, one.style) for one in found])
    assert [(r.name, r.pairs, r.directed) for r in schema.relations.values()] == [
        ("CID", (("Chemical", "Disease"),), True)
    ]


def test_a_new_type_of_relation_doesn_t_borrow_a_style_without_roles():
    (same,) = read(Relation("R1", {"type": "Equiv"}, (Node("0", ""), Node("1", ""))))
    schema = learn_schema([], [(same.statement, same.style)])
    assert schema.style(same.statement).end_keys == ("", "")
    assert schema.style(replace(same.statement, type="Causes")).end_keys == ("Arg1", "Arg2")


@pytest.mark.parametrize("more", [{}, {"name": "Aspirin", "valid": True}])
def test_pubtator3_s_ends_come_back_from_xml(tmp_path, more):
    ends = {
        "role1": {"identifier": "MESH:D000001", "type": "Chemical"} | more,
        "role2": {"identifier": "672", "type": "Gene"},
    }
    relation = Relation("R1", {"type": "Association", **ends})
    document = replace(marked_up("[Aspirin|D000001] and [BRCA1|672]."), relations=(relation,))
    write_corpus_file(tmp_path / "out.xml", Collection(), [document])
    assert '<infon key="role2">Gene|672</infon>' in (tmp_path / "out.xml").read_text()
    (again,) = CorpusFile(tmp_path / "out.xml").documents()
    assert again.relations == (relation,)
    (found,) = read(*again.relations)
    assert not learn_schema([], [(found.statement, found.style)]).relations["Association"].directed
