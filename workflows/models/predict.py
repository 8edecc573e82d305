"""Predictions: stored for each model version, and live with decisions laid over them."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from core.corpus.documents import Split
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.curation.viewer import EVERYONE, Viewer
from core.linking.interface import Candidate, Linker, Prediction
from core.progress import Progress, silent
from core.synonymy.additions import SynonymVerdict
from core.vocabulary.concepts import serves
from core.vocabulary.identifiers import same_link
from db.corpora import documents, mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import assignments
from db.database import Connection
from db.models import predictions, unfinished_runs
from db.models.models import ModelVersion
from db.models.predictions import ByMention, Rows, Run
from db.rows import chunked
from db.vocabularies import retired
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import CuratedDocument, corpus_vocabularies, curated_documents
from workflows.models.models import load_linker, version_of
from workflows.synonymy.verdicts import additions_to
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.preparation import prepare_linking, unprepared
from workflows.training.run_inputs import unchanged_inputs
from workflows.vocabularies.current_ids import current_ids
from workflows.vocabularies.vocabularies import fingerprints, open_lexicon
from workflows.workspace.spare_cores import SpareCores
from workflows.workspace.workspace import Workspace

PREDICTION_LOCK = "prediction"

_NEIGHBOURS = 10
_DOCUMENTS_AT_ONCE = 100


def predict_corpus(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    model: ModelVersion | None,
    progress: Progress = silent,
    spare: SpareCores | None = None,
) -> None:
    """Store the model's predictions for every document, in place of its earlier ones.

    A run that was stopped goes on where it was. Nothing of it shows until it is whole.
    """
    policy.require(person, Permission.TRAIN)
    prepare_untrained(workspace, corpus, model, progress)
    with workspace.exclusive(PREDICTION_LOCK, progress):
        _store_predictions(workspace, corpus, model, progress, spare or SpareCores(workspace))


def prepare_untrained(
    workspace: Workspace, corpus: Corpus, model: ModelVersion | None, progress: Progress
) -> None:
    """Prepare the corpus's vocabularies, unless the model is a version and brings its encoders."""
    if version_of(model) is None:
        prepare_linking(workspace, corpus_vocabularies(workspace, corpus), progress)


def update_untrained_predictions(
    workspace: Workspace, corpus: Corpus, progress: Progress = silent
) -> None:
    """Predict with whatever is prepared, unless that was done. Anyone may, as nothing is chosen."""
    with workspace.exclusive(PREDICTION_LOCK, progress):
        if _is_due(workspace, corpus, None):
            _store_predictions(workspace, corpus, None, progress, SpareCores(workspace))


def _store_predictions(
    workspace: Workspace,
    corpus: Corpus,
    model: ModelVersion | None,
    progress: Progress,
    spare: SpareCores,
) -> None:
    database, version = workspace.database, version_of(model)
    with unchanged_inputs(workspace, [corpus]) as inputs:
        progress = inputs.watching(progress)
        chosen = corpus_vocabularies(workspace, corpus)
        # Taken before the linker, so that encoders that get ready in between outdate the run.
        made_with = _made_with(workspace, chosen, version)
        predict = _Predictor(model, chosen)
        predict.linker(workspace)
        run = database.apply(unfinished_runs.resume_or_begin, corpus.id, version, made_with)
        finished = unfinished_runs.finished_documents(database, run)
        entries = database.query(documents.entries, corpus.id)
        done = len(finished)
        step = f"Predicting {corpus.name}" + f", after the {done:,} that were done" * bool(done)
        chunks = chunked((e for e in entries if e.id not in finished), _DOCUMENTS_AT_ONCE)
        if done < len(entries):
            progress(done / len(entries), step)
        for rows in spare.share([partial(predict.rows, run, chunk) for chunk in chunks]):
            database.apply(predictions.add_rows, rows)
            done += len(rows.details)
            if done < len(entries):
                progress(done / len(entries), step)
        with database.write() as connection:
            inputs.check()
            predictions.publish(connection, run)
        workspace.caches.named(_Predictor, 1).discard(predict.id)
        unfinished_runs.purge_discarded(database)


