"""`curalink token`."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from cli.common import AsJson, group, open_workspace, show, show_table
from workflows.teams import tokens
from workflows.teams.policy import operator

app = group("Tokens for the HTTP API.")


@app.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The person that the token acts as.")],
    label: Annotated[str, typer.Option(help="What it is for.")] = "",
    as_json: AsJson = False,
) -> None:
    """Make a token. It is shown only now."""
    workspace = open_workspace(context)
    holder = tokens.holder_named(workspace, name)
    token = tokens.create_token(workspace, holder, label)
    value = {"token": token.secret, "id": token.id, "person": holder.name, "role": holder.role}
    show(as_json, value, token.secret)
    if not as_json:
        notice = f"Token {token.id} acts as {holder.name} ({holder.role}). It isn't shown again."
        print(notice, file=sys.stderr)


@app.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the tokens, without their secrets."""
    value = [
        {
            "id": token.id,
            "person": token.holder,
            "label": token.label,
            "created_at": _in_utc(token.created_at),
            "used_at": token.used_at and _in_utc(token.used_at),
        }
        for token in tokens.list_tokens(open_workspace(context), operator())
    ]
    rows = ([cell or "" for cell in row.values()] for row in value)
    show_table(as_json, value, ("Token", "Person", "Label", "Made", "Last used"), rows)


@app.command()
def revoke(context: typer.Context, token: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """Make a token useless, from its next request on."""
    tokens.revoke_token(open_workspace(context), operator(), token)
    print(f"Token {token} is revoked.")


def _in_utc(stored: datetime) -> str:
    return f"{stored:%Y-%m-%dT%H:%M:%SZ}"
