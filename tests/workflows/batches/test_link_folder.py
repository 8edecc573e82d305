"""`curalink link` from a folder into a folder."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import zipfile

import pytest

from cli.main import run
from tests.support.inputs import ADA, SAMPLE
from workflows.batches.output_folder import claimed_folder
from workflows.corpora.corpora import get_corpus
from workflows.models.models import deactivate_model

WITH_SAMPLE = ("--corpus", "sample")


@pytest.fixture
def inputs(tmp_path, write_copies):
    write_copies(tmp_path / "in" / "a.xml", 2)
    write_copies(tmp_path / "in" / "2024" / "b.pubtator", 3, first=2)
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def link(sample, cli, inputs, out):
    """A function that links the folder, and counts the files that were linked and skipped."""

    def counts(*options, model=WITH_SAMPLE):
        report = cli("link", inputs, *model, "--out", out, "--json", *options).json
        return report["linked"], report["skipped"]

    return counts


def test_each_file_gets_the_output_that_it_gets_alone(sample, cli, inputs, out, outputs):
    (inputs / "c.xml.gz").write_bytes(gzip.compress((SAMPLE / "test.bioc.xml").read_bytes()))
    (inputs / "c.xml.gz.md5").write_text("MD5(c.xml.gz)= 0123456789abcdef")
    (inputs / "README.txt").write_text("These are our articles.")
    (inputs / "A.txt").write_text("It caused anemia.")
    (inputs / "A.ann").write_text("T1\tDisease 10 16\tanemia\n")
    with zipfile.ZipFile(inputs / "d.zip", "w") as archive:
        archive.write(inputs / "a.xml", "inner.xml")
    report = cli("link", inputs, *WITH_SAMPLE, "--out", out, "--json").json
    written = outputs(out)
    assert json.loads(written.pop("A.txt.jsonl"))["spans"][0]["names"] == ["Anemia"]
    sources = {"a.xml": "a.xml", "2024/b": "2024/b.pubtator", "c": "c.xml.gz", "d": "d.zip"}
    assert written == {
        f"{name}.jsonl": cli("link", inputs / source, *WITH_SAMPLE, "--out", "-").out.encode()
        for name, source in sources.items()
    }
    assert (report["documents"], report["linked"]) == (14, 5)
    assert report["left_out"] == ["README.txt", "c.xml.gz.md5"]


def test_another_format_is_linked_beside_the_first(link, out, outputs, read_documents):
    for name in ("xml", "zip", "pubtator"):
        assert link("--format", name) == (2, 0)
        assert [document.id for document in read_documents(out / f"a.{name}")] == ["0", "1"]
    assert link("--format", "xml") == (0, 2)


def test_only_a_whole_output_of_the_same_input_is_skipped(link, inputs, out, outputs, write_copies):
    assert link() == (2, 0)
    whole, output = outputs(out), out / "a.jsonl"
    os.utime(inputs / "a.xml", (0, 0))
    assert link() == (0, 2)
    for damage in (
        lambda: output.write_bytes(whole["a.jsonl"].splitlines(keepends=True)[0]),
        output.unlink,
        lambda: (out / ".curalink" / "records" / "a.jsonl").write_text("{"),
    ):
        damage()
        assert (link(), outputs(out)) == ((1, 1), whole)
    write_copies(inputs / "a.xml", 2, first=7)
    os.utime(inputs / "a.xml", (0, 0))
    assert link() == (1, 1)
    assert output.read_text(encoding="utf-8").startswith('{"id": "7"')


def test_a_namesake_in_another_folder_replaces_no_output(
    link, out, outputs, write_copies, tmp_path
):
    link()
    before, other = outputs(out), write_copies(tmp_path / "other" / "a.xml", 1, first=50).parent
    assert run(["link", str(other), *WITH_SAMPLE, "--out", str(out)]) == 1
    assert outputs(out) == before


def test_other_options_decisions_vocabularies_or_models_link_again(
    sample, link, cli, file, save, stored_mentions, sample_pack
):
    mention = stored_mentions(sample, "S01")[0]
    vocabulary = file("v.tsv", (SAMPLE / "diseases.tsv").read_text("utf-8") + "X:1\tgout\t\t\t\n")
    link()
    for change in (
        lambda: save(sample, "no_concept", mention.id),
        lambda: cli("vocab", "import", vocabulary, "--name", "sample-diseases"),
        lambda: deactivate_model(sample, ADA, get_corpus(sample, "sample")),
    ):
        change()
        assert (link(), link()) == ((2, 0), (0, 2))
    assert link("--detect") == link("--detect", "--type", "Disease") == (2, 0)
    assert link(model=("--model", sample_pack)) == (2, 0)
    assert link(model=("--model", shutil.copy(sample_pack, vocabulary.parent))) == (0, 2)


def test_bad_files_are_reported_and_cost_no_other(sample, inputs, out, outputs, capsys):
    whole = (inputs / "a.xml").read_bytes()
    (inputs / "0-cut.xml.gz").write_bytes(gzip.compress(whole)[:-200])
    (inputs / "1-page.xml").write_text("<html>Not found</html>")
    (inputs / "2-gone.xml").symlink_to("nowhere")
    command = ["link", str(inputs), *WITH_SAMPLE, "--out", str(out), "--json"]
    assert run([*command, "--processes", "2"]) == 1
    printed = capsys.readouterr()
    failed = [failure["file"] for failure in json.loads(printed.out)["failed"]]
    assert failed == ["0-cut.xml.gz", "1-page.xml", "2-gone.xml"]
    assert "Failed: 1-page.xml, line 1: this is a web page" in printed.err
    assert outputs(out).keys() == {"a.jsonl", "2024/b.jsonl"}
    for name in failed:
        (inputs / name).unlink()
        (inputs / name).write_bytes(whole)
    assert run(command) == 0
    assert json.loads(capsys.readouterr().out)["skipped"] == 2


def test_a_warning_that_many_files_share_is_given_once(sample, cli, inputs, out):
    for number in range(3):
        (inputs / "2024" / f"t{number}.csv").write_text("id,text\n1,gout\n" + "2,\n" * 2)
    ran = cli("link", inputs, *WITH_SAMPLE, "--out", out, "--format", "json", "--json")
    assert [line for line in ran.json["warnings"] if "rows" in line] == [
        "2024/t0.csv, line 3: left out 2 rows without a text, the first here. "
        "The same in 2 more files."
    ]


def test_what_would_fail_for_every_file_stops_the_run(sample, cli, inputs, out):
    command = ("link", inputs, *WITH_SAMPLE, "--out", out)
    assert "finding Gene" in cli(*command, "--detect", "--type", "Gene", fails=True).err
    next(sample.models.glob("*/memory.json")).write_text("{")
    assert "are damaged" in cli(*command, fails=True).err


def test_outputs_are_kept_apart_from_inputs_and_other_runs(sample, cli, inputs, out):
    command = ("link", inputs, *WITH_SAMPLE, "--json", "--out")
    assert "among the inputs" in cli(*command, inputs, "--format", "xml", fails=True).err
    assert "of the workspace" in cli(*command, sample.models, fails=True).err
    with claimed_folder(out):
        assert "Another run" in cli(*command, out, fails=True).err
    (out / "a.jsonl").write_text("precious")
    assert "no earlier run wrote" in cli(*command, out, fails=True).err
    assert cli(*command, inputs / "linked").json["linked"] == 2
    (inputs / "a.xml").unlink()
    again = cli(*command, inputs / "linked").json
    assert (again["linked"], again["skipped"]) == (0, 1)
    assert any(line.startswith("Kept 1 output of earlier runs") for line in again["warnings"])


@pytest.mark.slow
def test_a_killed_run_is_resumed(
    sample, cli, start, stop_midway, write_copies, outputs, tmp_path, out
):
    for number in range(4):
        write_copies(tmp_path / "many" / f"{number}.xml", 24, first=24 * number)
    command = ("link", tmp_path / "many", *WITH_SAMPLE, "--json", "--out")
    process = start("curalink", *command, out)
    stop_midway(process, out)
    process.kill()
    process.wait()
    done = outputs(out)
    assert list(out.rglob("output"))
    resumed = cli(*command, out).json
    plain = cli(*command, tmp_path / "plain").json
    assert 0 < resumed["skipped"] == len(done) < 4
    assert (outputs(out), resumed["mentions"]) == (outputs(tmp_path / "plain"), plain["mentions"])
    assert not (out / ".curalink" / "drafts").exists()


@pytest.mark.slow
def test_ctrl_c_ends_the_processes_inside_their_files(
    sample, start, wait_until, is_gone, write_copies, outputs, tmp_path, out
):
    given = write_copies(tmp_path / "many" / "long.pubtator", 24)
    given.write_bytes(given.read_bytes() * 4000)
    command = ("link", given.parent, *WITH_SAMPLE, "--out", out, "--processes", 2)
    process = start("curalink", *command, stderr=subprocess.PIPE)
    wait_until(lambda: list(out.rglob("output")))
    children = process.children()
    process.send_signal(signal.SIGINT)
    assert process.wait(90) == 130
    assert b"Traceback" not in process.stderr.read()
    assert (list(outputs(out)), list(out.rglob("output"))) == ([], [])
    wait_until(lambda: all(map(is_gone, children)))
