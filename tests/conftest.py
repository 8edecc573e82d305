import gc
import json
import os
import re
import shutil
import site
import string
import subprocess
import sys
import venv
from dataclasses import dataclass
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from hypothesis import settings

from cli.main import run
from core.corpus.documents import Collection
from core.formats.corpora.corpus_files import write_corpus_file
from core.nen.settings import MINILM
from core.openmp import make_openmp_safe
from db.postgresql.address import Address
from tests.support.browsers import BROWSERS
from tests.support.engines import ENGINES
from tests.support.helpers.postgresql import find_programs, temporary_cluster
from tests.support.helpers.windows import OWN_PROCESS, refusing_files_in_use
from tests.support.inputs import ADA, SAMPLE, marked_up
from tools.testbed.app_server import NO_CHROMIUM, find_chromium
from tools.testbed.public_data import DATA
from workflows.corpora.sample import load_sample
from workflows.maintenance.move_to_postgresql import move_to_server
from workflows.models.models import get_model
from workflows.packs.export import export_pack, plan_pack
from workflows.workspace.database_link import SQLITE_FILE
from workflows.workspace.workspace import Workspace

pytest_plugins = ["tests.support.fixtures"]

_SLOW_FIXTURES = {"data", "installed", "minilm", "postgresql", "tiny_encoder"}

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
# As in the `curalink` command. With torch loaded, each full collection takes long.
gc.set_threshold(100_000, 20, 20)
make_openmp_safe()


def pytest_addoption(parser):
    parser.addoption(
        "--engine", choices=ENGINES, default="sqlite", help="The database of the tests' workspaces."
    )
    parser.addoption(
        "--browser", choices=BROWSERS, default="chromium", help="The browser of the tests' pages."
    )
    parser.addoption(
        "--windows-files", action="store_true", help="Give each test Windows' rule for open files."
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need PostgreSQL or a costly fixture as slow, before `-m` selects."""
    for item in items:
        engine = item.callspec.params.get("engine") if hasattr(item, "callspec") else None
        if engine == "postgresql" or _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def engine(request):
    """The database engine's name. Tests that are marked `on_each_engine` set it themselves."""
    return request.config.getoption("--engine")


@pytest.fixture(scope="session")
def require():
    """A function that skips a test whose requirement is missing. In CI the test fails instead."""

    def check(available, reason):
        if not available:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def postgresql(require):
    require(find_programs(), "PostgreSQL's server programs aren't installed")
    require(find_spec("psycopg"), "psycopg isn't installed")
    with temporary_cluster() as cluster:
        yield cluster


@pytest.fixture
def database_url(postgresql):
    """The URL of a new, empty database, with its password."""
    with postgresql.database() as url:
        yield url


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, engine, request):
    """The test's own workspace folder and database. No test can reach the user's."""
    url = request.getfixturevalue("database_url") if engine == "postgresql" else ""
    monkeypatch.setenv("CURALINK_DATABASE_URL", url)
    monkeypatch.setenv("CURALINK_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("CURALINK_CURATOR", "ada")
    monkeypatch.setenv("CURALINK_CACHE", str(tmp_path / "cache"))
    if request.config.getoption("--windows-files"):
        request.getfixturevalue("windows_files")
    return tmp_path / "workspace"


@pytest.fixture
def windows_files(require, monkeypatch):
    """Refuse, as Windows does, to rename or delete a file that this process has open or mapped."""
    require(OWN_PROCESS.is_dir(), "only Linux lists a process's mapped files")
    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing_files_in_use(getattr(os, name)))


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    template = Workspace(tmp_path_factory.mktemp("empty"), "")
    template.database.close()
    return template.root / SQLITE_FILE


@pytest.fixture
def workspace(folder, engine, empty_database):
    """An empty workspace. Its database is copied, since migrating takes longer than most tests."""
    if engine == "sqlite" and not folder.exists():
        folder.mkdir()
        shutil.copyfile(empty_database, folder / SQLITE_FILE)
    opened = Workspace(folder)
    yield opened
    opened.database.close()


