"""What each model version predicts for a corpus. A version has one ready run a corpus.

So has the untrained model, whose version is None.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Text, cast, func, select, update

from core.curation.decisions import Verdict
from core.curation.stored_mention import Detection
from core.linking.interface import Candidate, Prediction, predicted_link
from core.vocabulary.identifiers import Link
from db.corpora.documents import in_corpus
from db.rows import insert_many, insert_one, link_reader, pack, read_parts, store_parts, unpack
from db.schema import (
    Visibility,
    decisions,
    documents,
    mentions,
    now,
    prediction_details,
    prediction_runs,
    predictions,
)

ByMention = Mapping[int, Prediction]


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    corpus: int
    model: int | None
    vocabularies: dict[str, str]


@dataclass(frozen=True, slots=True)
class Rows:
    """Predictions as they are stored. They are packed before the write begins."""

    answers: list[dict[str, Any]]
    details: list[dict[str, Any]]
    """One a document."""


def runs(connection: Connection, corpus: int) -> dict[int | None, Run]:
    """Return the corpus's ready runs, by model version."""
    run = prediction_runs.c
    ready = run.corpus_id == corpus, run.visibility == Visibility.READY
    rows = connection.execute(select(prediction_runs).where(*ready).order_by(run.id))
    return {row.model_id: Run(row.id, corpus, row.model_id, row.vocabularies) for row in rows}


def begin_run(
    connection: Connection, corpus: int, model: int | None, vocabularies: dict[str, str]
) -> Run:
    run_id = insert_one(
        connection,
        prediction_runs,
        corpus_id=corpus,
        model_id=model,
        visibility=Visibility.PENDING,
        vocabularies=vocabularies,
        created_at=now(),
    )
    return Run(run_id, corpus, model, vocabularies)


def rows_of(run: Run, by_document: Mapping[int, ByMention]) -> Rows:
    answers = [
        {
            "run_id": run.id,
            "mention_id": mention,
            "link": predicted_link(prediction),
            "confidence": prediction[0].confidence if prediction else 0.0,
        }
        for by_mention in by_document.values()
        for mention, prediction in by_mention.items()
    ]
    details = [
        {"run_id": run.id, "document_id": document, "candidates": _pack(by_mention)}
        for document, by_mention in by_document.items()
    ]
    return Rows(answers, details)


def add_rows(connection: Connection, rows: Rows) -> None:
    insert_many(connection, predictions, rows.answers)
    insert_many(connection, prediction_details, rows.details)


def publish(connection: Connection, run: Run) -> None:
    of_version = update(prediction_runs).where(
        prediction_runs.c.corpus_id == run.corpus, prediction_runs.c.model_id == run.model
    )
    connection.execute(of_version.values(visibility=Visibility.DISCARDED))
    connection.execute(
        of_version.where(prediction_runs.c.id == run.id).values(visibility=Visibility.READY)
    )


def mark_outdated(connection: Connection, vocabulary: str) -> None:
    """Make the runs that used the vocabulary count as made with another release of it."""
    for row in connection.execute(select(prediction_runs)).all():
        if vocabulary in row.vocabularies:
            run = update(prediction_runs).where(prediction_runs.c.id == row.id)
            connection.execute(run.values(vocabularies=row.vocabularies | {vocabulary: ""}))


def of_documents(connection: Connection, run: Run, ids: Sequence[int]) -> dict[int, ByMention]:
    """Load the documents' predictions. Documents that came after the run are missing."""
    details = prediction_details.c
    of_run = select(details.document_id, details.candidates).where(details.run_id == run.id)
    rows = connection.execute(of_run.where(details.document_id.in_(ids)))
    return {document: _unpack(packed) for document, packed in rows}


def answers(connection: Connection, run: Run) -> dict[int, tuple[Link, float]]:
    """Return each mention's predicted link and confidence."""
    rows = connection.execute(
        select(predictions.c.mention_id, cast(predictions.c.link, Text), predictions.c.confidence)
        .where(predictions.c.run_id == run.id)
        .order_by(predictions.c.mention_id)
    )
    read = link_reader()
    return {mention: (read(link) or (), confidence) for mention, link, confidence in rows.all()}


def with_several_concepts(connection: Connection, run: int) -> list[int]:
    rows = connection.execute(
        select(predictions.c.mention_id, predictions.c.link)
        .where(predictions.c.run_id == run, cast(predictions.c.link, Text).contains(","))
        .order_by(predictions.c.mention_id)
    )
    return [mention for mention, link in rows if len(link) > 1]


def count_unpredicted(connection: Connection, run: Run) -> int:
    """Count the documents and detected mentions that came after the run."""
    predicted = select(prediction_details.c.document_id).where(
        prediction_details.c.run_id == run.id
    )
    missing = select(func.count()).where(in_corpus(run.corpus), documents.c.id.not_in(predicted))
    has_one = select(predictions.c.run_id).where(
        predictions.c.run_id == run.id, predictions.c.mention_id == mentions.c.id
    )
    # What a curator withdrew gets no prediction. If it comes back, it is predicted on the spot.
    was_withdrawn = select(decisions.c.id).where(
        decisions.c.mention_id == mentions.c.id, decisions.c.verdict == Verdict.WITHDRAW
    )
    detected = (
        select(func.count())
        .select_from(mentions.join(documents))
        .where(mentions.c.detection == Detection.FOUND, in_corpus(run.corpus), ~has_one.exists())
        .where(~was_withdrawn.exists())
    )
    return (connection.scalar(missing) or 0) + (connection.scalar(detected) or 0)


def _pack(by_mention: ByMention) -> bytes:
    return pack(
        [
            [mention, [[c.link, c.confidence, c.reason, store_parts(c.parts)] for c in prediction]]
            for mention, prediction in by_mention.items()
        ]
    )


def _unpack(packed: bytes) -> ByMention:
    return {
        mention: tuple(
            Candidate(tuple(link), confidence, reason, read_parts(parts))
            for link, confidence, reason, parts in candidates
        )
        for mention, candidates in unpack(packed)
    }
