"""Each model version's stored predictions against a corpus's labels as they are now."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.documents import Split
from core.evaluation.metrics import Outcome
from core.mentions import Role
from db import documents, mentions, predictions
from db.corpora import Corpus
from db.documents import DocumentEntry
from db.models import ModelVersion
from db.rows import chunked
from workflows.corpora import corpus_vocabularies
from workflows.models import list_models
from workflows.training_data import is_held_out
from workflows.vocabularies import open_lexicon
from workflows.workspace import Workspace


class Subset(StrEnum):
    HELD_OUT = "held-out"
    TEST = "test"
    TRAINING = "training"

    @classmethod
    def of(cls, entry: DocumentEntry) -> "Subset":
        if entry.split is Split.TEST:
            return cls.TEST
        return cls.HELD_OUT if is_held_out(entry.name) else cls.TRAINING


@dataclass(frozen=True, slots=True)
class ScoredMention:
    mention: int
    confidence: float
    outcome: Outcome


def scored_versions(workspace: Workspace, corpus: Corpus) -> list[ModelVersion]:
    """Those with stored predictions for the corpus, newest first."""
    with workspace.database.read() as connection:
        runs = predictions.runs(connection, corpus.id)
    return [each for each in list_models(workspace) if each.id in runs]


def subsets_with_documents(workspace: Workspace, corpus: Corpus) -> list[Subset]:
    with workspace.database.read() as connection:
        present = {Subset.of(each) for each in documents.entries(connection, corpus.id)}
    return [each for each in Subset if each in present]


def score_versions(
    workspace: Workspace, corpus: Corpus, versions: Sequence[int], subset: Subset
) -> dict[int, list[ScoredMention]]:
    """Only mentions with a link are scored, and decisions are not laid over the predictions."""
    lexicon = open_lexicon(workspace, corpus_vocabularies(workspace, corpus))
    with workspace.database.read() as connection:
        names = {
            e.id: e.name for e in documents.entries(connection, corpus.id) if Subset.of(e) is subset
        }
        labelled = [
            (each, lexicon.resolve(each.curated.type, each.gold.label.link))
            for ids in chunked(names, 500)
            for each in mentions.of_documents(connection, ids)
            if each.gold.label.link is not None
        ]
        runs = predictions.runs(connection, corpus.id)
        answers = {version: predictions.answers(connection, runs[version]) for version in versions}
    return {
        version: [
            ScoredMention(
                each.id,
                own[each.id][1],
                Outcome(
                    names[each.document],
                    each.curated.type,
                    gold,
                    own[each.id][0],
                    each.curated.text,
                    counts_for_accuracy=each.label.role is not Role.INDIVIDUAL,
                ),
            )
            for each, gold in labelled
            if each.id in own
        ]
        for version, own in answers.items()
    }


def mistakes(scored: Sequence[ScoredMention]) -> list[list[ScoredMention]]:
    """Wrong mentions, grouped where a document repeats one. The most confident come first."""
    groups: dict[tuple[object, ...], list[ScoredMention]] = {}
    for each in scored:
        outcome = each.outcome
        if outcome.counts_for_accuracy and not outcome.right:
            key = outcome.document, outcome.type, outcome.text, outcome.gold, outcome.predicted
            groups.setdefault(key, []).append(each)
    return sorted(groups.values(), key=lambda group: -group[0].confidence)
