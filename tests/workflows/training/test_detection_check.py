"""A few documents never make finding mentions worse."""

from dataclasses import replace
from itertools import count, islice

import pytest

from core.corpus.mentions import Label, Part
from core.evaluation.detection import FoundMarks
from core.model_folders.model_cards import ModelCard
from tests.support.inputs import annotated
from workflows.training.training_data import is_held_out

SIGNS = ["fever", "rash", "cough", "nausea", "vertigo", "tremor", "jaundice", "anemia"]
MARKED = " ".join(f"There was [{sign}|X:{n}]." for n, sign in enumerate(SIGNS))
PASSED_OVER = " ".join(f"There was {sign}." for sign in SIGNS)


@pytest.fixture
def load(cli, file, corpus_file):
    rows = "".join(f"X:{n}\t{name}\n" for n, name in enumerate([*SIGNS, "headache"]))
    cli("vocab", "import", file("v.tsv", f"id\tname\n{rows}"), "--name", "v", "--type", "Disease")

    def load(corpus, texts, *, held_out=False, first=0):
        names = (f"d{n}" for n in count(first) if is_held_out(f"d{n}") == held_out)
        named = zip(islice(names, len(texts)), texts, strict=True)
        path = corpus_file({name: f"Case {name}. {text}" for name, text in named})
        cli("corpus", "import", path, "--name", corpus, "--split", "train")

    return load


def complete(text):
    return replace(annotated(text), complete_for=frozenset({"Disease"}))


def test_mention_f1_needs_the_span_and_the_concept():
    gold = complete("[Fever|X:1], [hearing loss|X:2], [rash|X:3], [pain], cough")
    found = annotated("[Fever|X:1], hearing [loss|X:2], [rash|X:9], [pain|X:4], [cough|X:5]")
    assert FoundMarks.of([gold], [found]).f1 == pytest.approx(2 * 1 / (3 + 4))
    assert not FoundMarks.of([replace(gold, complete_for=frozenset())], [found]).found


def test_a_composite_counts_by_its_parts():
    gold, found = complete("[Fever|X:1] or [rash|X:2]"), annotated("[Fever or rash]")
    parts = tuple(Part(m.fragments, m.text, m.label.link) for m in gold.mentions)
    composite = replace(found.mentions[0], label=Label(("X:1", "X:2"), parts=parts))
    assert FoundMarks.of([gold], [replace(found, mentions=(composite,))]).f1 == 1


def test_a_model_that_links_as_well_but_finds_less_than_the_untrained_one_stays_inactive(load, cli):
    load("c", [PASSED_OVER + " A [headache|X:8]." * 10] * 12)
    load("c", [MARKED] * 3, held_out=True)
    report = cli("train", "linker", "--corpus", "c", "--json").json
    linking, detection = report["held_out"]["c"], report["detection"]["c"]
    assert (report["active_in"], linking["clearly_lower"]) == ([], False)
    assert (detection["baseline"], detection["baseline_f1"], detection["documents"]) == (None, 1, 3)
    assert (detection["clearly_lower"], detection["cross_validated"]) == (True, False)
    assert cli("train", "linker", "--corpus", "c", "--no-holdout", "--json").json["active_in"]

    again = cli("train", "linker", "--corpus", "c", "--json").json["detection"]["c"]
    assert again["baseline"] is None, "v2 has learned the held-out documents by heart"


def test_few_documents_that_contradict_each_other_keep_the_untrained_detector(
    load, cli, corpus_file, tmp_path, find_annotations
):
    load("c", [MARKED * 3, *[f"{PASSED_OVER} A [headache|X:8]."] * 2])
    said = cli("train", "linker", "--corpus", "c").out
    assert "mention F1 in cross-validation" in said
    assert "finds Disease mentions as the untrained model does" in said
    raw, out = corpus_file({"1": PASSED_OVER}, "raw.xml"), tmp_path / "out.xml"
    assert (
        cli("link", raw, "--corpus", "c", "--detect", "--out", out, "--json").json["model"] == "v1"
    )
    assert [mark.text for mark in find_annotations(out, "1")] == SIGNS


def test_few_documents_that_agree_are_learned(load, cli):
    load("c", [f"A [funny turn|X:4] and a [zorp|X:5]. {MARKED}"] * 4)
    report = cli("train", "linker", "--corpus", "c", "--json").json
    detection = report["detection"]["c"]
    assert (report["active_in"], detection["untrained_types"]) == (["c"], [])
    assert detection["f1"] > detection["baseline_f1"]
    del report["detection"]
    assert ModelCard.model_validate(report).detection == {}, "an older card"
