"""What an import takes for a correction, and what it sets apart."""

import re
import zipfile
from dataclasses import replace

import pytest

from core.corpus.documents import without_keys
from db.backend import StorageError
from db.curation import exports
from db.database import write_setting
from tests.support.document_samples import XMI
from tests.support.inputs import ADA, marked_up
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.history import last_action, undo_action
from workflows.models.import_predictions import import_predictions

in_each_format = pytest.mark.parametrize("suffix", ["xml", "json", "pubtator", "zip", "jsonl"])
SECOND = "Mild [fever|X:2] then, later [rash|X:2] again. Cough and [fever]."
THIRD = "Cough, [fever{}] and dry [rash{}]; then fever again."


def second(c, old, new):
    return c.write([marked_up(SECOND.replace(old, new), "2")], "json")


def rewritten(c, path, change):
    documents = [document.rewrite(lambda _, old: change(old)) for document in c.read(path)]
    return c.write(documents, path.suffix[1:])


@pytest.fixture
def predict(c, store_found):
    """Detect two mentions, and predict a link for those and for an unlinked one."""
    store_found(c.workspace, {"3": THIRD.format("", "")})

    def activate(link="X:1"):
        texts = {
            "2": SECOND.replace("[fever]", f"[fever|{link}]"),
            "3": THIRD.format(f"|{link}", "|X:2"),
        }
        path = c.write([marked_up(text, name) for name, text in texts.items()], "json")
        import_predictions(c.workspace, ADA, "c", path, "other", activate=True)

    activate()
    return activate


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("[fever|X:2]", "[fever|X:1]", [("fever", "relinked")]),
        ("[fever|X:2]", "[fever|-1]", [("fever", "relinked")]),
        ("[fever|X:2]", "[fever|X:1|X:2]", [("fever", "relinked", "composite")]),
        ("Mild [fever", "[Mild fever", [("Mild fever", "resized")]),
        ("[rash|X:2]", "rash", [("rash", "removed")]),
        ("Cough", "[Cough|X:1]", [("Cough", "added")]),
        ("[fever|X:2] then", "[fever |x:2]then", []),
        ("then, later", "then,\n\n  later", []),
    ],
)
def test_each_kind_of_edit_is_found_and_none_is_stored(c, old, new, changes):
    before = c.mentions()
    assert c.changes(second(c, old, new)) == changes
    assert c.mentions() == before
    assert last_action(c.workspace, ADA, c.corpus) is None


def test_an_undone_addition_on_the_same_words_does_not_hide_a_resize(c):
    c.save("add", "2", type="Disease", fragments=[[0, 10]])
    undo_action(c.workspace, ADA, last_action(c.workspace, ADA, c.corpus))
    assert c.changes(second(c, "Mild [fever", "[Mild fever")) == [("Mild fever", "resized")]


def test_rejected_words_that_are_marked_again_get_no_link_that_the_file_lacks(c):
    c.save("not_entity", c.mention("rash", 1).id)
    c.apply(c.offer(second(c, "[rash|X:2]", "[rash]")), "older")
    assert c.mention("rash", 1).label.link is None


def test_what_cannot_be_meant_is_passed_over_with_a_note(c):
    def change(old):
        if old.text == "rash":
            return [replace(old, locations=(replace(old.locations[0], offset=2),))]
        if old.infons.get("identifier") == "X:2":
            return [replace(old, infons={"type": "Disease"})]
        return [old, replace(old, id="copy")]

    assert c.changes(rewritten(c, second(c, "", ""), change)) == []
    notes = " ".join(c.reports[0].warnings)
    for note in ("offsets miss their text", "keep their link", "second annotation"):
        assert note in notes


@in_each_format
def test_untouched_predictions_are_no_corrections_whatever_happened_since(
    c, predict, store_found, suffix
):
    export, plain = c.export(suffix, with_predictions=True), c.export(suffix)
    assert c.changes(export) == c.changes(plain) == []
    store_found(c.workspace, {"3": "Cough, [fever] and dry rash; then [fever] again."})
    predict("X:3")
    newer = c.export(suffix, with_predictions=True)
    c.save("choose", c.mention("fever", -2).id, link=["X:4"])
    assert c.changes(export) == c.changes(newer) == []


