"""How people sign in to a workspace, and who is let in."""

import hashlib
import hmac
import ipaddress
import json
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from core.curation.teams import Person, TeamRole
from core.drafts import write_file
from core.errors import CuralinkError
from core.text.plurals import counted
from db.api import tokens
from db.curation import people
from db.database import Connection
from workflows.corpora.corpora import list_corpora
from workflows.teams import policy
from workflows.teams.assign import take_back
from workflows.teams.policy import AccessError, Permission
from workflows.workspace.workspace import Workspace, checked_name

ALLOW_ANYONE_VARIABLE = "CURALINK_ALLOW_ANYONE"
PROXY_SECRET_HEADER = "X-Curalink-Proxy-Secret"
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


class Method(StrEnum):
    OIDC = "oidc"
    PROXY = "proxy"


@dataclass(frozen=True, slots=True)
class SignIn:
    method: Method
    header: str = ""
    secret_hash: str = ""


def sign_in_of(workspace: Workspace) -> SignIn | None:
    stored = workspace.database.query(people.sign_in)
    fields = json.loads(stored) if stored else None
    return SignIn(**fields | {"method": Method(fields["method"])}) if fields else None


def use_oidc(
    workspace: Workspace, person: Person, url: str, issuer: str, client_id: str, secret: str
) -> str:
    """Turn on OpenID Connect. Return the redirect address, which the provider must know."""
    policy.require(person, Permission.MANAGE_TEAM)
    for name, address in (("--url", url), ("--issuer", issuer)):
        parts = urlsplit(address)
        schemes = ("https", "http") if is_loopback(parts.hostname) else ("https",)
        if not (parts.scheme in schemes and parts.hostname):
            raise CuralinkError(f"{name} must start with https://, unless it is on this machine.")
    if not (client_id.strip() and secret.strip()):
        raise CuralinkError("The client's id and secret can't be empty; your provider gives both.")
    _require_admin(workspace)
    redirect = f"{url.rstrip('/')}/oauth2callback"
    values = {
        "redirect_uri": redirect,
        "cookie_secret": secrets.token_urlsafe(48),
        "client_id": client_id.strip(),
        "client_secret": secret.strip(),
        "server_metadata_url": f"{issuer.rstrip('/')}/.well-known/openid-configuration",
    }
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
    write_file(workspace.oidc_secrets, "".join(["[auth]\n", *lines]), 0o600)
    _store(workspace, SignIn(Method.OIDC))
    return redirect


def use_proxy(workspace: Workspace, person: Person, header: str) -> str:
    """Turn on sign-in by proxy. Return the secret that it must send; only its hash is kept."""
    policy.require(person, Permission.MANAGE_TEAM)
    if not re.fullmatch(r"[A-Za-z0-9-]+", header):
        raise CuralinkError(f"{header!r} is no header name; give one such as X-Forwarded-Email.")
    _require_admin(workspace)
    secret = secrets.token_urlsafe(32)
    _store(workspace, SignIn(Method.PROXY, header, hash_secret(secret)))
    return secret


def use_no_sign_in(workspace: Workspace, person: Person) -> None:
    policy.require(person, Permission.MANAGE_TEAM)
    _store(workspace, None)


def name_from_proxy(sign_in: SignIn, names: Sequence[str], proofs: Sequence[str]) -> str:
    """Return the name in the header, if the proxy's secret came too: anyone can send a name."""
    if not any(hmac.compare_digest(hash_secret(proof), sign_in.secret_hash) for proof in proofs):
        raise AccessError("This workspace is open only through its proxy; use the team's address.")
    if len(names) != 1 or not names[0].strip():
        raise AccessError(f"The proxy must send one {sign_in.header} header; tell your admin.")
    return names[0]


def name_from_claims(claims: Mapping[str, Any]) -> str:
    if not claims.get("email"):
        raise AccessError("The provider gave no email address, which is what people are known by.")
    if str(claims.get("email_verified", True)).lower() == "false":
        raise AccessError(f"The provider hasn't verified {claims['email']}; verify it there first.")
    return str(claims["email"])


def admit(workspace: Workspace, name: str) -> Person:
    name = name.strip().lower()
    person = Person(name, _members(workspace).get(name))
    policy.require(person, Permission.VIEW)
    return person


def team(workspace: Workspace, person: Person) -> dict[str, TeamRole]:
    policy.require(person, Permission.MANAGE_TEAM)
    return _members(workspace)


def set_role(workspace: Workspace, person: Person, name: str, role: TeamRole) -> str:
    policy.require(person, Permission.MANAGE_TEAM)
    name = checked_name(name, "person").lower()
    workspace.database.apply(_set_role, name, role)
    return name


def remove(workspace: Workspace, person: Person, name: str) -> str:
    """Let someone in no more, revoke their tokens, take their documents back, and say so."""
    policy.require(person, Permission.MANAGE_TEAM)
    name = checked_name(name, "person").lower()
    sentences = [f"{name} is off the team."]
    with workspace.database.write() as connection:
        if not people.roles(connection).get(name):
            raise CuralinkError(f"{name} isn't on the team; see `curalink team list`.")
        _set_role(connection, name, None)
        if held := [t.id for t in tokens.listed(connection) if t.holder.lower() == name]:
            tokens.revoke(connection, held)
            sentences.append(f"Revoked {counted(len(held), 'token')}.")
        for corpus in list_corpora(workspace):
            if report := take_back(workspace, person, connection, corpus, name):
                unfinished = counted(report.documents, "unfinished document")
                sentences.append(f"Took back {unfinished} in {corpus.name}, to be assigned again.")
    return " ".join(sentences)


def hash_secret(secret: str) -> str:
    """Hash a random secret. Unlike a password it can't be guessed, so a quick hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def is_loopback(address: str | None) -> bool:
    try:
        return ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return address == "localhost"


def shared_encoder(workspace: Workspace, given: str) -> str:
    """Check an encoder named on a shared server: a hub id, or a folder in `encoders/`."""
    given = given.strip()
    if _HUB_ID.fullmatch(given) and ".." not in given:
        if (folder := workspace.encoders / given).is_dir():
            return str(folder)
        if not Path(given).exists():
            return given
    raise AccessError(
        "On a shared server, an encoder is a Hugging Face id, or the name of a folder in the "
        "workspace's encoders folder."
    )


def _members(workspace: Workspace) -> dict[str, TeamRole]:
    return {name: role for name, role in workspace.database.query(people.roles).items() if role}


def _set_role(connection: Connection, name: str, role: TeamRole | None) -> None:
    roles = people.roles(connection) | {name: role}
    if people.sign_in(connection) and TeamRole.ADMIN not in roles.values():
        raise CuralinkError(f"{name} is the only admin; make someone else an admin first.")
    people.set_role(connection, name, role)


def _require_admin(workspace: Workspace) -> None:
    if TeamRole.ADMIN not in _members(workspace).values():
        raise CuralinkError("Nobody could get in; first run `curalink team add NAME --role admin`.")


def _store(workspace: Workspace, sign_in: SignIn | None) -> None:
    workspace.database.apply(people.set_sign_in, json.dumps(asdict(sign_in)) if sign_in else None)
    if sign_in is None or sign_in.method is not Method.OIDC:
        workspace.oidc_secrets.unlink(missing_ok=True)
