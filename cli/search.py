"""`curalink corpus search`, `rename-type` and `merge-concepts`."""

import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.common import AsJson, CorpusName, Curator, Yes, confirm, open_corpus, show, show_table
from core.corpus.attributes import from_words
from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.tables.spreadsheets import write_table
from core.search.changes import HitChange, Mark, Relink, Remove, Retype, SetValues
from core.search.query import HitStatus, Query
from core.vocabulary.identifiers import Link, means_no_concept
from db.corpora.corpora import Corpus
from workflows.search.concepts import named_concept, searched_concept
from workflows.search.concordance import COLUMNS, HitInContext, checked_query, hits_in_context
from workflows.search.concordance import search as search_corpus
from workflows.search.preview import Preview, Reach, preview_change, preview_merge, preview_renaming
from workflows.search.saving import save_change
from workflows.teams.policy import operator
from workflows.vocabularies.concepts import describe_link
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

_ROWS_PRINTED = 20
_CONTEXT_PRINTED = 30

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the preview, and change nothing.")]


def search(
    context: typer.Context,
    name: CorpusName,
    words: Annotated[str, typer.Argument(help="A whole word or a phrase, in any case.")] = "",
    whole: Annotated[
        bool, typer.Option("--whole", help="Leave out mentions with more words, or fewer.")
    ] = False,
    concept: Annotated[str, typer.Option(help="A concept's id or name.")] = "",
    descendants: Annotated[
        bool, typer.Option("--descendants", help="Also the concepts below it.")
    ] = False,
    entity_type: Annotated[str, typer.Option("--type", help="An entity type.")] = "",
    by: Annotated[str, typer.Option(help="A curator whose decision stands on the mention.")] = "",
    status: Annotated[list[HitStatus] | None, typer.Option(help="May be repeated.")] = None,
    attribute: Annotated[str, typer.Option(metavar="NAME[=VALUE]")] = "",
    limit: Annotated[int, typer.Option(min=0, help="How many hits to print.")] = _ROWS_PRINTED,
    offset: Annotated[int, typer.Option(min=0, help="How many to pass over first.")] = 0,
    out: Annotated[Path | None, typer.Option(help="Write all hits: .csv, .tsv or .xlsx.")] = None,
    mark: Annotated[
        str | None, typer.Option(metavar="TYPE", help="Make the unmarked hits mentions.")
    ] = None,
    link: Annotated[
        list[str] | None,
        typer.Option(metavar="CONCEPT", help="Link the hits, or the marked ones; - for none."),
    ] = None,
    retype: Annotated[str | None, typer.Option(metavar="TYPE", help="Retype the hits.")] = None,
    set_values: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME[=VALUE]", help="Set an attribute.")
    ] = None,
    unset: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Take an attribute away.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Mark as not an entity.")] = False,
    test_split: Annotated[
        bool, typer.Option("--test-split", help="Change hits in the test split too.")
    ] = False,
    lose_relations: Annotated[
        bool, typer.Option("--lose-relations", help="Change mentions that a relation needs too.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """List a corpus's words and mentions in context, or change the hits as one action."""
    values: dict[str, str | None] = {**from_words(set_values or []), **dict.fromkeys(unset or [])}
    asked = [mark is not None or bool(link), retype is not None, bool(values), remove]
    if sum(asked) + (out is not None) > 1:
        raise CuralinkError("Give only one of --mark or --link, --retype, --set, --remove, --out.")
    workspace, corpus = open_corpus(context, name)
    person = operator(curator)
    concept = searched_concept(workspace, corpus, concept)
    statuses = frozenset(status or ())
    query = Query(words, whole, concept, descendants, entity_type, by, statuses, attribute)
    found = search_corpus(
        workspace, person, corpus, checked_query(workspace, person, corpus, query)
    )
    if any(asked):
        ids = _link(workspace, corpus, link) if link else None
        change, reach = _change(mark, ids, retype, values), Reach(test_split, lose_relations)
        preview = preview_change(workspace, person, corpus, change, found, found.hits, reach)
        _finish(workspace, person, corpus, preview, dry_run, yes, as_json)
        return
    counts = {"total": len(found.hits), "documents": found.hits.documents}
    value: dict[str, Any] = counts | {"statuses": found.hits.by_status}
    if out:
        check_output(workspace, out)
        rows = (hit.cells() for hit in hits_in_context(workspace, person, corpus, found.hits))
        write_table(out, COLUMNS, rows)
        show(as_json, value | {"out": out}, f"{found.summary} Wrote {out}.")
        return
    page = list(hits_in_context(workspace, person, corpus, found.hits[offset : offset + limit]))
    if page and not as_json:
        show_table(False, None, ("Document", "In context", "Label", "Status"), map(_cells, page))
    more = max(len(found.hits) - offset - limit, 0)
    advice = f" {more:,} more follow; see --limit, --offset and --out." * bool(more)
    show(as_json, value | {"hits": list(map(_hit_json, page))}, found.summary + advice)


def rename_type(
    context: typer.Context,
    name: CorpusName,
    old: Annotated[str, typer.Argument(help="The type's name now.")],
    new: Annotated[str, typer.Argument(help="Its new name. Another type's merges the two.")],
    dry_run: DryRun = False,
    yes: Yes = False,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Rename an entity type across the corpus, as one action that can be undone."""
    workspace, corpus = open_corpus(context, name)
    person = operator(curator)
    preview = preview_renaming(workspace, person, corpus, old, new)
    _finish(workspace, person, corpus, preview, dry_run, yes, as_json)


def merge_concepts(
    context: typer.Context,
    name: CorpusName,
    old: Annotated[str, typer.Argument(help="The id or name of the concept to give up.")],
    new: Annotated[str, typer.Argument(help="That of the concept that takes its place.")],
    dry_run: DryRun = False,
    yes: Yes = False,
    curator: Curator = None,
    as_json: AsJson = False,
) -> None:
    """Merge one concept into another across the corpus, as one action that can be undone."""
    workspace, corpus = open_corpus(context, name)
    person = operator(curator)
    ids = (named_concept(workspace, corpus, text) for text in (old, new))
    preview = preview_merge(workspace, person, corpus, *ids)
    _finish(workspace, person, corpus, preview, dry_run, yes, as_json)


def _link(workspace: Workspace, corpus: Corpus, texts: list[str]) -> Link:
    return tuple(named_concept(workspace, corpus, t) for t in texts if not means_no_concept(t))


def _change(
    mark: str | None, link: Link | None, retype: str | None, values: dict[str, str | None]
) -> HitChange:
    if mark is not None:
        return Mark(mark, link)
    if link is not None:
        return Relink(link)
    if retype is not None:
        return Retype(retype)
    return SetValues(values) if values else Remove()


def _finish(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    preview: Preview,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Show the preview, and save the change once it is confirmed."""
    if not as_json:
        _print(preview)
    action, text = None, "Nothing was changed."
    if preview.operation and not dry_run:
        sys.stdout.flush()
        confirm(f"{preview.offer}?", yes)
        action = save_change(workspace, person, preview.operation)
        text = f"{action.summary}. To undo: curalink corpus undo {shlex.quote(corpus.name)}"
    value = {
        "summary": preview.offer,
        "action": action and action.id,
        "notes": preview.notes,
        "changed": [row.fields() for row in preview.changed],
        "skipped": [row.fields() for row in preview.skipped],
    }
    show(as_json, value, text)


def _print(preview: Preview) -> None:
    print(f"{preview.offer}.")
    alike = Counter((row.text, row.before, row.after) for row in preview.changed)
    if rows := [(f"{count:,}", *change) for change, count in alike.most_common(_ROWS_PRINTED)]:
        show_table(False, None, ("Mentions", "Words", "Before", "After"), rows)
    if len(alike) > len(rows):
        print(f"… and {len(alike) - len(rows):,} more wordings; --json lists every mention.")
    for skip, count in preview.skip_counts.items():
        print(f"Left out ({count:,}): {skip.reason}.")
    for note in preview.notes:
        print(note)


def _cells(shown: HitInContext) -> tuple[str, ...]:
    (before, after), marked = shown.around, shown.marked
    words = f"{before[-_CONTEXT_PRINTED:]}[{marked.text}]{after[:_CONTEXT_PRINTED]}"
    label = marked.type and f"{marked.type}: {describe_link(marked.label.link, shown.concepts)}"
    return shown.document, " ".join(words.split()), label, shown.status.words


def _hit_json(shown: HitInContext) -> dict[str, Any]:
    (before, after), marked, ids = shown.around, shown.marked, shown.marked.label.ids
    return {
        "document": shown.document,
        "split": shown.split,
        "start": marked.start,
        "end": marked.end,
        "before": before,
        "text": marked.text,
        "after": after,
        "mention": shown.hit.mention,
        "type": marked.type or None,
        "ids": None if marked.label.link is None else ids,
        "names": shown.names,
        "status": shown.status,
        "curators": shown.curators,
        "attributes": shown.attributes,
    }
