"""Attributes, relations, comments and conventions, as a program makes and reads them."""

DOCUMENT = "/corpora/c/documents/1"


def test_a_relation_is_added_changed_removed_and_restored(api, client_of, answer):
    (imported,) = answer(api.get(DOCUMENT))["relations"]
    assert [(end["concept"], end["name"]) for end in imported["ends"]] == [
        ("X:1", "Fever"),
        ("X:3", "Renal failure"),
    ]
    new, key = {"type": "causes", "ends": ["x:1", "X:4"]}, {"Idempotency-Key": "once"}
    added = answer(api.post(f"{DOCUMENT}/relations", json=new, headers=key), 201)
    assert answer(api.post(f"{DOCUMENT}/relations", json=new, headers=key), 201) == added
    address = f"/corpora/c/relations/{added['relation']}"
    answer(api.patch(address, json={"values": {"novel": "Novel"}}))
    colleague = client_of("ben")
    conflict = answer(colleague.delete(address), 409)["conflict"]
    removed = answer(colleague.delete(address, params={"seen": conflict["seen"]}))
    assert len(answer(api.get(DOCUMENT))["relations"]) == 1
    answer(colleague.post(f"/actions/{removed['action']}/undo"))
    assert answer(api.get(DOCUMENT))["relations"][1]["values"] == {"novel": "Novel"}
    refused = answer(api.post(f"{DOCUMENT}/relations", json=new | {"type": "cures"}), 400)
    assert "it has causes" in refused["message"]


def test_a_mention_gets_what_the_schema_defines_and_a_thread(api, answer):
    mention = answer(api.get(DOCUMENT))["mentions"][0]["id"]
    address = f"/corpora/c/mentions/{mention}"
    answer(api.post(f"{address}/attributes", json={"values": {"grade": "high"}}), 400)
    answer(api.put("/corpora/c/attributes/grade", json={"values": ["high", "low"]}))
    answer(api.post(f"{address}/attributes", json={"values": {"grade": "high"}}), 201)
    answer(api.post(f"{address}/comments", json={"text": "How high?"}), 201)
    read = answer(api.get(DOCUMENT))["mentions"][0]
    assert (read["attributes"], read["comments"][0]["text"]) == ({"grade": "high"}, "How high?")
    assert answer(api.get("/corpora/c/decisions"))["decisions"][0]["new_attributes"] == {
        "grade": "high"
    }
    assert [q["mention"] for q in answer(api.get("/corpora/c/questions"))["questions"]] == [mention]
    answer(api.post(f"{address}/comments", json={"resolves": True}), 201)
    assert answer(api.get("/corpora/c/questions"))["questions"] == []


def test_conventions_are_read_as_they_were_written(api, answer):
    answer(api.put("/corpora/c/guidelines", json={"text": "Be brief."}))
    answer(api.put("/corpora/c/relation-types/near", json={"pairs": [["*", "*"]]}))
    answer(api.delete("/corpora/c/relation-types/causes"))
    answer(api.delete("/corpora/c/attributes/uncertain"))
    answer(api.put("/concept-notes/x:1", json={"text": "Only above 38 °C."}))
    read = answer(api.get("/corpora/c/conventions"))
    names = [entry["name"] for entry in (*read["attributes"], *read["relations"])]
    assert (read["guidelines"], names) == ("Be brief.", ["negated", "family_history", "near"])
    assert answer(api.get("/concept-notes"))["notes"] == {"X:1": "Only above 38 °C."}