@in_each_format
def test_an_edited_prediction_is_a_correction_though_it_kept_its_mark(c, predict, suffix):
    export = c.export(suffix, with_predictions=True)
    edited = c.edited(c.edited(export, "3", "fever", {"identifier": "X:4"}), "3", "rash", None)
    doubts = ["predicted"] * (suffix == "pubtator")
    assert c.changes(edited) == [("fever", "relinked", *doubts), ("rash", "removed", *doubts)]
    c.apply(c.offer(edited), *doubts)
    assert [(m.label.link, m.curated.unconfirmed) for m in c.mentions()[-2:]] == [
        (None, False),
        (("X:4",), False),
    ]


def test_a_prediction_that_was_made_anew_is_no_edit(c, predict):
    export = c.export(with_predictions=True)
    anew = c.edited(export, "3", "fever", {"identifier": "X:4", "confidence": "0.9"})
    assert c.changes(anew) == [("fever", "relinked", "predicted")]


def test_predictions_that_lost_their_marks_are_set_apart(c, predict):
    export = c.export(with_predictions=True)
    bare = rewritten(c, export, lambda a: [replace(a, infons=without_keys(a.infons, "status"))])
    assert {change[1:] for change in c.changes(bare)} == {("relinked", "predicted")}
    confirmed = c.edited(export, "3", "rash", {"status": "reviewed"})
    assert c.changes(confirmed) == [("rash", "relinked")]


def test_a_note_stands_with_the_file_that_it_is_about(c, tmp_path):
    with zipfile.ZipFile(c.export("zip")) as exported:
        exported.extractall(folder := tmp_path / "brat")
    marks = folder / "2.ann"
    marks.write_text(marks.read_text() + "T90\tDisease 5 10\tfever\n")
    c.offer(folder)
    noted = [report.file for report in c.reports if "second annotation" in str(report.warnings)]
    assert [name.rpartition("/")[2] for name in noted] == ["2.txt"]


@pytest.mark.parametrize("suffix", ["xml", "pubtator"])
def test_another_models_output_is_no_correction(c, predict, suffix):
    c.export(suffix, with_predictions=True)
    marks = {"status": "predicted", "confidence": "0.4", "identifier": "X:4"}
    output = c.write([marked_up(SECOND.replace("Cough", "[Cough]"), "2")], suffix)
    assert c.changes(rewritten(c, output, lambda a: [replace(a, infons=a.infons | marks)])) == []
    assert "marked as predicted were passed over" in c.reports[0].warnings[-1]


@in_each_format
def test_a_decision_from_before_the_export_can_be_corrected_and_a_later_one_is_kept(c, suffix):
    first, later, both = (c.mention(text).id for text in ("Aspirin", "rash", "fever"))
    c.save("choose", first, link=["X:1"])
    c.save("choose", c.mention("rash", 1).id, link=["X:1"])
    export = c.export(suffix)
    for mention in (later, both):
        c.save("choose", mention, link=["X:3"])
    for text in ("Aspirin", "fever"):
        export = c.edited(export, c.read(export)[0].id, text, {"identifier": "X:4"})
    assert c.changes(export) == [
        ("fever", "relinked", "conflict"),
        ("Aspirin", "relinked"),
        ("rash", "relinked", "older"),
    ]


def test_the_first_file_again_offers_nothing_by_default(c):
    c.save("choose", c.mention("rash").id, link=["X:3"])
    c.save("not_entity", c.mention("Aspirin").id)
    c.save("add", "2", type="Disease", fragments=[[0, 4]])
    c.export("json")
    assert c.changes(c.original) == [
        ("Aspirin", "added", "older"),
        ("rash", "relinked", "older"),
        ("Mild", "removed", "older"),
    ]
    assert (c.reports[0].corrections, c.reports[0].set_apart) == (0, 3)


@pytest.mark.parametrize(("suffix", "doubts"), [("xml", ()), ("pubtator", ("older",))])
def test_going_back_on_a_decision_counts_only_if_the_file_proves_to_know_it(c, suffix, doubts):
    c.save("choose", c.mention("rash", 1).id, link=["X:3"])
    edited = c.edited(c.export(suffix), "2", "rash", {"identifier": "X:2"})
    assert c.changes(edited) == [("rash", "relinked", *doubts)]


