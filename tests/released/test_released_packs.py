"""Every pack that a release could write still links, and imports whole."""

from pathlib import Path

import pytest

import curalink
from core.formats import packs
from tests.support.inputs import SAMPLE

KEPT = [Path(__file__).with_name(f"pack-{n}.curalink") for n in range(1, packs.FORMAT + 1)]


@pytest.mark.parametrize("pack", KEPT, ids=lambda path: path.stem)
def test_a_kept_pack_links_with_its_labels_and_additions(pack):
    linker = curalink.load(pack)
    texts = ("aspirin", "renal and hepatic failure", "fitting spells", "glass bones")
    names = [linker.link(text)[0].names for text in texts]
    assert names == [["Aspirin"], ["Seizures"], ["Seizures"], ["glass bones"]]
    assert linker.code(["the trots"], type="Disease").values.tolist() == [
        ["MESH:D003967", "Diarrhea", 1.0]
    ]
    assert linker.annotate("Cisplatin was given.")[0].ids == ["MESH:D002945"]


@pytest.mark.parametrize("pack", KEPT, ids=lambda path: path.stem)
def test_a_kept_pack_imports_and_trains_further(pack, workspace, cli):
    cli("corpus", "import", SAMPLE / "test.bioc.xml", "--name", "c", "--split", "train")
    cli("model", "import", pack, "--corpus", "c")
    listed = cli("model", "list", "--json").json
    assert [(m["kind"], m["active_in"]) for m in listed] == [
        ("ubert", ["sample-diseases"]),
        ("linker", ["c"]),
    ]
    for vocabulary in cli("vocab", "list", "--json").json:
        rows = (SAMPLE / f"{vocabulary['name'].removeprefix('sample-')}.tsv").read_text("utf-8")
        assert vocabulary["concepts"] == len(rows.splitlines()) - 1
    assert cli("train", "linker", "--corpus", "c", "--json").json["pack"] == pack.name
