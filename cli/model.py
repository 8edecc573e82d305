"""`curalink model`."""

import re
from typing import Annotated

import typer

from cli.common import AsJson, group, open_workspace, progress_bar, show_table
from core.errors import CuralinkError
from workflows.corpora import get_corpus, list_corpora
from workflows.models import activate_model, list_models, model_name
from workflows.predict import needs_predicting, predict_corpus

app = group("List model versions, and make one active.")


@app.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the model versions, newest first."""
    workspace = open_workspace(context)
    corpora = list_corpora(workspace)
    found = [
        (m, [c.name for c in corpora if c.active_model == m.id]) for m in list_models(workspace)
    ]
    show_table(
        as_json,
        [{"version": m.id, "active_in": active, **m.card.to_json()} for m, active in found],
        ("Version", "Model", "Trained on", "Held-out accuracy", "Active in"),
        [
            (
                m.id,
                m.card.description,
                ", ".join(m.card.corpora),
                ", ".join(f"{score.accuracy:.1%}" for score in m.card.held_out.values())
                or "unscored",
                ", ".join(active),
            )
            for m, active in found
        ],
    )


@app.command()
def activate(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="VERSION", help="Such as v2, or 2.")],
    corpus_name: Annotated[str, typer.Option("--corpus")],
) -> None:
    """Make a version a corpus's linker, and bring its predictions up to date."""
    if not re.fullmatch(r"v?[0-9]{1,9}", name):
        raise CuralinkError(
            f"{name!r} is no version; give one such as v2, from `curalink model list`."
        )
    version = int(name.removeprefix("v"))
    workspace = open_workspace(context)
    corpus = get_corpus(workspace, corpus_name)
    model = activate_model(workspace, corpus, version)
    if needs_predicting(workspace, corpus, model):
        with progress_bar() as progress:
            predict_corpus(workspace, corpus, model, progress)
    print(f"{model_name(version)} is active in {corpus.name}.")
