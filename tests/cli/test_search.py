"""`corpus search`, `rename-type` and `merge-concepts`."""

import pytest

SEARCH = ("corpus", "search", "c")


@pytest.fixture(autouse=True)
def corpus(workspace, cli, corpus_file):
    texts = {"1": "[Gout|X:1] and [fits|X:2].", "2": "=gout and [pain|X:3]."}
    cli("corpus", "import", corpus_file(texts), "--name", "c")


def test_hits_are_printed_or_written_as_a_table(cli, tmp_path):
    assert "2 hits in 2 documents: 1 imported, 1 unmarked." in cli(*SEARCH, "gout").out
    (hit,) = cli(*SEARCH, "--concept", "x:2", "--json").json["hits"]
    assert (hit["document"], hit["before"], hit["ids"]) == ("1", "Gout and ", ["X:2"])
    cli(*SEARCH, "gout", "--out", tmp_path / "hits.csv")
    last = (tmp_path / "hits.csv").read_text(encoding="utf-8").splitlines()[-1]
    assert last == "2,train,1,5,'=,gout, and pain.,,,,,unmarked,,"
    assert "Say what to search for" in cli(*SEARCH, fails=True).err


def test_a_change_is_previewed_and_needs_a_yes(cli):
    marking = (*SEARCH, "gout", "--mark", "Disease", "--link", "X:1")
    assert "Add --yes" in cli(*marking, fails=True).err
    assert cli(*marking, "--dry-run", "--json").json["action"] is None
    assert "Left out (1): The words are a mention already." in cli(*marking, "--yes").out
    merged = cli("corpus", "merge-concepts", "c", "X:1", "X:2", "--yes", "--json").json
    assert [row["text"] for row in merged["changed"]] == ["Gout", "gout"]
    cli("corpus", "rename-type", "c", "Disease", "Illness", "--yes")
    assert cli(*SEARCH, "--type", "Illness", "--concept", "X:2", "--json").json["total"] == 3
    assert cli("corpus", "undo", "c").out == "Undid: Renamed the type Disease to Illness.\n"
