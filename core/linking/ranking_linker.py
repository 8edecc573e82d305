"""The default linker: trees rank each string's candidates, and others decide whether to split."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from math import exp
from typing import TypeVar

from core.corpus.batches import batches, collection_paused
from core.corpus.mentions import AnnotatedText, Mention, Part
from core.linking.candidates import Query
from core.linking.composites import (
    RankedLinks,
    SplitCandidate,
    joint_link,
    split_features,
    splits_of,
)
from core.linking.context import FeaturizedQuery
from core.linking.evidence import Evidence
from core.linking.features import link_features
from core.linking.featurizer import CandidateFeaturizer, FeaturizedDocument
from core.linking.index.lexicon import Lexicon
from core.linking.interface import ALTERNATIVES, Candidate, Prediction
from core.linking.model import RankingModel
from core.linking.ranker import Ranker
from core.linking.reasons import is_evident, reason, split_reason
from core.linking.shorthand import Shorthand
from core.linking.split_proposals import propose_parts
from core.starter.models import Starter, shipped_starter
from core.text.splitting import Decomposition, place_part
from core.vocabulary.identifiers import Link

T = TypeVar("T")

_LEAST_SPLIT_PROBABILITY = 0.002
_LIKELY, _LEAST_GUESS = 0.5, 0.01
"""Beside a likely concept, an alternative below the second needs an evident reason."""
_OF_THE_SPARE, _STEEPNESS = 0.3, 10


@dataclass(slots=True)
class _Answer:
    probability: float = 0.0
    evidence: Evidence | None = None
    reading: Decomposition | None = None
    links: Sequence[Link] = ()
    """One for each part of the reading."""


_Linked = tuple[Link, _Answer]


class RankingLinker:
    """Threads may share one."""

    def __init__(
        self,
        lexicon: Lexicon,
        model: RankingModel,
        starter: Starter | None = None,
        *,
        quick: bool = True,
    ) -> None:
        """Unless it is `quick`, the trees rank every candidate of every string."""
        self._lexicon, self._model = lexicon, model
        self._starter = (starter or shipped_starter()).suited_to(model.encoders.values())
        # The starter alone grows too sure of itself with the short cuts.
        self._featurizers = [
            CandidateFeaturizer(
                lexicon, model, fold, quick=quick and fitted.ranker.is_trained, apart=True
            )
            for fold, fitted in enumerate(model.fold_models)
        ]
        self._shorthand = list(map(Shorthand, self._featurizers))

    def predict(
        self,
        documents: Sequence[AnnotatedText],
        *,
        out_of_fold: bool = False,
        alternatives: bool = True,
    ) -> list[list[Prediction]]:
        return self._by_fold(
            documents, partial(self._predict, alternatives=alternatives), out_of_fold
        )

    def retrieved(self, documents: Sequence[AnnotatedText]) -> list[list[frozenset[str]]]:
        """Return the concepts that are found for each mention or its parts, out of fold."""
        return self._by_fold(documents, self._retrieved, True)

    def _by_fold(
        self,
        documents: Sequence[AnnotatedText],
        work: Callable[[list[AnnotatedText], int], list[T]],
        out_of_fold: bool,
    ) -> list[T]:
        by_fold: dict[int, list[int]] = defaultdict(list)
        for position, document in enumerate(documents):
            fold = self._model.folds.get(document.text.fingerprint, -1) if out_of_fold else -1
            by_fold[fold].append(position)
        by_position: dict[int, T] = {}
        for fold, positions in by_fold.items():
            results = []
            for batch in batches([documents[position] for position in positions]):
                with collection_paused():
                    results += work(batch, fold)
            by_position.update(zip(positions, results, strict=True))
        return [by_position[position] for position in range(len(documents))]

    def _retrieved(self, documents: list[AnnotatedText], fold: int) -> list[list[frozenset[str]]]:
        results = []
        batch = self._featurizers[fold].featurize(documents, out_of_fold=fold >= 0)
        ranked, outsiders = self._ranked(batch, fold), self._featurizers[fold].outsiders(batch)
        for document in batch:
            by_mention: dict[int, frozenset[str]] = {}
            for query in document.queries.wholes:
                pieces = (query, *(part for _, parts in query.splits for part in parts))
                found = [*(e for piece in pieces for _, e in ranked[piece]), *outsiders[query]]
                concepts = frozenset(concept for evidence in found for concept in evidence.link)
                by_mention |= dict.fromkeys(query.mentions, concepts)
            results.append([by_mention[position] for position in range(len(by_mention))])
        return results

    def _ranked(self, batch: Sequence[FeaturizedDocument], fold: int) -> dict[Query, RankedLinks]:
        ranker = self._model.fold_models[fold].ranker.otherwise(self._starter.ranker)
        ranked = rank(batch, ranker)
        self._shorthand[fold].revise(batch, ranked, partial(rank, ranker=ranker))
        return ranked

    def _predict(
        self, documents: list[AnnotatedText], fold: int, *, alternatives: bool
    ) -> list[list[Prediction]]:
        featurizer, fold_model = self._featurizers[fold], self._model.fold_models[fold]
        batch = featurizer.featurize(documents, out_of_fold=fold >= 0)
        ranked = self._ranked(batch, fold)
        splits = find_splits(batch, ranked, featurizer)
        outsiders = featurizer.outsiders(batch) if alternatives else {}
        weighed = {}
        if splits:
            table = split_features(list(splits.values()), eager=fold_model.splitter.is_trained)
            splitter = fold_model.splitter.otherwise(self._starter.splitter)
            for query, shares in zip(splits, splitter.probabilities(table), strict=True):
                weighed[query] = list(zip(shares, splits[query], strict=True))
        results = []
        for document in batch:
            mentions = document.queries.document.mentions
            predictions: list[Prediction] = [()] * len(mentions)
            for featurized in document.featurized:
                query = featurized.query
                has_candidates = len(featurized.evidence) > 1
                if query.mentions and (has_candidates or self._lexicon.indexes(query.type)):
                    first, *others = _answers(ranked[query], weighed.get(query, []))
                    if alternatives:
                        others = _offered(featurized, first, others, outsiders[query])
                    else:
                        others = [other for other in others[:ALTERNATIVES] if len(other[0]) > 1]
                    answers = [first, *others]
                    shared = None
                    for position in query.mentions:
                        predictions[position] = prediction = shared or tuple(
                            self._candidate(mentions[position], featurized, *a) for a in answers
                        )
                        shared = None if any(c.parts for c in prediction) else prediction
            results.append(predictions)
        return results

    def _candidate(
        self, mention: Mention, featurized: FeaturizedQuery, link: Link, answer: _Answer
    ) -> Candidate:
        query = featurized.query
        parts: tuple[Part, ...] = ()
        if len(link) > 1 and mention.can_be_split and not query.splits_long_form:
            parts = self._parts(mention, link, answer)
        in_reading_order = joint_link([part.link or () for part in parts])
        if answer.reading and not (answer.evidence and answer.evidence.remembered):
            explanation = split_reason(query, answer.reading, link)
        else:
            explanation = reason(featurized, answer.evidence or Evidence(link))
        ordered = in_reading_order if set(in_reading_order) == set(link) else link
        return Candidate(ordered, round(answer.probability, 4), explanation, parts)

    def _parts(self, mention: Mention, link: Link, answer: _Answer) -> tuple[Part, ...]:
        if answer.reading:
            return tuple(
                Part(*place_part(mention.text, mention.start, fragments), part_link)
                for fragments, part_link in zip(answer.reading.parts, answer.links, strict=True)
            )
        proposed = propose_parts(mention, link, self._lexicon) if answer.probability > 0.2 else ()
        return proposed if set(joint_link([p.link or () for p in proposed])) == set(link) else ()


def rank(batch: Sequence[FeaturizedDocument], ranker: Ranker) -> dict[Query, RankedLinks]:
    queries = list(chain.from_iterable(document.featurized for document in batch))
    probabilities = ranker.probabilities(link_features(queries)) if queries else []
    return {
        entry.query: sorted(zip(shares, entry.evidence, strict=True), key=lambda pair: -pair[0])
        for entry, shares in zip(queries, probabilities, strict=True)
    }


def find_splits(
    batch: Sequence[FeaturizedDocument],
    ranked: dict[Query, RankedLinks],
    featurizer: CandidateFeaturizer,
) -> dict[Query, list[SplitCandidate]]:
    return {
        query: splits
        for document in batch
        for query in document.queries.wholes
        if (splits := splits_of(query, ranked, featurizer.index_for(query.type), document.left_out))
    }


def _answers(whole: RankedLinks, splits: list[tuple[float, SplitCandidate]]) -> list[_Linked]:
    """Return the best links, each with its probability summed over the readings that give it."""
    kept = 1 - sum(share for share, _ in splits)
    best = whole[: 2 * ALTERNATIVES]
    answers = {evidence.link: _Answer(kept * share, evidence) for share, evidence in best}
    for share, split in sorted(splits, key=lambda pair: -pair[0]):
        for joint, links in split.answers() if share > _LEAST_SPLIT_PROBABILITY else ():
            link = tuple(sorted(joint_link(links)))
            answer = answers.setdefault(link, _Answer())
            answer.probability += share * joint
            if answer.reading is None and (len(link) > 1 or answer.evidence is None):
                answer.reading, answer.links = split.reading, links
    return sorted(answers.items(), key=lambda pair: -pair[1].probability)


def _offered(
    featurized: FeaturizedQuery,
    first: _Linked,
    others: list[_Linked],
    outsiders: Sequence[Evidence],
) -> list[_Linked]:
    """Choose the alternatives. Outsiders share in what the trees leave for an unlisted answer."""
    listed = dict([first, *others])
    if unlisted := [evidence for evidence in outsiders if evidence.link not in listed]:
        spare = 1 - sum(answer.probability for answer in listed.values())
        weights = [exp(_STEEPNESS * evidence.sureness) for evidence in unlisted]
        scale = min(_OF_THE_SPARE * max(spare, 0), first[1].probability) / sum(weights)
        added = ((e.link, _Answer(scale * w, e)) for e, w in zip(unlisted, weights, strict=True))
        others = sorted([*others, *added], key=lambda pair: -pair[1].probability)
    is_answered = bool(first[0]) and first[1].probability >= _LIKELY
    offered = (
        (link, answer)
        for link, answer in others
        if not is_answered
        or answer.probability >= _LEAST_GUESS
        or not answer.evidence
        or is_evident(featurized, answer.evidence)
    )
    return list(islice(offered, ALTERNATIVES))
