"""`curalink corpus import` and `export`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.common import AsJson, CorpusName, open_corpus, open_workspace, progress_bar, show
from cli.table_options import Columns, HeaderRow, Sheet, chosen_layout
from core.corpus.documents import Split
from core.formats.corpora.text_tables import TEXTS
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from workflows.corpora import corpora
from workflows.corpora.export import export_corpus
from workflows.corpora.import_corpus import (
    corrections_summary,
    import_corpus,
    report_summary,
    report_warnings,
)
from workflows.corpora.import_names import OnConflict
from workflows.models.detect import count_unsearched
from workflows.models.models import active_model, model_name, offered_model
from workflows.models.predict import prepare_untrained
from workflows.teams.policy import operator
from workflows.workspace.workspace import Workspace


def detection_hint(workspace: Workspace, corpus: Corpus) -> list[str]:
    """Return a line that names the next command, if some documents have no mentions yet."""
    blank = count_unsearched(workspace, operator(), corpus)
    command = f"curalink corpus detect {shlex.quote(corpus.name)}"
    hint = f"To find the mentions of {counted(blank, 'document')} without any: {command}"
    return [hint] if blank else []


def import_files(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            help="BioC, PubTator, brat, XMI, PubMed, JATS, tables, JSON Lines or plain text; or "
            "folders and archives of them."
        ),
    ],
    name: Annotated[str, typer.Option(help="The corpus, which is created if it is new.")],
    split: Annotated[
        Split | None,
        typer.Option(help="By default the one that an export gives, else the file's name's."),
    ] = None,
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
    columns: Columns = None,
    header_row: HeaderRow = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Add documents: all of the files, or nothing."""
    workspace = open_workspace(context)
    with progress_bar() as progress:
        reports = import_corpus(
            workspace,
            operator(),
            [(file, split) for file in files],
            name,
            id_infon=id_infon,
            on_conflict=on_conflict,
            vocabularies=vocabularies or (),
            partly_annotated=partly_annotated,
            layouts=chosen_layout(TEXTS, columns, header_row, sheet),
            offer_corrections=True,
            progress=progress,
        )
    corpus = corpora.get_corpus(workspace, name.strip())
    lines = report_summary(reports)
    if found := corrections_summary(reports):
        command = f"curalink corpus corrections {shlex.quote(corpus.name)}"
        lines.append(f"{found} None is applied yet. To see and apply them: {command}")
    if offered := offered_model(workspace, operator(), corpus):
        command = f"curalink model activate {offered.id} --corpus {shlex.quote(corpus.name)}"
        lines.append(f"Model {model_name(offered.id)} suits this corpus: {command}")
    lines += detection_hint(workspace, corpus)
    value = {
        "corpus": corpus.name,
        "files": [asdict(report) for report in reports],
        "offered_model": offered.id if offered else None,
    }
    show(as_json, value, "\n".join(lines), report_warnings(reports))


def export(
    context: typer.Context,
    name: CorpusName,
    out: Annotated[
        Path,
        typer.Option(
            help="Ends in .xml, .json, .pubtator, .txt, .jsonl, .conll or .zip (brat); "
            "or .csv or .xlsx, for a table of links."
        ),
    ],
    split: Split | None = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Add predictions where a mention has no link.")
    ] = False,
    comments: Annotated[
        bool, typer.Option("--comments", help="Add the team's comments, and the guidelines.")
    ] = False,
    annotator: Annotated[
        str | None, typer.Option(help="Write this person's blind work, as they left it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the curated state: each mention's decision, else its imported link."""
    workspace, corpus = open_corpus(context, name)
    with progress_bar() as progress:
        if predictions:
            prepare_untrained(workspace, corpus, active_model(workspace, corpus), progress)
        report = export_corpus(
            workspace,
            operator(),
            corpus,
            out,
            split=split,
            with_predictions=predictions,
            with_comments=comments,
            annotator=annotator,
            progress=progress,
        )
    summary = f"Wrote {counted(report.documents, 'document')} to {out}."
    show(as_json, asdict(report), summary, report.warnings)
