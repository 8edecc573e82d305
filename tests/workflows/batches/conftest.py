import signal
import subprocess
import sys
from dataclasses import replace
from itertools import cycle

import psutil
import pytest

from core.corpus.documents import Collection
from core.formats.corpora.corpus_files import write_corpus_file
from tests.support.inputs import ROOT, SAMPLE


@pytest.fixture
def write_copies(read_documents):
    """A function that writes the sample's documents again and again, numbered from `first`."""
    documents = read_documents(SAMPLE / "train.bioc.xml")

    def write(path, count, first=0):
        path.parent.mkdir(parents=True, exist_ok=True)
        numbered = zip(range(first, first + count), cycle(documents))
        write_corpus_file(path, Collection(), (replace(d, id=str(n)) for n, d in numbered))
        return path

    return write


@pytest.fixture
def start():
    """A function that starts a Python module as a command, which ends with the test."""
    started = []

    def run(module, *arguments, **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        # A shell has its background commands ignore Ctrl-C, and children would inherit that.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(psutil.Popen(command, cwd=ROOT, **{"stdin": subprocess.DEVNULL} | options))
        signal.signal(signal.SIGINT, earlier)
        return started[-1]

    yield run
    for process in started:
        if process.poll() is None:
            process.kill()
        process.wait()


@pytest.fixture
def outputs():
    """A function that reads a folder's outputs, by name."""

    def read(folder):
        files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
        shown = {name: path for name, path in files.items() if not name.startswith(".")}
        return {name: path.read_bytes() for name, path in shown.items() if path.is_file()}

    return read


@pytest.fixture
def stop_midway(wait_until):
    """A function that suspends a process while it writes a draft, once some output is whole."""

    def is_caught(process, folder):
        process.suspend()
        if any(folder.glob("*.jsonl")) and any(
            file.path.endswith("output") and file.mode == "w" for file in process.open_files()
        ):
            return True
        process.resume()
        return False

    return lambda process, folder: wait_until(lambda: is_caught(process, folder))
