"""`curalink corpus`, and `curalink sample`."""

from dataclasses import asdict
from typing import Annotated

import typer

from cli import analysis, corpus_files, corrections, project, search
from cli.common import (
    AsJson,
    CorpusName,
    Curator,
    Nested,
    Types,
    Yes,
    confirm,
    group,
    open_corpus,
    open_workspace,
    progress_bar,
    show,
    show_table,
)
from core.errors import CuralinkError
from core.text.plurals import counted
from workflows.corpora import corpora
from workflows.corpora.sample import load_sample
from workflows.corpora.statistics import corpus_statistics, statistics_rows
from workflows.curation.composites import relabel_composites
from workflows.curation.history import last_action, undo_action
from workflows.models.detect import detect_mentions
from workflows.models.models import active_model, decisions_since, model_name
from workflows.models.nesting import choose_nesting
from workflows.models.predict import needs_predicting, predict_corpus, prepare_untrained
from workflows.releases.releases import deletion_warning
from workflows.teams.blind_work import describe_blind_work, unadjudicated_work
from workflows.teams.policy import operator

app = group("Import, count, audit, relabel and export corpora.")
app.command("import")(corpus_files.import_files)
app.command()(corpus_files.export)
app.command()(corrections.corrections)
app.command()(analysis.audit)
app.command()(analysis.report)
app.command()(analysis.retired)
app.command()(project.relations)
app.command()(project.schema)
app.command()(project.guidelines)
app.command()(project.questions)
app.command()(search.search)
app.command("rename-type")(search.rename_type)
app.command("merge-concepts")(search.merge_concepts)


@app.command("list")
def list_all(context: typer.Context, as_json: AsJson = False) -> None:
    """List the corpora."""
    workspace = open_workspace(context)
    values, rows = [], []
    for corpus in corpora.list_corpora(workspace):
        names = [vocabulary.name for vocabulary in corpora.corpus_vocabularies(workspace, corpus)]
        model = corpus.active_model
        values.append({"name": corpus.name, "vocabularies": names, "active_model": model})
        rows.append((corpus.name, ", ".join(names), model_name(model)))
    show_table(as_json, values, ("Name", "Vocabularies", "Model"), rows)


@app.command()
def stats(context: typer.Context, name: CorpusName, as_json: AsJson = False) -> None:
    """Count a corpus's documents, annotations, composites and decisions."""
    workspace, corpus = open_corpus(context, name)
    figures = corpus_statistics(workspace, operator(), corpus)
    show_table(as_json, figures, ("", "all", *figures["splits"]), statistics_rows(figures))


@app.command()
def detect(
    context: typer.Context,
    name: CorpusName,
    types: Types = None,
    nested: Nested = None,
    automatic: Annotated[
        bool, typer.Option("--auto-nested", help="Nest again only if the labelled documents do.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find mentions in the documents that aren't fully annotated. A choice of nesting is kept."""
    if automatic and nested is not None:
        raise CuralinkError("Give only one of --nested, --no-nested and --auto-nested.")
    workspace, corpus = open_corpus(context, name)
    if automatic or nested is not None:
        corpus = choose_nesting(workspace, operator(), corpus, nested)
    with progress_bar() as progress:
        report = detect_mentions(workspace, operator(), corpus, types or (), progress)
    show(as_json, asdict(report), report.summary, report.warnings)


@app.command()
def predict(context: typer.Context, name: CorpusName, as_json: AsJson = False) -> None:
    """Bring the corpus's predictions up to date. After a stop, it goes on where it was."""
    workspace, corpus = open_corpus(context, name)
    model = active_model(workspace, corpus)
    if not (model or corpora.corpus_vocabularies(workspace, corpus)):
        raise CuralinkError(f"{name} has no active model and no vocabulary; import a vocabulary.")
    with progress_bar() as progress:
        prepare_untrained(workspace, corpus, model, progress)
        if was_due := needs_predicting(workspace, operator(), corpus, model):
            predict_corpus(workspace, operator(), corpus, model, progress)
    value = {"model": model_name(corpus.active_model), "predicted": was_due}
    whose = model_name(model.id) if model else "the untrained model"
    show(as_json, value, f"The predictions of {whose} are up to date.")


@app.command("relabel-composites")
def relabel(
    context: typer.Context, name: CorpusName, curator: Curator = None, as_json: AsJson = False
) -> None:
    """Give every unlabeled composite its role, as one action that can be undone."""
    workspace, corpus = open_corpus(context, name)
    count = relabel_composites(workspace, operator(curator), corpus)
    show(as_json, {"relabelled": count}, f"Relabelled {counted(count, 'composite')}.")


@app.command()
def undo(
    context: typer.Context, name: CorpusName, curator: Curator = None, as_json: AsJson = False
) -> None:
    """Undo the corpus's newest action."""
    workspace, corpus = open_corpus(context, name)
    action = last_action(workspace, operator(), corpus)
    undo_action(workspace, operator(curator), action)
    summary = action.summary if action else ""
    show(as_json, {"undone": summary}, f"Undid: {summary}.")


@app.command("use-vocab")
def use_vocabularies(
    context: typer.Context,
    name: CorpusName,
    vocabularies: Annotated[
        list[str] | None, typer.Argument(help="None: all that serve its types.")
    ] = None,
) -> None:
    """Choose a corpus's vocabularies."""
    workspace, corpus = open_corpus(context, name)
    corpora.choose_vocabularies(workspace, operator(), corpus, vocabularies or ())
    used = corpora.corpus_vocabularies(workspace, corpora.get_corpus(workspace, name))
    print(f"{name} uses {', '.join(vocabulary.name for vocabulary in used) or 'no vocabulary'}.")


@app.command()
def delete(context: typer.Context, name: CorpusName, yes: Yes = False) -> None:
    """Delete a corpus with its decisions. Its models stay."""
    workspace, corpus = open_corpus(context, name)
    decisions = decisions_since(workspace, operator(), corpus, None)
    question = f"Delete the corpus {name} and its {counted(decisions, 'decision')} for good?"
    if blind_work := unadjudicated_work(workspace, operator(), corpus):
        question = (
            f"{describe_blind_work(blind_work)} is exported only with --annotator. {question}"
        )
    confirm(f"{deletion_warning(workspace, operator(), corpus)} {question}".strip(), yes)
    corpora.delete_corpus(workspace, operator(), corpus)
    print(f"Deleted {name}.")


def sample(context: typer.Context) -> None:
    """Load the bundled sample, and train on it."""
    with progress_bar() as progress:
        summary = load_sample(open_workspace(context), operator(), progress)
    print(summary)
