"""Asking models for their answers and errors."""

from tests.support.helpers.decisions import stored_mention
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.review import document_state, find_document, open_document
from workflows.evaluation.error_analysis import ErrorAnalysis, Filters
from workflows.evaluation.lookups import AppLinks, CorpusLookups
from workflows.evaluation.subsets import Spans, Subset
from workflows.models.models import active_model, get_scored_model
from workflows.models.predict import model_predictions


def model_prediction(workspace, document, text, corpus="sample"):
    """Return the active model's own answer, with no decisions laid over it."""
    corpus_row = get_corpus(workspace, corpus)
    entry = find_document(workspace, ADA, corpus_row, document)
    opened, _ = open_document(
        workspace, ADA, corpus_row, entry, document_state(workspace, ADA, corpus_row, entry)
    )
    predictions = model_predictions(
        workspace, corpus_row, active_model(workspace, corpus_row), [opened]
    )
    return predictions[stored_mention(workspace, document, text, corpus).id]


def synonyms_found(encoder, concepts):
    """Return the share of concepts whose last name is nearest to their own first name."""
    firsts, lasts = (encoder.encode([concept.names[n] for concept in concepts]) for n in (0, -1))
    nearest = (lasts @ firsts.T).argmax(axis=1)
    return sum(n == best for n, best in enumerate(nearest)) / len(concepts)


def analysis_of(workspace, corpus="sample", version=1, subset=Subset.ALL, **more):
    model = get_scored_model(workspace, version)
    filters = Filters(model, subset, more.pop("spans", Spans.of(model)[0]), **more)
    return ErrorAnalysis(
        CorpusLookups(workspace, get_corpus(workspace, corpus), AppLinks()), filters
    )


def errors_of(asked):
    rows = asked.cases().mentions
    return rows[~rows["right"]]


def run_out_of_memory(model, most_rows):
    """Make an encoder run out of memory on a CPU, whenever a batch has more rows."""
    import torch

    def check(_, __, named):
        if len(named["input_ids"]) > most_rows:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    model.register_forward_pre_hook(check, with_kwargs=True)
