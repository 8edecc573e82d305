"""Codes a pandas column, with the values that the `code` command writes."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from core.coding.codes import Codebook
from core.coding.strings import LONGEST_STRING, MOST_STRINGS, CellString, string_key
from core.errors import CuralinkError
from core.formats.coded.added_columns import free_header
from workflows.coding.codebooks import HEADER, checked_confidence, coded_cells, current_guesses
from workflows.coding.guessing import decided_links, guess_strings, likeliest_target
from workflows.coding.target import Target
from workflows.workspace.workspace import Workspace


def code_column(
    workspace: Workspace, targets: Sequence[Target], table: Any, column: Any, least: float
) -> pd.DataFrame:
    """Return a DataFrame's copy with the codes added, or for a Series or a list the codes alone."""
    checked_confidence(least)
    values = _column(table, column)
    texts = ["" if missing else str(v) for v, missing in zip(values, values.isna(), strict=True)]
    counts = Counter(texts)
    keys = {text: string_key(text) for text in counts if len(text) <= LONGEST_STRING}
    if too_long := sum(counts[text] for text in counts.keys() - keys.keys()):
        warnings.warn(
            f"Cells of over {LONGEST_STRING:,} characters stay empty ({too_long:,}); use "
            "annotate_many for running text.",
            stacklevel=3,
        )
    cells: dict[str, CellString] = {}
    for text, key in keys.items():
        if key:
            cells.setdefault(key, CellString()).spellings[text] += counts[text]
    if len(cells) > MOST_STRINGS:
        raise CuralinkError(
            f"The column has over {MOST_STRINGS:,} different texts, which is the limit; split it."
        )
    cells = dict(sorted(cells.items(), key=lambda pair: -pair[1].rows))
    coded = _codes(workspace, targets, cells, least) if cells else {}
    rows = [coded.get(keys.get(text, ""), (None, None, None)) for text in texts]
    codes = pd.DataFrame(rows, values.index, list(HEADER)).astype({HEADER[2]: float})
    if not isinstance(table, pd.DataFrame):
        return codes
    header = free_header(list(map(str, table.columns)), str(column), HEADER)
    # By position, since an index may repeat a label.
    return table.assign(
        **{name: codes[own].array for name, own in zip(header, HEADER, strict=True)}
    )


def _codes(
    workspace: Workspace, targets: Sequence[Target], cells: dict[str, CellString], least: float
) -> dict[str, tuple[str, str, float]]:
    target = likeliest_target(workspace, targets, cells)
    # A process pool would run the user's script again in each of its processes.
    guesses = guess_strings(workspace, target, cells, in_this_process=True)
    decided = decided_links(target.decisions(workspace))
    codebook = Codebook(current_guesses(workspace, target, guesses), decided)
    return coded_cells(workspace, target, codebook, least)


def _column(table: Any, column: Any) -> pd.Series:
    if isinstance(table, pd.DataFrame):
        if (named := list(table.columns).count(column)) == 1:
            return table[column]
        if named:
            raise CuralinkError(f"The table has {named} columns named {column!r}; rename one.")
        headers = ", ".join(map(repr, table.columns[:20]))
        raise CuralinkError(f"Name the column to code, with column=; choose from {headers}.")
    if column is not None:
        raise CuralinkError("Only a DataFrame has columns to name; to name a type, use type=.")
    if isinstance(table, str | bytes) or not isinstance(table, Iterable):
        raise CuralinkError("Give a DataFrame, a Series or a list of texts; for one, use link.")
    return table if isinstance(table, pd.Series) else pd.Series(list(table), dtype=object)
