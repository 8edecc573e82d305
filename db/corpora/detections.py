"""Mentions that a detector found, and what is known of how fully each document is annotated."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Text, bindparam, cast, func, insert, or_, select, update

from core.corpus.mentions import Mention
from core.curation.decisions import Verdict
from core.curation.stored_mention import Detection
from core.curation.type_names import AS_STORED
from core.vocabulary.semantic_types import split_type
from db.corpora.documents import in_corpus
from db.corpora.mentions import HAS_WORK
from db.curation import type_names
from db.database import read_setting
from db.rows import insert_many, update_one
from db.schema import corpora, decisions, documents, imports, mentions


@dataclass(frozen=True, slots=True)
class Coverage:
    annotated_for: frozenset[str]
    """The types of which its file marks every mention."""
    searched_for: frozenset[str]
    """The types that a detector has looked for."""


def coverage(
    connection: Connection, corpus: int, ids: Collection[int] | None = None
) -> dict[int, Coverage]:
    """Return the coverage of each of the corpus's documents, or of those among `ids`."""
    column = documents.c
    query = (
        select(column.id, column.is_annotated, imports.c.complete_for, column.searched_for)
        .join(imports, imports.c.id == column.import_id)
        .where(in_corpus(corpus))
        .order_by(column.id)
    )
    rows = connection.execute(query if ids is None else query.where(column.id.in_(ids)))
    current = type_names.of_corpus(connection, corpus).all_current
    return {
        document: Coverage(current(complete if annotated else ()), current(searched or ()))
        for document, annotated, complete, searched in rows
    }


def count_unsearched(connection: Connection, corpus: int) -> int:
    """Count the documents without mentions in which no detector has looked."""
    blank = documents.c.mention_count == 0, documents.c.searched_for.is_(None)
    return connection.scalar(select(func.count()).where(in_corpus(corpus), *blank)) or 0


def needing_a_mark(
    connection: Connection, corpus: int, ids: Collection[int] | None = None
) -> set[int]:
    """Find the documents whose mentions didn't all come as annotations, and so may have misses."""
    column = documents.c
    # Adding "" keeps SQLite from walking all found mentions for each document.
    found = select(mentions.c.id).where(
        mentions.c.document_id == column.id, mentions.c.detection + "" == Detection.FOUND
    )
    was_searched = func.coalesce(cast(column.searched_for, Text), "[]") != "[]"
    may_have_misses = or_(was_searched, column.mention_count == 0, found.exists())
    query = select(column.id).where(in_corpus(corpus), may_have_misses)
    return set(connection.scalars(query if ids is None else query.where(column.id.in_(ids))))


def last_action_before_done_marks(connection: Connection) -> int:
    """Return the last action of an older format, in which deciding all finished any document."""
    return int(read_setting(connection, "last_action_before_done_marks") or 0)


def with_retractions(connection: Connection) -> set[int]:
    """Find the documents in which an action has ever withdrawn a suggestion."""
    query = select(mentions.c.document_id).join_from(decisions, mentions).distinct()
    return set(connection.scalars(query.where(decisions.c.verdict == Verdict.WITHDRAW)))


def ever_decided(connection: Connection, ids: Sequence[int]) -> set[int]:
    """Find the documents' mentions that anyone worked on, even if that is undone or private."""
    query = select(mentions.c.id).where(mentions.c.document_id.in_(ids), HAS_WORK)
    return set(connection.scalars(query))


def add(
    connection: Connection, document: int, model: int | None, keyed: Sequence[tuple[Mention, str]]
) -> None:
    """Store the detected mentions, each with its key."""
    rows = [_row(document, mention, key, Detection.FOUND, model) for mention, key in keyed]
    insert_many(connection, mentions, _under_original_names(connection, rows))


def add_offered(
    connection: Connection, key: str, placed: Sequence[tuple[int, Mention]]
) -> list[int]:
    """Store mentions by document. They exist only for viewers who see a decision to offer them."""
    rows = [_row(document, mention, key, Detection.OFFERED, None) for document, mention in placed]
    if not rows:
        return []
    rows = _under_original_names(connection, rows)
    return sorted(connection.scalars(insert(mentions).returning(mentions.c.id), rows))


def _under_original_names(
    connection: Connection, rows: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Name the rows' types so that undoing a renaming takes them along."""
    names = type_names.by_document(connection, {row["document_id"] for row in rows})
    return [
        row | {"type": names.get(row["document_id"], AS_STORED).original(row["type"])}
        for row in rows
    ]


def _row(
    document: int, mention: Mention, key: str, state: Detection, model: int | None
) -> dict[str, Any]:
    return {
        "document_id": document,
        "detection": state,
        "detected_by_model_id": model,
        "type": mention.type,
        "fragments": mention.fragments,
        "text": mention.text,
        "key": key,
        "span_confidence": mention.span_confidence,
        "misplaced": False,
        "is_compound": False,
    }


def set_confidences(connection: Connection, by_mention: Mapping[int, float | None]) -> None:
    one = update(mentions).where(mentions.c.id == bindparam("mention"))
    if rows := [{"mention": m, "span_confidence": new} for m, new in by_mention.items()]:
        connection.execute(one, rows)


def set_state(connection: Connection, ids: Collection[int], state: Detection) -> None:
    if ids:
        connection.execute(update(mentions).where(mentions.c.id.in_(ids)).values(detection=state))


def record_search(connection: Connection, document: int, searched_for: Collection[str]) -> None:
    """Record which types a detector looked for, and update the document's counts and types."""
    names = type_names.by_document(connection, [document]).get(document, AS_STORED)
    searched_for = set(map(names.original, searched_for))
    counts = connection.execute(
        select(mentions.c.type, func.count())
        .where(mentions.c.document_id == document, mentions.c.added_by_action_id.is_(None))
        .where(or_(mentions.c.detection.is_(None), mentions.c.detection == Detection.FOUND))
        .group_by(mentions.c.type)
    ).all()
    update_one(
        connection,
        documents,
        document,
        searched_for=sorted(searched_for),
        mention_count=sum(count for _, count in counts),
        # All that was looked for, so that a vocabulary that matched nothing stays in use.
        types=sorted({*searched_for, *(split_type(written)[0] for written, _ in counts)}),
    )


def raise_revision(connection: Connection, corpus: int) -> None:
    update_one(connection, corpora, corpus, detections=corpora.c.detections + 1)
