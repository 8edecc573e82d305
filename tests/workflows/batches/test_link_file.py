"""`curalink link` into one output: files, pipes, processes and packs."""

import gzip
import io
import json
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count

import pytest

from core.formats.corpora.corpus_files import CorpusFile
from tests.support.inputs import SAMPLE

TEST = SAMPLE / "test.bioc.xml"
WITH_SAMPLE = ("--corpus", "sample")


@pytest.fixture
def pipe_in(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("core.corpus.batches._DOCUMENTS_READ_AHEAD", 4)


def test_stdout_has_json_lines_with_names_and_confidences_and_no_more(sample, cli, pipe_in):
    pipe_in("Sjögren's patients got cisplatin, and anemia.".encode())
    ran = cli("link", "-", *WITH_SAMPLE, "--detect", "--out", "-")
    (record,) = map(json.loads, ran.out.splitlines())
    spans = {record["text"][span["start"] : span["end"]]: span for span in record["spans"]}
    assert (spans["anemia"]["ids"], spans["anemia"]["names"]) == (["MESH:D000740"], ["Anemia"])
    assert spans["cisplatin"]["names"] == ["Cisplatin"]
    assert all(0.5 < span["confidence"] <= 1 for span in spans.values())
    assert ran.err == f"Linked {len(spans)} mentions in 1 document (v1).\n"


@pytest.mark.parametrize("extension", ["xml", "json", "pubtator", "jsonl", "conll"])
def test_a_filter_writes_what_a_file_gets(sample, cli, pipe_in, tmp_path, extension):
    out = tmp_path / f"out.{extension}"
    cli("link", TEST, *WITH_SAMPLE, "--out", out)
    pipe_in(gzip.compress(TEST.read_bytes()))
    piped = cli("link", "-", *WITH_SAMPLE, "--out", "-", "--format", extension)
    assert piped.out == out.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["out.xml", "out.json"])
def test_a_header_that_follows_the_documents_is_kept(sample, cli, file, tmp_path, name):
    documents = [{"id": "1", "passages": [{"offset": 0, "text": "anemia"}]}]
    header = {"source": "lab", "date": "2001", "key": "k", "infons": {"a": "b"}}
    given = file("in.json", json.dumps({"documents": documents} | header))
    cli("link", given, *WITH_SAMPLE, "--out", tmp_path / name)
    written = CorpusFile(tmp_path / name)
    assert [document.id for document in written.documents()] == ["1"]
    assert {key: getattr(written.collection, key) for key in header} == header


def test_a_file_that_breaks_late_leaves_the_old_output(sample, cli, write_copies, tmp_path):
    given = write_copies(tmp_path / "data" / "in.xml", 24)
    given.write_bytes(given.read_bytes()[:-2000])
    for name in ("out.jsonl", "out.xml"):
        (out := given.with_name(name)).write_text("precious")
        assert "in.xml, line" in cli("link", given, *WITH_SAMPLE, "--out", out, fails=True).err
        assert out.read_text() == "precious"
    assert len(list(given.parent.iterdir())) == 3


def test_processes_write_what_one_does(sample, cli, write_copies, tmp_path):
    command = ("link", write_copies(tmp_path / "in.xml", 30), *WITH_SAMPLE, "--json", "--out")
    alone = cli(*command, tmp_path / "1.jsonl")
    assert cli(*command, tmp_path / "2.jsonl", "--processes", 2).json == alone.json
    assert alone.json["documents"] == 30
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


def test_an_endless_pipe_is_answered_and_a_closed_one_ends_quietly(sample, start):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = start("curalink", "link", "-", *WITH_SAMPLE, "--out", "-", bufsize=0, **pipes)

    def feed():
        with suppress(OSError):
            for number in count():
                record = {"id": number, "text": "anemia " * 30, "spans": [[0, 6, "Disease"]]}
                process.stdin.write(json.dumps(record).encode() + b"\n")

    threading.Thread(target=feed, daemon=True).start()
    assert json.loads(process.stdout.readline())["spans"][0]["names"] == ["Anemia"]
    process.stdout.close()
    assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_a_pack_links_as_its_corpus_does_without_a_workspace(sample, sample_pack, cli, tmp_path):
    command = ("link", TEST, "--detect", "--out", "-")
    packed = cli(*command, "--model", sample_pack, "--workspace", tmp_path / "none")
    assert packed.out == cli(*command, *WITH_SAMPLE).out
    assert not (tmp_path / "none").exists()


def test_a_log_gets_lines_of_progress(sample, cli, write_copies, tmp_path, monkeypatch):
    monkeypatch.setattr("cli.common._SECONDS_A_LINE", -1)
    given = write_copies(tmp_path / "in.pubtator", 6)
    ran = cli("link", given, *WITH_SAMPLE, "--out", tmp_path / "out.jsonl")
    assert "in.pubtator: 4 documents linked (" in ran.err
    assert "in.pubtator: 6 documents linked (100%)" in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TEST, "--out", "a.xml"), "either --corpus or --model"),
        ((TEST, *WITH_SAMPLE, "--model", "p", "--out", "a.xml"), "either --corpus or --model"),
        ((TEST, *WITH_SAMPLE, "--out", "-", "--json"), "leave out --json"),
        ((TEST, *WITH_SAMPLE, "--out", "-", "--format", "zip"), "needs a file"),
        ((TEST, *WITH_SAMPLE, "--out", "-", "--format", "pdf"), "no format 'pdf'"),
        ((TEST, *WITH_SAMPLE, "--out", "a.xml", "--format", "json"), "another format"),
        ((TEST, *WITH_SAMPLE, "--out", "linked/"), "is a folder"),
        ((SAMPLE, *WITH_SAMPLE, "--out", ""), "--out is empty"),
        ((SAMPLE, *WITH_SAMPLE, "--out", "linked.xm"), "names no format"),
        (("missing", *WITH_SAMPLE, "--out", "linked"), "missing doesn't exist"),
        ((SAMPLE, *WITH_SAMPLE, "--out", "o", "--scheduler-file", "s.json"), "with --model"),
    ],
)
def test_options_that_do_not_fit_are_refused(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli("link", *arguments, fails=True).err
    assert list(tmp_path.iterdir()) == []
