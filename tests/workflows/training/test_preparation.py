"""A vocabulary prepares itself, and everything works without a model version."""

import shutil
from datetime import timedelta

import pytest

from core.curation.teams import Person, TeamRole
from core.errors import CuralinkError
from core.progress import silent
from core.synonymy.terms import Term
from db.jobs import JobState
from db.vocabularies import term_lists
from db.vocabularies.term_lists import RankedBy
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.bulk_accept import bulk_accept, plan_bulk_accept
from workflows.curation.card_queue import card_queue
from workflows.evaluation.error_analysis import Filters, start_analysis
from workflows.evaluation.error_cache import analyse
from workflows.evaluation.lookups import CorpusLookups
from workflows.evaluation.subsets import Spans, Subset
from workflows.jobs import job_process, queue, unasked
from workflows.jobs.unasked import keep_predicted, keep_prepared
from workflows.models.models import UNTRAINED, list_models
from workflows.models.predict import current_run
from workflows.synonymy.models import describe_ranker, open_suggester
from workflows.synonymy.term_queues import list_term_lists, rank_again, ranker_of
from workflows.training import preparation
from workflows.vocabularies.vocabularies import get_vocabulary, open_index

BO = Person("bo", TeamRole.CURATOR)
NAMES = "id\tname\tsynonyms\nX:1\tFever\tPyrexia\nX:2\tRash\tExanthem\nX:3\tHearing loss\tDeaf\n"


@pytest.fixture
def corpus(workspace, cli, file, corpus_file):
    cli("vocab", "import", file("v.tsv", NAMES), "--name", "v", "--type", "Disease")
    texts = {"1": "[Fever|X:1] and [deaf|X:2].", "2": "A [rash] and [pyrexia]."}
    cli("corpus", "import", corpus_file(texts), "--name", "c")
    return get_corpus(workspace, "c")


@pytest.fixture
def work(workspace, monkeypatch):
    """Count every vocabulary as large. Return a function that runs a job in this process."""
    monkeypatch.setattr(preparation, "_MOST_NAMES_AT_ONCE", 1)
    monkeypatch.setattr(queue, "_start_worker", lambda _: None)
    monkeypatch.setattr(job_process, "_NICENESS", 0)
    return lambda job: job_process.run_job(workspace, job.id)


def test_a_tiny_vocabulary_and_corpus_need_no_job(workspace, corpus):
    assert keep_prepared(workspace, BO) == {}
    assert keep_predicted(workspace, BO, corpus) is None
    assert current_run(workspace, corpus, None).vocabularies == {
        "v": get_vocabulary(workspace, "v").fingerprint
    }
    assert card_queue(workspace, BO, corpus).open == 4
    plan = plan_bulk_accept(workspace, BO, corpus, 0.5)
    assert (bulk_accept(workspace, BO, corpus, plan), plan.disagreeing) == (3, 1)
    assert (queue.recent_jobs(workspace), list_models(workspace)) == ([], [])


def test_pages_go_by_names_until_the_one_job_is_done(workspace, corpus, work):
    vocabulary = get_vocabulary(workspace, "v")
    job = keep_prepared(workspace, BO)["v"]
    assert keep_prepared(workspace, ADA) == {"v": job}
    keep_predicted(workspace, BO, corpus)
    by_names = current_run(workspace, corpus, None)
    assert card_queue(workspace, BO, corpus).open == 4
    assert "spelling alone" in describe_ranker(workspace, vocabulary)
    spelling = open_suggester(workspace, vocabulary, None)
    assert spelling.suggest(Term("hearing losses"), 1)[0].concept == "X:3"

    work(job)
    assert keep_prepared(workspace, BO) == {}
    assert current_run(workspace, corpus, None) is None
    with pytest.raises(CuralinkError, match="These predictions"):
        plan_bulk_accept(workspace, BO, corpus, 0.5)
    keep_predicted(workspace, BO, corpus)
    assert current_run(workspace, corpus, None).id > by_names.id
    assert "spelling alone" not in describe_ranker(workspace, vocabulary)
    assert open_suggester(workspace, vocabulary, None).dense
    assert [job.state for job in queue.recent_jobs(workspace)] == [JobState.SUCCEEDED]


