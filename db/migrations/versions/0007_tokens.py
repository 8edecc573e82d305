"""Tokens for the HTTP API, and the answers to its writes."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("curator_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("used_at", sa.DateTime()),
        _owned_by_curator("tokens"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tokens")),
        sa.UniqueConstraint("hash", name=op.f("uq_tokens_hash")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_tokens_curator_id"), "tokens", ["curator_id"])
    op.create_table(
        "answered_writes",
        sa.Column("curator_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("answer", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _owned_by_curator("answered_writes"),
        sa.PrimaryKeyConstraint("curator_id", "key", name=op.f("pk_answered_writes")),
    )
    op.create_index(op.f("ix_answered_writes_created_at"), "answered_writes", ["created_at"])


def _owned_by_curator(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["curator_id"], ["curators.id"], name=op.f(f"fk_{table}_curator_id"), ondelete="CASCADE"
    )
