import pytest
from sqlalchemy import text

_ADDED_IN = {
    "0006": """
        string_decisions table_pieces table_strings coded_tables exports exported_predictions
        correction_sets
    """,
    "0007": "tokens answered_writes",
    "0008": """
        relation_decisions relations comments conventions mentions.attributes
        decisions.new_attributes
    """,
    "0009": """
        sample_verdicts sample_draws sample_items release_documents release_pieces release_files
        release_deletions corpus_releases
    """,
}


@pytest.fixture
def take_back_to():
    """A function that makes a database claim an earlier format, without what came after 0005."""

    def take_back(connection, revision):
        later = (added for since, added in reversed(_ADDED_IN.items()) if since > revision)
        for name in " ".join(later).split():
            table, _, column = name.partition(".")
            drop = f"ALTER TABLE {table} DROP COLUMN {column}" if column else f"DROP TABLE {table}"
            connection.execute(text(drop))
        connection.execute(text(f"UPDATE alembic_version SET version_num = '{revision}'"))

    return take_back
