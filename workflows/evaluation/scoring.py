"""Which versions and which documents a corpus can be scored on."""

from collections.abc import Iterable

from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.models import predictions
from db.models.models import ModelVersion
from workflows.evaluation.subsets import Subset
from workflows.models.kinds.registry import kind_of
from workflows.models.models import UNTRAINED, list_models, open_model, version_of
from workflows.workspace.workspace import Workspace


def scored_versions(workspace: Workspace, corpus: Corpus) -> list[ModelVersion]:
    """List the versions with stored predictions for the corpus, newest first and untrained last."""
    runs = workspace.database.query(predictions.runs, corpus.id)
    return [model for model in (*list_models(workspace), UNTRAINED) if version_of(model) in runs]


def subsets_with_documents(
    workspace: Workspace, model: ModelVersion, entries: Iterable[DocumentEntry]
) -> list[Subset]:
    """List the subsets with documents, the default first. An imported file may have only some."""
    entries = list(entries)
    if not kind_of(model).is_trained:
        with open_model(workspace, model) as opened:
            covered = opened.imported.by_text if opened.imported else {}
        entries = [entry for entry in entries if entry.text_fingerprint in covered] or entries
    present = [subset for subset in Subset if any(map(subset.has, entries))]
    default = Subset.TEST if Subset.TEST in present else Subset.ALL
    return sorted(present, key=lambda subset: subset is not default)
