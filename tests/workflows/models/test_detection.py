import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.corpus.mentions import Mention, read_mentions
from core.detection.detector import Detector, TypeModel
from core.detection.interface import without_overlaps
from core.linking.index.lexicon import Lexicon, ServedIndex
from core.linking.index.name_index import NameIndex
from tests.support.inputs import ADA, annotated
from workflows.corpora.corpora import get_corpus
from workflows.curation.document_status import document_statuses
from workflows.models.detect import count_to_search_again
from workflows.models.models import active_model, list_models
from workflows.models.nesting import is_nested
from workflows.models.predict import needs_predicting
from workflows.training.training_data import read_training_data

NAMES = ["Renal failure", "Hepatic failure", "Fever", "Rash", "ALL", "Hearing loss"]


@pytest.fixture
def vocabulary(cli, file):
    def load(names=NAMES, types=("--type", "Disease")):
        rows = "".join(f"X:{NAMES.index(name)}\t{name}\n" for name in names)
        cli("vocab", "import", file("v.tsv", f"id\tname\n{rows}"), "--name", "v", *types)

    load()
    return load


@pytest.fixture
def detected(cli, corpus_file, tmp_path, read_documents):
    """The mentions that `link --detect` finds in a text, with their links."""

    def run(text, *more):
        path, out = corpus_file({"1": text}, "raw.xml"), tmp_path / "detected.xml"
        cli("link", path, "--corpus", "c", "--detect", "--out", out, *more)
        return {m.text: m.label.link for m in read_mentions(read_documents(out)[0]).mentions}

    return run


@pytest.fixture(scope="module")
def mention_texts(stored_mentions):
    def mention_texts(workspace, document):
        return [
            mention.curated.text
            for mention in stored_mentions(workspace, document, "c")
            if mention.exists
        ]

    return mention_texts


def complete(workspace):
    data = read_training_data(workspace, [get_corpus(workspace, "c")], holdout=False)
    return {document.id for document in data.train if document.complete_for}


def test_names_alone_find_coordinations_and_abbreviations(vocabulary, cli, corpus_file, detected):
    cli("corpus", "import", corpus_file({"1": "Text."}), "--name", "c")
    text = "𝛂 Fevers in all with renal and hepatic failure or hearing loss (HL). HL, [a rash]."
    assert detected(text) == {
        "Fevers": ("X:2",),
        "renal and hepatic failure": ("X:0", "X:1"),
        "hearing loss": ("X:5",),
        "HL": ("X:5",),
        "a rash": ("X:3",),
    }


def test_types_come_from_the_vocabularies(vocabulary, cli, corpus_file, tmp_path, find_annotations):
    path, out = corpus_file({"1": "A fever."}), tmp_path / "out.json"
    cli("corpus", "import", path, "--name", "c")
    link = ("link", path, "--corpus", "c", "--out", out)
    assert "add --detect" in cli(*link).err
    assert "for finding Gene" in cli(*link, "--detect", "--type", "Gene", fails=True).err
    vocabulary(types=("--type", "all"))
    cli(*link, "--detect", "--type", "Sign")
    assert [mark.infons["type"] for mark in find_annotations(out, "1")] == ["Sign"]


def test_ranges_and_marks_inside_words(cli, file, corpus_file, detected):
    names = [f"Zorp type {numeral}" for numeral in ("I", "II", "III")] + [
        "Ménière disease",
        "Fever",
    ]
    rows = "".join(f"X:{n}\t{name}\n" for n, name in enumerate(names))
    cli("vocab", "import", file("v.tsv", f"id\tname\n{rows}"), "--name", "v", "--type", "Disease")
    cli("corpus", "import", corpus_file({"1": "Text."}), "--name", "c")
    assert detected(
        "Zorp types I\u2013III, Me\u0301nie\u0300re disease; fe\xadver. Zorp type I-like."
    ) == {
        "Zorp types I\u2013III": ("X:0", "X:1", "X:2"),
        "Me\u0301nie\u0300re disease": ("X:3",),
        "fe\xadver": ("X:4",),
        "Zorp type I": ("X:0",),
    }


