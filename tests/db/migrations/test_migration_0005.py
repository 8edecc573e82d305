"""SQLite rebuilds the table of prediction runs, which must cost none of their predictions."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from db.database import Database

_RELEASED = Path(__file__).parents[2] / "released" / "format-0003.zip"
_TABLES = ("prediction_runs", "predictions", "prediction_details", "sqlite_sequence")


def _rows(path):
    with closing(sqlite3.connect(path)) as connection:
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        return {table: set(connection.execute(f"SELECT * FROM {table}")) for table in _TABLES}


def test_runs_keep_their_predictions_and_their_ids_are_not_used_again(tmp_path):
    with zipfile.ZipFile(_RELEASED) as archive:
        path = Path(archive.extract("workspace/curalink.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE sqlite_sequence SET seq = 99 WHERE name = 'prediction_runs'")
    before = _rows(path)
    Database(path).close()
    assert all(before.values())
    assert _rows(path) == before
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute("UPDATE prediction_runs SET model_id = NULL")
        connection.execute("DELETE FROM prediction_runs")
        assert not connection.execute("SELECT * FROM predictions").fetchall()