def test_an_undo_since_the_export_is_a_decision_too(c):
    c.save("choose", c.mention("rash").id, link=["X:3"])
    export = c.export()
    undo_action(c.workspace, ADA, last_action(c.workspace, ADA, c.corpus))
    assert c.changes(export) == [("rash", "relinked", "older")]


def test_an_export_of_an_older_release_is_not_taken_for_a_logged_one(c, monkeypatch):
    c.save("choose", c.mention("fever", 2).id, link=["X:3"])
    with monkeypatch.context() as older:
        older.setattr(exports, "add", lambda *_: None)
        export = c.export()
    c.save("choose", c.mention("rash", 1).id, link=["X:3"])
    newest = str(last_action(c.workspace, ADA, c.corpus).id)
    c.workspace.database.apply(write_setting, "last_action_before_export_log", newest)
    c.export()
    assert c.changes(export) == [("rash", "relinked", "older")]


def test_an_export_is_written_even_if_it_cannot_be_noted(c, monkeypatch, tmp_path, cli):
    def full(*_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(exports, "add", full)
    ran = cli("corpus", "export", "c", "--out", tmp_path / "out.xml")
    assert "wasn't noted" in ran.err
    assert len(c.read(tmp_path / "out.xml")) == 3


def test_a_file_that_lacks_annotations_removes_none_by_default(c):
    export = c.export()
    assert c.changes(rewritten(c, export, lambda _: [])) == []
    chemicals = rewritten(c, export, lambda a: [a] * (a.infons["type"] == "Chemical"))
    assert {change[1:] for change in c.changes(chemicals)} == {("removed", "missing")}
    fewer = second(c, "[rash|X:2]", "rash")
    assert c.changes(fewer, partly_annotated=True) == [("rash", "removed", "missing")]


def test_a_tool_that_drops_roles_changes_no_composite_by_default(c):
    def plain(old):
        return [replace(old, infons=without_keys(old.infons, "CompositeRole"))]

    changes = c.changes(rewritten(c, c.export(), plain))
    assert [change[-1] for change in changes] == ["missing"] * 3


@pytest.mark.parametrize(
    ("words", "link", "parts"),
    [("hepatic failure", ("X:3", "X:1"), 2), ("renal and hepatic failure", ("X:1",), 0)],
)
def test_a_composite_and_its_parts_stay_in_step(c, words, link, parts):
    def relinked(old):
        return [
            replace(
                old, infons=old.infons | {"identifier": "X:1"} if old.text == words else old.infons
            )
        ]

    c.apply(c.offer(rewritten(c, c.export(), relinked)))
    label = c.mention("renal and hepatic failure").label
    assert (label.link, len(label.parts)) == (link, parts)


def test_what_an_export_lost_is_no_correction_after_a_conversion(c):
    assert c.changes(c.write(c.read(c.export("pubtator")), "xml")) == []


def test_a_brat_project_with_an_edited_line(c, tmp_path):
    with zipfile.ZipFile(c.export("zip")) as archive:
        archive.extractall(tmp_path / "brat")
    marks = tmp_path / "brat" / "10.1000_a.ann"
    marks.write_text(re.sub(r"\tChemical ", "\tDisease ", marks.read_text()))
    assert c.changes(tmp_path / "brat") == [("Aspirin", "retyped")]


def test_an_inception_file_whose_offsets_count_otherwise(c, workspace, file):
    stored = c.write([marked_up("😀 Aspirin eased [gout|X:1].", "case 1")], "json")
    import_corpus(workspace, ADA, [(stored, None)], "c")
    (change,) = c.offer(file("a.xmi", XMI)).changes.values()
    assert (change.after.fragments, change.after.label.link) == (((16, 20),), ("DOID:13189",))
    assert change.kinds == ("relinked",)


def test_ids_are_read_under_the_key_of_the_first_import(c, workspace):
    def own_key(old):
        return [replace(old, infons={"type": "Disease", "identifier": "1", "code": "X:1"})]

    first = rewritten(c, c.write([marked_up("A [fever].", "9")], "json"), own_key)
    import_corpus(workspace, ADA, [(first, None)], "c", id_infon="code")
    assert c.changes(c.export()) == c.changes(c.export("pubtator")) == []
    edited = c.edited(c.export(), "9", "fever", {"code": "X:2"})
    assert c.changes(edited) == [("fever", "relinked")]
