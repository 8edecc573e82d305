"""`curalink release`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.common import (
    AsJson,
    CorpusName,
    Curator,
    Yes,
    confirm,
    group,
    open_corpus,
    progress_bar,
    show,
    show_table,
)
from core.corpus.documents import Split
from core.errors import CuralinkError
from core.formats.output_files import write_output
from core.formats.tables import spreadsheets
from core.releases.sampling import SampleVerdict
from core.text.plurals import counted
from core.text.sizes import in_units
from db.corpora.corpora import Corpus
from db.releases.releases import CorpusRelease
from workflows.curation.conflicts import UnseenChangeError
from workflows.releases import changes as comparing
from workflows.releases import records, releases
from workflows.releases import sample as sampling
from workflows.releases.export import export_release
from workflows.releases.freeze import freeze_release
from workflows.releases.jobs import frozen_summary
from workflows.releases.sheet import data_sheet
from workflows.teams.policy import operator
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

app = group("Freeze a corpus under a name, and export, compare and describe what was frozen.")

ReleaseName = Annotated[str, typer.Argument(metavar="RELEASE", help="The release's name.")]


@app.command()
def create(
    context: typer.Context,
    corpus_name: CorpusName,
    name: ReleaseName,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Add predictions where a mention has no link.")
    ] = False,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Freeze the curated state, in every format."""
    workspace, corpus = open_corpus(context, corpus_name)
    person = operator(curator)
    with progress_bar(logged=True) as progress:
        release = freeze_release(
            workspace, person, corpus, name, with_predictions=predictions, progress=progress
        )
    record = records.release_record(workspace, person, release)
    show(as_json, record.model_dump(mode="json"), frozen_summary(release), record.left_out)


@app.command("list")
def list_all(context: typer.Context, corpus_name: CorpusName, as_json: AsJson = False) -> None:
    """List a corpus's releases, newest first."""
    workspace, corpus = open_corpus(context, corpus_name)
    listed = [
        records.release_record(workspace, operator(), release)
        for release in releases.list_releases(workspace, operator(), corpus)
    ]
    rows = [
        (
            r.name,
            f"{r.created_at.astimezone():%Y-%m-%d %H:%M}",
            r.curator,
            f"{r.documents:,}",
            f"{r.mentions:,}",
            r.model or "",
            in_units(r.stored_size),
        )
        for r in listed
    ]
    headers = ("Name", "Frozen", "By", "Documents", "Mentions", "Predicted by", "Stored")
    show_table(as_json, [record.model_dump(mode="json") for record in listed], headers, rows)


@app.command()
def export(
    context: typer.Context,
    corpus_name: CorpusName,
    name: ReleaseName,
    out: Annotated[Path, typer.Option(help="Its extension names the format, as in an export.")],
    split: Split | None = None,
    as_json: AsJson = False,
) -> None:
    """Write one of a release's files, with the bytes that were frozen."""
    workspace, corpus, release = _open(context, corpus_name, name)
    file = export_release(workspace, operator(), corpus, release, out, split=split)
    summary = f"Wrote {in_units(file.size)} to {out}. SHA-256: {file.sha256}"
    show(as_json, asdict(file), summary, file.warnings)


@app.command()
def changes(
    context: typer.Context,
    corpus_name: CorpusName,
    name: ReleaseName,
    to: Annotated[
        str | None, typer.Option(metavar="RELEASE", help="A later release. By default, now.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write each change to a .csv, .tsv or .xlsx.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count what has changed since a release."""
    workspace, corpus, release = _open(context, corpus_name, name)
    later = None if to is None else releases.get_release(workspace, operator(), corpus, to)
    if out:
        check_output(workspace, out)
    found = comparing.changes_since(workspace, operator(), corpus, release, later)
    rows = comparing.change_rows(workspace, found, found.changes)
    value: dict[str, Any] = {"counts": found.counts}
    if out:
        spreadsheets.write_table(out, comparing.COLUMNS, rows)
    elif as_json:
        value["changes"] = [dict(zip(comparing.COLUMNS, row, strict=True)) for row in rows]
    lines = [f"{kind.words}: {count:,}" for kind, count in found.counts.items() if count]
    show(as_json, value, "\n".join(lines) or "Nothing has changed.")


@app.command()
def sheet(
    context: typer.Context,
    corpus_name: CorpusName,
    name: ReleaseName,
    out: Annotated[Path | None, typer.Option(help="Write the Markdown here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a release's data sheet, as Markdown."""
    workspace, _, release = _open(context, corpus_name, name)
    record = records.SheetRecord.of(data_sheet(workspace, operator(), release))
    if out:
        check_output(workspace, out)
        write_output(out, record.markdown.encode())
    text = f"Wrote the data sheet to {out}." if out else record.markdown.rstrip()
    show(as_json, record.model_dump(mode="json"), text)


@app.command()
def sample(
    context: typer.Context,
    corpus_name: CorpusName,
    name: ReleaseName,
    size: Annotated[
        int | None, typer.Option(help="Draw this many mentions, or extend the sample to it.")
    ] = None,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """List the random sample of a release's linked mentions, and the accuracy that it gives."""
    workspace, corpus, release = _open(context, corpus_name, name)
    person = operator(curator)
    if size is not None:
        sampling.draw_sample(workspace, person, corpus, release, size)
    drawn = sampling.open_sample(workspace, person, corpus, release)
    if not drawn.items:
        raise CuralinkError(f"Release {name} has no sample; draw one with --size.")
    items = records.item_records(workspace, release, drawn, drawn.items)
    if not as_json:
        rows = [(i.mention, i.document, i.text, i.type, i.link, i.verdict or "") for i in items]
        show_table(False, None, ("Mention", "Document", "Text", "Type", "Link", "Verdict"), rows)
    value = {"accuracy": asdict(drawn.accuracy), "items": [i.model_dump() for i in items]}
    checked = f"{drawn.accuracy.checked:,} of {counted(len(items), 'mention')} are checked."
    show(as_json, value, f"{checked} {data_sheet(workspace, person, release).accuracy_text}")


@app.command()
def judge(
    context: typer.Context,
    corpus_name: CorpusName,
    name: ReleaseName,
    mention: Annotated[int, typer.Argument(help="Its id in the sample's list.")],
    verdict: SampleVerdict,
    seen: Annotated[int, typer.Option(help="The action of the verdict to overrule.")] = 0,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Give a verdict on one mention of a release's sample."""
    workspace, corpus, release = _open(context, corpus_name, name)
    try:
        action = sampling.judge_mention(
            workspace, operator(curator), corpus, release, mention, verdict, seen
        )
    except UnseenChangeError as conflict:
        raise CuralinkError(f"{conflict} Overrule it with --seen {conflict.action}.") from conflict
    show(as_json, {"action": action}, f"Judged mention {mention}: {verdict.words}.")


@app.command()
def delete(
    context: typer.Context,
    corpus_name: CorpusName,
    name: ReleaseName,
    yes: Yes = False,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Delete a release, as an action that can be undone."""
    workspace, corpus, release = _open(context, corpus_name, name)
    confirm(f"Delete release {name} of {corpus.name}?", yes)
    action = releases.delete_release(workspace, operator(curator), release)
    advice = "History can bring it back, until `curalink prune --only deleted-releases`."
    show(as_json, {"action": action}, f"Deleted release {name}. {advice}")


def _open(
    context: typer.Context, corpus_name: str, name: str
) -> tuple[Workspace, Corpus, CorpusRelease]:
    workspace, corpus = open_corpus(context, corpus_name)
    return workspace, corpus, releases.get_release(workspace, operator(), corpus, name)
