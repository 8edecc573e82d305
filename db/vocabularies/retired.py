"""Linked concepts that their vocabulary no longer has, or that were merged into another."""

import json
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, Text, cast, delete, select

from core.vocabulary.concepts import Concept
from db.curation import conventions
from db.curation.actions import ActionKind, is_undone
from db.curation.conventions import ConventionKind
from db.rows import chunked, insert_many, read_parts
from db.schema import actions, concepts, decisions, mentions, retired_concepts


def linked_ids(connection: Connection) -> set[str]:
    """Collect the ids of every label and decision in the workspace, and of their parts."""
    ids: set[str] = set()
    for table in (mentions, decisions):
        links = select(cast(table.c.link, Text)).where(table.c.link.is_not(None)).distinct()
        ids.update(concept for link in connection.scalars(links) for concept in json.loads(link))
        for parts in connection.scalars(select(table.c.parts).where(table.c.parts.is_not(None))):
            ids.update(concept for part in read_parts(parts) for concept in part.link or ())
    return ids


def names(connection: Connection, vocabularies: Collection[str]) -> dict[str, list[str]]:
    """Return each retired concept's names, from the last release that had it."""
    query = select(retired_concepts.c.concept, retired_concepts.c.names)
    query = query.where(retired_concepts.c.vocabulary.in_(vocabularies))
    return dict(connection.execute(query.order_by(*retired_concepts.primary_key)).all())


def record(
    connection: Connection, vocabulary: str, gone: Iterable[Concept], back: Iterable[str]
) -> None:
    """Keep the names of the concepts that are `gone`, and forget the ids that are `back`."""
    rows = [{"vocabulary": vocabulary, "concept": c.id, "names": list(c.names)} for c in gone]
    deletion = delete(retired_concepts).where(retired_concepts.c.vocabulary == vocabulary)
    for chunk in chunked([*back, *(row["concept"] for row in rows)], 500):
        connection.execute(deletion.where(retired_concepts.c.concept.in_(chunk)))
    insert_many(connection, retired_concepts, rows)


def successors(connection: Connection, release: int, ids: Iterable[str]) -> dict[str, list[str]]:
    """Return the replacements that the release itself names."""
    named = select(concepts.c.concept, concepts.c.replaced_by).where(
        concepts.c.vocabulary_id == release, concepts.c.replaced_by.is_not(None)
    )
    return {
        concept: others
        for chunk in chunked(ids, 500)
        for concept, others in connection.execute(named.where(concepts.c.concept.in_(chunk)))
    }


def replacements(connection: Connection, corpus: int) -> dict[str, str]:
    """Map ids to curators' replacements: this corpus's before others', and then the newest."""
    fixes = select(actions.c.id).where(actions.c.kind == ActionKind.FIX, ~is_undone)
    rows = connection.execute(
        select(actions.c.corpus_id, actions.c.id, cast(decisions.c.new_ids, Text))
        .join_from(decisions, actions)
        .where(decisions.c.action_id.in_(fixes.correlate(None)), decisions.c.new_ids.is_not(None))
        .distinct()
    )
    ranked = sorted((of_corpus == corpus, action, ids) for of_corpus, action, ids in rows)
    replaced = {old: new for *_, ids in ranked for old, new in json.loads(ids).items()}
    return replaced | merges(connection, corpus)


def merges(connection: Connection, corpus: int) -> dict[str, str]:
    """Map each concept that was merged away in this corpus to the one that has its place now."""
    into: dict[str, str] = {}
    for merge in conventions.standing(connection, corpus, ConventionKind.MERGED_CONCEPT):
        old, new = merge.subject, merge.content
        into = {key: new if now == old else now for key, now in into.items()} | {old: new}
        into.pop(new, None)
    return into
