"""Tables with a column to code. Each coding of one is a run, and `run` names the one in use."""

from sqlalchemy import Column, DateTime, Float, Integer, LargeBinary, Table, Text

from db.schema.columns import Json, metadata, numbered_table, owner, required

coded_tables = numbered_table(
    "coded_tables",
    required("visibility", Text),
    required("file", Text),
    required("curator", Text),
    required("column", Json),
    Column("corpus", Text),
    required("least_confidence", Float),
    required("run", Integer),
    required("coding", Json),
    required("created_at", DateTime),
)

table_pieces = Table(
    "table_pieces",
    metadata,
    owner("table_id", "coded_tables", primary_key=True),
    required("position", Integer, primary_key=True),
    required("content", LargeBinary),
)

table_strings = Table(
    "table_strings",
    metadata,
    owner("table_id", "coded_tables", primary_key=True),
    required("run", Integer, primary_key=True),
    required("position", Integer, primary_key=True),
    required("row_count", Integer),
    required("guess", LargeBinary),
    required("shown_rows", LargeBinary),
)
