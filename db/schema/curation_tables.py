"""What curators do. Rows are only ever added: an undo is an action that names another."""

from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, Text, UniqueConstraint, false

from db.schema.columns import Json, index_of_long_text, numbered_table, owner, required

curators = numbered_table("curators", required("name", Text, unique=True), Column("role", Text))

actions = numbered_table(
    "actions",
    owner("corpus_id", "corpora", nullable=True),
    Column("curator_id", Integer, ForeignKey("curators.id"), nullable=False),
    required("kind", Text),
    required("summary", Text),
    owner("document_id", "documents", nullable=True),
    owner("undoes_id", "actions", nullable=True),
    required("private", Boolean),
    Column("client", Text),
    Column("seq", Integer),
    required("created_at", DateTime),
    UniqueConstraint("client", "seq"),
)

decisions = numbered_table(
    "decisions",
    owner("action_id", "actions"),
    owner("mention_id", "mentions"),
    required("verdict", Text),
    Column("link", Json),
    Column("role", Text),
    Column("parts", Json),
    required("settled", Boolean),
    required("bulk", Boolean),
    required("effect", Text, server_default="set"),
    Column("new_type", Text, index=True),
    Column("new_fragments", Json),
    Column("new_text", Text),
    Column("new_key", Text),
    Column("new_ids", Json),
    Column("note", Text),
    Column("replaces_id", Integer),
    Column("shown_shape", Json),
    Column("shown_model_id", Integer),
    required("shown_vocabularies", Json),
    Column("new_attributes", Json),
    index_of_long_text("new_key"),
)

relation_decisions = numbered_table(
    "relation_decisions",
    owner("action_id", "actions"),
    owner("relation_id", "relations"),
    required("verdict", Text),
    Column("new_type", Text),
    Column("new_ends", Json),
    Column("new_values", Json),
    Column("shown_model_id", Integer),
)

comments = numbered_table(
    "comments",
    owner("action_id", "actions"),
    owner("mention_id", "mentions"),
    required("text", Text),
    required("resolves", Boolean),
)

# Guidelines, notes on concepts and a schema's entries. The newest that stands on a subject counts.
conventions = numbered_table(
    "conventions",
    owner("action_id", "actions"),
    required("kind", Text, index=True),
    required("subject", Text),
    Column("content", Json),
)

assignments = numbered_table(
    "assignments",
    owner("action_id", "actions"),
    owner("document_id", "documents"),
    owner("curator_id", "curators"),
    required("mode", Text),
    required("again", Boolean, server_default=false()),
)

split_moves = numbered_table(
    "split_moves",
    owner("action_id", "actions"),
    owner("document_id", "documents"),
    required("old_split", Text),
    required("new_split", Text),
)

synonym_verdicts = numbered_table(
    "synonym_verdicts",
    owner("action_id", "actions"),
    required("vocabulary", Text, index=True),
    required("term", Text),
    Column("term_concept", Text),
    Column("concept", Text),
    required("verdict", Text),
    Column("shown_model_id", Integer),
    required("shown_vocabularies", Json),
)

# They belong to the vocabularies' names, so they outlive a table and a release.
string_decisions = numbered_table(
    "string_decisions",
    owner("action_id", "actions"),
    required("type", Text),
    required("text", Text),
    required("key", Text),
    required("link", Json),
    Column("shown_model_id", Integer),
    required("shown_vocabularies", Json),
    index_of_long_text("key"),
)
