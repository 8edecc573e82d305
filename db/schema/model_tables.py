"""Models, and what they say."""

from sqlalchemy import Column, DateTime, Float, Integer, LargeBinary, Table, Text, UniqueConstraint

from db.schema.columns import Json, metadata, numbered_table, owner, required

models = numbered_table(
    "models",
    required("kind", Text),
    required("visibility", Text),
    required("folder", Text, unique=True),
    required("card", Json),
    required("last_action_id", Integer),
    required("created_at", DateTime),
)

active_synonymy_models = Table(
    "active_synonymy_models",
    metadata,
    required("vocabulary", Text, primary_key=True),
    owner("model_id", "models"),
)

term_lists = numbered_table(
    "term_lists",
    required("vocabulary", Text),
    required("name", Text),
    required("visibility", Text),
    Column("model_id", Integer),
    required("created_at", DateTime),
)

listed_terms = numbered_table(
    "listed_terms",
    owner("list_id", "term_lists", index=False),
    required("key", Text),
    required("term", Text),
    required("score", Float),
    required("details", LargeBinary),
    UniqueConstraint("list_id", "key"),
)

prediction_runs = numbered_table(
    "prediction_runs",
    owner("corpus_id", "corpora"),
    # NULL for what the vocabularies alone predict, while no version is active.
    owner("model_id", "models", nullable=True),
    required("visibility", Text),
    required("vocabularies", Json),
    required("created_at", DateTime),
)

predictions = Table(
    "predictions",
    metadata,
    owner("run_id", "prediction_runs", primary_key=True),
    owner("mention_id", "mentions", primary_key=True, index=True),
    required("link", Json),
    required("confidence", Float),
    sqlite_with_rowid=False,
)

# A document's alternatives and reasons repeat each other, so they are packed together.
prediction_details = Table(
    "prediction_details",
    metadata,
    owner("run_id", "prediction_runs", primary_key=True),
    owner("document_id", "documents", primary_key=True, index=True),
    required("candidates", LargeBinary),
)
