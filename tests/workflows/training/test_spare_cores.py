"""Training gives the same result in one process and in two."""

import pytest

from db.models import predictions
from workflows.corpora.corpora import get_corpus
from workflows.models import predict
from workflows.training import train
from workflows.workspace.spare_cores import SpareCores


@pytest.mark.slow
def test_a_second_process_changes_no_score_and_no_prediction(sample, cli, monkeypatch):
    def retrained():
        cli("model", "activate", "v1", "--corpus", "sample")
        card = cli("train", "linker", "--corpus", "sample", "--json").json
        corpus = get_corpus(sample, "sample")
        run = predict.current_run(sample, corpus, corpus.active_model)
        answers = sample.database.query(predictions.answers, run)
        links, confidences = zip(*answers.values(), strict=True)
        return (card["held_out"], card["detection"], list(answers), links), confidences

    def start(spare, task):
        started.append(begin(spare, task))
        return started[-1]

    started, begin = [], SpareCores.start
    monkeypatch.setattr(SpareCores, "start", start)
    monkeypatch.setattr(predict, "_DOCUMENTS_AT_ONCE", 4)
    alone, confidences = retrained()
    assert not started
    monkeypatch.setattr(train, "_MENTIONS_A_PROCESS", 1)
    monkeypatch.setattr(train, "core_count", lambda: 2)
    assert retrained() == (alone, pytest.approx(confidences, abs=1e-3))
    assert {type(future.result()).__name__ for future in started} >= {"Baseline", "Rows"}
