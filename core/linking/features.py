"""A candidate's evidence as numbers, and the score that it has before any training."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.linking.candidates import EXACT, Evidence, Query, is_short_form
from core.linking.lexicon import Lexicon
from core.linking.memory import Memory
from core.text.splitting import is_coordinated
from core.text.words import fold


class Features(NamedTuple):
    """Nothing here names a concept or a type, so a ranker carries over to other corpora."""

    words: float
    length: float
    short_form: float
    expanded: float
    coordinated: float
    best_name_score: float
    best_neighbour_similarity: float
    string_weight: float
    concepts: float
    name_score: float
    name_gap: float
    name_rank: float
    same_spelling: float
    preferred_name: float
    near_names: float
    words_missing: float
    words_added: float
    numbers_differ: float
    same_last_word: float
    short_form_name_score: float
    remembered_share: float
    remembered_weight: float
    short_form_share: float
    neighbour_similarity: float
    neighbour_gap: float
    neighbour_share: float
    documents_with_concept: float
    names_of_concept: float
    children_of_concept: float
    vocabulary_share: float
    from_children: float
    split_weakest: float
    split_mean: float
    relative_sureness: float
    relative_overlap: float
    relative_spells: float


@dataclass(frozen=True, slots=True)
class Described:
    query: Query
    evidence: list[Evidence]
    features: NDArray[np.float32]
    """Candidate by feature."""
    prior: NDArray[np.float64]


class Describer:
    def __init__(self, lexicon: Lexicon, memory: Memory) -> None:
        self._lexicon = lexicon
        self._memory = memory
        self._vocabulary_shares = lru_cache(None)(self._count_vocabulary_shares)

    def describe(self, query: Query, without: str | None) -> Described:
        evidence = list(query.candidates.values())
        words = fold(query.expanded).split()
        name_scores = [each.name.score for each in evidence if each.name]
        best_name = max(name_scores, default=0.0)
        best_neighbour = max((e.neighbour.similarity for e in evidence if e.neighbour), default=0.0)
        of_query = (
            len(words),
            len(query.expanded),
            is_short_form(query.expanded),
            query.expanded != query.text,
            is_coordinated(query.expanded),
            best_name,
            best_neighbour,
            sum(each.remembered.weight for each in evidence if each.remembered),
        )
        rows = []
        for each in evidence:
            name, neighbour, split, relative = each.name, each.neighbour, each.split, each.relative
            score = name.score if name else 0.0
            similarity = neighbour.similarity if neighbour else 0.0
            nearest_text = (
                neighbour.text if neighbour and similarity > score else name and name.name
            )
            rows.append(
                Features._make(
                    (
                        *of_query,
                        len(each.link),
                        score,
                        best_name - score,
                        sum(other > score + 1e-5 for other in name_scores),
                        (name.name == query.expanded)
                        + (name.name.lower() == query.expanded.lower())
                        if name
                        else 0,
                        name.preferred if name else 0,
                        name.near_names if name else 0,
                        *_compare_words(words, nearest_text or self._name(query, each)),
                        each.short_form_name.score if each.short_form_name else 0.0,
                        each.remembered.share if each.remembered else 0.0,
                        each.remembered.weight if each.remembered else 0.0,
                        each.short_form_remembered.share if each.short_form_remembered else 0.0,
                        similarity,
                        best_neighbour - similarity,
                        neighbour.share if neighbour else 0.0,
                        *self._of_concepts(query, each, without),
                        each.from_children,
                        min(split.scores) if split else 0.0,
                        sum(split.scores) / len(split.scores) if split else 0.0,
                        relative.sureness if relative else 0.0,
                        relative.overlap if relative else 0.0,
                        relative.spells if relative else 0,
                    )
                )
            )
        priors = np.array([prior(row) for row in rows])
        return Described(query, evidence, np.array(rows, dtype=np.float32), priors)

    def _name(self, query: Query, evidence: Evidence) -> str:
        index = len(evidence.link) == 1 and self._lexicon.index_of(query.type, evidence.link[0])
        return index.preferred_name(evidence.link[0]) if index else ""

    def _of_concepts(
        self, query: Query, evidence: Evidence, without: str | None
    ) -> tuple[float, float, float, float]:
        if not evidence.link:
            return 0, 0, 0, 1
        documents = min(self._memory.document_count(query.type, c, without) for c in evidence.link)
        concept = evidence.link[0]
        index = self._lexicon.index_of(query.type, concept)
        if index is None:
            return documents, 0, 0, 1
        share = self._vocabulary_shares(query.type).get(index.name, 1.0)
        return documents, index.name_count(concept), index.child_count(concept), share

    def _count_vocabulary_shares(self, entity_type: str) -> dict[str, float]:
        """Which of the vocabularies that serve a type its labels really come from."""
        indexes = (
            self._lexicon.index_of(entity_type, c) for c in self._memory.concepts(entity_type)
        )
        counts = Counter(index.name for index in indexes if index)
        return {
            index.name: (counts[index.name] + 1) / (max(counts.values(), default=0) + 1)
            for index in self._lexicon.indexes(entity_type)
        }


def _compare_words(words: list[str], name: str) -> tuple[float, float, float, float]:
    """The shares of words missing and added, whether numbers differ, and whether heads agree."""
    other = fold(name).split()
    if not words or not other:
        return 1, 1, 0, 0
    # A shared stem is enough: "hepatotoxic" has its word in "hepatotoxicity".
    missing = [word for word in words if not any(word[:6] == each[:6] for each in other)]
    added = [word for word in other if not any(word[:6] == each[:6] for each in words)]
    numbers_differ = any(word.isdigit() or len(word) == 1 for word in missing + added)
    return len(missing) / len(words), len(added) / len(other), numbers_differ, words[-1] in other


def prior(row: Features) -> float:
    """A logit against "none of these". It is the whole linker where there are no labels.

    The ranker learns a correction to it, so a handful of labels can't make things much worse.
    """
    if not row.concepts and not row.remembered_share and not row.neighbour_similarity:
        return -3.0 - 3 * (row.string_weight > 0)
    split = (row.split_weakest + row.split_mean) / 2 - (0.08 if row.coordinated else 0.4)
    match = max(
        row.name_score - 0.1 * row.numbers_differ - 0.1 * row.words_added,
        0.95 * row.neighbour_similarity - 0.1 * row.numbers_differ - 0.1 * row.words_added,
        0.7 * row.short_form_name_score,
        0.7 * row.short_form_share,
        0.85 * row.relative_sureness * row.relative_spells,
        split,
        bool(row.remembered_share),
    )
    score = 10 * (match - 0.72) + 0.5 * (row.name_score >= EXACT) + 0.3 * row.preferred_name
    score += 0.2 * row.same_spelling + 0.1 * min(row.children_of_concept, 3)
    score += 0.6 * row.relative_sureness * (1 + row.relative_overlap)
    score -= 1.5 * row.short_form * (not row.remembered_share and not row.relative_spells)
    if row.string_weight:
        score += 4 * row.remembered_share - 2.5
    return score
