"""The examples in the docs, as a reader would run them."""

import doctest
import os
import re
import shutil
import subprocess

import pytest

from tests.support.inputs import ROOT, SAMPLE

CHECKS = """
import sys
import curalink, core, db
assert (core.OWNER, db.OWNER) == ("user", "user")
heavy = {"streamlit", "torch", "numpy", "pandas", "sqlalchemy", "pydantic"}
assert not heavy & sys.modules.keys(), heavy & sys.modules.keys()
"""
TYPED = """
import curalink
linker = curalink.load("sample.curalink")
reveal_type(linker.link("gout")[0].confidence)
reveal_type(linker.annotate("gout")[0].ids)
reveal_type(next(linker.annotate_many(["gout"]))[0].start)
"""


@pytest.fixture
def desk(sample_pack, tmp_path, monkeypatch):
    """A folder with the sample's pack, and a user's own `core.py` and `db.py`."""
    shutil.copy(sample_pack, tmp_path)
    for name in ("core", "db"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'user'")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_python_page_prints_what_it_shows(sample, desk):
    result = doctest.testfile(str(ROOT / "docs" / "python.md"), False, encoding="utf-8")
    assert (result.failed, result.attempted > 15) == (0, True)


def test_the_packs_page_runs(sample, desk, cli, file):
    shutil.copy(SAMPLE / "test.bioc.xml", desk / "notes.xml")
    file("visits.csv", "Diagnosis\nnausea\n")
    vocabularies = ("--vocab", "sample-diseases", "--vocab", "sample-chemicals")
    cli("corpus", "import", SAMPLE / "test.bioc.xml", "--name", "notes", *vocabularies)
    for line in "".join(blocks("docs/packs.md", "sh")).replace("v3", "v1").splitlines():
        ran = cli(*line.split()[1:])
    assert "went on from the pack diseases.curalink" in ran.out
    assert "Nausea" in (desk / "coded.csv").read_text()


def test_the_readmes_lines_run_from_the_wheel_beside_a_users_own_modules(installed, desk):
    (example,) = blocks("README.md", "python")
    after = 'assert not {"streamlit", "torch"} & sys.modules.keys()'
    command = [installed.python, "-c", "\n".join((CHECKS, example, after))]
    printed = subprocess.check_output(command, text=True, env=without_the_checkout())
    assert printed.splitlines() == [
        "['Renal Insufficiency', 'Liver Failure']",
        "0 9 Cisplatin ['MESH:D002945']",
        "17 40 vision and hearing loss ['MESH:D014786', 'MESH:D034381']",
    ]


@pytest.mark.slow
def test_the_wheel_ships_its_types(installed, tmp_path):
    # The libraries behind the API would take minutes to read, and a user's calls need none.
    config = "[mypy]\nfollow_imports = skip\n[mypy-curalink,curalink.linker,curalink.opening,"
    config += "curalink.core.annotation.*]\nfollow_imports = silent"
    (tmp_path / "mypy.ini").write_text(config)
    command = [installed.python, "-m", "mypy", "-c", TYPED]
    printed = subprocess.check_output(command, text=True, cwd=tmp_path, env=without_the_checkout())
    revealed = re.findall(r'Revealed type is "(.*)"', printed.replace("builtins.", ""))
    assert revealed == ["float", "list[str]", "int"]


def without_the_checkout():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
