"""Relations are added, changed and removed as actions, follow their mentions, and are exported."""

import json

import pytest

from db.curation import actions
from tests.support.engines import on_each_engine

IMPORTED = ("CID", "1", "2", "Novel")


def cid(chemical, disease, **more):
    return {"type": "CID", "ends": [f"D00000{chemical}", f"D00000{disease}"]} | more


@on_each_engine
def test_each_change_can_be_undone_alone(case):
    added = case.save("relate", "1", **cid(1, 3, values={"novel": "No"}))
    first, second = (relation.id for relation in case.relations())
    value = case.save("change_relation", second, values={"novel": "Novel"})
    case.save("change_relation", second, ends=["D000007", "D000003"])
    removed = case.save("remove_relation", first)
    assert case.said() == [("CID", "7", "3", "Novel")]
    case.save("undo", value)
    case.save("undo", removed)
    assert case.said() == [IMPORTED, ("CID", "7", "3", "No")]
    case.save("undo", added)
    assert case.said() == [IMPORTED]


def test_an_added_relation_is_exported_in_its_files_style(case, tmp_path):
    case.save("relate", "1", **cid(7, 3, values={"novel": "No"}))
    assert case.export().relations[1].infons == {
        "relation": "CID",
        "entity1": "D000007",
        "entity2": "D000003",
        "column5": "No",
        "status": "reviewed",
        "annotator": "ada",
    }
    case.export("out.txt")
    lines = (tmp_path / "out.txt").read_text().splitlines()
    assert lines[-3:-1] == ["1\tCID\tD000001\tD000002\tNovel", "1\tCID\tD000007\tD000003\tNo"]


@pytest.mark.parametrize("name", ["out.xml", "out.json", "out.jsonl", "out.txt", "out.zip"])
def test_an_export_is_imported_with_the_relations_that_its_format_holds(
    workspace, case, cli, tmp_path, stored_relations, name
):
    case.save("define_relation", name="next to", pairs=[["*", "*"]], level="mentions")
    case.save("relate", "1", type="next_to", ends=[case.ids["fits"], case.ids["rash"]])
    case.save("relate", "1", **cid(7, 3))
    cli("corpus", "export", "c", "--out", tmp_path / name)
    cli("corpus", "import", tmp_path / name, "--name", "again")
    left_out = {"out.txt": "next_to", "out.zip": "CID"}.get(name)
    expected = [r.statement for r in case.relations() if r.statement.type != left_out]
    assert [r.statement for r in stored_relations(workspace, "1", "again")] == expected


def test_an_added_relation_follows_a_relink_and_its_undo(case):
    case.save("relate", "1", **cid(7, 3))
    relink = case.link("fits", 9)
    assert case.said()[1] == ("CID", "7", "9")
    assert case.export().relations[1].infons["entity2"] == "D000009"
    case.save("undo", relink)
    assert case.said()[1] == ("CID", "7", "3")


def test_a_mention_that_is_linked_later_holds_the_relation_too(case):
    case.link("rash", 4)
    case.save("relate", "1", **cid(7, 4))
    case.link("itch", 4)
    case.link("rash", 8)
    assert case.said()[1] == ("CID", "7", "4")
    case.link("itch", 8)
    assert case.said()[1] == ("CID", "7", "8")


def test_a_relation_without_a_mention_is_listed_and_not_exported(case):
    case.save("relate", "1", **cid(7, 3))
    case.save("not_entity", case.ids["fits"])
    assert [relation.lacks_a_mention for relation in case.relations()] == [False, True]
    assert len(case.export().relations) == 1
    case.save("change_relation", case.relations()[1].id, ends=["D000007", "D000002"])
    assert len(case.export().relations) == 2


def test_relations_that_a_relink_made_one_are_shown_and_removed_as_one(case):
    case.save("relate", "1", **cid(1, 3))
    case.link("fits", 2)
    assert case.said() == [IMPORTED]
    case.save("remove_relation", case.relations()[0].id)
    assert (case.said(), case.export().relations) == ([], ())


def test_a_relation_of_mentions_moves_with_them_and_names_an_added_one(
    workspace, case, stored_mention
):
    case.save("define_relation", name="near", pairs=[["*", "*"]], level="mentions", directed=False)
    case.save("add", "1", type="Time", fragments=[[44, 49]])
    after = stored_mention(workspace, "1", "after", "c").id
    case.save("relate", "1", type="near", ends=[case.ids["itch"], after])
    case.save("relate", "1", type="near", ends=[after, case.ids["itch"]])
    case.save("reshape", case.ids["itch"], fragments=[[35, 43]])
    assert case.said()[1:] == [("near", (35, 43), (44, 49))]
    document = case.export()
    texts = {annotation.id: annotation.text for _, annotation in document.all_annotations()}
    assert [texts[node.refid] for node in document.relations[1].nodes] == ["and itch", "after"]


