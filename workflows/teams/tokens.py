"""Tokens, with which a program acts as a person."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from core.curation.teams import Person, TeamRole
from core.errors import CuralinkError
from db.api import tokens
from db.api.tokens import Token
from db.curation import people
from db.database import Connection, StorageError
from db.schema import now
from workflows.teams import policy
from workflows.teams.access import hash_secret
from workflows.teams.policy import AccessError, Permission
from workflows.workspace.workspace import Workspace, checked_name

_PREFIX = "curalink_"
"""It lets a scanner for leaked secrets recognise a token."""
_USE_NOTED_EVERY = timedelta(hours=1)
"""A write at each request would hold curators' saves up."""


class UnknownTokenError(AccessError):
    pass


@dataclass(frozen=True, slots=True)
class NewToken:
    id: int
    secret: str


@dataclass(frozen=True, slots=True)
class Caller:
    """A token's holder, with the role that they have now."""

    person: Person
    token: int


def holder_named(workspace: Workspace, name: str) -> Person:
    """Return the person that a token for this name would act as."""
    holder = workspace.database.query(_holder, checked_name(name, "person"))
    if holder.role is None:
        raise CuralinkError(f"{holder.name} isn't on the team; see `curalink team add`.")
    return holder


def create_token(workspace: Workspace, person: Person, label: str = "") -> NewToken:
    """Make a token for the person themselves. One for another would show that one's blind work."""
    policy.require(person, Permission.VIEW)
    label = label.strip() and checked_name(label, "token")
    secret = _PREFIX + secrets.token_urlsafe(32)
    with workspace.database.write() as connection:
        policy.require(_holder(connection, person.name), Permission.VIEW)
        return NewToken(tokens.add(connection, person.name, label, hash_secret(secret)), secret)


def list_tokens(workspace: Workspace, person: Person) -> list[Token]:
    """List the person's own tokens, or for an admin everyone's."""
    policy.require(person, Permission.VIEW)
    stored = workspace.database.query(tokens.listed)
    return [token for token in stored if policy.may_manage_token(person, token.holder)]


def revoke_token(workspace: Workspace, person: Person, token: int) -> None:
    if token not in (listed.id for listed in list_tokens(workspace, person)):
        raise CuralinkError(f"There is no token {token}; it may have been revoked already.")
    workspace.database.apply(tokens.revoke, [token])


def authenticate(workspace: Workspace, secret: str) -> Caller:
    with workspace.database.read() as connection:
        token = tokens.by_hash(connection, hash_secret(secret))
        if token is None:
            raise UnknownTokenError(
                "This token is unknown or was revoked; make one on the Team screen, or with "
                "`curalink token create NAME`."
            )
        holder = _holder(connection, token.holder)
    policy.require(holder, Permission.VIEW)
    if token.used_at is None or now() - token.used_at > _USE_NOTED_EVERY:
        # A full disk mustn't keep a program from reading.
        with suppress(StorageError):
            workspace.database.apply(tokens.note_use, token.id)
    return Caller(holder, token.id)


def _holder(connection: Connection, name: str) -> Person:
    """Give a listed person their role. Without sign-in, any other name is an admin's."""
    role = people.roles(connection).get(name.lower())
    if people.sign_in(connection):
        return Person(name.lower(), role)
    return Person(name, role or TeamRole.ADMIN)
