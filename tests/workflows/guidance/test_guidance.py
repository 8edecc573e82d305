"""What Home says, on small workspaces that go through the loop."""

import pytest

from core.curation.teams import AssignmentMode, Person, TeamRole
from core.model_folders.model_cards import HeldOutScore, ModelCard
from db import jobs
from db.corpora import corpora
from db.curation import actions
from db.models import models
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import last_action, undo_action
from workflows.guidance.accuracy import accuracy_over_versions
from workflows.guidance.corpus_state import corpora_by_last_use, corpus_state
from workflows.guidance.first_steps import FirstStep, first_steps
from workflows.guidance.next_step import Step, next_step
from workflows.teams.assign import assign

BO, CY, DI = (Person(name, TeamRole.CURATOR) for name in ("bo", "cy", "di"))


class Project:
    """The corpus c, with the steps that a test takes in it."""

    def __init__(self, workspace, cli, file, corpus_file, save, stored_mentions):
        self.workspace, self._cli, self._file = workspace, cli, file
        self._corpus_file, self._save, self._stored = corpus_file, save, stored_mentions

    @property
    def corpus(self):
        return get_corpus(self.workspace, "c")

    def add_vocabulary(self):
        terms = self._file("v.tsv", "id\tname\nX:1\tFever\n")
        self._cli("vocab", "import", terms, "--name", "v", "--type", "Disease")

    def add(self, texts, *options, name="c"):
        self._cli("corpus", "import", self._corpus_file(texts), "--name", name, *options)

    def decide(self, document, verdict="no_concept", curator="ada"):
        for mention in self._stored(self.workspace, document, "c"):
            self._save(self.workspace, verdict, mention.id, curator, corpus="c")

    def add_version(self, *, active=False, **fields):
        """Store a version's row. Nothing here opens its files."""
        with self.workspace.database.write() as connection:
            usual = {"kind": "linker", "data_fingerprint": "", "corpora": ["c"], "settings": {}}
            usual["decisions"] = actions.count_decisions(connection, self.corpus.id)
            card = ModelCard(description="A model", **usual | fields)
            folder = f"model-{len(models.listed(connection))}"
            version = models.begin(connection, folder, card, actions.last_id(connection)).id
            models.publish(connection, version)
            if active:
                corpora.set_active_model(connection, self.corpus.id, version)

    def advice(self, person=ADA):
        return next_step(self.workspace, person, corpus_state(self.workspace, person, self.corpus))

    def step(self, person=ADA):
        return self.advice(person).step

    def taken(self):
        return [step for step, is_taken in first_steps(self.workspace, ADA).items() if is_taken]


@pytest.fixture
def project(workspace, cli, file, corpus_file, save, stored_mentions):
    return Project(workspace, cli, file, corpus_file, save, stored_mentions)


def test_the_steps_follow_the_loop(project, cli, tmp_path):
    assert project.taken() == []
    project.add({"1": "A [fever].", "2": "A [rash]."})
    assert (project.step(), project.step(BO)) == (Step.ADD_VOCABULARY, Step.REVIEW)
    project.add_vocabulary()
    project.add_version()
    assert (project.step(), project.taken()) == (Step.REVIEW, list(FirstStep)[:2])
    project.decide("1")
    assert (project.step(), project.taken()) == (Step.REVIEW_BY_PRIORITY, list(FirstStep)[:3])
    project.decide("2", "unsure")
    assert project.advice().reason == "v1 hasn't learned from 1 newer label."
    assert (project.step(), project.step(BO)) == (Step.RETRAIN, Step.SETTLE_UNSURE)
    project.decide("2")
    project.add_version()
    assert (project.step(), project.taken()) == (Step.EXPORT, list(FirstStep)[:4])
    cli("corpus", "export", "c", "--out", tmp_path / "c.xml")
    assert (project.step(), project.step(BO)) == (Step.ADD_DOCUMENTS, Step.WAIT)
    assert project.taken() == list(FirstStep)

    project.decide("1", "not_entity", "ada")
    undo_action(project.workspace, ADA, last_action(project.workspace, ADA, project.corpus))
    assert project.step() == Step.ADD_DOCUMENTS
    project.decide("1")
    assert "lacks 1 change" in project.advice(BO).reason
    cli("corpus", "export", "c", "--out", tmp_path / "c.csv")
    assert project.step(BO) == Step.WAIT


