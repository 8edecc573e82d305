import random

import pytest

from core.corpus.documents import Split
from core.errors import CuralinkError
from tests.support.inputs import ADA
from workflows.corpora.corpora import imported_files, move_to_split
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.composites import relabel_composites
from workflows.curation.outbox import receive
from workflows.releases.changes import COLUMNS, change_rows, changes_since
from workflows.releases.releases import frozen_sheet


def listed(small, release, later=None):
    found = changes_since(small.workspace, ADA, small.corpus, release, later)
    rows = change_rows(small.workspace, found, found.changes)
    named = (dict(zip(COLUMNS, row, strict=True)) for row in rows)
    return [(row["document"], row["change"], row["before"], row["after"]) for row in named]


def test_each_kind_is_listed_in_words(small, corpus_file):
    (fever, failure), (first, second) = small.ids["1"], small.ids["2"]
    small.save("define_relation", None, name="near", pairs=[["*", "*"]], level="mentions")
    small.save("relate", "2", type="near", ends=[first, second])
    release = small.freeze("v1")
    assert listed(small, release) == []
    small.save("choose", fever, link=["X:2"])
    small.save("attribute", fever, values={"negated": "true"})
    small.save("reshape", fever, fragments=[[0, 10]])
    small.save("keep", failure)
    small.save("relate", "1", type="near", ends=[fever, failure])
    small.save("reshape", first, type="Chemical")
    small.save("not_entity", second)
    small.save("add", "2", type="Disease", fragments=[[0, 4]])
    import_corpus(small.workspace, ADA, [(corpus_file({"4": "A [rash|X:2]."}), None)], "c")
    expected = listed(small, release)
    assert expected == [
        ("1", "moved", "“fever” at 5–10", "“High fever” at 0–10"),
        ("1", "relinked", "Fever (X:1)", "Rash (X:2)"),
        ("1", "attributes_changed", "none", "negated"),
        ("1", "status_changed", "imported", "reviewed"),
        (
            "1",
            "relation_changed",
            "causes: Fever (X:1) → Renal failure (X:3); novel: No",
            "causes: Rash (X:2) → Renal failure (X:3); novel: No",
        ),
        (
            "1",
            "relation_added",
            "",
            "near: Disease “High fever” → Disease “renal and hepatic failure”",
        ),
        ("2", "added", "", "Disease: Not linked"),
        ("2", "retyped", "Disease", "Chemical"),
        ("2", "removed", "Disease: Not linked", ""),
        ("2", "relation_removed", "near: Disease “fever” → Disease “fever”", ""),
        ("4", "document_added", "", "train: 1 mention, 0 relations"),
    ]
    later = small.freeze("v2")
    move_to_split(
        small.workspace, ADA, imported_files(small.workspace, ADA, small.corpus)[1], Split.DEV
    )
    assert listed(small, release, later) == expected
    relabel_composites(small.workspace, ADA, small.corpus)
    assert listed(small, later) == [
        ("1", "parts_changed", "No role", "Composite"),
        ("4", "split_changed", "train", "dev"),
    ]
    with pytest.raises(CuralinkError, match="isn't later"):
        listed(small, later, release)


def test_a_prediction_changes_only_by_a_decision(small, store_found):
    small.save("choose", small.ids["1"][0], link=["X:1"])
    release, found = small.freeze("v1", with_predictions=True), small.ids["3"]
    small.save("keep", small.ids["2"][0])
    small.save("choose", found[0], link=["X:1"])
    store_found(
        small.workspace, {"3": "Cough, [fever] and dry cough; then fever, dry cough. Coughs."}
    )
    assert frozen_sheet(release).whole.statuses["predicted"] == 3
    assert listed(small, release) == [
        ("2", "status_changed", "imported", "reviewed"),
        ("3", "status_changed", "predicted", "reviewed"),
    ]


def test_changes_up_to_now_are_those_up_to_a_release_of_now(small, operation):
    chance, made = random.Random(0), []
    ids = [mention for of_document in small.ids.values() for mention in of_document]
    small.save("define_relation", None, name="near", pairs=[["*", "*"]], level="mentions")
    release, kinds = small.freeze("0"), set()
    for round_ in range(1, 7):
        for _ in range(4):
            mention, document = chance.choice(ids), chance.choice("123")
            verdict, item, fields = chance.choice(
                [
                    ("choose", mention, {"link": [f"X:{round_ % 4 + 1}"], "everywhere": True}),
                    ("not_entity", mention, {}),
                    ("reshape", mention, {"type": chance.choice(["Disease", "Chemical"])}),
                    ("attribute", mention, {"values": {"negated": "true"}}),
                    ("relate", document, {"type": "near", "ends": small.ids[document][:2]}),
                    *(("undo", earlier, {}) for earlier in made[-2:]),
                ]
            )
            sent = operation(small.workspace, verdict, item, "c", **fields)
            if not receive(small.workspace, ADA, [sent]).refused and verdict != "undo":
                made.append({"client": sent["client"], "seq": sent["seq"]})
        later = small.freeze(str(round_))
        up_to_now = listed(small, release)
        assert up_to_now == listed(small, release, later)
        assert listed(small, later) == []
        release, kinds = later, kinds | {kind for _, kind, *_ in up_to_now}
    assert len(kinds) >= 6


def test_a_renamed_type_is_one_change(small, cli):
    small.save("define_relation", None, name="near", pairs=[["*", "*"]], level="mentions")
    small.save("relate", "2", type="near", ends=small.ids["2"])
    release = small.freeze("v1")
    cli("corpus", "rename-type", "c", "Disease", "Disorder", "--yes")
    small.save("reshape", small.ids["1"][0], type="Sign")
    expected = [("1", "type_renamed", "Disease", "Disorder"), ("1", "retyped", "Disorder", "Sign")]
    assert listed(small, release) == expected
    later = small.freeze("v2")
    cli("corpus", "rename-type", "c", "Disorder", "Illness", "--yes")
    assert listed(small, release, later) == expected


def test_a_renamed_type_removes_no_predicted_mention(sample, cli, file):
    raw = file("raw.txt", "Renal failure and seizures.")
    cli("corpus", "import", raw, "--name", "raw", "--vocab", "sample-diseases")
    cli("corpus", "detect", "raw")
    cli("release", "create", "raw", "v1", "--predictions")
    cli("corpus", "rename-type", "raw", "Disease", "Disorder", "--yes")
    changes = cli("release", "changes", "raw", "v1", "--json").json["changes"]
    assert [change["change"] for change in changes] == ["type_renamed"]
