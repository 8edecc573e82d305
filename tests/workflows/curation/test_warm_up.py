import pytest

from db.corpora import outlines
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation import warm_up
from workflows.curation.card_queue import card_queue
from workflows.evaluation.error_analysis import ErrorAnalysis
from workflows.jobs.queue import recent_jobs
from workflows.workspace.workspace import Workspace


@pytest.fixture
def started(sample, monkeypatch):
    """The sample as a new server has it, and counted as large."""
    monkeypatch.setattr(warm_up, "_FEWEST_MENTIONS", 1)
    monkeypatch.setattr(warm_up, "suggester_if_ready", lambda *_: None)
    return Workspace(sample.root)


def test_the_queue_is_ready_and_still_follows_decisions(
    started, sample, save, stored_mention, monkeypatch
):
    corpus = get_corpus(started, "sample")
    before = card_queue(sample, ADA, corpus)
    warm_up.warm_up(started)
    assert not recent_jobs(started)
    monkeypatch.delattr(outlines, "before_decisions")
    assert card_queue(started, ADA, corpus) == before
    save(sample, "no_concept", stored_mention(sample, "S01", "tinnitus").id)
    assert card_queue(started, ADA, corpus).open == before.open - 1


def test_a_step_that_fails_stops_no_other(started, monkeypatch):
    def fail(*_):
        raise OSError

    built = []
    monkeypatch.setattr(warm_up, "corpus_lexicon", fail)
    monkeypatch.setattr(ErrorAnalysis, "result", lambda analysis, _: built.append(analysis.filters))
    warm_up.warm_up(started)
    assert [(filters.model.id, filters.subset) for filters in built] == [(1, "test")]