def test_a_removed_relation_that_is_added_again_keeps_what_its_file_had(workspace, cli, file, save):
    marks = [
        {"infons": {"type": t, "MESH": c}, "text": w, "locations": [{"offset": o, "length": 1}]}
        for t, c, w, o in (("Chemical", "D000001", "a", 0), ("Disease", "D000002", "b", 2))
    ]
    infons = {"relation": "CID", "Chemical": "D000001", "Disease": "D000002", "note": "See it"}
    passage = {"offset": 0, "text": "a b", "annotations": marks}
    document = {"id": "1", "passages": [passage], "relations": [{"id": "own", "infons": infons}]}
    path = file("in.json", json.dumps(document))
    cli("corpus", "import", path, "--name", "c")
    save(workspace, "remove_relation", 1, corpus="c")
    save(workspace, "relate", "1", corpus="c", **cid(1, 2))
    cli("corpus", "export", "c", "--out", path.with_name("out.json"))
    (written,) = json.loads(path.with_name("out.json").read_text())["documents"][0]["relations"]
    assert (written["id"], written["infons"]) == (
        "own",
        infons | {"status": "reviewed", "annotator": "ada"},
    )


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (cid(2, 1), "CID relates Chemical to Disease, not Disease to Chemical"),
        (cid(1, 9), "No mention in this document is linked to MESH:D000009"),
        (cid(1, 1), "two different concepts"),
        (cid(1, 3, type="Treats"), "no type of relation named 'Treats'; it has CID"),
        (cid(1, 3, values={"novel": "Maybe"}), "novel is one of Novel, No"),
        (cid(1, 3, values={"dose": "High"}), "no value named 'dose'"),
        (cid(1, 2), "is there already"),
        ({"type": "CID", "ends": [1, 2]}, "CID relates concepts, not mentions"),
    ],
)
def test_what_the_schema_or_the_document_doesn_t_allow_is_refused(
    workspace, case, refusal, fields, reason
):
    assert reason in refusal(workspace, "relate", "1", corpus="c", **fields).reason
    assert case.said() == [IMPORTED]


def test_a_change_that_wasn_t_seen_is_a_conflict(workspace, case, refusal):
    (relation,) = case.relations()
    case.save("change_relation", relation.id, curator="ben", client="b", values={"novel": "No"})
    conflict = refusal(workspace, "remove_relation", relation.id, corpus="c", seen=0).conflict
    assert (conflict.curator, conflict.seen) == ("ben", workspace.database.query(actions.last_id))
    assert "(novel=No)" in conflict.summary
    case.save("remove_relation", relation.id, seen=conflict.seen)
    stale = refusal(workspace, "relate", "1", corpus="c", client="b", seen=1, **cid(1, 2))
    assert stale.conflict.curator == "ada"


def test_a_corrected_file_is_told_that_its_new_relations_and_attributes_aren_t_taken(
    case, cli, tmp_path
):
    def warnings():
        return cli("corpus", "import", path, "--name", "c").err

    case.save("relate", "1", **cid(7, 3))
    case.save("attribute", case.ids["fits"], values={"negated": "true"})
    case.export("out.txt")
    path = tmp_path / "out.txt"
    assert "passed over" not in warnings()
    more = "1\tCID\tD000007\tD000002\n1\tcuralink\tuncertain\t9-13:Disease\n"
    path.write_text(path.read_text().rstrip() + "\n" + more)
    assert warnings().count("that the corpus doesn't have were passed over") == 2


def test_a_new_type_drops_the_values_that_it_has_no_place_for(case):
    case.save("define_relation", name="Treats", pairs=[["Chemical", "Disease"]])
    change = case.save("change_relation", 1, type="Treats")
    assert case.said() == [("Treats", "1", "2")]
    assert "column5" not in case.export().relations[0].infons
    case.save("undo", change)
    assert case.said() == [IMPORTED]


def test_pubtator_gives_each_value_back_under_its_name(
    workspace, case, cli, tmp_path, stored_relations
):
    values = {"negated": ["true"], "novel": ["Novel", "No"], "dose": ["high"]}
    case.save("define_relation", name="CID", pairs=[["Chemical", "Disease"]], values=values)
    case.save("change_relation", 1, values={"novel": None, "negated": "true"})
    case.save("relate", "1", **cid(7, 3, values={"dose": "high", "novel": "No"}))
    case.export("out.txt")
    assert "\n1\tCID\tD000007\tD000003\tNo\n" in (tmp_path / "out.txt").read_text()
    cli("corpus", "import", tmp_path / "out.txt", "--name", "again")
    assert [r.statement.values for r in stored_relations(workspace, "1", "again")] == [
        {"negated": "true"},
        {"dose": "high", "novel": "No"},
    ]


def test_a_relation_without_a_direction_repeats_its_reverse(case):
    pairs = [["Disease", "Disease"]]
    case.save("define_relation", name="With", pairs=pairs, directed=False)
    case.link("rash", 4)
    case.save("relate", "1", **cid(2, 3, type="With"))
    case.save("relate", "1", **cid(4, 2, type="With"))
    case.link("rash", 3)
    assert case.said() == [IMPORTED, ("With", "2", "3")]
    assert len(case.export().relations) == 2
