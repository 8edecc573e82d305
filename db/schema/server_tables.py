"""The workspace's settings, its jobs and workers, and what the HTTP API keeps."""

from sqlalchemy import Boolean, Column, DateTime, Float, Integer, Table, Text

from db.schema.columns import Json, metadata, numbered_table, owner, required

settings = Table(
    "settings", metadata, required("key", Text, primary_key=True), required("value", Text)
)

jobs = numbered_table(
    "jobs",
    required("kind", Text),
    required("title", Text),
    required("arguments", Json),
    required("state", Text, index=True),
    required("progress", Float),
    required("step", Text),
    required("log", Text),
    required("cancel_requested", Boolean),
    Column("result", Json),
    Column("worker", Text),
    Column("pid", Integer),
    required("created_at", DateTime),
    Column("started_at", DateTime),
    Column("heartbeat_at", DateTime),
    Column("finished_at", DateTime),
)

workers = Table(
    "workers",
    metadata,
    required("name", Text, primary_key=True),
    required("host", Text),
    required("pid", Integer),
    required("duty", Text),
    required("device", Text),
    required("has_gpu", Boolean),
    required("doing", Json),
    required("started_at", DateTime),
    required("seen_at", DateTime),
)

tokens = numbered_table(
    "tokens",
    owner("curator_id", "curators"),
    required("label", Text),
    required("hash", Text, unique=True),
    required("created_at", DateTime),
    Column("used_at", DateTime),
)

answered_writes = Table(
    "answered_writes",
    metadata,
    owner("curator_id", "curators", primary_key=True),
    required("key", Text, primary_key=True),
    required("fingerprint", Text),
    required("answer", Json),
    required("created_at", DateTime, index=True),
)
