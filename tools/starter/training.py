"""Fits the starter models to several corpora, whose sizes count for little."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.linking.composites import DIRECTIONS
from core.linking.ranker import Ranker
from core.starter.models import Starter
from tools.starter.examples import CorpusExamples, Examples
from trainers.ranker import TreeSettings, fit_ranker

RANKER = TreeSettings(120, 0.08, 12, 0, smallest_leaf=40, least_leaf_weight=2, l2=20)
SPLITTER = TreeSettings(100, 0.05, 4, 0, smallest_leaf=10, l2=10)
SPAN_JUDGE = TreeSettings(300, 0.08, 31, 0, smallest_leaf=60, least_leaf_weight=2, l2=10)
_RANKER_DIRECTIONS = {"prior_gap": -1, "contradicted": -1} | dict.fromkeys(
    (
        *("prior", "exactness", "variant", "variant_score", "same_head", "holders_below"),
        *("missing_interchangeable", "added_interchangeable"),
        *("as_written", "spelled", "apposed", "formula"),
    ),
    1,
)
_FULL_SAY = 1000
"""The total weight of a corpus's right answers. A small corpus gets at most eight times its own."""
_SEED = 13


def train_starter(corpora: Sequence[CorpusExamples], short_lists: Sequence[Examples]) -> Starter:
    ranker = fit([corpus.links for corpus in corpora], RANKER, _RANKER_DIRECTIONS)
    splits = [examples for corpus in corpora if (examples := corpus.splits(ranker))]
    spans = [examples for corpus in corpora for examples in corpus.spans]
    return Starter(
        ranker,
        _fit(Examples.joined(splits), SPLITTER, DIRECTIONS),
        fit([*spans, Examples.joined(short_lists)], SPAN_JUDGE),
    )


def fit(
    parts: Iterable[Examples], settings: TreeSettings, directions: Mapping[str, int] | None = None
) -> Ranker:
    def balanced(part: Examples) -> Examples:
        right = float(np.repeat(part.weights, part.table.sizes) @ part.targets)
        return replace(part, weights=part.weights * part.say * min(_FULL_SAY / right, 8))

    return _fit(Examples.joined(list(map(balanced, parts))), settings, directions)


def _fit(
    examples: Examples, settings: TreeSettings, directions: Mapping[str, int] | None = None
) -> Ranker:
    weights = np.repeat(examples.weights, examples.table.sizes)
    return fit_ranker(
        examples.table, examples.targets, settings, _SEED, directions, weights=weights
    )
