"""Tokens belong to a person, and follow what becomes of them and of the workspace."""

import pytest

from core.curation.teams import Person, TeamRole
from core.errors import CuralinkError
from db.curation import people
from tests.support.engines import on_each_engine, on_sqlite
from tests.support.inputs import ADA
from workflows.teams.policy import AccessError
from workflows.teams.tokens import (
    UnknownTokenError,
    authenticate,
    create_token,
    list_tokens,
    revoke_token,
)
from workflows.workspace.workspace import Workspace

BO = Person("bo", TeamRole.CURATOR)


@pytest.fixture
def team(workspace, cli):
    cli("team", "add", "ada", "--role", "admin")
    cli("team", "add", "bo")
    cli("team", "sign-in", "proxy")
    return workspace


def test_alone_any_name_is_an_admins_and_the_secret_is_stored_nowhere(workspace, cli):
    made = cli("token", "create", "Nightly", "--label", "import", "--json").json
    assert authenticate(workspace, made["token"]).person == Person("Nightly", TeamRole.ADMIN)
    stored = b"".join(path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    assert made["token"].removeprefix("curalink_").encode() not in stored
    (listed,) = cli("token", "list", "--json").json
    assert (listed["id"], listed["person"], listed["label"]) == (made["id"], "Nightly", "import")
    assert listed["used_at"] >= listed["created_at"]
    assert cli("token", "create", "Nightly").out.strip() != made["token"]

    cli("token", "revoke", made["id"])
    with pytest.raises(UnknownTokenError):
        authenticate(workspace, made["token"])
    assert "no token" in cli("token", "revoke", made["id"], fails=True).err


@on_each_engine
def test_a_token_follows_its_persons_role_and_ends_with_their_removal(team, cli):
    secret = cli("token", "create", "Bo", "--json").json["token"]
    assert authenticate(team, secret).person == BO
    cli("team", "add", "bo", "--role", "admin")
    assert authenticate(team, secret).person.role is TeamRole.ADMIN
    cli("team", "add", "bo")
    cli("team", "sign-in", "off")
    assert authenticate(team, secret).person == BO
    assert "Revoked 1 token." in cli("team", "remove", "bo").out
    cli("team", "add", "bo")
    with pytest.raises(UnknownTokenError):
        authenticate(team, secret)


def test_sign_in_shuts_out_the_tokens_of_unlisted_names(workspace, cli):
    secret = cli("token", "create", "script").out.strip()
    cli("team", "add", "ada", "--role", "admin")
    cli("team", "sign-in", "proxy")
    with pytest.raises(AccessError, match="script isn't on"):
        authenticate(workspace, secret)
    assert "isn't on the team" in cli("token", "create", "script", fails=True).err
    # Someone who is removed while their form is on its way.
    workspace.database.apply(people.set_role, "bo", None)
    with pytest.raises(AccessError):
        create_token(workspace, BO)


def test_a_curator_sees_and_revokes_their_own_alone(team):
    adas, bos, other = (create_token(team, person).id for person in (ADA, BO, BO))
    assert [token.id for token in list_tokens(team, BO)] == [bos, other]
    with pytest.raises(CuralinkError, match="no token"):
        revoke_token(team, BO, adas)
    revoke_token(team, BO, bos)
    revoke_token(team, ADA, other)
    assert [token.id for token in list_tokens(team, ADA)] == [adas]


@on_sqlite
def test_a_restore_brings_no_revoked_token_back(team, cli, tmp_path):
    token = create_token(team, BO)
    cli("backup", "--out", tmp_path / "backup.zip")
    revoke_token(team, BO, token.id)
    said = cli("restore", tmp_path / "backup.zip", "--workspace", tmp_path / "restored").out
    assert "Revoked 1 token" in said
    restored = Workspace(tmp_path / "restored")
    with pytest.raises(UnknownTokenError):
        authenticate(restored, token.secret)
    restored.database.close()


@on_sqlite
def test_a_move_to_postgresql_keeps_the_tokens(team, cli, database_url, monkeypatch):
    secret = create_token(team, BO).secret
    monkeypatch.setenv("CURALINK_DATABASE_URL", database_url)
    cli("database", "move")
    moved = Workspace(team.root)
    assert moved.database.is_server
    assert authenticate(moved, secret).person == BO
    moved.database.close()
