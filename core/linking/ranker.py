"""Gradient-boosted trees that turn candidates' features into probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import lightgbm
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Choices:
    """Runs of candidates, of which at most one in each run is right."""

    features: NDArray[np.float32]
    """Candidate by feature."""
    prior: Floats
    sizes: NDArray[np.int64]
    names: Sequence[str]
    """Of the features. Trees find theirs by name, so an older model works beside newer features."""

    @classmethod
    def joined(cls, several: Sequence["Choices"]) -> "Choices":
        return cls(
            np.concatenate([each.features for each in several]),
            np.concatenate([each.prior for each in several]),
            np.concatenate([each.sizes for each in several]),
            several[0].names,
        )

    def only(self, runs: NDArray[np.bool_]) -> "Choices":
        rows = np.repeat(runs, self.sizes)
        return Choices(self.features[rows], self.prior[rows], self.sizes[runs], self.names)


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

    @property
    def is_trained(self) -> bool:
        return self._trees is not None

    def probabilities(self, choices: Choices) -> list[list[float]]:
        scores = choices.prior
        if self._trees is not None:
            columns = [choices.names.index(each) for each in self._trees.feature_name()]
            table = choices.features.take(columns, axis=1)
            scores = scores + np.asarray(self._trees.predict(table, raw_score=True))
        flat, ends = (
            softmax_within(scores, choices.sizes).tolist(),
            np.cumsum(choices.sizes).tolist(),
        )
        return [flat[start:end] for start, end in pairwise([0, *ends])]

    def save(self, path: Path) -> None:
        path.write_text("" if self._trees is None else self._trees.model_to_string())

    @classmethod
    def load(cls, path: Path) -> "Ranker":
        text = path.read_text()
        return cls(lightgbm.Booster(model_str=text) if text else None)
