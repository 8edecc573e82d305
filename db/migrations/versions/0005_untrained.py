"""Branches, nested mentions, a found mention's confidence, and predictions without a version."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_OF_RUNS = ("predictions", "prediction_details")


def upgrade() -> None:
    op.add_column("vocabularies", sa.Column("branches", sa.JSON(none_as_null=True)))
    op.add_column("mentions", sa.Column("span_confidence", sa.Float()))
    op.add_column("corpora", sa.Column("nested", sa.Boolean()))
    if op.get_bind().dialect.name == "sqlite":
        _rebuild_runs()
    else:
        op.alter_column("prediction_runs", "model_id", nullable=True)


def _rebuild_runs() -> None:
    """Rebuild the table of runs, since SQLite can't alter a column.

    Dropping the old table deletes the runs' predictions and forgets the last id, so both are set
    aside meanwhile. Foreign keys can't be turned off inside the migration's transaction.
    """
    of_runs = "FROM sqlite_sequence WHERE name = 'prediction_runs'"
    last_id = op.get_bind().scalar(sa.text(f"SELECT seq {of_runs}"))
    for table in _OF_RUNS:
        op.execute(f"CREATE TABLE kept_{table} AS SELECT * FROM {table}")
        op.execute(f"DELETE FROM {table}")
    with op.batch_alter_table(
        "prediction_runs", table_kwargs={"sqlite_autoincrement": True}
    ) as runs:
        runs.alter_column("model_id", nullable=True)
    for table in _OF_RUNS:
        op.execute(f"INSERT INTO {table} SELECT * FROM kept_{table}")
        op.drop_table(f"kept_{table}")
    op.execute(f"DELETE {of_runs}")
    if last_id:
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('prediction_runs', {int(last_id)})")
