"""The connection to a workspace's database: a SQLite file, or a PostgreSQL server."""

import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, delete, insert, inspect, select, text

from core.errors import CuralinkError
from db.backend import Backend, Lock, MovedError, StorageError
from db.postgresql.address import Address
from db.schema import settings
from db.sqlite import SqliteFile

__all__ = ["Connection", "Database", "Lock", "MovedError", "StorageError", "workspace_id"]

P = ParamSpec("P")
T = TypeVar("T")
_Query = Callable[Concatenate[Connection, P], T]

REVISION = "0009"
"""The newest migration. Knowing it here spares every start the import of Alembic."""


class Database:
    def __init__(
        self,
        location: Path | Address,
        *,
        backups: Path | None = None,
        superseded_by: Path | None = None,
    ) -> None:
        """Open, create or migrate the database. Before a migration, a copy goes into `backups`."""
        self.backend = open_backend(location, superseded_by)
        self.name = self.backend.name
        self.is_server = isinstance(location, Address)
        self.backup_before_migration: Path | None = None
        try:
            with self.backend.opening():
                self._migrate(backups)
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[Connection]:
        """Begin a transaction that sees one snapshot, and blocks nobody."""
        return self.backend.transaction(writes=False)

    def write(self) -> AbstractContextManager[Connection]:
        """Write, and commit to disk at the block's end. Keep it short: other writers wait."""
        return self.backend.transaction(writes=True)

    def query(self, run: _Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one function in a read of its own. A generator would outlive it, and needs `read`."""
        with self.read() as connection:
            return run(connection, *args, **kwargs)

    def apply(self, run: _Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one function in a write of its own, and commit."""
        with self.write() as connection:
            return run(connection, *args, **kwargs)

    def close(self) -> None:
        self.backend.close()

    def _migrate(self, backups: Path | None) -> None:
        revision = self.query(self._revision)
        if revision == REVISION:
            return
        from db import upgrade  # It imports Alembic.

        with self.write() as connection:
            if revision and backups:
                self.backup_before_migration = upgrade.back_up(self.backend, revision, backups)
            upgrade.migrate(connection, REVISION)

    def _revision(self, connection: Connection) -> str | None:
        tables = set(inspect(connection).get_table_names())
        if not tables:
            return None
        revision: str | None = None
        if {"alembic_version", settings.name} <= tables:
            revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if not (revision and revision.isdigit()):
            raise CuralinkError(
                f"{self.name} isn't empty: it has tables of another program, such as "
                f"{min(tables)!r}; give Curalink a database of its own."
            )
        if revision > REVISION:
            raise CuralinkError(
                f"{self.name} is from a newer Curalink (format {revision}; this one reads up to "
                f"{REVISION}), and was left as it is; upgrade Curalink to open it."
            )
        return revision


def open_backend(location: Path | Address, superseded_by: Path | None = None) -> Backend:
    if isinstance(location, Path):
        return SqliteFile(location, superseded_by)
    try:
        from db.postgresql.server import PostgresServer
    except ImportError as problem:
        raise CuralinkError(
            "PostgreSQL needs its driver, the extra curalink[postgresql]; install it with "
            "`pip install 'psycopg[binary]'`."
        ) from problem
    return PostgresServer(location)


def workspace_id(connection: Connection) -> str:
    return str(read_setting(connection, "workspace_id"))


def first_workspace_id(connection: Connection) -> str:
    """Return the id that the workspace had before any restore."""
    return read_setting(connection, "first_workspace_id") or workspace_id(connection)


def renew_workspace_id(connection: Connection) -> None:
    write_setting(connection, "first_workspace_id", first_workspace_id(connection))
    write_setting(connection, "workspace_id", uuid.uuid4().hex)


def read_setting(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(select(settings.c.value).where(settings.c.key == key))
    return value


def write_setting(connection: Connection, key: str, value: str | None) -> None:
    """Store the value, or delete the setting if there is none."""
    connection.execute(delete(settings).where(settings.c.key == key))
    if value is not None:
        connection.execute(insert(settings).values(key=key, value=value))
