"""The tables. A change here needs a migration in db/migrations/versions."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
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
_JSON = JSON(none_as_null=True)


def _table(name: str, *items: Any) -> Table:
    # Ids are never used again, so an operation from an old browser tab can't hit another row.
    identity = Column("id", Integer, primary_key=True)
    return Table(name, metadata, identity, *items, sqlite_autoincrement=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _owner(name: str, table: str, **options: Any) -> Column[int]:
    options = {"nullable": False, "index": not options.get("primary_key")} | options
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _index_of_long_text(column: str) -> Index:
    # PostgreSQL's usual index refuses a value of more than 2,700 bytes.
    return Index(None, column, postgresql_using="hash")


settings = Table(
    "settings", metadata, _required("key", Text, primary_key=True), _required("value", Text)
)

# Vocabularies. Each import of a name is a release; the newest ready one is in use.

vocabularies = _table(
    "vocabularies",
    _required("name", Text, index=True),
    _required("visibility", Text),
    _required("types", _JSON),
    _required("on_request", Boolean),
    _required("fingerprint", Text),
    _required("files", _JSON),
    _required("concept_count", Integer),
    _required("name_count", Integer),
    _required("semantic_types", _JSON),
    _required("created_at", DateTime),
    Column("branches", _JSON),
)

concepts = Table(
    "concepts",
    metadata,
    _owner("vocabulary_id", "vocabularies", primary_key=True),
    _required("concept", Text, primary_key=True),
    _required("position", Integer),
    _required("spelling", Text),
    _required("name", Text),
    _required("definition", Text),
    Column("semantic_types", _JSON),
    Column("replaced_by", _JSON),
    sqlite_with_rowid=False,
)

synonyms = Table(
    "synonyms",
    metadata,
    _owner("vocabulary_id", "vocabularies", primary_key=True),
    _required("concept", Text, primary_key=True),
    _required("position", Integer, primary_key=True),
    _required("name", Text),
    Column("scope", Text),
    Column("source", Text),
    Column("atom", Text),
    sqlite_with_rowid=False,
)

alternate_ids = Table(
    "alternate_ids",
    metadata,
    _owner("vocabulary_id", "vocabularies", primary_key=True),
    _required("concept", Text, primary_key=True),
    _required("position", Integer, primary_key=True),
    _required("alternate", Text),
    Index(None, "vocabulary_id", "alternate"),
    sqlite_with_rowid=False,
)

parents = Table(
    "parents",
    metadata,
    _owner("vocabulary_id", "vocabularies", primary_key=True),
    _required("concept", Text, primary_key=True),
    _required("position", Integer, primary_key=True),
    _required("parent", Text),
    sqlite_with_rowid=False,
)

# What is still known of the linked concepts that a new release dropped.
retired_concepts = Table(
    "retired_concepts",
    metadata,
    _required("vocabulary", Text, primary_key=True),
    _required("concept", Text, primary_key=True),
    _required("names", _JSON),
)

# Models, and the corpora with what was imported into them.

models = _table(
    "models",
    _required("kind", Text),
    _required("visibility", Text),
    _required("folder", Text, unique=True),
    _required("card", _JSON),
    _required("last_action_id", Integer),
    _required("created_at", DateTime),
)

active_synonymy_models = Table(
    "active_synonymy_models",
    metadata,
    _required("vocabulary", Text, primary_key=True),
    _owner("model_id", "models"),
)

corpora = _table(
    "corpora",
    _required("name", Text, unique=True),
    _required("visibility", Text),
    Column("vocabularies", _JSON),
    Column("active_model_id", Integer, ForeignKey("models.id", ondelete="SET NULL")),
    # Raised whenever a detector changes its mentions, or single documents change their split.
    _required("detections", Integer, default=0),
    _required("created_at", DateTime),
    # Whether mentions are found inside others. NULL follows the labelled documents.
    Column("nested", Boolean),
)

imports = _table(
    "imports",
    _owner("corpus_id", "corpora"),
    _required("visibility", Text),
    _required("file", Text),
    Column("id_infon", Text),
    _required("collection", _JSON),
    _required("report", _JSON),
    _required("complete_for", _JSON),
    _required("created_at", DateTime),
)

documents = _table(
    "documents",
    _owner("corpus_id", "corpora", index=False),
    _owner("import_id", "imports"),
    _required("name", Text),
    _required("split", Text),
    _required("title", Text),
    _required("text_fingerprint", Text),
    _required("content_fingerprint", Text),
    _required("passage_count", Integer),
    _required("sentence_count", Integer),
    _required("word_count", Integer),
    _required("annotation_count", Integer),
    _required("mention_count", Integer),
    _required("types", _JSON),
    _required("is_annotated", Boolean),
    Column("searched_for", _JSON),
    _required("search_text", Text),
    _required("content", LargeBinary),
    UniqueConstraint("corpus_id", "name"),
)

# A document is stored once. These are the other splits whose files had it too.
document_copies = Table(
    "document_copies",
    metadata,
    _owner("document_id", "documents", primary_key=True),
    _required("split", Text, primary_key=True),
)

# What curators do. Rows are only ever added: an undo is an action that names another.

curators = _table("curators", _required("name", Text, unique=True), Column("role", Text))

actions = _table(
    "actions",
    _owner("corpus_id", "corpora", nullable=True),
    Column("curator_id", Integer, ForeignKey("curators.id"), nullable=False),
    _required("kind", Text),
    _required("summary", Text),
    _owner("document_id", "documents", nullable=True),
    _owner("undoes_id", "actions", nullable=True),
    _required("private", Boolean),
    Column("client", Text),
    Column("seq", Integer),
    _required("created_at", DateTime),
    UniqueConstraint("client", "seq"),
)

mentions = _table(
    "mentions",
    _owner("document_id", "documents"),
    Column("annotation", Integer),
    _owner("added_by_action_id", "actions", nullable=True),
    Column("detection", Text, index=True),
    Column("detected_by_model_id", Integer, ForeignKey("models.id", ondelete="SET NULL")),
    _required("type", Text),
    _required("fragments", _JSON),
    _required("text", Text),
    _required("key", Text),
    _required("misplaced", Boolean),
    Column("link", _JSON),
    Column("role", Text),
    Column("parts", _JSON),
    _required("is_compound", Boolean, index=True),
    _required("unseen", Boolean, server_default=false()),
    Column("span_confidence", Float),
    _index_of_long_text("key"),
)

decisions = _table(
    "decisions",
    _owner("action_id", "actions"),
    _owner("mention_id", "mentions"),
    _required("verdict", Text),
    Column("link", _JSON),
    Column("role", Text),
    Column("parts", _JSON),
    _required("settled", Boolean),
    _required("bulk", Boolean),
    _required("effect", Text, server_default="set"),
    Column("new_type", Text, index=True),
    Column("new_fragments", _JSON),
    Column("new_text", Text),
    Column("new_key", Text),
    Column("new_ids", _JSON),
    Column("note", Text),
    Column("replaces_id", Integer),
    Column("shown_shape", _JSON),
    Column("shown_model_id", Integer),
    _required("shown_vocabularies", _JSON),
    _index_of_long_text("new_key"),
)

assignments = _table(
    "assignments",
    _owner("action_id", "actions"),
    _owner("document_id", "documents"),
    _owner("curator_id", "curators"),
    _required("mode", Text),
    _required("again", Boolean, server_default=false()),
)

split_moves = _table(
    "split_moves",
    _owner("action_id", "actions"),
    _owner("document_id", "documents"),
    _required("old_split", Text),
    _required("new_split", Text),
)

synonym_verdicts = _table(
    "synonym_verdicts",
    _owner("action_id", "actions"),
    _required("vocabulary", Text, index=True),
    _required("term", Text),
    Column("term_concept", Text),
    Column("concept", Text),
    _required("verdict", Text),
    Column("shown_model_id", Integer),
    _required("shown_vocabularies", _JSON),
)

# What was exported, and how a file that came back differs. None of it is a decision.

exports = _table(
    "exports",
    _owner("corpus_id", "corpora"),
    _required("format", Text),
    _required("last_action_id", Integer),
)

exported_predictions = Table(
    "exported_predictions",
    metadata,
    _owner("document_id", "documents", primary_key=True),
    _required("fingerprint", Text, primary_key=True),
    _required("predictions", LargeBinary),
)

correction_sets = _table(
    "correction_sets",
    _owner("corpus_id", "corpora"),
    _required("files", Text),
    _required("last_action_id", Integer),
    _required("notes", _JSON),
    _required("corrections", LargeBinary),
    _owner("applied_by_action_id", "actions", nullable=True),
    _required("created_at", DateTime),
)

# They belong to the vocabularies' names, so they outlive a table and a release.
string_decisions = _table(
    "string_decisions",
    _owner("action_id", "actions"),
    _required("type", Text),
    _required("text", Text),
    _required("key", Text),
    _required("link", _JSON),
    Column("shown_model_id", Integer),
    _required("shown_vocabularies", _JSON),
    _index_of_long_text("key"),
)

# Tables with a column to code. Each coding of one is a run, and `run` names the one in use.

coded_tables = _table(
    "coded_tables",
    _required("visibility", Text),
    _required("file", Text),
    _required("curator", Text),
    _required("column", _JSON),
    Column("corpus", Text),
    _required("least_confidence", Float),
    _required("run", Integer),
    _required("coding", _JSON),
    _required("created_at", DateTime),
)

table_pieces = Table(
    "table_pieces",
    metadata,
    _owner("table_id", "coded_tables", primary_key=True),
    _required("position", Integer, primary_key=True),
    _required("content", LargeBinary),
)

table_strings = Table(
    "table_strings",
    metadata,
    _owner("table_id", "coded_tables", primary_key=True),
    _required("run", Integer, primary_key=True),
    _required("position", Integer, primary_key=True),
    _required("row_count", Integer),
    _required("guess", LargeBinary),
    _required("shown_rows", LargeBinary),
)

# What models say.

term_lists = _table(
    "term_lists",
    _required("vocabulary", Text),
    _required("name", Text),
    _required("visibility", Text),
    Column("model_id", Integer),
    _required("created_at", DateTime),
)

listed_terms = _table(
    "listed_terms",
    _owner("list_id", "term_lists", index=False),
    _required("key", Text),
    _required("term", Text),
    _required("score", Float),
    _required("details", LargeBinary),
    UniqueConstraint("list_id", "key"),
)

prediction_runs = _table(
    "prediction_runs",
    _owner("corpus_id", "corpora"),
    # NULL for what the vocabularies alone predict, while no version is active.
    _owner("model_id", "models", nullable=True),
    _required("visibility", Text),
    _required("vocabularies", _JSON),
    _required("created_at", DateTime),
)

predictions = Table(
    "predictions",
    metadata,
    _owner("run_id", "prediction_runs", primary_key=True),
    _owner("mention_id", "mentions", primary_key=True, index=True),
    _required("link", _JSON),
    _required("confidence", Float),
    sqlite_with_rowid=False,
)

# A document's alternatives and reasons repeat each other, so they are packed together.
prediction_details = Table(
    "prediction_details",
    metadata,
    _owner("run_id", "prediction_runs", primary_key=True),
    _owner("document_id", "documents", primary_key=True, index=True),
    _required("candidates", LargeBinary),
)

jobs = _table(
    "jobs",
    _required("kind", Text),
    _required("title", Text),
    _required("arguments", _JSON),
    _required("state", Text, index=True),
    _required("progress", Float),
    _required("step", Text),
    _required("log", Text),
    _required("cancel_requested", Boolean),
    Column("result", _JSON),
    Column("worker", Text),
    Column("pid", Integer),
    _required("created_at", DateTime),
    Column("started_at", DateTime),
    Column("heartbeat_at", DateTime),
    Column("finished_at", DateTime),
)

workers = Table(
    "workers",
    metadata,
    _required("name", Text, primary_key=True),
    _required("host", Text),
    _required("pid", Integer),
    _required("duty", Text),
    _required("device", Text),
    _required("has_gpu", Boolean),
    _required("doing", _JSON),
    _required("started_at", DateTime),
    _required("seen_at", DateTime),
)

# The HTTP API.

tokens = _table(
    "tokens",
    _owner("curator_id", "curators"),
    _required("label", Text),
    _required("hash", Text, unique=True),
    _required("created_at", DateTime),
    Column("used_at", DateTime),
)

answered_writes = Table(
    "answered_writes",
    metadata,
    _owner("curator_id", "curators", primary_key=True),
    _required("key", Text, primary_key=True),
    _required("fingerprint", Text),
    _required("answer", _JSON),
    _required("created_at", DateTime, index=True),
)


def now() -> datetime:
    """Return the time as it is stored: in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)
