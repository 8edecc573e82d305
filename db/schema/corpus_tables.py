"""Corpora with what was imported into them, and what was exported."""

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from db.schema.columns import Json, index_of_long_text, metadata, numbered_table, owner, required

corpora = numbered_table(
    "corpora",
    required("name", Text, unique=True),
    required("visibility", Text),
    Column("vocabularies", Json),
    Column("active_model_id", Integer, ForeignKey("models.id", ondelete="SET NULL")),
    # Raised whenever a detector changes its mentions, or single documents change their split.
    required("detections", Integer, default=0),
    required("created_at", DateTime),
    # Whether mentions are found inside others. NULL follows the labelled documents.
    Column("nested", Boolean),
)

imports = numbered_table(
    "imports",
    owner("corpus_id", "corpora"),
    required("visibility", Text),
    required("file", Text),
    Column("id_infon", Text),
    required("collection", Json),
    required("report", Json),
    required("complete_for", Json),
    required("created_at", DateTime),
)

documents = numbered_table(
    "documents",
    owner("corpus_id", "corpora", index=False),
    owner("import_id", "imports"),
    required("name", Text),
    required("split", Text),
    required("title", Text),
    required("text_fingerprint", Text),
    required("content_fingerprint", Text),
    required("passage_count", Integer),
    required("sentence_count", Integer),
    required("word_count", Integer),
    required("annotation_count", Integer),
    required("mention_count", Integer),
    required("types", Json),
    required("is_annotated", Boolean),
    Column("searched_for", Json),
    required("search_text", Text),
    required("content", LargeBinary),
    UniqueConstraint("corpus_id", "name"),
)

# A document is stored once. These are the other splits whose files had it too.
document_copies = Table(
    "document_copies",
    metadata,
    owner("document_id", "documents", primary_key=True),
    required("split", Text, primary_key=True),
)

mentions = numbered_table(
    "mentions",
    owner("document_id", "documents"),
    Column("annotation", Integer),
    owner("added_by_action_id", "actions", nullable=True),
    Column("detection", Text, index=True),
    Column("detected_by_model_id", Integer, ForeignKey("models.id", ondelete="SET NULL")),
    required("type", Text),
    required("fragments", Json),
    required("text", Text),
    required("key", Text),
    required("misplaced", Boolean),
    Column("link", Json),
    Column("role", Text),
    Column("parts", Json),
    required("is_compound", Boolean, index=True),
    required("unseen", Boolean, server_default=false()),
    Column("span_confidence", Float),
    Column("attributes", Json),
    index_of_long_text("key"),
)

# A file's relation, or the place for one that a curator adds, of which a decision says everything.
relations = numbered_table(
    "relations",
    owner("document_id", "documents"),
    Column("position", Integer),
    Column("type", Text),
    Column("ends", Json),
    Column("values", Json),
    Column("style", Json),
)

# What was exported, and how a file that came back differs. None of it is a decision.

exports = numbered_table(
    "exports",
    owner("corpus_id", "corpora"),
    required("format", Text),
    required("last_action_id", Integer),
)

exported_predictions = Table(
    "exported_predictions",
    metadata,
    owner("document_id", "documents", primary_key=True),
    required("fingerprint", Text, primary_key=True),
    required("predictions", LargeBinary),
)

correction_sets = numbered_table(
    "correction_sets",
    owner("corpus_id", "corpora"),
    required("files", Text),
    required("last_action_id", Integer),
    required("notes", Json),
    required("corrections", LargeBinary),
    owner("applied_by_action_id", "actions", nullable=True),
    required("created_at", DateTime),
)
