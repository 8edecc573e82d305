"""One corpus's examples for the starter models."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.corpus.batches import batches, collection_paused
from core.corpus.mentions import AnnotatedText
from core.detection.name_matches import Variation
from core.detection.scan import DocumentScan
from core.linking.composites import split_features
from core.linking.features import link_features
from core.linking.featurizer import CandidateFeaturizer, FeaturizedDocument
from core.linking.index.lexicon import Lexicon
from core.linking.index.retrieval import Encoders
from core.linking.memory import Memory
from core.linking.model import RankingModel
from core.linking.ranker import FeatureTable, Floats, Ranker
from core.linking.ranking_linker import find_splits, rank
from trainers.linker import link_targets, split_targets
from trainers.span_labels import SpanLabels, repeat_weights

_WRONG_CONCEPT = 0.2
"""The target of a marked span that is only near a name, of another concept than its label."""
_SAYS = {"Sequence": 0.4, "Chemical": 0.6}
"""These types' curators left much of their vocabulary unmarked, as few others do."""
_NEAR_MISSES_KEPT = 0.15
_REMEMBERED = (0, 0, 3, 1000)
"""Each quarter of the documents is featurized with the labels of this many documents."""


@dataclass(frozen=True)
class Examples:
    table: FeatureTable
    targets: Floats
    weights: Floats
    """For each group."""
    say: float = 1.0
    """How much these examples count beside another corpus's."""

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            FeatureTable.joined([part.table for part in parts]),
            np.concatenate([part.targets for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def select(self, groups: np.ndarray) -> "Examples":
        rows = np.repeat(groups, self.table.sizes)
        return Examples(
            self.table.select(groups), self.targets[rows], self.weights[groups], self.say
        )


class CorpusExamples:
    def __init__(
        self, documents: Sequence[AnnotatedText], lexicon: Lexicon, encoders: Mapping[str, Encoders]
    ) -> None:
        self._documents, self._lexicon, self._encoders = documents, lexicon, encoders
        self._featurized: list[tuple[CandidateFeaturizer, list[FeaturizedDocument]]] = []
        with collection_paused():
            self.spans = list(span_examples(documents, lexicon, encoders))
            self.links = self._links()

    def _links(self) -> Examples:
        """Return the mentions' candidates, as they are with no labels, with few and with many."""
        for number, remembered in enumerate(_REMEMBERED):
            model = RankingModel(Memory.of(self._documents[:remembered]), self._encoders)
            featurizer = CandidateFeaturizer(self._lexicon, model, 0)
            for batch in batches(self._documents[number :: len(_REMEMBERED)]):
                featurized = featurizer.featurize(batch, out_of_fold=bool(remembered))
                self._featurized.append((featurizer, featurized))
        labelled = [
            pair for _, batch in self._featurized for d in batch for pair in link_targets(d)
        ]
        table = link_features([query for query, _ in labelled])
        return _examples(table, labelled, [query.query.expanded.lower() for query, _ in labelled])

    def splits(self, ranker: Ranker) -> Examples | None:
        """Return the ways to split the mentions whose parts this ranker links."""
        labelled = []
        for featurizer, batch in self._featurized:
            candidates = find_splits(batch, rank(batch, ranker), featurizer)
            labelled += [pair for document in batch for pair in split_targets(document, candidates)]
        if not labelled:
            return None
        table = split_features([group for group, _ in labelled])
        return _examples(table, labelled, [group[0].reading.texts for group, _ in labelled])


def span_examples(
    documents: Sequence[AnnotatedText], lexicon: Lexicon, encoders: Mapping[str, Encoders]
) -> Iterator[Examples]:
    """Yield each type's matches, but for those inside a longer mention."""
    scan = DocumentScan(documents, lexicon, encoders)
    for entity_type in sorted(documents[0].complete_for):
        labels = SpanLabels(scan.tokens, documents, entity_type)
        for matches, table in scan.featurized(entity_type):
            spans, targets = list(matches), np.zeros(len(matches))
            for row, (span, match) in enumerate(matches.items()):
                if mention := labels.marked.get(span):
                    is_right = (
                        mention.label.link == (match.name.concept,)
                        or match.variation > Variation.SWAP
                    )
                    targets[row] = 1 if is_right else _WRONG_CONCEPT
            weights = repeat_weights([match.folded for match in matches.values()])
            # Most matches are near misses, and a sample of those teaches as much.
            is_near = np.array([m.variation is Variation.NEAR for m in matches.values()])
            shares = np.where(is_near & (targets == 0), _NEAR_MISSES_KEPT, 1)
            kept = np.random.default_rng(0).random(len(spans)) < shares
            # Ontologies use loose synonyms so differently that only habits may weigh them.
            examples = Examples(
                _without(table, "loose"), targets, weights / shares, _SAYS.get(entity_type, 1)
            )
            yield examples.select(kept & labels.speak_of(spans, nested=False))


def _without(table: FeatureTable, name: str) -> FeatureTable:
    features = np.delete(table.features, table.names.index(name), axis=1)
    return replace(table, features=features, names=[n for n in table.names if n != name])


def _examples(
    table: FeatureTable, labelled: Sequence[tuple[object, list[float]]], keys: Sequence[Hashable]
) -> Examples:
    targets = np.array([share for _, shares in labelled for share in shares])
    return Examples(table, targets, repeat_weights(keys))
