"""What a release says of each document. Rows are never migrated, so their layout must stay."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, and_, func, or_, select

from core.corpus.documents import Split
from core.corpus.mentions import Mention
from core.relations.statements import End, Statement
from core.releases.frozen import FrozenDocument, FrozenMention, FrozenRelation, LinkStatus
from db.rows import (
    IDS_PER_QUERY,
    chunked,
    insert_many,
    label_columns,
    pack,
    read_fragments,
    read_label,
    unpack,
)
from db.schema import actions, decisions, mentions, relation_decisions, relations
from db.schema import release_documents as table


def as_rows(release: int, documents: Iterable[FrozenDocument]) -> list[dict[str, Any]]:
    """Make the rows, before the transaction that stores them."""
    return [
        {
            "release_id": release,
            "document_id": document.id,
            "split": document.split,
            "linked": len(document.linked),
            "content": pack(
                {
                    "mentions": list(map(_stored_mention, document.mentions)),
                    "relations": list(map(_stored_relation, document.relations)),
                    "curators": document.curators,
                    "names": dict(sorted(document.names.items())),
                }
            ),
        }
        for document in documents
    ]


def add(connection: Connection, rows: list[dict[str, Any]]) -> None:
    insert_many(connection, table, rows)


def load(connection: Connection, release: int, ids: Collection[int]) -> dict[int, FrozenDocument]:
    of_release = select(table).where(table.c.release_id == release)
    return {
        row.document_id: _document(row)
        for chunk in chunked(ids, IDS_PER_QUERY)
        for row in connection.execute(of_release.where(table.c.document_id.in_(chunk)))
    }


def splits(connection: Connection, release: int) -> dict[int, str]:
    query = select(table.c.document_id, table.c.split).where(table.c.release_id == release)
    return {row.document_id: row.split for row in connection.execute(query)}


def linked_counts(connection: Connection, release: int) -> Sequence[tuple[int, int]]:
    """List each document with the number of its linked mentions, in the order of their import."""
    query = select(table.c.document_id, table.c.linked).where(table.c.release_id == release)
    return [(row[0], row[1]) for row in connection.execute(query.order_by(table.c.document_id))]


def differing(connection: Connection, earlier: int, later: int) -> set[int]:
    """Find the later release's documents that the earlier one lacks, or may have otherwise."""
    old = table.alias("old")
    is_the_same = and_(old.c.release_id == earlier, old.c.document_id == table.c.document_id)
    differs = or_(
        old.c.content.is_(None), old.c.content != table.c.content, old.c.split != table.c.split
    )
    query = select(table.c.document_id).outerjoin(old, is_the_same)
    return set(connection.scalars(query.where(table.c.release_id == later, differs)))


def worked_on_since(connection: Connection, corpus: int, after: int) -> set[int]:
    """Find the documents with a decision that was made, undone or restored after an action."""
    newer = select(func.coalesce(actions.c.undoes_id, actions.c.id)).where(
        actions.c.corpus_id == corpus, actions.c.id > after
    )
    queries = (
        select(subjects.c.document_id).join_from(made, subjects).where(made.c.action_id.in_(newer))
        for made, subjects in ((decisions, mentions), (relation_decisions, relations))
    )
    return {document for query in queries for document in connection.scalars(query.distinct())}


def _stored_mention(frozen: FrozenMention) -> list[Any]:
    mention = frozen.mention
    words = [mention.fragments, mention.text, mention.misplaced]
    label = list(label_columns(mention.label).values())
    marks = [frozen.status, dict(frozen.attributes), frozen.is_unsure]
    return [frozen.id, *words, mention.type, mention.semantic_types, label, *marks]


def _mention(stored: list[Any]) -> FrozenMention:
    identity, fragments, text, misplaced, kind, codes, label, status, values, is_unsure = stored
    mention = Mention(
        read_fragments(fragments),
        text,
        kind,
        read_label(*label),
        misplaced=misplaced,
        semantic_types=codes,
    )
    return FrozenMention(identity, mention, LinkStatus(status), values, is_unsure)


def _relation(stored: list[Any]) -> FrozenRelation:
    identity, (name, ends, values), mention = stored
    read = tuple(End(kind, concept, read_fragments(spans)) for kind, concept, spans in ends)
    return FrozenRelation(identity, Statement(name, read, values), mention)


def _document(row: Any) -> FrozenDocument:
    content = unpack(row.content)
    return FrozenDocument(
        row.document_id,
        Split(row.split),
        tuple(map(_mention, content["mentions"])),
        tuple(map(_relation, content["relations"])),
        tuple(content["curators"]),
        content["names"],
    )


def _stored_relation(relation: FrozenRelation) -> list[Any]:
    statement = relation.statement
    ends = [[end.type, end.concept, end.fragments] for end in statement.ends]
    return [relation.id, [statement.type, ends, dict(statement.values)], relation.mention]
