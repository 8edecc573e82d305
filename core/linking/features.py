"""Candidates' features as one table, and the score that the trees begin from.

No feature names a concept, a word or a type, so a ranker carries over to other corpora.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from core.linking.candidate_index import ConceptFeatures
from core.linking.context import ContextFeatures, FeaturizedQuery, QueryFeatures
from core.linking.evidence import Exactness, LinkFeatures, StringFeatures
from core.linking.ranker import FeatureTable, Floats
from core.linking.stem_fit import StemFeatures
from core.linking.word_match import WordMatch

_BASE = (
    *StringFeatures._fields,
    *QueryFeatures._fields,
    *LinkFeatures._fields,
    *StemFeatures._fields,
    *ConceptFeatures._fields,
    *(f"{source}_{field}" for source in ("name", "neighbour") for field in WordMatch._fields),
    *ContextFeatures._fields,
)
_COMPARED = ("dense", "adapted", "adapted_mean", "neighbour_similarity", "name_letters", "prior")
_FEATURES = (*_BASE, "prior", *(f"{name}_{end}" for name in _COMPARED for end in ("best", "gap")))


def link_features(queries: Sequence[FeaturizedQuery]) -> FeatureTable:
    sizes = np.array([len(query.evidence) for query in queries], dtype=np.int64)
    evidence = [candidate for query in queries for candidate in query.evidence]
    base = np.hstack(
        [
            np.repeat(_table([query.features for query in queries]), sizes, axis=0),
            _table([candidate.features for candidate in evidence]),
            _table([candidate.name_match for candidate in evidence]),
            _table([candidate.neighbour_match for candidate in evidence]),
            _table([row for query in queries for row in query.in_context]),
        ]
    )
    columns = dict(zip(_BASE, base.T, strict=True))
    starts = np.cumsum(sizes) - sizes
    columns["exactness_best"] = np.repeat(np.maximum.reduceat(columns["exactness"], starts), sizes)
    prior = columns["prior"] = _prior(columns)
    derived = [prior]
    for name in _COMPARED:
        best = np.repeat(np.maximum.reduceat(columns[name], starts), sizes)
        derived += [best, best - columns[name]]
    features = np.column_stack([base, *derived]).astype(np.float32)
    return FeatureTable(features, prior, sizes, _FEATURES)


def _table(rows: Sequence[Sequence[float]]) -> Floats:
    size = len(rows) * len(rows[0])
    return np.fromiter(chain.from_iterable(rows), np.float32, size).reshape(len(rows), -1)


def _prior(column: dict[str, Floats]) -> Floats:
    """Score each candidate, as a logit against "none of these".

    The starter ranker's trees begin from this score, and a trained model's trees follow those.
    Stored models count on it, so it must keep its scale.
    """
    remembered, exact = column["remembered_share"] > 0, column["exactness"] > 0
    dense = (column["dense"] + column["adapted"]) / 2
    similar = np.where(dense != 0, 0.7 * dense + 0.3 * column["name_letters"], column["trigrams"])
    match = np.max(
        [
            similar - 0.1 * column["name_numbers_differ"] - 0.1 * column["name_added"],
            0.95 * column["neighbour_similarity"]
            - 0.1 * (column["neighbour_numbers_differ"] + column["neighbour_added"]),
            np.where(column["written_digits"] > 2, 0.98, 0.7) * column["as_written"],
            0.8 * column["apposed"],
            0.85 * column["spelled"],
            0.95 * column["formula"] - 0.3 * column["expanded"],
            column["variant_score"],
            remembered | exact,
        ],
        axis=0,
    )
    score = 10 * (match - 0.65) + 0.25 * column["exactness"] + 0.3 * column["preferred_name"]
    # Beside "Phenol", the name "Phenols" is a class and no other spelling.
    is_rough = exact & ~remembered & (column["exactness"] <= Exactness.FOLDED)
    score -= 2.5 * is_rough * (column["exactness_best"] > Exactness.FOLDED)
    score -= 4 * column["contradicted"]
    score += 0.1 * np.minimum(column["children_of_concept"], 3)
    score += 0.6 * column["relative_sureness"] * (1 + column["relative_overlap"])
    written_out = np.maximum(column["spelled"], column["formula"]) > 0.8
    score -= 1.5 * column["short_form"] * ~(remembered | written_out)
    score += (column["string_weight"] > 0) * (4 * column["remembered_share"] - 2.5)
    no_concept = (column["concepts"] == 0) & ~remembered
    at_least = -3.0 - 3 * (column["string_weight"] > 0)
    return np.asarray(np.where(no_concept, np.maximum(score - 2, at_least), score), np.float64)