def test_a_vocabulary_for_a_new_type_is_pointed_out(
    workspace, vocabulary, cli, file, corpus_file, mention_texts
):
    cli("corpus", "import", corpus_file({"1": "Aspirin for fever."}), "--name", "c")
    cli("corpus", "detect", "c")
    drugs = file("drugs.tsv", "id\tname\nY:1\tAspirin\n")
    cli("vocab", "import", drugs, "--name", "drugs", "--type", "Chemical")
    assert "drugs wasn't used" in cli("corpus", "detect", "c").err
    cli("corpus", "detect", "c", "--type", "Chemical")
    assert set(mention_texts(workspace, "1")) == {"Aspirin", "fever"}
    assert "wasn't used" not in cli("corpus", "detect", "c").err


def test_an_imported_system_says_what_it_lacks(
    workspace, vocabulary, cli, corpus_file, tmp_path, mention_texts
):
    raw, out = corpus_file({"1": "Zorp.", "2": "Fever."}), tmp_path / "out.txt"
    cli("corpus", "import", raw, "--name", "c")
    cli(
        "model", "import", corpus_file({"1": "[Zorp|X:1]."}, "t.xml"), "--corpus", "c", "--activate"
    )
    ran = cli("corpus", "detect", "c", "--json")
    assert ran.json["skipped"] == 0
    assert "lacks 1 document" in ran.err
    linked = cli("link", raw, "--corpus", "c", "--detect", "--out", out)
    assert "lacks 1 document" in linked.err
    assert "no Gene mentions" in cli("corpus", "detect", "c", "--type", "Gene", fails=True).err
    cli("model", "activate", "untrained", "--corpus", "c")
    cli("corpus", "detect", "c")
    assert mention_texts(workspace, "2") == ["Fever"]


def invented_abstracts(count):
    """Invent abstracts that mark an unlisted word after "developed", and never mark "rash"."""
    chance = random.Random(0)

    def sentence():
        word, other = ("".join(chance.choices("bdgklmnprstaeiou", k=7)) for _ in "12")
        return f"Then {other} developed [{word}itis|-], a rash and [fever|X:2]."

    return {str(n): " ".join(sentence() for _ in range(6)) for n in range(count)}


def test_an_unread_document_where_nothing_was_found_is_not_exported_as_finished(
    vocabulary, cli, corpus_file, tmp_path, read_documents
):
    def exported_infons():
        cli("corpus", "export", "c", "--out", tmp_path / "out.xml")
        return next(iter(read_documents(tmp_path / "out.xml"))).infons

    cli("corpus", "import", corpus_file({"1": "Nothing to see."}), "--name", "c")
    assert "partly_annotated" not in exported_infons()
    cli("corpus", "detect", "c")
    assert exported_infons()["partly_annotated"] == "yes"


@pytest.mark.slow
@pytest.mark.parametrize("partly", [False, True])
def test_only_complete_documents_teach_what_is_no_mention(
    workspace, vocabulary, cli, corpus_file, detected, partly
):
    flags = ["--partly-annotated"] * partly
    cli("corpus", "import", corpus_file(invented_abstracts(70)), "--name", "c", *flags)
    cli("train", "linker", "--corpus", "c")
    detections = detected("Then Lee developed zorpitis, a rash and fever.")
    assert list(detections) == (["rash", "fever"] if partly else ["zorpitis", "fever"])


@pytest.mark.slow
def test_a_detector_is_learned_again_only_when_spans_change(sample, cli, stored_mention, save):
    def learned_from():
        cli("train", "linker", "--corpus", "sample")
        about = sample.models / list_models(sample)[0].folder / "detector.json"
        return json.loads(about.read_text())["learned_from"]

    first = learned_from()
    mentions = [stored_mention(sample, name, "funny turns").id for name in ("S21", "S22")]
    for mention in mentions:
        save(sample, "no_concept", mention)
    assert learned_from() == first
    for mention in mentions:
        save(sample, "not_entity", mention)
    assert learned_from() != first


