"""Relations as they were imported, and what curators decided about them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, cast, func, select

from core.curation.renamed import renamed_relation
from core.curation.type_names import AS_STORED
from core.relations.anchors import Anchor, AnchoredEnd
from core.relations.curated_relations import (
    RelationDecision,
    RelationRecord,
    RelationVerdict,
    StoredRelationDecision,
)
from core.relations.statements import End, FileStatement, Statement, Style
from db.curation import type_names
from db.curation.actions import ActionKind, is_undone, last_undo
from db.rows import IDS_PER_QUERY, chunked, insert_many, insert_one, read_fragments
from db.schema import Visibility, actions, curators, documents, imports, relation_decisions
from db.schema import relations as table

_TRAILS = (
    select(relation_decisions, actions.c.private, actions.c.client, actions.c.kind, curators.c.name)
    .add_columns(is_undone.label("undone"), last_undo.label("last_undo"))
    .select_from(relation_decisions.join(actions).join(curators))
    .join(table, table.c.id == relation_decisions.c.relation_id)
    .order_by(relation_decisions.c.id)
)


def imported_columns(read: FileStatement) -> dict[str, Any]:
    statement = read.statement
    # With the ends' types beside the style, SQL can group what a schema is learned from.
    kinds = [[end.type, end.concept is not None] for end in statement.ends]
    return {
        "position": read.position,
        "type": statement.type,
        "ends": [astuple(end) for end in statement.ends],
        "values": dict(statement.values),
        "style": asdict(read.style) | {"ends": kinds},
    }


def add(connection: Connection, document: int) -> int:
    """Store the place for a new relation. It exists only for those who see its decisions."""
    return insert_one(connection, table, document_id=document)


def add_decisions(
    connection: Connection,
    action: int,
    new: Iterable[tuple[int, RelationDecision]],
    shown_model: int | None = None,
) -> None:
    rows = [
        {
            "action_id": action,
            "relation_id": relation,
            "verdict": decision.verdict,
            "new_type": decision.new_type,
            "new_ends": decision.new_ends and [astuple(end) for end in decision.new_ends],
            "new_values": dict(decision.new_values),
            "shown_model_id": shown_model,
        }
        for relation, decision in new
    ]
    insert_many(connection, relation_decisions, rows)


def of_documents(connection: Connection, ids: Sequence[int]) -> dict[int, list[RelationRecord]]:
    """Load the relations with all their decisions, by document."""
    by_document: dict[int, list[RelationRecord]] = defaultdict(list)
    for chunk in chunked(ids, IDS_PER_QUERY):
        where = table.c.document_id.in_(chunk)
        rows = connection.execute(select(table).where(where).order_by(table.c.id)).all()
        trails = defaultdict(list)
        for row in connection.execute(_TRAILS.where(where)) if rows else ():
            trails[row.relation_id].append(_stored_decision(row))
        names = type_names.by_document(connection, chunk if rows else ())
        for row in rows:
            record, renamed = _record(row, trails[row.id]), names.get(row.document_id, AS_STORED)
            by_document[row.document_id].append(renamed_relation(record, renamed))
    return by_document


def document_of(connection: Connection, corpus: int, relation: int) -> int | None:
    query = select(table.c.document_id).where(table.c.id == relation, _is_of(corpus))
    document: int | None = connection.scalar(query)
    return document


def of_action(connection: Connection, action: int) -> int | None:
    """Find the first relation that an action decided on."""
    decided = select(relation_decisions.c.relation_id)
    decided = decided.where(relation_decisions.c.action_id == action)
    first: int | None = connection.scalar(decided.order_by(relation_decisions.c.id).limit(1))
    return first


def changed_since(
    connection: Connection, corpus: int, action: int
) -> list[tuple[int, str | None, int]]:
    """List the later actions that made, undid or restored a decision: id, client and document."""
    later = actions.alias("later")
    query = (
        select(later.c.id, later.c.client, table.c.document_id)
        .select_from(later)
        .join(actions, actions.c.id == func.coalesce(later.c.undoes_id, later.c.id))
        .join(relation_decisions, relation_decisions.c.action_id == actions.c.id)
        .join(table, table.c.id == relation_decisions.c.relation_id)
        .where(later.c.id > action, later.c.corpus_id + 0 == corpus, ~actions.c.private)
    )
    return [(id, client, document) for id, client, document in connection.execute(query)]


def documents_with_any(connection: Connection, corpus: int) -> list[int]:
    query = select(table.c.document_id).where(_is_of(corpus)).distinct()
    return sorted(connection.scalars(query))


def imported_kinds(connection: Connection, corpus: int) -> Iterator[tuple[Statement, Style]]:
    """Yield one of each kind of imported relation, the commonest first, with made-up ends."""
    alike = table.c.type, cast(table.c["values"], Text), cast(table.c.style, Text)
    query = select(*alike).where(_is_of(corpus), table.c.position.is_not(None)).group_by(*alike)
    for name, values, style in connection.execute(query.order_by(func.count().desc(), *alike)):
        written = json.loads(style)
        ends = tuple(End(kind, "?" if is_concept else None) for kind, is_concept in written["ends"])
        yield Statement(name, ends, json.loads(values)), _style(written)


def _is_of(corpus: int) -> ColumnElement[bool]:
    ready = select(documents.c.id).join(imports, imports.c.id == documents.c.import_id)
    return table.c.document_id.in_(
        ready.where(documents.c.corpus_id == corpus, imports.c.visibility == Visibility.READY)
    )


def _record(row: Any, trail: Sequence[StoredRelationDecision]) -> RelationRecord:
    if row.position is None:
        return RelationRecord(row.id, row.document_id, trail=tuple(trail))
    statement = Statement(row.type, tuple(map(_end, row.ends)), row._mapping["values"])
    style = _style(row.style)
    return RelationRecord(row.id, row.document_id, row.position, statement, style, tuple(trail))


def _style(stored: dict[str, Any]) -> Style:
    return Style(
        stored["type_key"],
        tuple(stored["end_keys"]),
        stored["value_keys"],
        stored["describes_ends"],
        stored["keys_are_types"],
    )


def _end(stored: list[Any]) -> End:
    entity_type, concept, fragments = stored
    return End(entity_type, concept, read_fragments(fragments))


def _anchored_end(stored: list[Any]) -> AnchoredEnd:
    end, anchors = stored
    return AnchoredEnd(
        _end(end),
        tuple(
            Anchor(mention, entity_type, tuple(concepts), tuple(map(read_fragments, parts)))
            for mention, entity_type, concepts, parts in anchors
        ),
    )


def _stored_decision(row: Any) -> StoredRelationDecision:
    ends = tuple(map(_anchored_end, row.new_ends)) if row.new_ends else None
    return StoredRelationDecision(
        row.action_id,
        row.name,
        row.client,
        RelationDecision(RelationVerdict(row.verdict), row.new_type, ends, row.new_values),
        row.last_undo or row.action_id,
        row.private,
        bool(row.undone),
        row.kind == ActionKind.ADJUDICATE,
    )
