"""Corpus releases, with their files and their samples."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_JSON = sa.JSON(none_as_null=True)
_OWNERS = {
    "corpus_id": "corpora",
    "action_id": "actions",
    "release_id": "corpus_releases",
    "file_id": "release_files",
    "document_id": "documents",
}


def upgrade() -> None:
    _create(
        "corpus_releases",
        ["corpus_id", "action_id"],
        _required("corpus_id"),
        _required("visibility", sa.Text()),
        _required("name", sa.Text()),
        sa.Column("action_id", sa.Integer()),
        _required("last_action_id"),
        sa.Column("sheet", _JSON),
        _required("created_at", sa.DateTime()),
    )
    _create_for_actions("release_deletions")
    _create(
        "release_files",
        ["release_id"],
        _required("release_id"),
        _required("extension", sa.Text()),
        sa.Column("split", sa.Text()),
        _required("size", sa.BigInteger()),
        _required("sha256", sa.Text()),
        _required("warnings", _JSON),
    )
    _create(
        "release_pieces",
        ["file_id"],
        _required("file_id"),
        _required("position"),
        _required("content", sa.LargeBinary()),
        key=("file_id", "position"),
    )
    _create(
        "release_documents",
        ["release_id", "document_id"],
        _required("release_id"),
        _required("document_id"),
        _required("split", sa.Text()),
        _required("linked"),
        _required("content", sa.LargeBinary()),
        key=("release_id", "document_id"),
    )
    _create(
        "sample_items",
        ["release_id"],
        *map(_required, ("release_id", "position", "document_id", "mention_id")),
        key=("release_id", "position"),
    )
    _create_for_actions("sample_draws", _required("size"))
    _create_for_actions("sample_verdicts", _required("position"), _required("verdict", sa.Text()))


def _required(name: str, kind: Any = sa.Integer) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _create_for_actions(name: str, *columns: sa.Column[Any]) -> None:
    owners = ["action_id", "release_id"]
    _create(name, owners, *map(_required, owners), *columns)


def _create(
    name: str, owners: list[str], *columns: sa.Column[Any], key: tuple[str, ...] = ("id",)
) -> None:
    is_numbered = key == ("id",)
    op.create_table(
        name,
        *([_required("id")] if is_numbered else []),
        *columns,
        *(
            sa.ForeignKeyConstraint(
                [column],
                [f"{_OWNERS[column]}.id"],
                name=op.f(f"fk_{name}_{column}"),
                ondelete="CASCADE",
            )
            for column in owners
        ),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
        sqlite_autoincrement=is_numbered,
    )
    for column in owners:
        if column != key[0]:
            op.create_index(op.f(f"ix_{name}_{column}"), name, [column])
