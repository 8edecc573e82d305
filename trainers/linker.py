"""Trains the default linker."""

from collections.abc import Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np

from core.linking.features import Described, Features
from core.linking.lexicon import Lexicon
from core.linking.memory import Memory
from core.linking.ranker import Floats, Ranker, softmax_within
from core.linking.ranking_linker import RankingLinker, RankingModel
from core.mentions import AnnotatedText
from core.progress import Progress, silent

# Below this many strings the trees would learn noise; the prior and the memory do better alone.
_FEWEST_QUERIES = 400


@dataclass(frozen=True, slots=True)
class LinkerSettings:
    trees: int = 250
    learning_rate: float = 0.05
    leaves: int = 24
    folds: int = 3
    seed: int = 13


@dataclass(frozen=True, slots=True)
class _Labelled:
    fold: int
    described: Described
    target: Floats
    """Each candidate's share of the string's labels; all zero where none is right."""


def train_linker(
    documents: Sequence[AnnotatedText],
    lexicon: Lexicon,
    settings: LinkerSettings,
    progress: Progress = silent,
) -> tuple[RankingModel, dict[str, float]]:
    memory = Memory.of(documents)
    linker = RankingLinker(lexicon, RankingModel(memory))
    fingerprints = sorted({document.text.fingerprint for document in documents})
    folds = {each: position % settings.folds for position, each in enumerate(fingerprints)}
    examples: list[_Labelled] = []
    for position, document in enumerate(documents):
        progress(0.5 * position / len(documents), "Finding candidates")
        # Each document is described without its own labels, as a new one would be.
        for described in linker.describe(document, out_of_fold=True):
            target = _target(document, described)
            if target is not None:
                examples.append(_Labelled(folds[document.text.fingerprint], described, target))
    rankers = []
    for left_out in range(settings.folds + 1):
        progress(0.5 + 0.5 * left_out / (settings.folds + 1), "Fitting the ranker")
        rankers.append(_fit([each for each in examples if each.fold != left_out], settings))
    metrics = {"strings": float(len(examples))}
    if examples:
        metrics["candidate_recall"] = float(np.mean([each.target.sum() for each in examples]))
    return RankingModel(memory, rankers[-1], rankers[:-1], folds), metrics


def _target(document: AnnotatedText, described: Described) -> Floats | None:
    mentions = [document.mentions[position] for position in described.query.mentions]
    trusted = [each for each in mentions if each.reviewed] or mentions
    links = [tuple(sorted(each.label.link)) for each in trusted if each.label.link is not None]
    if not links:
        return None
    return np.array([links.count(evidence.link) / len(links) for evidence in described.evidence])


def _fit(examples: list[_Labelled], settings: LinkerSettings) -> Ranker:
    if len(examples) < _FEWEST_QUERIES:
        return Ranker()
    sizes = np.array([len(each.target) for each in examples])
    targets = np.concatenate([each.target for each in examples])
    priors = np.concatenate([each.described.prior for each in examples])

    def cross_entropy(scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        probabilities = softmax_within(priors + scores, sizes)
        return probabilities - targets, np.maximum(probabilities * (1 - probabilities), 1e-6)

    parameters = {
        "objective": cross_entropy,
        "learning_rate": settings.learning_rate,
        "num_leaves": settings.leaves,
        "min_data_in_leaf": 20,
        "lambda_l2": 5.0,
        "feature_fraction": 0.6,
        "max_bin": 63,
        "seed": settings.seed,
        "deterministic": True,
        "force_row_wise": True,
        "feature_pre_filter": False,
        # One thread leaves a core to the curators, and gives the same trees on any machine.
        "num_threads": 1,
        "verbosity": -1,
    }
    features = np.concatenate([each.described.features for each in examples])
    data = lightgbm.Dataset(features, targets, feature_name=list(Features._fields))
    return Ranker(lightgbm.train(parameters, data, settings.trees))
