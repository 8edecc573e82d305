"""Each model version's stored predictions against a corpus's labels as they are now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.documents import Split
from core.evaluation.metrics import Outcome
from core.identifiers import Link
from core.linking.imported import ImportedPredictions
from core.mentions import Role
from core.model_cards import ModelKind
from db import documents, mentions, predictions
from db.corpora import Corpus
from db.documents import DocumentEntry
from db.mentions import StoredMention
from db.models import ModelVersion
from db.rows import chunked
from workflows.completeness import Completeness
from workflows.corpora import corpus_vocabularies
from workflows.models import damaged_model, get_model, list_models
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
    mention: int | None
    """None for words that only the model takes for a mention."""
    confidence: float | None
    """None where another system gave none."""
    outcome: Outcome


def scored_versions(workspace: Workspace, corpus: Corpus) -> list[ModelVersion]:
    """Those with stored predictions for the corpus, newest first."""
    with workspace.database.read() as connection:
        runs = predictions.runs(connection, corpus.id)
    return [each for each in list_models(workspace) if each.id in runs]


def subsets_with_documents(
    workspace: Workspace, corpus: Corpus, model: ModelVersion
) -> list[Subset]:
    """Another system's file may hold only some of the corpus's documents."""
    with workspace.database.read() as connection:
        entries = documents.entries(connection, corpus.id)
    if model.card.kind is ModelKind.IMPORTED:
        covered = _imported(workspace, model).by_text
        entries = [each for each in entries if each.text_fingerprint in covered] or entries
    present = set(map(Subset.of, entries))
    return [each for each in Subset if each in present]


def _imported(workspace: Workspace, model: ModelVersion) -> ImportedPredictions:
    with damaged_model(model):
        return ImportedPredictions.load(workspace.models / model.folder)


def score_versions(
    workspace: Workspace, corpus: Corpus, versions: Sequence[int], subset: Subset
) -> dict[int, list[ScoredMention]]:
    """Only mentions with a link are scored, and decisions are not laid over the predictions."""
    lexicon = open_lexicon(workspace, corpus_vocabularies(workspace, corpus))
    with workspace.database.read() as connection:
        entries = {
            e.id: e for e in documents.entries(connection, corpus.id) if Subset.of(e) is subset
        }
        stored = [
            each
            for ids in chunked(entries, 500)
            for each in mentions.all_of_documents(connection, ids)
            if each.exists
        ]
        runs = predictions.runs(connection, corpus.id)
        answers = {version: predictions.answers(connection, runs[version]) for version in versions}
        completeness = Completeness(connection, corpus.id)
    labelled = [
        (each, lexicon.resolve(each.curated.type, each.gold.label.link))
        for each in stored
        if each.is_entity and each.gold.label.link is not None
    ]

    def scored(
        each: StoredMention, gold: Link, link: Link | None, confidence: float | None
    ) -> ScoredMention:
        counts = each.label.role is not Role.INDIVIDUAL
        name, own = entries[each.document].name, each.curated
        outcome = Outcome(name, own.type, gold, link, own.text, counts_for_accuracy=counts)
        return ScoredMention(each.id, confidence, outcome)

    def of_another_system(said: ImportedPredictions) -> Iterator[ScoredMention]:
        """It found its own spans: it may have missed a mention, or made one up."""
        places = {
            (entry.id, m.type, m.start, m.end): (m, lexicon.resolve(m.type, m.label.link or ()), c)
            for entry in entries.values()
            for m, c in said.by_text.get(entry.text_fingerprint, ())
        }
        for each, gold in labelled:
            own = each.curated
            if own.type in said.types and entries[each.document].text_fingerprint in said.by_text:
                _, link, confidence = places.get(_place(each), (None, None, None))
                yield scored(each, gold, link, confidence)
        by_document = defaultdict(list)
        for each in stored:
            by_document[each.document].append(each)
        entities = {_place(each) for each in stored if each.is_entity}
        rejected = {_place(each) for each in stored if not each.is_entity}
        for place, (mention, link, confidence) in places.items():
            complete = completeness.of(place[0], by_document[place[0]])
            if place not in entities and (place in rejected or mention.type in complete):
                name = entries[place[0]].name
                outcome = Outcome(
                    name, mention.type, None, link, mention.text, counts_for_accuracy=False
                )
                yield ScoredMention(None, confidence, outcome)

    found = {}
    for version, own in answers.items():
        model = get_model(workspace, version)
        if model.card.kind is ModelKind.IMPORTED:
            found[version] = list(of_another_system(_imported(workspace, model)))
        else:
            found[version] = [scored(m, gold, *own[m.id]) for m, gold in labelled if m.id in own]
    return found


def _place(mention: StoredMention) -> tuple[int, str, int, int]:
    return mention.document, mention.curated.type, mention.curated.start, mention.curated.end


def mistakes(scored: Sequence[ScoredMention]) -> list[list[ScoredMention]]:
    """Wrong mentions, grouped where a document repeats one. The most confident come first."""
    groups: dict[tuple[object, ...], list[ScoredMention]] = {}
    for each in scored:
        outcome = each.outcome
        if (outcome.counts_for_accuracy or outcome.gold is None) and not outcome.right:
            key = outcome.document, outcome.type, outcome.text, outcome.gold, outcome.predicted
            groups.setdefault(key, []).append(each)
    return sorted(groups.values(), key=lambda group: -(group[0].confidence or 0.0))
