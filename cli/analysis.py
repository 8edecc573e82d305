"""`curalink corpus audit`, `report` and `retired`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.common import (
    AsJson,
    CorpusName,
    Curator,
    open_corpus,
    progress_bar,
    show,
    show_table,
)
from cli.model import version_number
from core.errors import CuralinkError
from core.text.plurals import counted
from workflows.evaluation.subsets import Spans, Subset
from workflows.models.models import UNTRAINED, model_name
from workflows.teams.policy import operator

_ROWS_SHOWN = 30

OnlySplit = Annotated[Subset | None, typer.Option("--split", help="Only these documents.")]
OnlyType = Annotated[str | None, typer.Option("--type", help="Only this entity type.")]


def audit(
    context: typer.Context,
    name: CorpusName,
    subset: OnlySplit = None,
    entity_type: OnlyType = None,
    as_json: AsJson = False,
) -> None:
    """List suspect labels, worst first. It fits a model in folds, and changes nothing."""
    from workflows.audit.audit import run_audit, select_findings, suspects
    from workflows.evaluation.lookups import CorpusLookups

    workspace, corpus = open_corpus(context, name)
    lookups = CorpusLookups(workspace, corpus, None)
    lookups.check_filters(subset, entity_type)
    with progress_bar() as progress:
        findings = run_audit(workspace, operator(), corpus, progress)
    rows = suspects(select_findings(findings, subset or Subset.ALL, entity_type), lookups)
    columns = ("document", "start", "end", "text", "score", "reason")
    cells = [[row[column] for column in columns] for row in rows[:_ROWS_SHOWN]]
    if as_json or rows:
        show_table(as_json, rows, [column.capitalize() for column in columns], cells)
    if not as_json:
        more = f" These are the first {_ROWS_SHOWN}; --json lists all." * (len(rows) > _ROWS_SHOWN)
        print(f"{counted(len(rows), 'suspect')}.{more} The app's Audit screen offers fixes.")


def report(
    context: typer.Context,
    name: CorpusName,
    out: Annotated[Path, typer.Option(help="Ends in .html.")],
    model: Annotated[
        str | None, typer.Option(help="Such as v2, or untrained. By default the active one.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option("--against", help="By default the version before it.")
    ] = None,
    subset: OnlySplit = None,
    entity_type: OnlyType = None,
    spans: Annotated[Spans | None, typer.Option(help="Detected: the model finds them.")] = None,
    precision: Annotated[
        float | None,
        typer.Option(min=50, max=100, help="The percent right that bulk accept should reach."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the whole error analysis as one HTML file, which opens offline."""
    from workflows.evaluation.report import write_report
    from workflows.evaluation.report_request import ReportRequest

    if out.suffix.lower() not in (".html", ".htm"):
        raise CuralinkError(f"The report is HTML; name it {out.stem or 'report'}.html.")
    versions = map(_scored_version, (model, baseline))
    request = ReportRequest(next(versions), next(versions), subset, entity_type, spans)
    if precision:
        request = replace(request, precision=precision / 100)
    workspace, corpus = open_corpus(context, name)
    with progress_bar() as progress:
        chapters = write_report(workspace, operator(), corpus, out, request, progress).chapters
    show(as_json, {"file": out, "chapters": chapters}, f"Wrote {out}: {', '.join(chapters)}.")


def _scored_version(name: str | None) -> int | None:
    if name is None:
        return None
    return UNTRAINED.id if name == model_name(None) else version_number(name)


def retired(
    context: typer.Context,
    name: CorpusName,
    accept: Annotated[
        bool, typer.Option("--accept", help="Make the sure replacements, as one action.")
    ] = False,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """List the linked ids that the vocabularies no longer have, with proposed replacements."""
    from workflows.audit.audit import current_audit
    from workflows.audit.audit_fixes import Fixer
    from workflows.vocabularies.retired import retired_ids

    workspace, corpus = open_corpus(context, name)
    findings = current_audit(workspace, operator(), corpus)
    gone, fixer = retired_ids(workspace, corpus, findings), Fixer(workspace, corpus, findings)
    sure = [old for old in gone if old.is_sure]
    if accept and sure:
        fixer.apply(operator(curator), fixer.replacement(sure))
    rows: list[dict[str, Any]] = [
        {
            "id": old.id,
            "type": old.type,
            "name": old.name or None,
            "text": old.texts[0],
            "mentions": len(old.mentions),
            "replacement": old.replacement,
            "grounds": old.grounds and old.grounds.name.lower(),
            "sure": old.is_sure,
            "replaced": accept and old.is_sure,
        }
        for old in gone
    ]
    cells = [
        (
            old.id,
            old.name or old.texts[0],
            len(old.mentions),
            fixer.name((old.replacement,)) if old.replacement else "",
            "yes" if old.is_sure else "",
        )
        for old in gone
    ]
    if as_json or rows:
        show_table(as_json, rows, ("Id", "Name", "Mentions", "Replacement", "Sure"), cells)
    if not as_json:
        done = "replaced" if accept else "with a sure replacement, which --accept makes"
        print(f"{counted(len(gone), 'linked id')} retired or unknown; {len(sure):,} {done}.")