class _Predictor:
    """One run's linker, which each process opens once."""

    def __init__(self, model: ModelVersion | None, chosen: Sequence[Vocabulary]) -> None:
        self._model, self._chosen, self.id = model, chosen, uuid.uuid4()

    def linker(self, workspace: Workspace) -> Linker:
        opened = workspace.caches.named(_Predictor, 1)
        linker: Linker | None = opened.get(self.id)
        if linker is None:
            linker = load_linker(workspace, self._model, open_lexicon(workspace, self._chosen))
            opened.put(self.id, linker)
        return linker

    def rows(self, run: Run, entries: Sequence[DocumentEntry], workspace: Workspace) -> Rows:
        # A read that lasted for the whole run would keep SQLite from emptying its log.
        with workspace.database.read() as connection:
            batches = list(curated_documents(connection, entries, with_removed=True))
        batch = [document for batch in batches for document in batch]
        return predictions.rows_of(run, _predict(self.linker(workspace), batch))


def current_run(workspace: Workspace, corpus: Corpus, model: int | None) -> Run | None:
    """Return the model's stored predictions, unless the vocabularies have changed since.

    Those made by names alone count only until the vocabularies are prepared.
    """
    run = workspace.database.query(predictions.runs, corpus.id).get(model)
    if run is None:
        return None
    chosen = corpus_vocabularies(workspace, corpus)
    is_whole = run.vocabularies == fingerprints(chosen)
    return run if is_whole or run.vocabularies == _made_with(workspace, chosen, model) else None


def is_outdated(workspace: Workspace, corpus: Corpus) -> bool:
    """Say whether the predictions in use are stored, but were made with other vocabularies."""
    stored = workspace.database.query(predictions.runs, corpus.id)
    return corpus.active_model in stored and not current_run(workspace, corpus, corpus.active_model)


def linker_stamp(workspace: Workspace, corpus: Corpus, model: int | None) -> str:
    """Return a stamp that changes with the vocabularies, and when the untrained model gains."""
    return repr(_made_with(workspace, corpus_vocabularies(workspace, corpus), model))


def _made_with(
    workspace: Workspace, chosen: Sequence[Vocabulary], model: int | None
) -> dict[str, str]:
    by_names = [] if model else unprepared(workspace, chosen)
    return fingerprints(chosen) | {v.name: f"{v.fingerprint} by names" for v in by_names}


def needs_predicting(
    workspace: Workspace, person: Person, corpus: Corpus, model: ModelVersion | None
) -> bool:
    policy.require(person, Permission.VIEW)
    return _is_due(workspace, corpus, version_of(model))


def _is_due(workspace: Workspace, corpus: Corpus, model: int | None) -> bool:
    run = current_run(workspace, corpus, model)
    return run is None or workspace.database.query(predictions.count_unpredicted, run) > 0


def model_predictions(
    workspace: Workspace,
    corpus: Corpus,
    model: ModelVersion | None,
    batch: Sequence[CuratedDocument],
) -> dict[int, Prediction]:
    """Return predictions by mention. Predict on the spot where none is stored for its words."""
    by_id: dict[int, Prediction] = {}
    if run := current_run(workspace, corpus, version_of(model)):
        with workspace.database.read() as connection:
            stored = predictions.of_documents(connection, run, [d.entry.id for d in batch])
        for predicted in stored.values():
            by_id.update(predicted)
    missing = {m.id for d in batch for m in d.mentions if m.was_reshaped or m.id not in by_id}
    chosen = corpus_vocabularies(workspace, corpus)
    if missing:
        linker = load_linker(workspace, model, open_lexicon(workspace, chosen))
        by_id |= predict_on_the_spot(linker, batch, missing)
    ids = current_ids(workspace, corpus, chosen)
    return {
        mention.id: ids.prediction(mention.curated.type, by_id[mention.id])
        for document in batch
        for mention in document.mentions
    }


def predict_on_the_spot(
    linker: Linker, batch: Sequence[CuratedDocument], wanted: set[int]
) -> dict[int, Prediction]:
    """Predict a few of the documents' mentions, and return the predictions by mention."""
    around = [near for document in batch if (near := _around(document, wanted)).mentions]
    return {
        mention: predicted[mention]
        for predicted in _predict(linker, around).values()
        for mention in predicted.keys() & wanted
    }


