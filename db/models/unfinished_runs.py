"""Prediction runs that were stopped. What they had stored is kept, so that they can go on."""

from sqlalchemy import Connection, delete, select, update

from db.database import Database
from db.models.predictions import Run, begin_run
from db.rows import chunked, delete_in_chunks
from db.schema import Visibility, mentions, prediction_details, prediction_runs, predictions


def resume_or_begin(
    connection: Connection, corpus: int, model: int | None, vocabularies: dict[str, str]
) -> Run:
    """Return the stopped run if it matches, else discard it and begin another.

    A corpus keeps one stopped run at most. Call it only while nothing predicts.
    """
    run = prediction_runs.c
    stopped = run.corpus_id == corpus, run.visibility == Visibility.PENDING
    for row in connection.execute(select(prediction_runs).where(*stopped)).all():
        if (row.model_id, row.vocabularies) == (model, vocabularies):
            return Run(row.id, corpus, model, vocabularies)
    connection.execute(
        update(prediction_runs).where(*stopped).values(visibility=Visibility.DISCARDED)
    )
    return begin_run(connection, corpus, model, vocabularies)


def finished_documents(database: Database, run: Run) -> set[int]:
    """Return the finished documents. Clear those with new mentions, to be predicted again."""
    stored = select(prediction_details.c.document_id).where(prediction_details.c.run_id == run.id)
    answer = select(predictions.c.run_id).where(
        predictions.c.run_id == run.id, predictions.c.mention_id == mentions.c.id
    )
    unanswered = select(mentions.c.document_id).where(
        mentions.c.document_id.in_(stored), ~answer.exists()
    )
    with database.read() as connection:
        finished, partial = set(connection.scalars(stored)), set(connection.scalars(unanswered))
    for chunk in chunked(partial, 200):
        of_them = select(mentions.c.id).where(mentions.c.document_id.in_(chunk))
        with database.write() as connection:
            for table, column in (
                (predictions, predictions.c.mention_id.in_(of_them)),
                (prediction_details, prediction_details.c.document_id.in_(chunk)),
            ):
                connection.execute(delete(table).where(table.c.run_id == run.id, column))
    return finished - partial


def purge_discarded(database: Database) -> None:
    discarded = prediction_runs.c.visibility == Visibility.DISCARDED
    runs = select(prediction_runs.c.id).where(discarded)
    delete_in_chunks(database, predictions, predictions.c.run_id.in_(runs), 10_000)
    delete_in_chunks(database, prediction_details, prediction_details.c.run_id.in_(runs), 1000)
    with database.write() as connection:
        connection.execute(delete(prediction_runs).where(discarded))
