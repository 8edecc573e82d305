import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from core.errors import CuralinkError
from db.database import MIGRATIONS, REVISION
from db.schema import metadata
from workflows.workspace import Workspace


def test_the_migrations_build_the_schema(workspace):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION
    with workspace.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_commits_are_durable_and_keys_are_checked(workspace):
    with workspace.database.read() as connection:
        pragmas = ("journal_mode", "synchronous", "foreign_keys", "busy_timeout")
        values = [connection.exec_driver_sql(f"PRAGMA {each}").scalar() for each in pragmas]
    assert values == ["wal", 2, 1, 60_000]


def test_a_newer_workspace_is_refused(workspace):
    with workspace.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(CuralinkError, match="newer Curalink"):
        Workspace(workspace.root)


def test_a_file_that_is_no_database_is_named(folder, cli):
    folder.mkdir()
    (folder / "curalink.sqlite").write_text("not a database" * 100)
    assert "curalink.sqlite can't be used" in cli("corpus", "list", fails=True).err
