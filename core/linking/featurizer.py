"""Looks up a batch of documents' strings together, and computes their candidates' features."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from core.corpus.mentions import AnnotatedText, lone_mention
from core.linking.candidate_index import CandidateIndex, DenseMatches
from core.linking.candidates import DocumentQueries, Query
from core.linking.context import DocumentContext, FeaturizedQuery
from core.linking.evidence import Evidence
from core.linking.gist import gist, is_known
from core.linking.index.lexicon import Lexicon
from core.linking.lookup import WIDE, Lookup, folded
from core.linking.model import RankingModel
from core.linking.word_match import NO_MATCH, match_words
from core.text.short_forms import is_abbreviated, is_one_short_form
from core.text.words import distinct_folded

_MOST_STRINGS_KEPT = 6000
"""Each takes about 20 kB."""


@dataclass(frozen=True, slots=True)
class FeaturizedDocument:
    queries: DocumentQueries
    left_out: str | None
    """The document's fingerprint, if its labels were left out of the memory."""
    quick: bool
    """Trees rank only the candidates that have a chance."""
    featurized: list[FeaturizedQuery]


class LoneString(NamedTuple):
    type: str
    text: str
    left_out: str | None


class _Asked(NamedTuple):
    type: str
    text: str
    left_out: str | None
    brief: bool
    quick: bool


