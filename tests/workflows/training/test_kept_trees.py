"""A retrain after few decisions keeps the trees, and learns the decisions all the same."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.detection.storage import load_detector
from core.linking.interface import predicted_link
from core.linking.memory import LabelledExample, Memory
from core.model_folders.fit_records import FitRecord
from trainers import updates
from workflows.models.models import list_models
from workflows.training import kept_trees
from workflows.training.training_data import is_held_out

SEIZURES = "MESH:D012640"
EXAMPLES = [
    LabelledExample(f"d{n % 9}", "Disease", f"w{n}", ("X:1",), False, False) for n in range(200)
]


def is_near(examples, then=EXAMPLES):
    fitted, now = (updates.link_record(Memory(listed)) for listed in (then, examples))
    return fitted.is_near(now, updates.most_changed)


@given(st.sets(st.integers(0, 199), max_size=30))
def test_few_labels_may_change_and_more_be_confirmed(changed):
    now = [replace(e, link=("X:2",)) if n in changed else e for n, e in enumerate(EXAMPLES)]
    assert is_near(now) == (len(changed) <= 6)
    now = [replace(example, reviewed=n in changed) for n, example in enumerate(EXAMPLES)]
    assert is_near(now) == (len(changed) <= 20)


@pytest.mark.parametrize("novelty", [{"type": "Gene"}, {"link": ()}, {"link": ("X:1", "X:2")}])
def test_a_rare_kind_of_label_counts_by_itself(novelty):
    rare = [replace(example, **novelty) for example in EXAMPLES[:2]]
    assert not is_near([*EXAMPLES, rare[0]])
    assert not is_near([*EXAMPLES, *rare], then=[*EXAMPLES, rare[0]])


def test_a_document_may_come_but_not_go():
    more = [*EXAMPLES, replace(EXAMPLES[0], document="another")]
    assert is_near(more)
    assert not is_near(EXAMPLES, then=more)


@pytest.mark.parametrize("damage", ["", "[]", '{"labels": 3}', '{"labels": {"a": [[]]}}'])
def test_a_record_counts_only_intact_and_in_its_circumstances(tmp_path, damage):
    record, path = updates.link_record(Memory(EXAMPLES)), tmp_path / "record.json"
    record.save(path, "these")
    assert (FitRecord.load(path, "these"), FitRecord.load(path, "others")) == (record, None)
    path.write_text(damage)
    assert FitRecord.load(path, "these") is None


@pytest.mark.slow
def test_decisions_are_learned_with_kept_trees_until_they_add_up(
    sample, cli, save, stored_mention, model_prediction, monkeypatch
):
    def train(*options):
        metrics = cli("train", "linker", "--corpus", "sample", "--json", *options).json["metrics"]
        folder = sample.models / list_models(sample)[0].folder
        return {key for key in metrics if key.startswith("kept")}, folder

    def counts(folder):
        return load_detector(folder)["Disease"].mention_counts.counts

    monkeypatch.setattr(kept_trees, "_FEWEST_LABELS", 0)
    teacher, pupil = sorted(("S21", "S22"), key=is_held_out)
    turns = stored_mention(sample, teacher, "funny turns").id
    save(sample, "choose", turns, link=["MESH:D004244"])
    _, first = train("--refit")

    save(sample, "choose", turns, link=[SEIZURES])
    kept, second = train()
    assert kept == {"kept_trees"}
    assert predicted_link(model_prediction(sample, pupil, "funny turns")) == (SEIZURES,)
    assert predicted_link(model_prediction(sample, teacher, "funny turns")) != (SEIZURES,)
    for file in ("fitted-links.json", "linker.json", "fit-3/ranker.txt"):
        assert (first / file).read_bytes() == (second / file).read_bytes()

    save(sample, "not_entity", stored_mention(sample, "S01", "tinnitus").id)
    kept, third = train()
    assert "kept_detector_trees" in kept
    kept, fourth = train("--refit")
    assert not kept
    marked = [
        {k: v for k, v in counts(folder).items() if v[0]} for folder in (second, third, fourth)
    ]
    assert marked[0] != marked[1] == marked[2]

    ranker = fourth / "fit-0" / "ranker.txt"
    ranker.write_text(json.dumps("damaged"))
    sample.caches.clear()
    assert "kept_trees" not in train()[0]
