"""Queues of terms: their names, their rankings, and who may see what in them."""

import pytest

from core.curation.teams import Person, TeamRole
from db import jobs
from tests.support.inputs import ADA
from workflows.curation.views.term_messages import TermRequest
from workflows.curation.views.term_replies import term_reply
from workflows.synonymy import term_queues
from workflows.synonymy.reranking import keep_ranked
from workflows.vocabularies.vocabularies import get_vocabulary

TABLE = """id\tname\tsynonyms
D000001\tKidney Failure\tRenal Failure
D000002\tHeart Failure\tCardiac Failure
"""
KIDNEY, HEART = "MESH:D000001", "MESH:D000002"
BOB = Person("bob", TeamRole.CURATOR)


@pytest.fixture(autouse=True)
def vocabulary(workspace, cli, file):
    cli("vocab", "import", file("v.tsv", TABLE), "--name", "v")
    return get_vocabulary(workspace, "v")


@pytest.fixture
def queue(cli, file):
    def fill(*terms, name="terms.txt"):
        return cli("synonyms", "queue", file(name, "\n".join(terms)), "--vocab", "v").out

    return fill


def queues(workspace):
    return {
        queue.name: sorted(term for _, term, _ in term_queues.listed_terms(workspace, queue))
        for queue in term_queues.list_term_lists(workspace, get_vocabulary(workspace, "v"))
    }


def screen(workspace, person=ADA, **view):
    return term_reply(workspace, "v", person, TermRequest(view=view)).model_dump()


def offered(reply):
    return {t["term"]: [offer["concept"] for offer in t["candidates"]] for t in reply["terms"]}


def test_a_namesake_leaves_the_earlier_queue_alone(workspace, queue, cli, file):
    queue("weak pump", "broken toe")
    assert "The queue terms.txt (2) has 1 term" in queue("sore throat")
    queue("Sore throat")
    queue("dry eye", name="other")
    cli("vocab", "import", file("o.tsv", "id\tname\nO:1\tcold\n"), "--name", "other")
    cli("synonyms", "align", "other", "--vocab", "v")
    assert queues(workspace) == {
        "terms.txt": ["broken toe", "weak pump"],
        "terms.txt (2)": ["Sore throat"],
        "other": ["dry eye"],
        "other (2)": ["cold"],
    }


@pytest.mark.slow
def test_an_outdated_ranking_is_withheld_and_made_again_once(
    workspace, queue, cli, file, wait_until
):
    queue("renal failures", "broken toes")
    assert screen(workspace)["list"]["items"][0]["term"] == "renal failures"
    release = "id\tname\nX:1\tBroken toe\nX:2\tLiver failure\n"
    cli("vocab", "import", file("v.tsv", release), "--name", "v")
    vocabulary = get_vocabulary(workspace, "v")
    (read_before,) = term_queues.list_term_lists(workspace, vocabulary)
    outdated = screen(workspace)
    assert offered(outdated) == {"renal failures": [], "broken toes": []}
    assert [row["note"] for row in outdated["list"]["items"]] == ["", ""]

    wait_until(lambda: not screen(workspace)["list"]["outdated"])
    fresh = screen(workspace)
    assert [row["term"] for row in fresh["list"]["items"]] == ["broken toes", "renal failures"]
    assert offered(fresh)["broken toes"][0] == "X:1"
    wait_until(lambda: not workspace.database.query(jobs.open_jobs))
    keep_ranked(workspace, ADA, vocabulary, read_before)
    with workspace.database.read() as connection:
        assert [job.title for job in jobs.recent(connection, 9)] == ["Rank terms.txt again"]


def test_an_undone_rejection_is_back_in_its_place(workspace, queue, save_verdict):
    rejection = save_verdict(workspace, "different", "renal failures", KIDNEY)
    queue("renal failures")
    assert offered(screen(workspace)) == {"renal failures": [HEART]}
    save_verdict(workspace, "undo", item=rejection)
    assert offered(screen(workspace)) == {"renal failures": [KIDNEY, HEART]}


def test_undo_after_a_reload_means_the_last_verdict_even_if_it_was_overruled(
    workspace, save_verdict
):
    save_verdict(workspace, "unsure", "broken toe")
    save_verdict(workspace, "same", "weak pump", HEART)
    last = screen(workspace)["undoable"]
    save_verdict(workspace, "new", "weak pump", person=BOB, seenVerdicts=[last["action"]])
    assert screen(workspace)["undoable"] == last


@pytest.mark.parametrize("options", [["--blind"], ["--blind", "--hide-predictions"]])
def test_an_annotator_gets_no_links_from_blind_documents(workspace, cli, corpus_file, options):
    texts = {"1": "[Weak pump|D000002], [bad filter|D000001].", "2": "A [weak pump|D000002]."}
    cli("corpus", "import", corpus_file(texts), "--name", "c")
    for name in ("bob", "eve"):
        cli("team", "add", name)

    def seen_by(person):
        terms = screen(workspace, person, queue="mentions")["terms"]
        return [
            (t["term"].lower(), t["candidates"][0]["links"], [place[1] for place in t["places"]])
            for t in terms
        ]

    everything = seen_by(ADA)
    assert seen_by(BOB) == everything == [("weak pump", 2, ["1", "2"]), ("bad filter", 1, ["1"])]
    cli("team", "assign", "c", "--to", "bob", "--to", "eve", "--document", "1", *options)
    assert seen_by(BOB) == [("weak pump", 1, ["2"])]
    assert seen_by(ADA) == everything
