"""Gradient-boosted trees that turn candidates' features into probabilities."""

from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np
from numpy.typing import NDArray

from core.linking.features import Described

Floats = NDArray[np.float64]


def softmax_within(scores: Floats, sizes: NDArray[np.int64]) -> Floats:
    """A softmax for each run of candidates, beside an unlisted answer whose score is 0.

    That answer takes the probability where no candidate is convincing, which keeps confidence
    honest when the right concept wasn't found.
    """
    starts = np.cumsum(sizes) - sizes
    highest = np.maximum(np.maximum.reduceat(scores, starts), 0)
    weights = np.exp(scores - np.repeat(highest, sizes))
    totals = np.add.reduceat(weights, starts) + np.exp(-highest)
    return np.asarray(weights / np.repeat(totals, sizes))


class Ranker:
    def __init__(self, trees: lightgbm.Booster | None = None) -> None:
        self._trees = trees

    def probabilities(self, queries: Sequence[Described]) -> list[Floats]:
        if not queries:
            return []
        scores = np.concatenate([each.prior for each in queries])
        if self._trees is not None:
            features = np.concatenate([each.features for each in queries])
            scores += np.asarray(self._trees.predict(features, raw_score=True, num_threads=1))
        sizes = np.array([len(each.prior) for each in queries])
        return np.split(softmax_within(scores, sizes), np.cumsum(sizes)[:-1])

    def save(self, path: Path) -> None:
        path.write_text("" if self._trees is None else self._trees.model_to_string())

    @classmethod
    def load(cls, path: Path) -> "Ranker":
        text = path.read_text()
        return cls(lightgbm.Booster(model_str=text) if text else None)
