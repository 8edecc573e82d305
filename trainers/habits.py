"""Fits a corpus's habits: a logistic regression on top of the starter span judge's logits."""

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from core.detection.habits import Habits
from core.linking.index.ngram_encoder import compact
from core.linking.ranker import Floats

_MOST_STEPS = 60
_LEAST_WEIGHT = 0.005


def fit_habits(cues: sparse.csr_array, logits: Floats, targets: Floats, weights: Floats) -> Habits:
    """Find the likeliest weights under a standard normal prior, which keeps few labels gentle."""
    if not len(targets):
        return Habits()
    buckets, table = compact(cues)
    # Cues that many spans share would otherwise make the steps crawl.
    scales = (1 + 0.15 * (table.power(2).T @ weights)) ** -0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        point = scaled * scales
        scores = logits + table @ point
        misfit = weights @ (np.logaddexp(0, scores) - targets * scores) + point @ point / 2
        return float(misfit), scales * (table.T @ (weights * (expit(scores) - targets)) + point)

    start, options = np.zeros(len(buckets)), {"maxiter": _MOST_STEPS, "ftol": 1e-6}
    fitted = optimize.minimize(loss, start, method="L-BFGS-B", jac=True, options=options).x * scales
    kept = np.abs(fitted) > _LEAST_WEIGHT
    return Habits(buckets[kept].astype(np.int32), fitted[kept].astype(np.float32))
