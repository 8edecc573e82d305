import csv
import io
import re

import pytest

from core.analysis.intervals import headline
from core.dashboards.markup import table_html
from db.jobs import JobState
from tests.support.inputs import ADA, SAMPLE
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import last_action, undo_action
from workflows.evaluation.awaited import error_analysis_job
from workflows.evaluation.error_analysis import ErrorView, default_baseline
from workflows.evaluation.error_cache import analyse
from workflows.evaluation.jobs import WriteReportJob
from workflows.evaluation.report_request import ReportRequest
from workflows.evaluation.subsets import Spans, Subset
from workflows.jobs.queue import cancel_job, ensure_analysis, open_jobs, recent_jobs, start_job
from workflows.models.models import UNTRAINED, get_model, list_models
from workflows.synonymy.errors import score_held_out_pairs, synonymy_dashboard
from workflows.training.jobs import TrainLinkerJob
from workflows.vocabularies.vocabularies import get_vocabulary

HOSTILE = "=2+<img src=x>*a*"


def board_of(asked, view):
    return asked.dashboard(view, asked.cases())


def sections(board):
    return {section.title: section for row in board.rows for section in row}


def behind(board, key):
    listing = board.drills[key].listing()
    table = listing.table(0, listing.length)
    return list(csv.DictReader(io.StringIO(table.csv().decode("utf-8-sig"))))


def times(rows):
    return sum(int(row["Times"]) for row in rows)


def test_the_headline_agrees_with_the_evaluate_command(sample, cli, tmp_path, analysis_of):
    gold, linked = SAMPLE / "test.bioc.xml", tmp_path / "linked.xml"
    cli("link", gold, "--corpus", "sample", "--out", linked)
    names = [
        word for row in cli("vocab", "list", "--json").json for word in ("--vocab", row["name"])
    ]
    expected = cli("evaluate", gold, linked, *names, "--json").json
    scores = headline(analysis_of(sample, subset=Subset.TEST).cases().document_counts)
    assert scores.pop("Accuracy").value == pytest.approx(expected["accuracy"])
    for name, estimate in scores.items():
        kind, metric = name.lower().split()
        assert estimate.value == pytest.approx(expected[kind][metric])
        assert estimate.low <= estimate.value <= estimate.high


@pytest.mark.slow
@pytest.mark.parametrize("view", [ErrorView.CAUSES, ErrorView.SLICES, ErrorView.CONFIDENCE])
def test_every_figure_opens_the_mentions_that_it_counts(sample, view, analysis_of):
    analyse(sample, get_corpus(sample, "sample"), get_model(sample, 1))
    board = board_of(analysis_of(sample), view)
    checked = 0
    for section in sections(board).values():
        for trace in section.chart.data if section.chart else ():
            for key in trace.customdata or ():
                assert behind(board, key)
                checked += 1
        for row in section.table.rows if section.table else ():
            for name, cell in zip(section.table.header, row, strict=True):
                if cell.opens and name in ("Errors", "Mentions", "Not given", "Wrongly given"):
                    assert times(behind(board, cell.opens)) == cell.value
    assert checked >= 3


def test_scores_follow_decisions_and_undo(sample, errors_of, analysis_of, save):
    before = errors_of(analysis_of(sample))
    wrong = before[before["predicted"].str.fullmatch(r"\S+")].iloc[0]
    save(sample, "choose", int(wrong["mention"]), link=[wrong["predicted"]])
    assert set(errors_of(analysis_of(sample))["mention"]) == set(before["mention"]) - {
        wrong["mention"]
    }
    undo_action(sample, ADA, last_action(sample, ADA, get_corpus(sample, "sample")))
    assert set(errors_of(analysis_of(sample))["mention"]) == set(before["mention"])


def test_added_moved_and_offered_mentions_are_scored(
    workspace, cli, file, corpus_file, analysis_of, errors_of, save, store_found, stored_mentions
):
    names = file("v.tsv", "id\tname\nX:1\tFever\nX:2\tRash\nX:3\tItch\n")
    cli("vocab", "import", names, "--name", "v", "--type", "Disease")
    cli("corpus", "import", corpus_file({"1": "Fever, rash, itch, itch."}), "--name", "c")
    store_found(workspace, {"1": "[Fever], rash, itch, itch."})
    cli("corpus", "predict", "c")
    (fever,) = stored_mentions(workspace, "1", "c")
    save(workspace, "reshape", fever.id, corpus="c", type="Disease", fragments=[[7, 11]])
    save(workspace, "add", "1", corpus="c", type="Disease", fragments=[[13, 17]])
    for mention in stored_mentions(workspace, "1", "c"):
        save(workspace, "choose", mention.id, corpus="c", link=["X:1"])
    errors = errors_of(analysis_of(workspace, "c", UNTRAINED.id))
    assert sorted(errors["predicted"]) == ["X:2", "X:3", "X:3"]


