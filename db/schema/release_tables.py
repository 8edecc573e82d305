"""Corpus releases. A published one never changes; its actions say whether it stands."""

from sqlalchemy import BigInteger, Column, DateTime, Integer, LargeBinary, Table, Text

from db.schema.columns import Json, metadata, numbered_table, owner, required

corpus_releases = numbered_table(
    "corpus_releases",
    owner("corpus_id", "corpora"),
    required("visibility", Text),
    required("name", Text),
    owner("action_id", "actions", nullable=True),
    # The newest action in the snapshot that was frozen.
    required("last_action_id", Integer),
    Column("sheet", Json),
    required("created_at", DateTime),
)

release_deletions = numbered_table(
    "release_deletions", owner("action_id", "actions"), owner("release_id", "corpus_releases")
)

release_files = numbered_table(
    "release_files",
    owner("release_id", "corpus_releases"),
    required("extension", Text),
    # NULL for all the documents.
    Column("split", Text),
    required("size", BigInteger),
    required("sha256", Text),
    required("warnings", Json),
)

release_pieces = Table(
    "release_pieces",
    metadata,
    owner("file_id", "release_files", primary_key=True),
    required("position", Integer, primary_key=True),
    required("content", LargeBinary),
)

# What the files say of each document, to compare it and to draw a sample without reading them.
release_documents = Table(
    "release_documents",
    metadata,
    owner("release_id", "corpus_releases", primary_key=True),
    owner("document_id", "documents", primary_key=True, index=True),
    required("split", Text),
    required("linked", Integer),
    required("content", LargeBinary),
)

# The start of a release's one random order. The largest draw that stands is the sample's size.
sample_items = Table(
    "sample_items",
    metadata,
    owner("release_id", "corpus_releases", primary_key=True),
    required("position", Integer, primary_key=True),
    required("document_id", Integer),
    required("mention_id", Integer),
)

sample_draws = numbered_table(
    "sample_draws",
    owner("action_id", "actions"),
    owner("release_id", "corpus_releases"),
    required("size", Integer),
)

sample_verdicts = numbered_table(
    "sample_verdicts",
    owner("action_id", "actions"),
    owner("release_id", "corpus_releases"),
    required("position", Integer),
    required("verdict", Text),
)
