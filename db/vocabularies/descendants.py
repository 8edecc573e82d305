"""A release's whole hierarchy, for finding all that lies below a concept."""

from collections.abc import Set
from itertools import compress

from sqlalchemy import Connection, Table

from db import schema
from db.whole_columns import read_columns, texts_in


class Offspring:
    """It scans its lists for each level, since indexing them would take longer than one search."""

    def __init__(self, connection: Connection, release: int) -> None:
        self._children, self._parents = _pairs(connection, schema.parents, "parent", release)
        self._owners, self._others = _pairs(connection, schema.alternate_ids, "alternate", release)

    def children(self, ids: Set[str]) -> set[str]:
        return set(compress(self._children, map(ids.__contains__, self._parents)))

    def alternates(self, ids: Set[str]) -> set[str]:
        return set(compress(self._others, map(ids.__contains__, self._owners)))


def _pairs(
    connection: Connection, table: Table, column: str, release: int
) -> tuple[list[str], list[str]]:
    wanted = {"concept": table.c.concept, "other": table.c[column]}
    columns = read_columns(connection, dict(wanted), table.c.vocabulary_id == release)
    return texts_in(columns["concept"]), texts_in(columns["other"])
