"""Trains the lexical judge. Its trees learn on concepts that their encoders haven't seen."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import lightgbm
import numpy as np

from core.progress import Progress, stage, stages
from core.synonymy.dataset import DatasetSplit, SynonymyData
from core.synonymy.lexical_judge import LexicalJudge, prior_logits
from core.synonymy.pair_features import Features
from core.synonymy.pairs import Pair, PairGenerator, PairKind
from core.synonymy.word_odds import WordCounts, WordOdds
from core.vocabulary.concepts import Concept
from trainers.ngram_encoder import SYNONYMS, TOPICS, train_encoder

_FOLDS = 3
_FEWEST_POSITIVES = 1000
_POSITIVES_AT_ONCE = 1000
_VERDICT_WEIGHT = 3
_TREES = {
    "objective": "binary",
    "learning_rate": 0.08,
    "num_leaves": 40,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.3,
    "lambda_l2": 50,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


@dataclass(frozen=True, slots=True)
class Limits:
    """Bounds on the work, which unlike a deadline give the same judge on any machine."""

    encoder_steps: int = sys.maxsize
    positives_per_fold: int = 40_000
    rounds: int = 250


_WIDEST = Limits()


def train_lexical_judge(
    data: SynonymyData, seconds: float, seed: int, progress: Progress, limits: Limits = _WIDEST
) -> LexicalJudge:
    """Train the encoders and the trees. Each step stops at its share of the seconds, or sooner."""
    allowed = data.allowed(DatasetSplit.TRAIN)

    def encoders(concepts: Sequence[Concept], share: float, progress: Progress) -> LexicalJudge:
        time_for = seconds * share
        # A fold's encoders see each name as often as the final ones do.
        steps = limits.encoder_steps * len(concepts) // max(len(data.train), 1)
        synonyms, topics = (replace(usual, most_steps=steps) for usual in (SYNONYMS, TOPICS))
        return LexicalJudge(
            train_encoder(
                concepts, synonyms, allowed, 0.6 * time_for, seed, stage(progress, 0, 0.6)
            ),
            train_encoder(concepts, topics, allowed, 0.4 * time_for, seed, stage(progress, 0.6, 1)),
        )

    judge = encoders(data.train, 0.2, stage(progress, 0, 0.2))
    if sum(len(concept.names) for concept in data.train if concept.synonyms) < _FEWEST_POSITIVES:
        return replace(judge, topics=None)

    progress(0.2, "Drawing pairs")
    order = np.random.default_rng(seed).permutation(len(data.train))
    folds = [[data.train[n] for n in order[fold::_FOLDS]] for fold in range(_FOLDS)]
    pairs = [
        _draw(PairGenerator([c.names for c in concepts], allowed), seconds / 30, limits, seed)
        for concepts in folds
    ]
    counts = [
        WordCounts.of(pair for pair in drawn if pair.kind is not PairKind.RAN_NOSIM)
        for drawn in pairs
    ]
    described: list[tuple[Features, list[Pair]]] = []
    for fold, fold_progress in stages(stage(progress, 0.3, 0.9), range(_FOLDS)):
        others = list(chain(*folds[:fold], *folds[fold + 1 :]))
        blind = replace(
            encoders(others, 0.08, stage(fold_progress, 0, 0.4)),
            odds=WordOdds.learn(counted for counted in counts if counted is not counts[fold]),
        )
        fold_pairs = [*data.verdicts[fold::_FOLDS], *pairs[fold]]
        described += _describe(blind, fold_pairs, 0.12 * seconds, stage(fold_progress, 0.4, 1))
    progress(0.9, "Fitting the trees")
    odds = WordOdds.learn([*counts, WordCounts.of(data.verdicts)])
    return replace(judge, odds=odds, trees=_fit_trees(described, limits.rounds, seed))


def _draw(generator: PairGenerator, seconds: float, limits: Limits, seed: int) -> list[Pair]:
    """Draw pairs for one name after another, until the deadline or the end of one pass."""
    deadline = time.monotonic() + seconds
    pairs: list[Pair] = []
    for group in islice(generator.groups(2, seed), limits.positives_per_fold):
        # One negative without a shared word does the work of two, at twice the weight.
        pairs += [pair for pair in group if pair.kind is not PairKind.RAN_NOSIM or not pair.rank]
        if time.monotonic() > deadline and len(pairs) > _FEWEST_POSITIVES:
            break
    return pairs


def _describe(
    judge: LexicalJudge, pairs: list[Pair], seconds: float, progress: Progress
) -> list[tuple[Features, list[Pair]]]:
    deadline = time.monotonic() + seconds
    described = []
    size = 6 * _POSITIVES_AT_ONCE
    for start in range(0, len(pairs), size):
        progress(start / len(pairs), "Describing pairs")
        chunk = pairs[start : start + size]
        described.append((judge.describe([pair.terms for pair in chunk]), chunk))
        if time.monotonic() > deadline:
            break
    return described


def _fit_trees(
    described: list[tuple[Features, list[Pair]]], rounds: int, seed: int
) -> lightgbm.Booster:
    features = np.concatenate([rows for rows, _ in described])
    pairs = [pair for _, chunk in described for pair in chunk]
    weights = {PairKind.RAN_NOSIM: 2, PairKind.VERDICT: _VERDICT_WEIGHT}
    dataset = lightgbm.Dataset(
        features,
        np.array([pair.same for pair in pairs]),
        weight=np.array([weights.get(pair.kind, 1) for pair in pairs]),
        init_score=prior_logits(features),
    )
    return lightgbm.train(_TREES | {"seed": seed}, dataset, rounds)
