"""Keeps a pack of today's format: `python -m tests.released.make_pack`, once for each format.

It is the sample's linker, with a synonymy model and each kind of addition. As in the kept
workspaces, every weight is replaced by one constant.
"""

import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from cli.main import run
from core.formats import packs
from db.curation.actions import Actor
from tests.released.make import blank_weights
from tests.support.helpers.decisions import save, save_verdict, stored_mention
from tests.support.inputs import ADA
from workflows.coding.decisions import StringRequest, decide_string
from workflows.corpora.sample import load_sample
from workflows.workspace.workspace import Workspace


def export(root, out):
    workspace = Workspace(root, "")
    load_sample(workspace, ADA)
    mention = stored_mention(workspace, "S02", "renal and hepatic failure")
    save(workspace, "choose", mention.id, link=["MESH:D012640"])
    save_verdict(workspace, "same", "fitting spells", "MESH:D012640", vocabulary="sample-diseases")
    save_verdict(workspace, "new", "glass bones", vocabulary="sample-diseases")
    coded = StringRequest("Disease", "the trots", ("MESH:D003967",), {"sample-diseases": ""})
    workspace.database.apply(decide_string, Actor(ADA), coded)
    workspace.database.close()
    tiny = "--variant A --size tiny --epochs 1 --minutes 0.5"
    for command in (f"train ubert --vocab sample-diseases {tiny}", f"model export v1 --out {out}"):
        assert run(["--workspace", str(root), *command.split()]) == 0


def main():
    out = Path(__file__).with_name(f"pack-{packs.FORMAT}{packs.SUFFIX}")
    if out.exists():
        raise SystemExit(f"{out} is a released format's; it must stay as it is.")
    with tempfile.TemporaryDirectory() as temporary:
        whole, folder = Path(temporary, out.name), Path(temporary, "unpacked")
        export(Path(temporary, "workspace"), whole)
        with zipfile.ZipFile(whole) as archive:
            manifest = json.loads(archive.read(packs.MANIFEST))
            archive.extractall(folder, manifest["files"])
        for learned in (path for path in folder.glob("indexes/*/*") if path.is_dir()):
            shutil.rmtree(learned)
        for model in (folder / packs.LINKER, *folder.glob("synonymy/*")):
            blank_weights(model)
            (model / "checksums.json").unlink()
        files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
        sizes = {name: files[name].stat().st_size for name in sorted(files)}
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for name in sizes:
                archive.write(files[name], name)
            archive.writestr(packs.MANIFEST, json.dumps(manifest | {"files": sizes, "links": {}}))


if __name__ == "__main__":
    main()
