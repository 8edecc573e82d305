"""Gradient-boosted trees that turn candidates' features into probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import lightgbm
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

_FEWEST_FOR_THREADS = 200
_ALL_THREADS = 0


@dataclass(frozen=True, slots=True)
class FeatureTable:
    """Candidates' features, in consecutive groups. At most one candidate of a group is right."""

    features: NDArray[np.float32]
    """Candidate by feature."""
    prior: Floats
    sizes: NDArray[np.int64]
    names: Sequence[str]
    """The features' names. Trees pick columns by name, so an older model survives new features."""

    @classmethod
    def joined(cls, tables: Sequence["FeatureTable"]) -> "FeatureTable":
        return cls(
            np.concatenate([table.features for table in tables]),
            np.concatenate([table.prior for table in tables]),
            np.concatenate([table.sizes for table in tables]),
            tables[0].names,
        )

    def select(self, groups: NDArray[np.bool_]) -> "FeatureTable":
        rows = np.repeat(groups, self.sizes)
        return FeatureTable(self.features[rows], self.prior[rows], self.sizes[groups], self.names)


def softmax_within(scores: Floats, sizes: NDArray[np.int64]) -> Floats:
    """Take a softmax over each group of candidates and an unlisted answer whose score is 0.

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
        self.trees = trees
        self._features: list[str] = [] if trees is None else trees.feature_name()

    @property
    def is_trained(self) -> bool:
        return self.trees is not None

    def otherwise(self, starter: "Ranker") -> "Ranker":
        """Return the starter if this has no trees. Trained ones begin with their starter's."""
        return self if self.is_trained else starter

    def in_place_of(self, other: "Ranker") -> "Ranker":
        """Return this if new trees can follow it as they do the other, and else the other."""
        if self.trees and other.trees and self.trees.feature_name() == other.trees.feature_name():
            return self
        return other

    def scores(self, table: FeatureTable) -> Floats:
        if self.trees is None:
            return table.prior
        columns = [table.names.index(name) for name in self._features]
        features = table.features.take(columns, axis=1)
        # Waking other threads takes longer than a sentence's candidates do.
        threads = 1 if len(features) < _FEWEST_FOR_THREADS else _ALL_THREADS
        scores = self.trees.predict(features, raw_score=True, num_threads=threads)
        return np.asarray(table.prior + scores)

    def probabilities(self, table: FeatureTable) -> list[list[float]]:
        scores = self.scores(table)
        flat, ends = softmax_within(scores, table.sizes).tolist(), np.cumsum(table.sizes).tolist()
        return [flat[start:end] for start, end in pairwise([0, *ends])]

    def save(self, path: Path) -> None:
        path.write_text("" if self.trees is None else self.trees.model_to_string())

    @classmethod
    def load(cls, path: Path) -> "Ranker":
        text = path.read_text()
        return cls(lightgbm.Booster(model_str=text) if text else None)
