"""Compares a model version's answers with the current labels of some documents."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from core.analysis.attempts import Answer, Attempt, with_own_spans
from core.analysis.cases import Cases, DocumentAttempts, tabulate
from core.analysis.causes import CauseFinder
from core.corpus.batches import collection_paused
from core.corpus.documents import Split
from core.corpus.mentions import AnnotatedText, Mention
from core.curation.stored_mention import StoredMention
from core.detection.interface import MentionFinder
from core.linking.imported import ImportedPredictions
from core.linking.interface import Prediction, predicted_link
from core.linking.memory import Memory
from core.text.sections import parts_of_paper
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.database import Connection
from db.models import predictions
from db.models.models import ModelVersion
from db.models.predictions import Run
from workflows.corpora.corpora import (
    CuratedDocument,
    corpus_lexicon,
    corpus_vocabularies,
    curated_documents,
    list_corpora,
)
from workflows.evaluation.evaluate import corpus_hierarchy
from workflows.evaluation.subsets import Spans
from workflows.models.detect import NothingToFindError, open_detector
from workflows.models.models import get_model, load_linker, open_model, version_of
from workflows.models.predict import predict_on_the_spot
from workflows.training.training_data import Completeness, is_held_out
from workflows.vocabularies.current_ids import current_ids
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.linking.ranking_linker import RankingLinker


class Examiner:
    """Scores the mentions that have a link, with no decisions laid over the predictions."""

    def __init__(
        self, workspace: Workspace, corpus: Corpus, model: ModelVersion, run: Run, spans: Spans
    ) -> None:
        self._workspace, self._corpus, self._model, self._run = workspace, corpus, model, run
        self._spans = spans
        chosen = corpus_vocabularies(workspace, corpus)
        self._lexicon = open_lexicon(workspace, chosen)
        self._ids = replace(current_ids(workspace, corpus, chosen), lexicon=self._lexicon)
        with open_model(workspace, model) as opened:
            self._kind, self._imported, memory = type(opened), opened.imported, opened.memory
        self._memory = _current_labels(workspace, model.id) if memory is None else memory

    def cases(self, entries: Sequence[DocumentEntry], *, thorough: bool) -> Cases:
        """Examine the documents. `thorough` reruns the model, for the candidates not stored."""
        examined: list[DocumentAttempts] = []
        with self._workspace.database.read() as connection, collection_paused():
            completeness = Completeness(connection, self._corpus.id)
            if self._spans is Spans.DETECTED and self._kind.has_detector:
                # The detector has no folds, so it would only repeat what it trained on.
                trained_on = {example.document for example in self._memory.examples}
                entries = [entry for entry in entries if entry.text_fingerprint not in trained_on]
            for batch in curated_documents(connection, entries, with_removed=True):
                batch = [d for d in batch if any(m.gold.label.link is not None for m in d.mentions)]
                if self._spans is Spans.DETECTED:
                    attempts = self._on_detected(batch, completeness)
                else:
                    predicted = self._predictions(connection, batch)
                    attempts = [self._on_labelled(document, predicted) for document in batch]
                    if thorough:
                        self._add_candidates(batch, attempts)
                for document, tried in zip(batch, attempts, strict=True):
                    text = document.annotated.text
                    parts = parts_of_paper(document.stored.content, text)
                    examined.append(DocumentAttempts(document.entry.id, text, parts, tried))
            concepts = {
                concept
                for document in examined
                for attempt in document.attempts
                for concept in (*(attempt.label or ()), *(attempt.predicted or ()))
            }
            hierarchy = corpus_hierarchy(self._workspace, self._corpus, concepts)
            return tabulate(examined, CauseFinder(self._lexicon, hierarchy, self._memory))

    def _attempt(self, stored: StoredMention, answer: Answer | None = None) -> Attempt:
        gold = stored.gold
        link = self._ids.link(gold.type, gold.label.link or ())
        if link != gold.label.link:
            gold = replace(gold, label=replace(gold.label, link=link))
        return Attempt(gold, answer, stored.id, stored.key)

    def _predictions(
        self, connection: Connection, batch: Sequence[CuratedDocument]
    ) -> predictions.ByMention:
        """Return the stored predictions, and new ones for the words that curators set since."""
        stored = predictions.of_documents(connection, self._run, [d.entry.id for d in batch])
        by_id = {
            mention: best for by_mention in stored.values() for mention, best in by_mention.items()
        }
        set_since = {
            mention.id
            for document in batch
            if document.entry.id in stored
            for mention in _linked(document)
            if (mention.is_offered and mention.id not in by_id)
            or (mention.edited and mention.edited.counts_since > self._model.last_action)
        }
        for mention in set_since:
            by_id.pop(mention, None)
        # These are the hard ones, so scores without them flatter. But a classifier would have to
        # load its transformer in the page.
        if set_since and self._kind.retrieves_candidates:
            by_id |= predict_on_the_spot(self._linker, batch, set_since)
        return by_id

    def _on_labelled(
        self, document: CuratedDocument, predicted: predictions.ByMention
    ) -> list[Attempt]:
        return [
            self._attempt(mention, self._answer(mention.curated, predicted[mention.id]))
            for mention in _linked(document)
            if mention.id in predicted
        ]

    def _answer(self, span: Mention, prediction: Prediction) -> Answer:
        prediction = self._ids.prediction(span.type, prediction)
        link = predicted_link(prediction)
        confidence = prediction[0].confidence if prediction else None
        listed = frozenset(concept for candidate in prediction for concept in candidate.link)
        if self._kind.retrieves_candidates:
            return Answer(span, link, confidence, listed, has_all_candidates=False)
        # A classifier considers every concept that it was trained on.
        counts = self._memory.with_concept
        learned = (c for c in span.label.link or () if counts.count(span.type, c, None))
        return Answer(span, link, confidence, listed.union(learned))

    def _add_candidates(
        self, batch: Sequence[CuratedDocument], attempts: list[list[Attempt]]
    ) -> None:
        wanted = [n for n, tried in enumerate(attempts) if any(a.lacks_candidates for a in tried)]
        retrieved = self._linker.retrieved([batch[n].annotated for n in wanted]) if wanted else []
        for n, candidates in zip(wanted, retrieved, strict=True):
            by_id = dict(zip((m.id for m in batch[n].mentions), candidates, strict=True))
            attempts[n] = [
                replace(attempt, answer=_with_candidates(attempt.answer, by_id[attempt.mention]))
                for attempt in attempts[n]
                if attempt.answer
            ]

    def _on_detected(
        self, batch: Sequence[CuratedDocument], completeness: Completeness
    ) -> list[list[Attempt]]:
        by_document: list[list[Attempt]] = []
        imported = self._imported
        answered = self._from_file(imported, batch) if imported else self._detected(batch)
        for document, answers in zip(batch, answered, strict=True):
            complete = completeness.of(document.entry.id, document.mentions)
            types = [name for name in self._finder.types if imported or name in complete]
            attempts = with_own_spans(
                [self._attempt(m) for m in _linked(document) if m.curated.type in types],
                [answer for answer in answers or () if answer.span.type in types],
                [mention.curated for mention in document.mentions if mention.is_entity],
                [mention.curated for mention in document.mentions if not mention.is_entity],
                complete,
            )
            by_document.append([] if answers is None else list(attempts))
        return by_document

    def _from_file(
        self, imported: ImportedPredictions, batch: Sequence[CuratedDocument]
    ) -> list[list[Answer] | None]:
        return [
            None
            if (predicted := imported.by_text.get(document.entry.text_fingerprint)) is None
            else [Answer(m, self._ids.link(m.type, m.label.link or ()), c) for m, c in predicted]
            for document in batch
        ]

    def _detected(self, batch: Sequence[CuratedDocument]) -> list[list[Answer] | None]:
        texts = [document.annotated for document in batch]
        detected = [
            AnnotatedText(text.id, text.text, tuple(spans or ()))
            for text, spans in zip(texts, self._finder.detect(texts), strict=True)
        ]
        predicted, retrieved = self._linker.predict(detected), self._linker.retrieved(detected)
        answers: list[list[Answer] | None] = []
        for text, ranked, candidates in zip(detected, predicted, retrieved, strict=True):
            rows = zip(text.mentions, ranked, candidates, strict=True)
            answers.append([_with_candidates(self._answer(m, best), ids) for m, best, ids in rows])
        return answers

    @cached_property
    def _finder(self) -> MentionFinder:
        as_active = replace(self._corpus, active_model=version_of(self._model))
        try:
            return open_detector(self._workspace, as_active).finder
        except NothingToFindError:
            from core.detection.detector import Detector

            # Its links can still be scored, on the labelled spans.
            return Detector(self._lexicon, {})

    @cached_property
    def _linker(self) -> "RankingLinker":
        from core.linking.ranking_linker import RankingLinker

        linker = load_linker(self._workspace, self._model, self._lexicon)
        assert isinstance(linker, RankingLinker)
        return linker


def _linked(document: CuratedDocument) -> list[StoredMention]:
    return [m for m in document.mentions if m.is_entity and m.gold.label.link is not None]


def _with_candidates(answer: Answer, candidates: frozenset[str]) -> Answer:
    merged = candidates | (answer.candidates or frozenset())
    return replace(answer, candidates=merged, has_all_candidates=True)


@cached(size=4)
def _current_labels(workspace: Workspace, version: int) -> Memory:
    """Read today's labels, in place of the training labels of a model that doesn't keep them."""
    model = get_model(workspace, version)
    learned = []
    for corpus in filter(model.was_trained_on, list_corpora(workspace)):
        lexicon = corpus_lexicon(workspace, corpus)
        with workspace.database.read() as connection:
            entries = [
                entry
                for entry in documents.entries(connection, corpus.id)
                if entry.split is not Split.TEST
                if not (model.card.held_out and is_held_out(entry.name))
            ]
            for batch in curated_documents(connection, entries):
                learned += Memory.of(lexicon.resolve_document(d.annotated) for d in batch).examples
    return Memory(learned)
