"""`curalink team`."""

import os
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from cli.common import (
    AsJson,
    CorpusName,
    Curator,
    group,
    open_corpus,
    open_workspace,
    show,
    show_table,
)
from core.corpus.documents import Split
from core.curation.teams import AssignmentMode, TeamRole
from core.errors import CuralinkError
from workflows.teams import access
from workflows.teams.agreement import AGREEMENT_COLUMNS, agreements
from workflows.teams.assign import assign as assign_documents
from workflows.teams.assign import withdraw
from workflows.teams.policy import operator

app = group("People, sign-in, assignments and agreement.")
sign_in = group("Choose how people sign in. Restart the app afterwards.")
app.add_typer(sign_in, name="sign-in")

_SECRET_VARIABLE = "CURALINK_CLIENT_SECRET"
Name = Annotated[str, typer.Argument(help="An email address, or the name that the proxy sends.")]


@app.command()
def add(context: typer.Context, name: Name, role: TeamRole = TeamRole.CURATOR) -> None:
    """Let someone in, or change their role."""
    name = access.set_role(open_workspace(context), operator(), name, role)
    print(f"{name} is on the team, as {role}.")


@app.command()
def remove(context: typer.Context, name: Name) -> None:
    """Let someone in no more. Their decisions stay, and their unfinished documents are freed."""
    print(access.remove(open_workspace(context), operator(), name))


@app.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the people who are let in."""
    rows = list(access.team(open_workspace(context), operator()).items())
    value = [{"name": name, "role": role} for name, role in rows]
    show_table(as_json, value, ("Name", "Role"), rows)


@sign_in.command()
def oidc(
    context: typer.Context,
    url: Annotated[str, typer.Option(help="The address at which people open Curalink.")],
    issuer: Annotated[str, typer.Option(help="The provider's address.")],
    client_id: Annotated[str, typer.Option()],
) -> None:
    """With an OpenID Connect provider. It asks for the client's secret."""
    secret = os.environ.get(_SECRET_VARIABLE)
    if not secret and not sys.stdin.isatty():
        raise CuralinkError(f"The client's secret is missing; put it in {_SECRET_VARIABLE}.")
    secret = secret or typer.prompt("The client's secret", hide_input=True)
    redirect = access.use_oidc(open_workspace(context), operator(), url, issuer, client_id, secret)
    print(f"Give the provider this redirect address: {redirect}")


@sign_in.command()
def proxy(
    context: typer.Context,
    header: Annotated[str, typer.Option(help="It names the person.")] = "X-Forwarded-Email",
    as_json: AsJson = False,
) -> None:
    """Behind a proxy that signs people in. Each run makes a new secret."""
    secret = access.use_proxy(open_workspace(context), operator(), header)
    text = f"Have the proxy set {header}, and this header:\n{access.PROXY_SECRET_HEADER}: {secret}"
    value = {"header": header, "secret_header": access.PROXY_SECRET_HEADER, "secret": secret}
    show(as_json, value, text)


@sign_in.command()
def off(context: typer.Context) -> None:
    """Without sign-in, for one person on this machine."""
    access.use_no_sign_in(open_workspace(context), operator())
    print("There is no sign-in now.")


@app.command()
def assign(
    context: typer.Context,
    name: CorpusName,
    people: Annotated[list[str], typer.Option("--to", help="Repeat it for each person.")],
    documents: Annotated[list[str] | None, typer.Option("--document", help="Its id.")] = None,
    split: Split | None = None,
    count: Annotated[int | None, typer.Option(min=1, help="So many documents at most.")] = None,
    blind: Annotated[bool, typer.Option("--blind", help="Each document to two people.")] = False,
    hide_predictions: Annotated[
        bool, typer.Option("--hide-predictions", help="Blind, and without any links to start from.")
    ] = False,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Share out documents that nobody has yet, or finished ones again."""
    workspace, corpus = open_corpus(context, name)
    mode = AssignmentMode.BLIND if blind else AssignmentMode.OPEN
    mode, person = AssignmentMode.UNAIDED if hide_predictions else mode, operator(curator)
    report = assign_documents(
        workspace, person, corpus, people, mode, names=documents or (), split=split, count=count
    )
    show(as_json, {"assigned": report.documents}, f"{report.summary}.")


@app.command("take-back")
def take_back(
    context: typer.Context,
    name: CorpusName,
    assignee: Annotated[str, typer.Option("--from", help="The person who has them.")],
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Free the documents that someone hasn't finished. Their decisions stay."""
    workspace, corpus = open_corpus(context, name)
    report = withdraw(workspace, operator(curator), corpus, assignee)
    show(as_json, {"taken_back": report.documents}, f"{report.summary}.")


@app.command()
def agreement(context: typer.Context, name: CorpusName, as_json: AsJson = False) -> None:
    """Compare blind annotators, over the documents that both have finished."""
    workspace, corpus = open_corpus(context, name)
    pairs = agreements(workspace, operator(), corpus)
    value = [
        {"annotators": [pair.first, pair.second], "type": pair.type, "documents": pair.documents}
        | asdict(pair.agreement)
        for pair in pairs
    ]
    show_table(as_json, value, AGREEMENT_COLUMNS, (pair.row for pair in pairs))
