"""Fits linear models to hashed cues, and counts labels: without each fold, and with all."""

import numpy as np
import scipy
from numpy.typing import NDArray

from core.relations.cues import Cues, Floats, KeyedTable
from core.relations.features import PairTable, Positions

_STEPS = 40
_L2 = 0.3
_FEWEST_ROWS = 2
"""A cue that stands in fewer says nothing of other documents."""


def fit_cues(
    cues: Cues, targets: NDArray[np.bool_], weights: Floats, folds: Positions, count: int
) -> KeyedTable:
    """Fit a logistic regression for each column of `targets` and `weights`, row by column."""
    rows, keys, values = cues.entries
    taught = np.asarray(weights.any(1))
    used = taught[rows]
    distinct, columns, uses = np.unique(keys[used], return_inverse=True, return_counts=True)
    rows = (np.cumsum(taught) - 1)[rows[used]]
    shape = int(taught.sum()), len(distinct)
    matrix = scipy.sparse.csr_array((values[used], (rows, columns)), shape=shape)
    matrix = matrix[:, uses >= _FEWEST_ROWS]
    transposed, width = matrix.T.tocsr(), targets.shape[1]
    # All fits go through the matrix together, as row by (fit and column).
    in_fit = folds[taught, None] != np.arange(count + 1)
    shares = (in_fit[:, :, None] * weights[taught, None, :]).reshape(shape[0], -1)
    wanted = np.tile(targets[taught], count + 1).astype(np.float32)
    # A bound on the curvature gives each weight a step that can't overshoot.
    steps = 1 / (transposed @ (shares * matrix.sum(1)[:, None]) / 4 + _L2)
    fitted = ahead = np.zeros_like(steps)
    for step in range(_STEPS):
        errors = (scipy.special.expit(matrix @ ahead) - wanted) * shares
        before, fitted = fitted, ahead - steps * (transposed @ errors + _L2 * ahead)
        ahead = fitted + step / (step + 3) * (fitted - before)
    layers = fitted.reshape(-1, count + 1, width).astype(np.float32)
    return KeyedTable(distinct[uses >= _FEWEST_ROWS], layers)


def count_labels(
    table: PairTable,
    related: NDArray[np.bool_],
    known: NDArray[np.bool_],
    folds: Positions,
    count: int,
) -> KeyedTable:
    """Count the documents in which each pair and each end was related, and was judged at all."""
    keys = np.unique(table.names[known])
    counts = np.zeros((len(keys), count + 1, 2), np.float32)
    fold_of = np.zeros(table.documents.max() + 1, np.int64)
    fold_of[table.documents] = folds
    for column, rows in enumerate((related, known)):
        once = np.unique(table.documents[rows, None] << 32 | keys.searchsorted(table.names[rows]))
        np.add.at(counts[:, :, column], (once & 0xFFFFFFFF, fold_of[once >> 32]), 1)
    return KeyedTable(keys, counts.sum(1, keepdims=True) - counts)
