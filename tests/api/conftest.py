import os
import shutil
from types import SimpleNamespace

import httpx
import pytest
from anyio.from_thread import start_blocking_portal
from fastapi.testclient import TestClient

from api.application import create_application
from api.mount import ApiMount
from db.postgresql.address import Address
from db.schema import now
from db.workers import Duty, Worker
from tests.support.inputs import ADA
from tools.testbed.app_server import Server, serve_command
from workflows.jobs.scheduling import check_in
from workflows.maintenance.move_to_postgresql import move_to_server
from workflows.teams.tokens import create_token, holder_named
from workflows.workspace.workspace import Workspace


@pytest.fixture(scope="session")
def small_template(tmp_path_factory, make_workspace):
    template = make_workspace(tmp_path_factory.mktemp("small"))
    template.database.close()
    return template.root


@pytest.fixture
def small(folder, small_template, engine):
    """A workspace with the corpus c, whose documents 1 and 2 have links and predictions."""
    shutil.copytree(small_template, folder)
    if engine == "postgresql":
        copied = Workspace(folder, "")
        move_to_server(copied, ADA, Address.parse(os.environ["CURALINK_DATABASE_URL"]))
        copied.database.close()
    opened = Workspace(folder)
    yield opened
    opened.database.close()


@pytest.fixture(scope="session")
def application():
    """The API, without a server. Building its routes takes longer than most tests do."""
    served = SimpleNamespace(workspace=None)
    built = create_application(lambda: served.workspace, ["localhost", "::1", "*.example.org"])
    built.state.served = served
    return built


@pytest.fixture
def client_of(application, small):
    """A function that makes a token for a name, and returns a client that sends it."""
    application.state.served.workspace = small
    mounted = ApiMount(None, "/api/v1", lambda: application)
    with start_blocking_portal() as one_event_loop:

        def make(name):
            secret = create_token(small, holder_named(small, name)).secret
            client = TestClient(mounted, "http://localhost/api/v1")
            client.portal = one_event_loop
            client.headers["Authorization"] = f"Bearer {secret}"
            return client

        yield make
    application.state.models.close()
    application.state.exports.close()


@pytest.fixture
def api(client_of):
    return client_of("ada")


@pytest.fixture(scope="session")
def answer():
    """A function that checks a response's status, and returns its JSON."""

    def check(response, status=200):
        assert response.status_code == status, response.text
        assert response.headers["content-type"] == "application/json"
        return response.json()

    return check


@pytest.fixture(scope="session")
def idle_worker():
    """A context in which jobs stay queued, since a worker seems about to take them."""

    def hold(workspace):
        check_in(workspace, Worker("idle", "host", 1, Duty.ALL, "cpu", False, (), now(), now()))
        return workspace.lock("idle")

    return hold


@pytest.fixture(scope="module")
def served(tmp_path_factory, sample_template):
    """`curalink serve` on the trained sample, with a client that has an admin's token."""
    scratch = tmp_path_factory.mktemp("served")
    workspace = Workspace(shutil.copytree(sample_template, scratch / "workspace"), "")
    token, server = create_token(workspace, ADA).secret, Server(scratch / "server.log")
    url, headers = f"{server.url}/api/v1", {"Authorization": f"Bearer {token}"}
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CURALINK_DATABASE_URL", "")
            server.start(serve_command(workspace.root))
        with httpx.Client(base_url=url, headers=headers, timeout=200, trust_env=False) as client:
            yield SimpleNamespace(
                workspace=workspace, server=server, url=url, token=token, client=client
            )
    finally:
        server.kill()
        workspace.database.close()
    assert "Traceback" not in server.log.read_text()