class DecisionLayer:
    """Accepted synonyms and decisions, for other mentions of the same words.

    They stay after training, since a model may let many imported labels outweigh one correction.
    """

    def __init__(
        self,
        workspace: Workspace,
        connection: Connection,
        corpus: Corpus,
        keys: set[str],
        *,
        from_test_split: bool = True,
        viewer: Viewer = EVERYONE,
    ) -> None:
        # What is settled in a blind document would show one annotator's answer to the other.
        blind = assignments.blind_documents(connection, corpus.id) - viewer.blind
        matching = mentions.with_keys(connection, corpus.id, keys, viewer, only_decided=True)
        decided = [
            (mention.decided, mention)
            for mention in matching
            if mention.decided and mention.is_entity and not mention.decided.bulk
            if mention.document not in blind and mention.has_the_words_decided_on
        ]
        decided.sort(key=lambda pair: (pair[0].counts_since, pair[0].id))
        ids = list({mention.document for _, mention in decided})
        entries = {entry.id: entry for entry in documents.entries(connection, corpus.id, ids=ids)}
        self._newest: dict[tuple[str, str, int | None], Candidate] = {}
        self._last_decided: dict[tuple[str, str], int] = {}
        vocabularies = corpus_vocabularies(workspace, corpus)
        self._merged = retired.merges(connection, corpus.id)
        self._added = [(used, additions_to(workspace, used)) for used in vocabularies]
        for decision, mention in decided:
            entry = entries[mention.document]
            if entry.split is Split.TEST and not from_test_split:
                continue
            self._last_decided[mention.curated.type, mention.key] = decision.counts_since
            reason = f"An earlier decision on “{mention.curated.text}” in document {entry.name}."
            candidate = Candidate(mention.label.link or (), 1.0, reason, decided=True)
            for scope in (entry.id, None):
                self._newest[mention.curated.type, mention.key, scope] = candidate

    def find(self, entity_type: str, key: str, document: int | None) -> Candidate | None:
        """Prefer a decision in this document, else the newer of a synonym and another decision."""
        if document and (here := self._newest.get((entity_type, key, document))):
            return here
        for vocabulary, additions in self._added:
            added = additions.by_key.get(key) if serves(vocabulary.types, entity_type) else None
            if added and added.action > self._last_decided.get((entity_type, key), 0):
                concept = self._merged.get(str(added.concept), added.concept)
                return added_synonym(vocabulary, replace(added, concept=concept))
        return self._newest.get((entity_type, key, None))

    def for_mention(self, mention: StoredMention) -> Candidate | None:
        if mention.is_decided:
            return None
        return self.find(mention.curated.type, mention.key, mention.document)


def added_synonym(vocabulary: Vocabulary, verdict: SynonymVerdict) -> Candidate:
    reason = f"“{verdict.term}” was added to {vocabulary.name} by {verdict.curator}."
    return Candidate((str(verdict.concept),), 1.0, reason, decided=True)


def with_decision(prediction: Prediction, decided: Candidate | None) -> Prediction:
    if decided is None or (prediction and same_link(prediction[0].link, decided.link)):
        return prediction
    link = decided.link
    parts = next((other.parts for other in prediction if same_link(other.link, link)), ())
    return (replace(decided, parts=parts), *(c for c in prediction if not same_link(c.link, link)))


def _around(document: CuratedDocument, wanted: set[int]) -> CuratedDocument:
    """Keep the wanted mentions and their neighbours, which the linker draws on.

    All the mentions of a full text would slow each edit.
    """
    listed = document.mentions
    near = {
        position + step
        for position, mention in enumerate(listed)
        if mention.id in wanted
        for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)
    }
    return replace(document, mentions=[mention for n, mention in enumerate(listed) if n in near])


def _predict(linker: Linker, batch: Sequence[CuratedDocument]) -> dict[int, ByMention]:
    predicted = linker.predict([document.annotated for document in batch], out_of_fold=True)
    return {
        document.entry.id: dict(zip((m.id for m in document.mentions), answers, strict=True))
        for document, answers in zip(batch, predicted, strict=True)
    }