def test_training_waits_for_enough_labels_outside_the_test_split(project):
    labelled = {str(n): f"Case {n}: {'[fever|X:1] ' * 10}." for n in range(15)}
    documents = list(labelled.items())
    project.add_vocabulary()
    project.add(dict(documents[:5]), "--split", "test")
    project.decide("0")
    project.add(dict(documents[5:9]), "--split", "train")
    assert project.step() == Step.REVIEW_BY_PRIORITY
    project.add(dict(documents[9:10]), "--split", "dev")
    assert project.advice().reason == "No model has learned from this corpus's 50 labels yet."
    assert project.step(BO) == Step.REVIEW_BY_PRIORITY
    # It isn't active, as when it was worse. The same labels would only give it again.
    project.add_version()
    assert project.step() == Step.REVIEW_BY_PRIORITY
    project.add(dict(documents[10:]), "--split", "train")
    assert project.step() == Step.RETRAIN
    project.workspace.database.apply(jobs.add, "train_linker", "Train", {"corpora": ["c"]})
    assert project.step() == Step.REVIEW_BY_PRIORITY


def test_raw_texts_are_searched_and_then_read_in_full(project, store_found):
    project.add_vocabulary()
    project.add({"1": "A fever."})
    assert project.step() == Step.FIND_MENTIONS
    store_found(project.workspace, {"1": "A [fever]."})
    project.decide("1")
    assert project.advice().reason.startswith("Mentions may be missing in 1 document.")
    project.add_version(active=True)
    assert (project.step(), project.step(BO)) == (Step.PREDICT_AGAIN, Step.REVIEW)


def test_waiting_corrections_come_before_other_work(project, corpus_file, cli):
    project.add_vocabulary()
    project.add({"1": "A [fever|X:1]."})
    cli("corpus", "import", corpus_file({"1": "A [fever|X:2]."}), "--name", "c")
    assert (project.step(), project.step(BO)) == (Step.APPLY_CORRECTIONS, Step.REVIEW)


def test_blind_work_shows_only_to_its_annotator_and_is_not_trained_on(project):
    def decided(person):
        return corpus_state(project.workspace, person, project.corpus).decided

    project.add_vocabulary()
    project.add({"1": "A [fever] and a [rash]."})
    assign(project.workspace, ADA, project.corpus, ["bo", "cy"], AssignmentMode.BLIND, names=["1"])
    project.decide("1", curator="bo")
    assert [decided(person) for person in (BO, CY, DI, ADA)] == [2, 0, 0, 0]
    assert project.advice(CY).reason == "You have 1 assigned document to finish."
    assert {project.step(person) for person in (BO, DI, ADA)} == {Step.WAIT}
    project.decide("1", curator="cy")
    assert (project.step(), project.step(CY)) == (Step.ADJUDICATE, Step.WAIT)


def test_accuracy_says_which_versions_are_unscored_or_had_other_labels(project):
    def scored(mentions):
        fields = {"accuracy": 0.9, "strict_f1": 0.9, "baseline": None, "baseline_accuracy": 0.8}
        return {"c": HeldOutScore(mentions=mentions, clearly_lower=False, **fields)}

    project.add_vocabulary()
    project.add({"1": "A [fever]."})
    project.add_version(held_out=scored(10))
    project.add_version()
    project.add_version(held_out=scored(10))
    project.decide("1")
    project.add_version(held_out=scored(10))
    project.add_version(held_out=scored(12))
    project.add_version(corpora=["other"], vocabularies={"v": ""})
    project.add_version(corpora=["other"], active=True)
    assert [
        (version.model.id, version.why_unscored, version.has_other_labels)
        for version in accuracy_over_versions(project.workspace, BO, project.corpus)
    ] == [
        (1, "", False),
        (2, "no labels were held out", False),
        (3, "", False),
        (4, "", True),
        (5, "", True),
        (7, "trained on other data", False),
    ]


def test_the_corpus_that_was_worked_on_last_comes_first(project):
    for name in ("c", "d", "e"):
        project.add({"1": "A [fever]."}, name=name)
    project.decide("1")
    assert [corpus.name for corpus in corpora_by_last_use(project.workspace)] == ["c", "e", "d"]
