import pytest
from sqlalchemy import text

_TABLES_SINCE_0006 = """
    string_decisions table_pieces table_strings coded_tables
    exports exported_predictions correction_sets tokens answered_writes
"""


@pytest.fixture
def take_back_to():
    """A function that makes a database claim a format before 0006, and drops the later tables."""

    def take_back(connection, revision):
        for table in _TABLES_SINCE_0006.split():
            connection.execute(text(f"DROP TABLE {table}"))
        connection.execute(text(f"UPDATE alembic_version SET version_num = '{revision}'"))

    return take_back
