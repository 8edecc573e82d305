"""Reads whole columns as one text each, which is several times faster than reading rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Text, cast, func, literal_column, select

_BETWEEN_ROWS, BETWEEN_FIELDS = "\x1e", "\x1f"


def read_columns(
    connection: Connection, columns: dict[str, ColumnElement[Any]], *where: ColumnElement[bool]
) -> dict[str, str]:
    """Read the columns of the matching rows, all in one order. None may hold a NULL."""
    joined = (func.aggregate_strings(cast(c, Text), _BETWEEN_ROWS) for c in columns.values())
    row = connection.execute(select(*joined).where(*where)).one()
    return {name: text or "" for name, text in zip(columns, row, strict=True)}


def texts_in(column: str) -> list[str]:
    return column.split(_BETWEEN_ROWS) if column else []


def numbers_in(column: str) -> NDArray[np.int64]:
    """Read all the numbers, also those in JSON lists."""
    return np.fromstring(column.encode().translate(_AS_SPACES), np.int64, sep=" ")


def as_text(column: ColumnElement[Any], missing: str = "") -> ColumnElement[str]:
    return func.coalesce(cast(column, Text), literal_column(f"'{missing}'"), type_=Text)


def side_by_side(*fields: ColumnElement[str]) -> ColumnElement[str]:
    joined = fields[0]
    for field in fields[1:]:
        joined = joined.concat(literal_column(f"'{BETWEEN_FIELDS}'", Text)).concat(field)
    return joined


_AS_SPACES = bytes.maketrans(f"[],{_BETWEEN_ROWS}".encode(), b"    ")