@pytest.fixture(scope="session")
def sample_template(tmp_path_factory):
    template = Workspace(tmp_path_factory.mktemp("template"), "")
    load_sample(template, ADA)
    template.database.close()
    return template.root


@pytest.fixture
def sample(folder, sample_template, engine):
    """A workspace with the sample loaded and trained on."""
    shutil.copytree(sample_template, folder)
    if engine == "postgresql":
        copied = Workspace(folder, "")
        move_to_server(copied, ADA, Address.parse(os.environ["CURALINK_DATABASE_URL"]))
        copied.database.close()
    opened = Workspace(folder)
    yield opened
    opened.database.close()


@pytest.fixture(scope="session")
def sample_pack(tmp_path_factory, sample_template):
    """The sample's model as a pack. Copy it before you change it."""
    folder = tmp_path_factory.mktemp("pack")
    copied = Workspace(shutil.copytree(sample_template, folder / "workspace"), "")
    plan = plan_pack(copied, ADA, get_model(copied, 1), None)
    export_pack(copied, ADA, plan, folder / "sample.curalink")
    copied.database.close()
    return folder / "sample.curalink"


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def call(*arguments, fails=False):
        capsys.readouterr()
        ran = Ran(run([str(argument) for argument in arguments]), *capsys.readouterr())
        assert bool(ran.status) == fails, ran.err
        if fails:
            assert ran.err.startswith("Error: ")
            assert ran.err.count("\n") == 1
        return ran

    return call


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def corpus_file(tmp_path):
    """A function that writes marked-up texts, given by document id, as BioC."""

    def write(texts, name="corpus.xml"):
        documents = [marked_up(text, key) for key, text in texts.items()]
        write_corpus_file(tmp_path / name, Collection(), documents)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def data(require):
    require(DATA.is_dir(), "the public data isn't there; see docs/benchmarks.md")
    return DATA


@pytest.fixture(scope="session")
def chromium_path(require):
    require(path := find_chromium(), NO_CHROMIUM)
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real BERT with random weights, which knows the sample's short words and reads 48 tokens."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    path = tmp_path_factory.mktemp("tiny-encoder")
    words = re.findall(r"[a-z]+", (SAMPLE / "train.bioc.xml").read_text(encoding="utf-8").lower())
    characters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *characters]
    pieces += [f"##{sign}" for sign in characters] + sorted({word[:8] for word in words})
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    BertTokenizer(vocab=vocabulary).save_pretrained(path)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    config = BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=1, max_position_embeddings=48, **sizes
    )
    BertModel(config).save_pretrained(path)
    return str(path)


@pytest.fixture(scope="session")
def minilm():
    """MiniLM's folder. A child process downloads it, so that a silent hub can't hang the run."""
    fetch = (
        "import sys, huggingface_hub as hub;"
        "print(hub.snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:]))"
    )
    files = ("config.json", "tokenizer*.json", "vocab.txt", "model.safetensors")
    try:
        command = [sys.executable, "-c", fetch, MINILM, *files]
        return subprocess.check_output(command, text=True, timeout=90).splitlines()[-1]
    except subprocess.SubprocessError:
        pytest.skip(f"{MINILM} can't be downloaded")


@pytest.fixture(scope="session")
def installed(tmp_path_factory, pytestconfig):
    """The wheel, in a new environment that borrows this one's libraries but not the checkout."""
    folder = tmp_path_factory.mktemp("installed").resolve()
    build = [sys.executable, "-m", "build", "--no-isolation", "-o", folder, pytestconfig.rootpath]
    subprocess.run(build, check=True)
    (wheel,) = folder.glob("*.whl")
    venv.create(folder / "venv")
    python = folder / "venv" / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True)
    (packages,) = (folder / "venv").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return SimpleNamespace(wheel=wheel, python=python, packages=packages)
