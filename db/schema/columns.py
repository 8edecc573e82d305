"""What the tables are built from."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
)


class Visibility(StrEnum):
    """Long work writes in chunks under a pending row, and one last step makes it ready."""

    PENDING = "pending"
    READY = "ready"
    DISCARDED = "discarded"


metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)
Json = JSON(none_as_null=True)


def numbered_table(name: str, *items: Any) -> Table:
    # Ids are never used again, so an operation from an old browser tab can't hit another row.
    identity = Column("id", Integer, primary_key=True)
    return Table(name, metadata, identity, *items, sqlite_autoincrement=True)


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def owner(name: str, table: str, **options: Any) -> Column[int]:
    options = {"nullable": False, "index": not options.get("primary_key")} | options
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def index_of_long_text(column: str) -> Index:
    # PostgreSQL's usual index refuses a value of more than 2,700 bytes.
    return Index(None, column, postgresql_using="hash")


def now() -> datetime:
    """Return the time as it is stored: in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)