@pytest.mark.slow
def test_slow_analysis_runs_once_and_beside_training(sample, analysis_of, wait_until):
    corpus, asked = get_corpus(sample, "sample"), analysis_of(sample, spans=Spans.DETECTED)
    assert (asked.cases(), asked.unfinished) == (None, {1})
    with sample.lock("training"):
        training = start_job(sample, ADA, TrainLinkerJob(corpora=["sample"]))
        job = ensure_analysis(sample, ADA, error_analysis_job(sample, corpus, {1}, Subset.ALL))
        wait_until(lambda: [job.id for job in open_jobs(sample)] == [training])
        cancel_job(sample, ADA, training)
        wait_until(lambda: not open_jobs(sample))
    assert recent_jobs(sample)[0].state is JobState.SUCCEEDED
    assert (
        ensure_analysis(sample, ADA, error_analysis_job(sample, corpus, {1}, Subset.ALL)).id
        == job.id
    )
    for spans in Spans:
        asked = analysis_of(sample, spans=spans)
        asked.allowance = 0
        assert len(asked.cases().mentions)
        assert not asked.unfinished
    trained_on = {e.id for e in asked.lookups.entries.values() if Subset.TRAIN.has(e)}
    held_out = {e.id for e in asked.lookups.entries.values() if Subset.HELD_OUT.has(e)}
    assert set(asked.cases().mentions["document"]) & trained_on <= held_out


def test_a_damaged_analysis_is_made_again(sample, errors_of, analysis_of):
    analyse(sample, get_corpus(sample, "sample"), get_model(sample, 1))
    expected = len(errors_of(analysis_of(sample)))
    for path in sample.root.glob("cache/analysis/*/*.zip"):
        path.write_bytes(path.read_bytes()[:300])
    sample.caches.clear()
    assert len(errors_of(analysis_of(sample))) == expected > 0


@pytest.fixture
def two_systems(workspace, cli, corpus_file, analysis_of):
    def texts(wrong):
        return {
            str(n): f"Case {n}: [{HOSTILE}|X:{9 if n in wrong else 1}] and [rash|X:2]."
            for n in range(12)
        }

    cli("corpus", "import", corpus_file(texts(())), "--name", "c", "--split", "test")
    for wrong in (range(10), (0, 11)):
        cli("model", "import", corpus_file(texts(wrong), "system.xml"), "--corpus", "c")
    return analysis_of(workspace, "c", 2, baseline=get_model(workspace, 1))


def test_two_models_show_what_was_fixed_and_broken(two_systems):
    board = board_of(two_systems, ErrorView.COMPARE)
    top = sections(board)["v2 against v1"]
    tiles = {tile.label: tile for tile in top.tiles}
    assert [tiles[label].value for label in ("Fixed", "Broke", "Wrong in both")] == ["9", "1", "1"]
    assert "really differ (χ² = 4.9, p = 0.021)" in top.verdict
    (broken,) = behind(board, tiles["Broke"].opens)
    assert (broken["Document"], broken["v2"][:3], broken["v1"][:3]) == ("11", "X:9", "X:1")


