"""`curalink corpus relations`, `schema`, `guidelines` and `questions`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import AsJson, CorpusName, Curator, open_corpus, show, show_table
from core.text.plurals import counted
from workflows.teams.policy import operator


def relations(
    context: typer.Context,
    name: CorpusName,
    out: Annotated[Path | None, typer.Option(help="Ends in .csv or .xlsx.")] = None,
    as_json: AsJson = False,
) -> None:
    """Count the curated relations, or write them as a table."""
    from workflows.relations.relation_table import (
        RELATION_COLUMNS,
        relation_rows,
        write_relation_table,
    )

    workspace, corpus = open_corpus(context, name)
    rows = relation_rows(workspace, operator(), corpus)
    listed = [dict(zip(RELATION_COLUMNS, row, strict=True)) for row in rows]
    if out:
        write_relation_table(workspace, out, rows)
        show(as_json, listed, f"Wrote {counted(len(rows), 'relation')} to {out}.")
        return
    counts = Counter((str(row["type"]), str(row["status"])) for row in listed)
    cells = [[*kind, f"{count:,}"] for kind, count in sorted(counts.items())]
    show_table(as_json, listed, ("Relation", "Status", "Count"), cells)


def schema(context: typer.Context, name: CorpusName, as_json: AsJson = False) -> None:
    """List the corpus's attributes and types of relation."""
    from workflows.project.schema import corpus_schema, schema_rows

    workspace, corpus = open_corpus(context, name)
    known = corpus_schema(workspace, corpus.id)
    value = {
        "attributes": list(map(asdict, known.attributes.values())),
        "relations": list(map(asdict, known.relations.values())),
    }
    show_table(as_json, value, ("Kind", "Name", "For", "Values"), schema_rows(known))


def guidelines(
    context: typer.Context,
    name: CorpusName,
    file: Annotated[
        Path | None, typer.Option("--set", help="A text file to take as the guidelines.")
    ] = None,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Print the corpus's guidelines, or replace them."""
    from workflows.project.guidelines import corpus_guidelines, load_guidelines

    workspace, corpus = open_corpus(context, name)
    if file:
        load_guidelines(workspace, operator(curator), corpus, file)
    written = corpus_guidelines(workspace, corpus.id)
    text = written.text if written else ""
    summary = f"Saved the guidelines of {name}." if file else text or f"{name} has no guidelines."
    show(as_json, {"text": text}, summary)


def questions(context: typer.Context, name: CorpusName, as_json: AsJson = False) -> None:
    """List the open comment threads, and the mentions that curators are unsure of."""
    from workflows.project.comments import list_questions

    workspace, corpus = open_corpus(context, name)
    asked = [q for q in list_questions(workspace, operator(), corpus) if q.is_open]
    listed = [
        {
            "document": question.document.name,
            "mention": question.mention.id,
            "text": question.mention.curated.text,
            "comments": question.lines,
        }
        for question in asked
    ]
    cells = [[q.document.name, q.mention.curated.text, "\n".join(q.lines)] for q in asked]
    show_table(as_json, listed, ("Document", "Mention", "Comments"), cells)