def test_a_second_run_keeps_all_that_curators_touched(
    workspace, vocabulary, cli, corpus_file, mention_texts, stored_mentions, save, stored_mention
):
    raw = {"1": "Fever, rash, renal failure, hepatic failure and hearing loss."}
    assert "corpus detect c" in cli("corpus", "import", corpus_file(raw), "--name", "c").out
    cli("train", "linker", "--corpus", "c")
    cli("corpus", "import", corpus_file({"2": "[A fever], a rash."}), "--name", "c")
    report = cli("corpus", "detect", "c", "--json").json
    assert (report["added"], report["skipped"], mention_texts(workspace, "2")) == (
        5,
        1,
        ["A fever"],
    )
    corpus = get_corpus(workspace, "c")
    assert not needs_predicting(workspace, ADA, corpus, active_model(workspace, corpus))
    fever, rash, renal, hepatic, _ = (
        mention.id for mention in stored_mentions(workspace, "1", "c")
    )
    save(workspace, "choose", fever, corpus="c", link=["X:2"])
    save(workspace, "not_entity", rash, corpus="c")
    assert cli("corpus", "detect", "c", "--json").json["added"] == 0

    vocabulary(["Rash", "Hearing loss"])
    assert cli("corpus", "detect", "c", "--json").json["withdrawn"] == 2
    assert mention_texts(workspace, "1") == ["Fever", "rash", "hearing loss"]
    save(workspace, "no_concept", renal, corpus="c")
    assert "renal failure" in mention_texts(workspace, "1"), "it was still on a screen"
    status = document_statuses(workspace, corpus)[0]
    assert (status.mentions, status.decided) == (4, 3)

    vocabulary()
    cli("corpus", "detect", "c")
    assert stored_mention(workspace, "1", "hepatic failure", "c").id == hepatic
    assert (
        document_statuses(workspace, corpus)[0].mentions == len(mention_texts(workspace, "1")) == 5
    )


def test_a_new_version_is_offered_for_the_searched_documents_that_are_open(
    workspace, vocabulary, cli, corpus_file, store_found, save
):
    def waiting():
        return count_to_search_again(workspace, ADA, get_corpus(workspace, "c"))

    cli("corpus", "import", corpus_file({"labelled": "A [fever|X:0]."}), "--name", "c")
    raw = {"open": "No sign.", "done": "None.", "unsearched": "Nothing."}
    cli("corpus", "import", corpus_file(raw, "raw.xml"), "--name", "c")
    store_found(workspace, {name: raw[name] for name in ("open", "done")})
    assert waiting() == 0
    report = cli("train", "linker", "--corpus", "c", "--no-holdout", "--json").json
    assert (report["documents"], waiting()) == (1, 2)
    save(workspace, "done", "done", corpus="c")
    assert waiting() == 1


def test_a_document_is_complete_once_a_curator_has_been_through_it(
    workspace, vocabulary, cli, corpus_file, stored_mentions, save
):
    raw = {"1": "Fever and rash.", "2": "Fever.", "3": "Nothing."}
    cli("corpus", "import", corpus_file(raw), "--name", "c")
    cli("corpus", "detect", "c")
    (fever, rash), (repeat,) = (stored_mentions(workspace, name, "c") for name in "12")
    save(workspace, "choose", fever.id, corpus="c", link=["X:2"], also=[repeat.id])
    assert complete(workspace) == set()
    save(workspace, "not_entity", rash.id, corpus="c")
    assert complete(workspace) == set(), "its misses may still be to add"
    save(workspace, "done", "1", corpus="c")
    assert complete(workspace) == {"1"}
    save(workspace, "done", "3", corpus="c")
    assert complete(workspace) == {"1", "3"}


