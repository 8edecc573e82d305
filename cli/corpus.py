"""`curalink corpus`, and `curalink sample`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import (
    AsJson,
    CorpusName,
    Curator,
    Types,
    Yes,
    confirm,
    group,
    open_workspace,
    progress_bar,
    show,
    show_table,
)
from core.documents import Split
from core.teams import Person
from core.text.plurals import counted
from workflows import corpora
from workflows.composites import relabel_composites
from workflows.detect import count_unsearched, detect_mentions
from workflows.export import export_corpus
from workflows.history import last_action, undo_action
from workflows.import_corpus import OnConflict, import_corpus
from workflows.models import model_name, offered_model
from workflows.sample import load_sample
from workflows.statistics import corpus_statistics
from workflows.workspace import default_curator

app = group("Import, count, relabel and export corpora.")


@app.command("import")
def import_files(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="BioC XML, BioC JSON or PubTator.")],
    name: Annotated[str, typer.Option(help="The corpus, which is created if it is new.")],
    split: Split = Split.TRAIN,
    vocabularies: Annotated[
        list[str] | None,
        typer.Option("--vocab", help="Use this vocabulary, not all that serve its types."),
    ] = None,
    id_infon: Annotated[str | None, typer.Option(help="The infon that holds the ids.")] = None,
    on_conflict: Annotated[
        OnConflict, typer.Option(help="For a document whose id is taken by a different one.")
    ] = OnConflict.STOP,
    partly_annotated: Annotated[
        bool, typer.Option("--partly-annotated", help="The files leave some mentions unmarked.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add documents: all of the files, or nothing."""
    workspace = open_workspace(context)
    with progress_bar() as progress:
        reports = import_corpus(
            workspace,
            [(file, split) for file in files],
            name,
            id_infon=id_infon,
            on_conflict=on_conflict,
            vocabularies=vocabularies or (),
            partly_annotated=partly_annotated,
            progress=progress,
        )
    corpus = corpora.get_corpus(workspace, name.strip())
    lines = [each.summary for each in reports]
    if offered := offered_model(workspace, corpus):
        command = f"curalink model activate {offered.id} --corpus {shlex.quote(corpus.name)}"
        lines.append(f"Model {model_name(offered.id)} suits this corpus: {command}")
    if blank := count_unsearched(workspace, corpus):
        command = f"curalink corpus detect {shlex.quote(corpus.name)}"
        lines.append(f"To find the mentions of {counted(blank, 'document')} without any: {command}")
    value = {
        "corpus": corpus.name,
        "files": [asdict(each) for each in reports],
        "offered_model": offered.id if offered else None,
    }
    show(
        as_json,
        value,
        "\n".join(lines),
        [f"{each.file}: {w}" for each in reports for w in each.warnings],
    )


@app.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the corpora."""
    workspace = open_workspace(context)
    found = [
        (each, [vocabulary.name for vocabulary in corpora.corpus_vocabularies(workspace, each)])
        for each in corpora.list_corpora(workspace)
    ]
    show_table(
        as_json,
        [
            {"name": c.name, "vocabularies": names, "active_model": c.active_model}
            for c, names in found
        ],
        ("Name", "Vocabularies", "Model"),
        [(c.name, ", ".join(names), model_name(c.active_model)) for c, names in found],
    )


@app.command()
def stats(context: typer.Context, name: CorpusName, as_json: AsJson = False) -> None:
    """Count a corpus's documents, annotations, composites and decisions."""
    workspace = open_workspace(context)
    figures = corpus_statistics(workspace, corpora.get_corpus(workspace, name))
    splits = figures["splits"]
    rows = [
        (
            key.replace("_", " "),
            *(f"{each[key]:,}" if key in each else "" for each in (figures, *splits.values())),
        )
        for key in figures
        if key != "splits"
    ]
    show_table(as_json, figures, ("", "all", *splits), rows)


@app.command()
def detect(
    context: typer.Context, name: CorpusName, types: Types = None, as_json: AsJson = False
) -> None:
    """Find mentions in the documents that aren't fully annotated, with the active model."""
    workspace = open_workspace(context)
    with progress_bar() as progress:
        report = detect_mentions(
            workspace, corpora.get_corpus(workspace, name), types or (), progress
        )
    show(as_json, asdict(report), report.summary, report.warnings)


@app.command("relabel-composites")
def relabel(
    context: typer.Context, name: CorpusName, curator: Curator = None, as_json: AsJson = False
) -> None:
    """Give every unlabeled composite its role, as one action that can be undone."""
    workspace = open_workspace(context)
    count = relabel_composites(
        workspace, corpora.get_corpus(workspace, name), curator or default_curator()
    )
    show(as_json, {"relabelled": count}, f"Relabelled {counted(count, 'composite')}.")


@app.command()
def undo(
    context: typer.Context, name: CorpusName, curator: Curator = None, as_json: AsJson = False
) -> None:
    """Undo the corpus's newest action."""
    workspace = open_workspace(context)
    action = last_action(workspace, corpora.get_corpus(workspace, name))
    undo_action(workspace, Person(curator or default_curator()), action)
    summary = action.summary if action else ""
    show(as_json, {"undone": summary}, f"Undid: {summary}.")


@app.command()
def export(
    context: typer.Context,
    name: CorpusName,
    out: Annotated[Path, typer.Option(help="Ends in .xml, .json, .pubtator or .txt.")],
    split: Split | None = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Add predictions where a mention has no link.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the curated state: each mention's decision, else its imported link."""
    workspace = open_workspace(context)
    corpus = corpora.get_corpus(workspace, name)
    with progress_bar() as progress:
        report = export_corpus(
            workspace, corpus, out, split=split, with_predictions=predictions, progress=progress
        )
    show(
        as_json,
        asdict(report),
        f"Wrote {counted(report.documents, 'document')} to {out}.",
        report.warnings,
    )


@app.command("use-vocab")
def use_vocabularies(
    context: typer.Context,
    name: CorpusName,
    vocabularies: Annotated[
        list[str] | None, typer.Argument(help="None: all that serve its types.")
    ] = None,
) -> None:
    """Choose a corpus's vocabularies."""
    workspace = open_workspace(context)
    corpora.choose_vocabularies(workspace, corpora.get_corpus(workspace, name), vocabularies or ())
    used = corpora.corpus_vocabularies(workspace, corpora.get_corpus(workspace, name))
    print(f"{name} uses {', '.join(each.name for each in used) or 'no vocabulary'}.")


@app.command()
def delete(context: typer.Context, name: CorpusName, yes: Yes = False) -> None:
    """Delete a corpus with its decisions. Its models stay."""
    workspace = open_workspace(context)
    corpus = corpora.get_corpus(workspace, name)
    decisions = corpus_statistics(workspace, corpus)["decisions"]
    confirm(f"Delete the corpus {name} and its {counted(decisions, 'decision')} for good?", yes)
    corpora.delete_corpus(workspace, corpus)
    print(f"Deleted {name}.")


def sample(context: typer.Context) -> None:
    """Load the bundled sample, and train on it."""
    with progress_bar() as progress:
        summary = load_sample(open_workspace(context), progress)
    print(summary)
