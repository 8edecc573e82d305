import os
import shutil
from types import SimpleNamespace

import pytest

from db.postgresql.address import Address
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.maintenance.move_to_postgresql import move_to_server
from workflows.releases.freeze import freeze_release
from workflows.workspace.workspace import Workspace


@pytest.fixture(scope="package")
def template(tmp_path_factory, make_workspace):
    made = make_workspace(tmp_path_factory.mktemp("releases"))
    made.database.close()
    return made.root


@pytest.fixture
def small(folder, template, engine, save, stored_mentions):
    """The corpus c: documents 1 and 2 have links, and a detector has searched 3."""
    shutil.copytree(template, folder)
    if engine == "postgresql":
        copied = Workspace(folder, "")
        move_to_server(copied, ADA, Address.parse(os.environ["CURALINK_DATABASE_URL"]))
        copied.database.close()
    workspace = Workspace(folder)
    corpus = get_corpus(workspace, "c")
    yield SimpleNamespace(
        workspace=workspace,
        corpus=corpus,
        ids={name: [m.id for m in stored_mentions(workspace, name, "c")] for name in "123"},
        save=lambda *what, **fields: save(workspace, *what, corpus="c", **fields),
        freeze=lambda name, **options: freeze_release(workspace, ADA, corpus, name, **options),
    )
    workspace.database.close()