def test_an_export_holds_undecided_detections_only_as_predictions(
    workspace, vocabulary, cli, corpus_file, tmp_path, stored_mention, save, find_annotations
):
    out = tmp_path / "out.xml"
    cli("corpus", "import", corpus_file({"1": "Fever and rash."}), "--name", "raw")
    cli("corpus", "detect", "raw")
    fever = stored_mention(workspace, "1", "Fever", "raw")
    save(workspace, "accept", fever.id, corpus="raw", link=["X:2"])
    cli("corpus", "export", "raw", "--out", out, "--predictions")
    written = [(a.infons["status"], a.infons["identifier"]) for a in find_annotations(out, "1")]
    assert written == [("reviewed", "X:2"), ("predicted", "X:3")]
    assert "left out" in cli("corpus", "export", "raw", "--out", out).err
    assert [mark.text for mark in find_annotations(out, "1")] == ["Fever"]
    cli("corpus", "export", "raw", "--out", tmp_path / "o.txt")
    cli("corpus", "import", tmp_path / "o.txt", "--name", "c")
    assert complete(workspace) == set()


@given(st.text("ab (A)-,/.\n𝛂\u0301", max_size=40))
def test_found_mentions_are_the_text_s_own_words_and_never_overlap(sample_lexicon, noise):
    document = annotated(f"{noise}seizures{noise} hearing loss ({noise[:3]}) {noise}")
    (spans,) = Detector(sample_lexicon, {"Disease": TypeModel()}).detect([document])
    assert "hearing loss" in " ".join(span.text for span in spans)
    assert all(document.text.words(span.fragments) == span.text for span in spans)
    assert all(without_overlaps([span], spans[:n]) for n, span in enumerate(spans))


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6)), min_size=1, max_size=6))
def test_keeping_clear_of_other_mentions(spans):
    new, *taken = (Mention(((start, start + length),), "", "T") for start, length in spans)
    overlaps = any(span.start < new.end and new.start < span.end for span in taken)
    assert without_overlaps([new], taken) == ([] if overlaps else [new])


@pytest.fixture(scope="module")
def sample_lexicon(sample_template):
    return Lexicon(
        [
            ServedIndex(NameIndex(index.name, index))
            for index in (sample_template / "indexes").iterdir()
        ]
    )


@pytest.fixture
def nesting(cli, file):
    names = "id\tname\nX:1\tHearing loss\nX:2\tSensorineural hearing loss\n"
    cli("vocab", "import", file("v.tsv", names), "--name", "v", "--type", "Disease")
    return "Sensorineural hearing loss", "hearing loss"


def test_a_corpus_keeps_its_choice_of_nesting_and_a_file_may_override_it(
    workspace, nesting, cli, corpus_file, detected, mention_texts
):
    outer, inner = nesting
    text = f"Sensorineural [{inner}]."
    cli("corpus", "import", corpus_file({"1": text}), "--name", "c", "--partly-annotated")
    assert detected(text, "--nested") == {outer: ("X:2",), inner: ("X:1",)}
    assert list(detected(text)) == [inner]
    for options, expected in (
        (["--nested"], [outer, inner]),
        ([], [outer, inner]),
        (["--auto-nested"], [inner]),
    ):
        cli("corpus", "detect", "c", *options)
        assert mention_texts(workspace, "1") == list(detected(text)) == expected
    cli("corpus", "detect", "c", "--nested")
    assert list(detected(text, "--no-nested")) == [inner]
    refused = cli("link", "a.xml", "--corpus", "c", "--out", "b.xml", "--nested", fails=True)
    assert "add --detect" in refused.err


@pytest.mark.parametrize("split", ["train", "test"])
def test_nesting_follows_the_labels_outside_the_test_split(
    workspace, nesting, cli, corpus_file, save, split
):
    texts = {str(n): f"[{nesting[0]}|X:2] {n}" for n in range(3)}
    cli("corpus", "import", corpus_file(texts), "--name", "c", "--split", split)
    corpus = get_corpus(workspace, "c")
    for name in texts:
        assert not is_nested(workspace, corpus)
        added = save(workspace, "add", name, corpus="c", type="Disease", fragments=[[14, 26]])
    assert is_nested(workspace, corpus) is (split == "train")
    save(workspace, "undo", added, corpus="c")
    assert not is_nested(workspace, corpus)