def test_a_cancelled_preparation_waits_but_a_new_release_and_lost_files_start_one(
    workspace, corpus, work, cli, file, monkeypatch
):
    first = keep_prepared(workspace, BO)["v"]
    queue.cancel_job(workspace, ADA, first.id)
    assert keep_prepared(workspace, BO)["v"].state is JobState.CANCELLED
    cli("vocab", "import", file("v.tsv", f"{NAMES}X:4\tPain\t\n"), "--name", "v")
    work(keep_prepared(workspace, BO)["v"])
    assert keep_prepared(workspace, BO) == {}

    monkeypatch.setattr(unasked, "_PAUSE", timedelta())
    shutil.rmtree(open_index(workspace, get_vocabulary(workspace, "v")).folder / "encoders")
    keep_predicted(workspace, BO, corpus)
    assert keep_prepared(workspace, BO)["v"].state is JobState.QUEUED


def test_a_large_corpus_is_predicted_by_a_job_that_any_curator_starts(
    workspace, corpus, work, monkeypatch, cli, corpus_file
):
    monkeypatch.setattr(unasked, "_MOST_MENTIONS_AT_ONCE", 3)
    request = keep_predicted(workspace, BO, corpus)
    work(queue.ensure_analysis(workspace, BO, request))
    assert keep_predicted(workspace, BO, corpus) is None
    cli("corpus", "import", corpus_file({"3": "[Rash]"}, "more.xml"), "--name", "c")
    assert keep_predicted(workspace, BO, corpus) not in (None, request)


def test_commands_prepare_at_first_need_and_mend_damage(workspace, corpus, work, cli, tmp_path):
    export = ("corpus", "export", "c", "--predictions", "--out", tmp_path / "o.xml")
    suggest = ("synonyms", "suggest", "fevers", "--vocab", "v", "--json")
    assert "Preparing the vocabulary v for linking" in cli(*export).err
    first = cli(*suggest)
    assert "Preparing the vocabulary v for synonyms" in first.err
    assert "Preparing" not in cli(*export).err + cli(*suggest).err
    (odds,) = workspace.indexes.rglob("word-odds.json")
    odds.write_text('{"fever": 9}')
    again = cli(*suggest)
    assert ("Preparing" in again.err, again.json) == (True, first.json)


def test_a_queue_that_spelling_ranked_is_ranked_again(workspace, corpus, cli, file):
    vocabulary = get_vocabulary(workspace, "v")
    cli("synonyms", "queue", file("terms.txt", "fevers\n"), "--vocab", "v")
    (listed,) = list_term_lists(workspace, vocabulary)
    workspace.database.apply(
        term_lists.set_ranker, listed.id, RankedBy(None, vocabulary.fingerprint)
    )
    assert list_term_lists(workspace, vocabulary)[0].ranker != ranker_of(vocabulary, None)
    rank_again(workspace, BO, vocabulary, listed.id, silent)
    assert list_term_lists(workspace, vocabulary)[0].ranker == ranker_of(vocabulary, None)


def test_links_are_scored_even_where_no_mention_can_be_found(workspace, corpus, cli):
    cli("vocab", "set-types", "v", "Disease", "Sign")
    assert "doesn't say whether" in cli("corpus", "detect", "c", fails=True).err
    assert cli("corpus", "predict", "c", "--json").json == {"model": "untrained", "predicted": True}
    analyse(workspace, corpus, UNTRAINED)
    filters = Filters(UNTRAINED, Subset.ALL, Spans.LABELLED)
    cases = start_analysis(BO, CorpusLookups(workspace, corpus, None), filters).cases()
    assert list(cases.mentions["right"]) == [True, False]


@pytest.mark.slow
def test_the_report_scores_the_untrained_model(corpus, cli, tmp_path):
    chapters = cli("corpus", "report", "c", "--out", tmp_path / "r.html", "--json").json["chapters"]
    assert chapters[:3] == ["Causes", "Slices", "Confidence"]
    assert "The model is untrained" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_judge_learns_a_vocabulary_s_own_word_swaps(cli, file, tmp_path, write_invented):
    cli("vocab", "import", write_invented(tmp_path, 320), "--name", "v")
    pairs = "zorblat kidney pain\tzorblat renal ache\nzorblat kidney pain\tzorblat kidney tumor\n"
    out = tmp_path / "scored.tsv"
    cli("synonyms", "score", file("p.tsv", f"term1\tterm2\n{pairs}"), "--vocab", "v", "--out", out)
    assert [row.split("\t")[3] for row in out.read_text().splitlines()[1:]] == ["1", "0"]
    assert cli("model", "list", "--json").json == []
