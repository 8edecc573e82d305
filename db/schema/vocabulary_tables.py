"""Vocabularies. Each import of a name is a release; the newest ready one is in use."""

from sqlalchemy import Boolean, Column, DateTime, Index, Integer, Table, Text

from db.schema.columns import Json, metadata, numbered_table, owner, required

vocabularies = numbered_table(
    "vocabularies",
    required("name", Text, index=True),
    required("visibility", Text),
    required("types", Json),
    required("on_request", Boolean),
    required("fingerprint", Text),
    required("files", Json),
    required("concept_count", Integer),
    required("name_count", Integer),
    required("semantic_types", Json),
    required("created_at", DateTime),
    Column("branches", Json),
)

concepts = Table(
    "concepts",
    metadata,
    owner("vocabulary_id", "vocabularies", primary_key=True),
    required("concept", Text, primary_key=True),
    required("position", Integer),
    required("spelling", Text),
    required("name", Text),
    required("definition", Text),
    Column("semantic_types", Json),
    Column("replaced_by", Json),
    sqlite_with_rowid=False,
)

synonyms = Table(
    "synonyms",
    metadata,
    owner("vocabulary_id", "vocabularies", primary_key=True),
    required("concept", Text, primary_key=True),
    required("position", Integer, primary_key=True),
    required("name", Text),
    Column("scope", Text),
    Column("source", Text),
    Column("atom", Text),
    sqlite_with_rowid=False,
)

alternate_ids = Table(
    "alternate_ids",
    metadata,
    owner("vocabulary_id", "vocabularies", primary_key=True),
    required("concept", Text, primary_key=True),
    required("position", Integer, primary_key=True),
    required("alternate", Text),
    Index(None, "vocabulary_id", "alternate"),
    sqlite_with_rowid=False,
)

parents = Table(
    "parents",
    metadata,
    owner("vocabulary_id", "vocabularies", primary_key=True),
    required("concept", Text, primary_key=True),
    required("position", Integer, primary_key=True),
    required("parent", Text),
    sqlite_with_rowid=False,
)

# What is still known of the linked concepts that a new release dropped.
retired_concepts = Table(
    "retired_concepts",
    metadata,
    required("vocabulary", Text, primary_key=True),
    required("concept", Text, primary_key=True),
    required("names", Json),
)