class CandidateFeaturizer:
    """Generates candidates and their features, with the adapters of one fold model.

    Threads may share it. A batch holds its own lookups, whatever becomes of the cache, and each
    part of a lookup is set once it is whole.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        model: RankingModel,
        fold: int,
        *,
        quick: bool = False,
        apart: bool = False,
    ) -> None:
        """A `quick` one takes short cuts in running text, and `apart` keeps a batch's strings from
        touching each other's last digits. Training needs neither.
        """
        self._lexicon, self._model, self._quick, self._apart = lexicon, model, quick, apart
        self._adapters = model.fold_models[fold].adapters
        self._gist = lru_cache(_MOST_STRINGS_KEPT)(self._gist_of)
        self._indexes: dict[str, CandidateIndex] = {}
        self._lookups: dict[_Asked, Lookup] = {}
        self._retrieved: dict[tuple[str, str, bool], DenseMatches] = {}

    def index_for(self, entity_type: str) -> CandidateIndex:
        if entity_type not in self._indexes:
            model = self._model
            self._indexes[entity_type] = CandidateIndex(
                entity_type, self._lexicon, model.memory, model.encoders
            )
        return self._indexes[entity_type]

    def featurize(
        self, documents: Sequence[AnnotatedText], *, out_of_fold: bool
    ) -> list[FeaturizedDocument]:
        batch = [self._document(d, d.text.fingerprint if out_of_fold else None) for d in documents]
        lookups = self._look_up_all(batch, {})
        for document in batch:
            is_known = partial(self._is_known, left_out=document.left_out)
            habit = self._model.memory.splitting_habit if document.quick else None
            document.queries.add_splits(is_known, habit)
        return self._featurized(batch, lookups)

    def alone(self, strings: Sequence[LoneString]) -> list[FeaturizedDocument]:
        """Featurize each string whole, as a document of its own."""
        return self._featurized(
            [self._document(lone_mention(s.type, s.text), s.left_out) for s in strings], {}
        )

    def outsiders(self, batch: Sequence[FeaturizedDocument]) -> dict[Query, list[Evidence]]:
        """Find the mentions' candidates that aren't ranked. They have no features."""
        asked = [
            (featurized, _Asked(query.type, query.gist, document.left_out, False, False))
            for document in batch
            for featurized in document.featurized
            if (query := featurized.query).mentions
        ]
        wider = self._look_up(key for featurized, key in asked if featurized.query.lookup.is_plain)
        outsiders = {}
        for featurized, key in asked:
            ranked, lookup = {e.link for e in featurized.evidence}, featurized.query.lookup
            found = (wider[key] if lookup.is_plain else lookup).candidates
            outsiders[featurized.query] = [e for link, e in found.items() if link not in ranked]
        return outsiders

    def _document(self, document: AnnotatedText, left_out: str | None) -> FeaturizedDocument:
        queries = DocumentQueries(document, lambda kind, text: self._gist(kind, text, left_out))
        return FeaturizedDocument(queries, left_out, self._quick and not queries.is_one_string, [])

    def _gist_of(self, entity_type: str, text: str, left_out: str | None) -> str:
        return gist(text, self.index_for(entity_type), left_out)

    def _is_known(self, entity_type: str, text: str, left_out: str | None) -> bool:
        index = self.index_for(entity_type)
        words = " ".join(self._gist(entity_type, text, left_out).split())
        is_short = is_one_short_form(words) and is_abbreviated(words, words)
        return is_short or is_known(words, index, left_out)

    def _featurized(
        self, batch: list[FeaturizedDocument], lookups: dict[_Asked, Lookup]
    ) -> list[FeaturizedDocument]:
        lookups = self._look_up_all(batch, lookups)
        for document in batch:
            self._add_context(document, lookups)
        self._match_words([query for document in batch for query in document.featurized])
        return batch

    def _match_words(self, queries: list[FeaturizedQuery]) -> None:
        by_type: dict[str, dict[int, tuple[str, Evidence]]] = defaultdict(dict)
        for featurized in queries:
            lookup = featurized.query.lookup
            for evidence in featurized.evidence:
                if evidence.name_match:
                    continue
                # A merely similar candidate never beats an exact name or label.
                if evidence.sureness >= 1 or not lookup.is_settled:
                    by_type[featurized.query.type][id(evidence)] = lookup.folded, evidence
                else:
                    evidence.neighbour_match = evidence.name_match = NO_MATCH
        for entity_type, by_id in by_type.items():
            unmatched = by_id.values()
            names = [(text, evidence.folded_name) for text, evidence in unmatched]
            labels = [
                (text, folded(evidence.neighbour.text) if evidence.neighbour else "")
                for text, evidence in unmatched
            ]
            pairs = [pair for pair in dict.fromkeys(names + labels) if all(pair)]
            rows = match_words(pairs, self.index_for(entity_type).encoder).tolist() if pairs else []
            matches = dict(zip(pairs, rows, strict=True))
            for (_, evidence), name, label in zip(unmatched, names, labels, strict=True):
                evidence.neighbour_match = matches.get(label, NO_MATCH)
                evidence.name_match = matches.get(name, NO_MATCH)

    def _add_context(self, document: FeaturizedDocument, lookups: dict[_Asked, Lookup]) -> None:
        by_type: dict[str, list[Query]] = defaultdict(list)
        for query in document.queries:
            by_type[query.type].append(query)
        blocks = document.queries.document.text.blocks if by_type else ()
        words = distinct_folded(" ".join(block.text for block in blocks))

        def alias(entity_type: str, text: str) -> Lookup:
            return lookups[_Asked(entity_type, text, document.left_out, True, False)]

        for entity_type, queries in by_type.items():
            mentions = [query for query in queries if query.mentions]
            context = DocumentContext(partial(alias, entity_type), mentions, words)
            document.featurized.extend(map(context.featurize, queries))

    def _look_up_all(
        self, batch: list[FeaturizedDocument], lookups: dict[_Asked, Lookup]
    ) -> dict[_Asked, Lookup]:
        """Give each query its lookup. Return `lookups` with those, and those of the aliases."""
        asked = {
            query: _Asked(query.type, query.gist, doc.left_out, not query.mentions, doc.quick)
            for doc in batch
            for query in doc.queries
        }
        wanted = []
        for query, key in asked.items():
            wanted += [
                key,
                *(key._replace(text=text, brief=True, quick=False) for _, text in query.aliases),
            ]
        lookups = lookups | self._look_up(key for key in wanted if key not in lookups)
        for query, key in asked.items():
            query.lookup = lookups[key]
        return lookups

    def _look_up(self, keys: Iterable[_Asked]) -> dict[_Asked, Lookup]:
        lookups: dict[_Asked, Lookup] = {}
        new: dict[str, list[Lookup]] = defaultdict(list)
        for key in dict.fromkeys(keys):
            if not (lookup := self._lookups.get(key)):
                index = self.index_for(key.type)
                lookup = Lookup(index, key.text, key.left_out, brief=key.brief, quick=key.quick)
                new[key.type].append(lookup)
            lookups[key] = lookup
        for entity_type, begun in new.items():
            for lookup, dense in zip(begun, self._retrieve(entity_type, begun), strict=True):
                lookup.complete(dense)
        if len(self._lookups) > _MOST_STRINGS_KEPT:
            self._lookups = {}
        self._lookups.update(lookups)
        return lookups

    def _retrieve(self, entity_type: str, lookups: Sequence[Lookup]) -> list[DenseMatches]:
        """Retrieve each string once, whichever document is left out."""
        if len(self._retrieved) > _MOST_STRINGS_KEPT:
            self._retrieved = {}
        known = self._retrieved
        keys = [(entity_type, lookup.text, lookup.is_plain) for lookup in lookups]
        if new := [key for key in keys if key not in known]:
            limits = {text: 0 for _, text, _ in new}
            limits |= {text: WIDE.dense for _, text, is_plain in new if not is_plain}
            found = self.index_for(entity_type).retrieve(limits, self._adapters, apart=self._apart)
            known.update({key: found[key[1]] for key in new})
        return [known[key] for key in keys]
