"""Training starts on the encoder of the last run, whether a job or a command made it."""

import pytest

from core.linking.index.retriever_choice import Transformer
from core.model_folders.model_cards import ModelCard
from core.nen.settings import MINILM
from db import jobs
from db.jobs import JobState
from db.models import models
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.training.last_encoders import (
    last_classifier_encoder,
    last_synonymy_encoder,
    last_transformer,
)


@pytest.fixture
def add_version(workspace):
    def add(kind, **settings):
        card = ModelCard(kind=kind, description="", settings=settings, data_fingerprint="")
        with workspace.database.write() as connection:
            folder = f"model-{len(models.listed(connection))}"
            models.publish(connection, models.begin(connection, folder, card, 0).id)

    return add


def test_the_classifier_goes_by_the_newest_run_that_did_not_fail(
    workspace, add_version, cli, corpus_file
):
    def last():
        return last_classifier_encoder(workspace, ADA, get_corpus(workspace, "c"))

    def add_job(kind, state, **arguments):
        with workspace.database.write() as connection:
            jobs.finish(connection, jobs.add(connection, kind, "A job", arguments), state, "")

    cli("corpus", "import", corpus_file({"1": "A [rash]."}), "--name", "c")
    assert last() is None
    add_version("nen", encoder="lab/first")
    add_version("ubert", encoder="lab/other")
    assert last() == "lab/first"
    add_job("grid", JobState.CANCELLED, encoder="lab/second")
    add_job("train_nen", JobState.FAILED, settings={"encoder": "lab/mistyped"})
    assert last() == "lab/second"


def test_the_bi_encoder_is_kept_through_runs_without_one(workspace, add_version):
    assert last_transformer(workspace, ADA) is None
    add_version("linker", transformer={"encoder": "lab/bi", "minutes": 3})
    add_version("linker", transformer=None)
    assert last_transformer(workspace, ADA) == Transformer("lab/bi", 3)


def test_synonymy_remembers_a_choice_but_no_student_and_no_default(workspace, add_version):
    add_version("ubert", encoder="lab/large", layers=None, start="anew")
    add_version("ubert", encoder="lab/small", layers=None, start="distil")
    assert last_synonymy_encoder(workspace, ADA) == "lab/large"
    add_version("ubert", encoder=MINILM, layers=3, start="anew")
    assert last_synonymy_encoder(workspace, ADA) is None
