"""Fills a new server's caches with what the first screens would otherwise wait for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from core.errors import CuralinkError
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.curation import actions
from workflows.corpora.corpora import corpus_lexicon, corpus_vocabularies, list_corpora
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation.card_queue import card_queue
from workflows.curation.document_status import document_statuses
from workflows.evaluation.error_analysis import ErrorAnalysis, ErrorView, Filters, default_baseline
from workflows.evaluation.lookups import AppLinks, CorpusLookups
from workflows.evaluation.scoring import scored_versions, subsets_with_documents
from workflows.evaluation.subsets import Spans
from workflows.models.models import version_of
from workflows.search.mention_index import warm_up_search
from workflows.synonymy.models import active_synonymy_model, suggester_if_ready
from workflows.teams.policy import operator
from workflows.training.preparation import is_prepared
from workflows.workspace.workspace import Workspace

_MOST_CORPORA = 2
_FEWEST_MENTIONS = 5000
"""A smaller corpus opens at once."""


def warm_up(workspace: Workspace) -> None:
    """Start no job, and leave each problem for the screen that meets it to report."""
    for step in _steps(workspace):
        with suppress(CuralinkError, OSError):
            step()


def _steps(workspace: Workspace) -> Iterator[Callable[[], object]]:
    """Yield the steps in the order in which a curator needs them."""
    for corpus in _likely_corpora(workspace):
        yield partial(corpus_ids, workspace, corpus)
        yield partial(document_statuses, workspace, corpus)
        yield partial(warm_up_search, workspace, corpus.id)
        # Otherwise an index may be missing too, and building it is work for a job.
        if all(is_prepared(workspace, used) for used in corpus_vocabularies(workspace, corpus)):
            yield partial(corpus_lexicon, workspace, corpus)
            yield partial(_open_suggesters, workspace, corpus)
            yield partial(card_queue, workspace, operator(), corpus)
            yield partial(_build_causes, workspace, corpus)


def _likely_corpora(workspace: Workspace) -> list[Corpus]:
    """Pick the large corpora that were worked on last, or else imported last."""
    corpora = list_corpora(workspace)
    with workspace.database.read() as connection:
        corpora.sort(key=lambda c: (actions.last_id(connection, c.id), c.id), reverse=True)
        return [
            corpus
            for corpus in corpora[:_MOST_CORPORA]
            if sum(e.mention_count for e in documents.entries(connection, corpus.id))
            >= _FEWEST_MENTIONS
        ]


def _open_suggesters(workspace: Workspace, corpus: Corpus) -> None:
    for vocabulary in corpus_vocabularies(workspace, corpus):
        suggester_if_ready(workspace, vocabulary, active_synonymy_model(workspace, vocabulary))


def _build_causes(workspace: Workspace, corpus: Corpus) -> None:
    """Build the dashboard that Errors opens with, as far as its analysis is stored."""
    versions, lookups = (
        scored_versions(workspace, corpus),
        CorpusLookups(workspace, corpus, AppLinks()),
    )
    if model := next((v for v in versions if version_of(v) == corpus.active_model), None):
        subset = subsets_with_documents(workspace, model, lookups.entries.values())[0]
        filters = Filters(
            model, subset, Spans.of(model)[0], None, default_baseline(versions, model)
        )
        ErrorAnalysis(lookups, filters, allowance=0).result(ErrorView.CAUSES)
