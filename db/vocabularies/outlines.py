"""Reads a release's outline. It takes seconds for a large one, so no page does it unasked."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Executable, func, or_, select

from core.vocabulary.concepts import Scope
from core.vocabulary.outline import Outline
from db.schema import alternate_ids, concepts, parents, synonyms


def read_outline(connection: Connection, release: int, *, count_names: bool = False) -> Outline:
    def rows(query: Executable) -> Iterator[Any]:
        yield from connection.execute(query.execution_options(yield_per=10_000))

    listed = select(concepts.c.concept, concepts.c.name, concepts.c.semantic_types)
    alternates = select(alternate_ids.c.concept, alternate_ids.c.alternate)
    edges = select(parents.c.concept, parents.c.parent)
    synonym_counts = (
        select(synonyms.c.concept, func.count(synonyms.c.name.distinct()))
        .where(
            synonyms.c.vocabulary_id == release,
            concepts.c.vocabulary_id == release,
            concepts.c.concept == synonyms.c.concept,
            concepts.c.name != synonyms.c.name,
            or_(synonyms.c.scope.is_(None), synonyms.c.scope == Scope.EXACT.value),
        )
        .group_by(synonyms.c.concept)
    )
    return Outline(
        rows(listed.where(concepts.c.vocabulary_id == release).order_by(concepts.c.position)),
        rows(alternates.where(alternate_ids.c.vocabulary_id == release)),
        rows(edges.where(parents.c.vocabulary_id == release)),
        rows(synonym_counts) if count_names else (),
    )
