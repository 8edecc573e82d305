"""Fits trees that correct a prior, by the cross-entropy of a softmax over each group."""

from collections.abc import Mapping
from dataclasses import dataclass

import lightgbm
import numpy as np

from core.linking.ranker import FeatureTable, Floats, Ranker, softmax_within


@dataclass(frozen=True, slots=True)
class TreeSettings:
    trees: int
    learning_rate: float
    leaves: int
    fewest_runs: int
    """With fewer groups than this, trees would learn noise, and the prior does better alone."""
    smallest_leaf: int = 20
    least_leaf_weight: float = 1e-3
    l2: float = 5.0


def fit_ranker(
    table: FeatureTable,
    targets: Floats,
    settings: TreeSettings,
    seed: int,
    directions: Mapping[str, int] | None = None,
    *,
    start: Ranker | None = None,
    weights: Floats | float = 1.0,
) -> Ranker:
    """Fit the trees, or return an untrained ranker if there are too few groups.

    `targets` has each candidate's share of its group's labels; all zero where none is right.
    `directions` names features that may only raise a score (1) or lower it (-1), which keeps trees
    sane on few examples. The new trees follow those of `start`, and the result holds both.
    `weights` has one for each candidate.
    """
    if len(table.sizes) < settings.fewest_runs:
        return Ranker()

    if start and start.trees and start.trees.feature_name() != list(table.names):
        raise ValueError("The starter has other features; run `python -m tools.starter`.")

    def cross_entropy(scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        probabilities = softmax_within(table.prior + scores, table.sizes)
        curvature = np.maximum(probabilities * (1 - probabilities), 1e-6)
        return weights * (probabilities - targets), weights * curvature

    parameters = {
        "objective": cross_entropy,
        "learning_rate": settings.learning_rate,
        "num_leaves": settings.leaves,
        "min_data_in_leaf": settings.smallest_leaf,
        "min_sum_hessian_in_leaf": settings.least_leaf_weight,
        "lambda_l2": settings.l2,
        "feature_fraction": 0.25,
        "max_bin": 63,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "feature_pre_filter": False,
        # One thread gives the same trees on any machine.
        "num_threads": 1,
        "verbosity": -1,
    }
    if directions:
        parameters["monotone_constraints"] = [directions.get(name, 0) for name in table.names]
    data = lightgbm.Dataset(table.features, targets, feature_name=list(table.names))
    return Ranker(
        lightgbm.train(parameters, data, settings.trees, init_model=start.trees if start else None)
    )
