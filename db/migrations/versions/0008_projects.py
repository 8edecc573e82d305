"""Attributes, relations, comments and conventions. Stored documents are read for the first two."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from core.corpus.attributes import written_attributes
from core.corpus.file_labels import predicted_relations
from core.corpus.mentions import read_mentions
from core.corpus.offsets import DocumentText
from core.formats.corpora.bioc_json import document_from_json
from core.relations.statements import read_statements
from core.search.words import search_text
from db.curation.relations import imported_columns
from db.rows import chunked, unpack

revision = "0008"
down_revision = "0007"

_JSON = sa.JSON(none_as_null=True)
_documents = sa.table(
    "documents",
    *map(sa.column, ("id", "import_id", "name", "search_text")),
    sa.column("content", sa.LargeBinary()),
)
_imports = sa.table("imports", sa.column("id"), sa.column("id_infon"))
_mentions = sa.table(
    "mentions", sa.column("document_id"), sa.column("annotation"), sa.column("attributes", _JSON)
)


def upgrade() -> None:
    op.add_column("mentions", sa.Column("attributes", _JSON))
    op.add_column("decisions", sa.Column("new_attributes", _JSON))
    relations = _create(
        "relations",
        {"document_id": "documents"},
        sa.Column("position", sa.Integer()),
        sa.Column("type", sa.Text()),
        sa.Column("ends", _JSON),
        sa.Column("values", _JSON),
        sa.Column("style", _JSON),
    )
    _create(
        "relation_decisions",
        {"action_id": "actions", "relation_id": "relations"},
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("new_type", sa.Text()),
        sa.Column("new_ends", _JSON),
        sa.Column("new_values", _JSON),
        sa.Column("shown_model_id", sa.Integer()),
    )
    _create(
        "comments",
        {"action_id": "actions", "mention_id": "mentions"},
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("resolves", sa.Boolean(), nullable=False),
    )
    _create(
        "conventions",
        {"action_id": "actions"},
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("content", _JSON),
    )
    op.create_index(op.f("ix_conventions_kind"), "conventions", ["kind"])
    _read_documents(op.get_bind(), relations)


def _create(name: str, owners: dict[str, str], *columns: sa.Column[Any]) -> sa.Table:
    table = op.create_table(
        name,
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(column, sa.Integer(), nullable=False) for column in owners),
        *columns,
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{owner}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE"
            )
            for column, owner in owners.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        sqlite_autoincrement=True,
    )
    for column in owners:
        op.create_index(op.f(f"ix_{name}_{column}"), name, [column])
    return table


def _read_documents(connection: sa.Connection, relations: sa.Table) -> None:
    ids = connection.scalars(sa.select(_documents.c.id).order_by(_documents.c.id)).all()
    stored = sa.select(
        _documents.c.id, _documents.c.name, _documents.c.content, _imports.c.id_infon
    ).join_from(_documents, _imports, _imports.c.id == _documents.c.import_id)
    of_annotation = sa.update(_mentions).where(
        _mentions.c.document_id == sa.bindparam("document"),
        _mentions.c.annotation == sa.bindparam("position"),
    )
    for chunk in chunked(ids, 200):
        attributes, statements = [], []
        rows = connection.execute(stored.where(_documents.c.id.in_(chunk)).order_by("id")).all()
        for identity, name, content, id_infon in rows:
            document = document_from_json(unpack(content))
            folded = {"search_text": search_text(name, DocumentText.of(document))}
            connection.execute(sa.update(_documents).where(_documents.c.id == identity), folded)
            for position, (_, annotation) in enumerate(document.all_annotations()):
                if written := written_attributes(annotation, id_infon):
                    place = {"document": identity, "position": position}
                    attributes.append(place | {"attributes": written})
            if written_relations := list(document.all_relations()):
                predicted = predicted_relations(document, id_infon)
                read = read_statements(document, read_mentions(document, id_infon).mentions)
                statements += [
                    imported_columns(one) | {"document_id": identity}
                    for one in read
                    if written_relations[one.position] not in predicted
                ]
        if attributes:
            connection.execute(of_annotation, attributes)
        if statements:
            connection.execute(sa.insert(relations), statements)
