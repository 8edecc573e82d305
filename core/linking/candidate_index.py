"""The indexes, retrievers and labels in which one entity type's strings are looked up."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.linking.adapter import MentionAdapter
from core.linking.index.lexicon import Lexicon
from core.linking.index.name_index import ConceptEntry, NameIndex
from core.linking.index.ngram_encoder import SPELLING_ALONE, NgramEncoder, Vectors
from core.linking.index.retrieval import Encoders, Retriever, open_retriever
from core.linking.memory import Memory
from core.text.words import fold
from core.vocabulary.identifiers import Link

_NEIGHBOURS = 10
_FEWEST_FOR_THREADS = 20
_DIGITS = str.maketrans("123456789", "0" * 9)


@dataclass(frozen=True, slots=True)
class DenseMatches:
    """The concepts and labelled strings that are nearest to a string's vectors."""

    vectors: dict[str, Vectors]
    """For each vocabulary, the string's vector in two columns: as encoded, and as adapted."""
    concepts: list[str]
    neighbours: list[tuple[str, float]]
    """Labelled strings' keys, with their cosines."""


@dataclass(frozen=True, slots=True)
class IndexedConcept:
    """A concept of one of the vocabularies."""

    entry: ConceptEntry
    index: NameIndex
    retriever: Retriever | None


class ConceptFeatures(NamedTuple):
    concepts: float
    documents_with_concept: float
    wordings: float
    names_of_concept: float
    children_of_concept: float
    family_share: float
    """How common the concept's vocabulary and form of id are in the labels. A corpus may prefer
    MeSH to OMIM, or be older than a series of ids."""


class CandidateIndex:
    def __init__(
        self, entity_type: str, lexicon: Lexicon, memory: Memory, encoders: Mapping[str, Encoders]
    ) -> None:
        self.type, self.lexicon, self.memory = entity_type, lexicon, memory
        self.indexes = lexicon.indexes(entity_type)
        trained = [
            (index, encoders[index.name]) for index in self.indexes if index.name in encoders
        ]
        self.retrievers = {index.name: open_retriever(index, pair.names) for index, pair in trained}
        self.encoder = trained[0][1].words if trained else SPELLING_ALONE
        self.indexed = lru_cache(1 << 16)(self._indexed)
        self.resolve = lru_cache(1 << 16)(self._resolve)
        self._families = Counter(map(self._family, memory.concepts(entity_type)))
        self._largest_family = max(self._families.values(), default=0)
        self.concept_features = lru_cache(1 << 16)(self._concept_features)

    @property
    def is_dense(self) -> bool:
        return bool(self.retrievers) and len(self.retrievers) == len(self.indexes)

    def retrieve(
        self, limits: Mapping[str, int], adapters: Mapping[str, MentionAdapter], *, apart: bool
    ) -> dict[str, DenseMatches]:
        """Encode the strings. `limits` says for each how many concepts to find, if any.

        A matrix product's last digits, and so its ties, depend on the other strings in it. Trees
        may turn on those, so strings are kept `apart` wherever an answer is given.
        """
        texts = list(limits)
        encode = self.encoder.encode_apart if apart else self.encoder.encode_folded
        by_words = encode(list(map(fold, texts)))
        matches = [DenseMatches({}, [], near) for near in self._neighbours(by_words, apart)]
        searched = [row for row, limit in enumerate(limits.values()) if limit]
        for name, retriever in self.retrievers.items():
            encoder = retriever.encoder
            is_same = encoder.fingerprint == self.encoder.fingerprint
            if is_same:
                plain = by_words
            elif apart and isinstance(encoder, NgramEncoder):
                plain = encoder.encode_apart(list(map(fold, texts)))
            else:
                plain = encoder.encode(texts)
            adapted = adapters[name].adapt(texts, plain) if name in adapters else plain
            for match, vectors in zip(matches, np.stack([plain, adapted], axis=2), strict=True):
                match.vectors[name] = vectors
            if searched:
                nearest = retriever.nearest(adapted[searched], max(limits.values()))
                for row, concepts in zip(searched, nearest, strict=True):
                    matches[row].concepts.extend(concepts)
        return dict(zip(texts, matches, strict=True))

    def _neighbours(self, vectors: Vectors, apart: bool) -> list[list[tuple[str, float]]]:
        keys, labelled = self.memory.encoded_strings(self.type, self.encoder)
        if not keys:
            return [[] for _ in vectors]
        # BLAS would wake other threads for a sentence's strings, and wait 20 ms for a busy core.
        is_small = apart and len(vectors) < _FEWEST_FOR_THREADS
        every = np.einsum("ik,jk->ji", labelled, vectors) if is_small else vectors @ labelled.T
        best = np.argpartition(-every, min(_NEIGHBOURS, len(keys) - 1))[:, :_NEIGHBOURS]
        if apart:
            best = np.sort(best)
            cosines = np.einsum("ik,ijk->ij", vectors, labelled[best])
        else:
            cosines = np.take_along_axis(every, best, 1)
        order = np.argsort(-cosines)
        best, cosines = (np.take_along_axis(table, order, 1) for table in (best, cosines))
        rows = zip(best.tolist(), cosines.tolist(), strict=True)
        return [list(zip(map(keys.__getitem__, row), scores, strict=True)) for row, scores in rows]

    def _indexed(self, concept: str) -> IndexedConcept | None:
        index = self.lexicon.index_of(self.type, concept)
        if index is None:
            return None
        return IndexedConcept(index.entry(concept), index, self.retrievers.get(index.name))

    def _resolve(self, link: Link) -> Link:
        """Return the current ids, since a later release may have merged an id that was learned."""
        return tuple(sorted(self.lexicon.resolve(self.type, link)))

    def _family(self, concept: str) -> tuple[str, str]:
        indexed = self.indexed(concept)
        return indexed.index.name if indexed else "", concept.translate(_DIGITS)

    def _concept_features(self, link: Link, left_out: str | None) -> ConceptFeatures:
        indexed, memory = self.indexed(link[0]) if len(link) == 1 else None, self.memory
        family = self._families.get(self._family(link[0]), 0) if link else self._largest_family
        documents = [memory.with_concept.count(self.type, concept, left_out) for concept in link]
        return ConceptFeatures(
            len(link),
            min(documents, default=0),
            memory.wordings(self.type, link, left_out),
            len(indexed.entry.names) if indexed else 0,
            indexed.entry.children if indexed else 0,
            (family + 1) / (self._largest_family + 1),
        )