def test_users_text_stays_text(two_systems, cli, tmp_path):
    board = board_of(two_systems, ErrorView.CAUSES)
    assert {row["Mention"] for row in behind(board, "errors")} == {f"'{HOSTILE}"}
    assert "<img" not in table_html(board.drills["errors"].listing().table(0, 5))
    cli("corpus", "report", "c", "--out", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page
    assert "<img src=x" not in page


def test_versions_are_set_against_their_decisions(sample, cli, analysis_of, errors_of, save):
    assert (
        "two trained versions"
        in board_of(analysis_of(sample), ErrorView.VERSIONS).rows[0][0].verdict
    )
    for error in errors_of(analysis_of(sample, subset=Subset.TRAIN)).head(3).itertuples():
        save(sample, "keep", error.mention)
    cli("train", "linker", "--corpus", "sample")
    accuracy, _ = sections(board_of(analysis_of(sample), ErrorView.VERSIONS))[
        "Did curating help?"
    ].chart.data
    assert (accuracy.x, accuracy.text) == ((0, 3), ("v1", "v2"))
    rows = analysis_of(sample, version=2).cases().mentions
    assert accuracy.y[1] == pytest.approx(rows["right"].mean())


def test_the_test_split_has_no_say_in_the_threshold(workspace, cli, corpus_file, analysis_of):
    path = corpus_file({str(n): f"Case {n} of [rash|X:1]." for n in range(200)})
    cli("corpus", "import", path, "--name", "c", "--split", "test")
    confident = path.read_text().replace("<infon", '<infon key="confidence">0.9</infon><infon')
    path.write_text(confident)
    cli("model", "import", path, "--corpus", "c")
    asked = analysis_of(workspace, "c")
    assert set(asked.cases().mentions["confidence"]) == {0.9}
    assert asked.threshold()[0] is None


def test_a_synonymy_model_s_false_pairs_are_listed_by_kind(
    workspace, cli, file, tmp_path, write_invented
):
    header, *rows = write_invented(tmp_path, 190).read_text().splitlines()
    # Nothing teaches these aliases, so the judge has some synonyms to miss.
    aliased = (f"{row}|alias {n * 7919}" for n, row in enumerate(rows))
    cli("vocab", "import", file("v.tsv", "\n".join((header, *aliased))), "--name", "v")
    vocabulary = get_vocabulary(workspace, "v")
    assert synonymy_dashboard(workspace, ADA, vocabulary, None, None) is None
    score_held_out_pairs(workspace, vocabulary, None)
    board = synonymy_dashboard(workspace, ADA, vocabulary, None, None)
    by_title = sections(board)
    missed = behind(board, by_title["Missed synonyms"].table.rows[0][-1].opens)
    assert {row["Truth"] for row in missed} == {"Synonyms"}
    assert [float(e["Score"]) for e in missed] == sorted(float(e["Score"]) for e in missed)
    recall, pairs = by_title["Scores"].tiles[1], by_title["Scores"].tiles[3]
    synonyms = int(pairs.note.split()[0])
    assert recall.value == f"{1 - len(missed) / synonyms:.1%}"
    bins = by_title["By lexical similarity"].table.rows
    assert sum(row[2].value for row in bins) == synonyms


def test_the_report_of_a_corpus_without_a_model_has_its_audit(
    workspace, cli, corpus_file, tmp_path
):
    cli("corpus", "import", corpus_file({"1": "[Fever and rash|X:1,X:2]"}), "--name", "c")
    out = tmp_path / "report.html"
    assert len(cli("corpus", "report", "c", "--out", out, "--json").json["chapters"]) == 2
    page = out.read_text(encoding="utf-8")
    assert "No vocabulary or model serves" in page
    assert "An unlabeled composite" in page
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=", page.partition("<script>")[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "a.pdf"), "name it a.html"),
        (("--out", "nowhere/a.html"), "doesn't exist"),
        (("--out", "a.html", "--model", "v7"), "v7 hasn't predicted sample; choose from v1"),
        (("--out", "a.html", "--type", "Gene"), "choose from Chemical, Disease"),
        (("--out", "a.html", "--split", "dev"), "no dev documents"),
    ],
)
def test_a_report_that_cannot_be_written_says_why(sample, cli, options, message):
    assert message in cli("corpus", "report", "sample", *options, fails=True).err


def test_a_baseline_for_a_corpus_without_a_model_is_refused(workspace, cli, corpus_file):
    cli("corpus", "import", corpus_file({"1": "[Fever|X:1]"}), "--name", "c")
    ran = cli("corpus", "report", "c", "--out", "a.html", "--against", "v1", fails=True)
    assert "v1 hasn't predicted c; train a model first" in ran.err


def test_the_default_baseline_is_the_last_version_of_the_same_kind(sample, cli):
    cli("model", "import", SAMPLE / "test.bioc.xml", "--corpus", "sample")
    cli("train", "linker", "--corpus", "sample")
    assert default_baseline(list_models(sample), get_model(sample, 3)).id == 1


def test_a_queued_report_keeps_its_baseline_under_the_released_key():
    arguments = WriteReportJob(corpora=["c"], asked=ReportRequest(1, 2)).to_arguments()
    assert arguments["asked"]["rival"] == 2
    assert WriteReportJob.from_arguments(arguments).asked.baseline == 2
