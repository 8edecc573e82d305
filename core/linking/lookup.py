"""The links that a string might have, out of context, each with the evidence for it."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from core.linking.candidate_index import CandidateIndex, DenseMatches
from core.linking.evidence import Evidence, Exactness, LinkFeatures, StringFeatures
from core.linking.index.name_arrays import SCOPES
from core.linking.index.name_keys import any_order_key, name_keys
from core.linking.memory import RecalledLink
from core.linking.stem_fit import StringStems
from core.text.abbreviations import is_short_form
from core.text.opposites import contradicts
from core.text.splitting import is_coordinated
from core.text.words import fold, signs
from core.vocabulary.concepts import Scope
from core.vocabulary.identifiers import Link

_LONGEST_SEARCHED_INSIDE = 8
folded = lru_cache(1 << 17)(fold)


class CandidateLimits(NamedTuple):
    """How many candidates to take from each source."""

    dense: int
    trigrams: int
    neighbours: int
    parents: int
    margin: float
    """A merely similar candidate that is further behind the best isn't ranked in a quick lookup."""


WIDE = CandidateLimits(dense=14, trigrams=6, neighbours=8, parents=3, margin=0.3)
NARROW = CandidateLimits(dense=4, trigrams=0, neighbours=3, parents=0, margin=0.2)
PLAIN = CandidateLimits(dense=0, trigrams=0, neighbours=3, parents=0, margin=0.2)
_NEAR_LABEL = 0.9
"""Only a labelled string that is this like a plain one brings a rival with it."""


class Lookup:
    """One string's candidate links. `left_out` names a document whose labels are ignored.

    It begins with the string's names and labels, which tell how much more `complete` must find.
    """

    def __init__(
        self, index: CandidateIndex, text: str, left_out: str | None, *, brief: bool, quick: bool
    ) -> None:
        self.text, self.folded = text, folded(text)
        self.key = " ".join([self.folded, *signs(text)])
        self.words, self._stems = self.folded.split(), StringStems(text, self.folded, index.indexes)
        self.distinct_words = frozenset(self.words)
        self.candidates: dict[Link, Evidence] = {}
        self._index, self._left_out = index, left_out
        self._quick = quick and not is_short_form(text)
        self._others: dict[Link, Evidence] = {}
        self._add_exact()
        self.is_settled = bool(self.candidates)
        self.is_plain = self._quick and index.is_dense and list(map(len, self.candidates)) == [1]
        """It is one concept's name or label and no other's, so similar names aren't sought."""
        self.limits = PLAIN if self.is_plain else NARROW if brief or self.is_settled else WIDE

    def complete(self, dense: DenseMatches) -> None:
        text, limits, self._dense = self.text, self.limits, dense
        exact_names = sum(bool(evidence.exactness) for evidence in self.candidates.values())
        recalled = [evidence.remembered for evidence in self.candidates.values()]
        weight = sum(label.weight for label in recalled if label)
        self._add_variants()
        self._add_similar(limits)
        if not self.is_settled:
            self._add_inside()
        for evidence in self.candidates.values():
            self._score(evidence)
        self._add_hierarchy(limits)
        self._below = self._support_from_below()
        self._holders = [
            evidence.indexed.index.ancestors(link[0])
            for link, evidence in self.candidates.items()
            if evidence.indexed and self._stems.is_in_a_name(evidence.indexed)
        ]
        self._candidate(())
        self.best = max(self.candidates.values(), key=lambda evidence: evidence.sureness)
        self.features = StringFeatures(
            len(self.words),
            len(text),
            is_short_form(text),
            any(map(str.isdigit, self.words)),
            is_coordinated(text),
            weight,
            exact_names,
        )

    def is_in_the_running(self, evidence: Evidence) -> bool:
        """Say whether the trees should rank a candidate, going by the string alone."""
        return (
            not self._quick
            or not evidence.link
            or evidence.sureness >= min(self.best.sureness, 1) - self.limits.margin
            or bool(evidence.variant or evidence.inside)
        )

    def evidence(self, link: Link) -> Evidence:
        """Return a link's evidence with its features, even if only the document suggests it."""
        evidence = self.candidates.get(link) or self._others.get(link)
        if evidence is None:
            self._score(evidence := self._new(link))
            evidence = self._others.setdefault(link, evidence)
        if not evidence.features:
            self._featurize(evidence)
        return evidence

    def _new(self, link: Link) -> Evidence:
        return Evidence(link, indexed=self._index.indexed(link[0]) if len(link) == 1 else None)

    def _candidate(self, link: Link) -> Evidence:
        if (evidence := self.candidates.get(link)) is None:
            evidence = self.candidates[link] = self._new(link)
        return evidence

    def _recall(self, key: str, *, known_only: bool = False) -> list[tuple[Evidence, RecalledLink]]:
        index = self._index
        return [
            (self._candidate(link), label)
            for label in index.memory.recall(index.type, key, self._left_out)
            if (link := index.resolve(label.link)) in self.candidates or not known_only
        ]

    def _add_exact(self) -> None:
        for concept, name in self._exact_names():
            evidence, exactness = self._candidate((concept,)), self._exactness(name)
            if exactness > evidence.exactness:
                evidence.name, evidence.exactness = name, exactness
        for evidence, recalled in self._recall(self.key):
            evidence.remembered = recalled

    def _exact_names(self) -> list[tuple[str, str]]:
        keys = name_keys(self.folded)
        return [match for names in self._index.indexes for match in names.with_keys(keys)]

    def _exactness(self, name: str) -> Exactness:
        if name.lower() == self.text.lower():
            return Exactness.IDENTICAL if name == self.text else Exactness.CASELESS
        is_same = folded(name) == self.folded and signs(name) == signs(self.text)
        return Exactness.FOLDED if is_same else Exactness.REARRANGED

    def _add_variants(self) -> None:
        """Add the names with the same stems, loose synonyms too, and those one word swap away."""
        for strength, name in self._stems.variants(swapping=not self.is_settled):
            evidence = self._candidate((name.concept,))
            is_exact, was_exact = name.scope is Scope.EXACT, evidence.scope is Scope.EXACT
            if (strength, is_exact) > (evidence.variant, was_exact):
                evidence.variant, evidence.scope = strength, name.scope
                evidence.name = evidence.name if evidence.exactness else name.text

    def _add_similar(self, limits: CandidateLimits) -> None:
        index = self._index
        for concept in self._dense.concepts[: limits.dense * len(index.retrievers)]:
            self._candidate((concept,))
        if limit := limits.trigrams if index.is_dense else limits.dense:
            for match in index.lexicon.search(index.type, self.text, limit, roughly=index.is_dense):
                evidence = self._candidate((match.concept,))
                evidence.trigrams, evidence.name = match.score, evidence.name or match.name
        others = [pair for pair in self._dense.neighbours if pair[0] != self.key]
        for key, similarity in others[: limits.neighbours]:
            known_only = self.is_plain and similarity < _NEAR_LABEL
            for evidence, recalled in self._recall(key, known_only=known_only):
                evidence.neighbour_votes += recalled.share * max(similarity, 0) ** 4
                if evidence.neighbour is None:
                    evidence.neighbour, evidence.neighbour_similarity = recalled, similarity

    def _add_inside(self) -> None:
        """Add the names within the string: "severe renal failure" holds "renal failure"."""
        words = self.words[-_LONGEST_SEARCHED_INSIDE:]
        spans = {
            any_order_key(words[start:end]): (start, end)
            for start in range(len(words))
            for end in range(start + 1, len(words) + 1)
            if len(self.words) / 3 <= end - start < len(self.words)
            and max(map(len, words[start:end])) > 3
        }
        inner = [
            (self._candidate((concept,)), span)
            for names in self._index.indexes
            for concept, name in (names.with_keys(spans) if spans else ())
            if (span := spans.get(any_order_key(folded(name).split())))
        ]
        for start, end in spans.values():
            recalled = self._recall(" ".join(words[start:end]))
            inner += [(evidence, (start, end)) for evidence, _ in recalled]
        for evidence, (start, end) in inner:
            evidence.inside = max(evidence.inside, (end - start) / len(self.words))
            evidence.ends_inside |= end == len(words)

    def _score(self, evidence: Evidence) -> None:
        indexed = evidence.indexed
        if indexed and indexed.retriever:
            vectors = indexed.retriever.vectors_of(evidence.link[0])
            plain, adapted = vectors.dot(self._dense.vectors[indexed.index.name]).T.tolist()
            evidence.dense, evidence.adapted = max(plain), max(adapted)
            evidence.adapted_mean = sum(adapted) / len(adapted)
            if not (evidence.exactness or evidence.variant):
                nearest = plain.index(evidence.dense)
                evidence.name = indexed.entry.names[nearest]
                evidence.folded_name = indexed.entry.folded[nearest]
        if indexed and not evidence.folded_name:
            evidence.name = evidence.name or indexed.entry.names[0]
            evidence.folded_name = folded(evidence.name)
        similarity = max(evidence.trigrams, (evidence.dense + evidence.adapted) / 2)
        similarity = max(similarity, self._variant_score(evidence))
        evidence.name_score = 1 + evidence.exactness / 200 if evidence.exactness else similarity
        if evidence.remembered:
            evidence.sureness = 1.03 + evidence.remembered.share / 10
        elif evidence.exactness:
            evidence.sureness = evidence.name_score
        else:
            evidence.sureness = min(max(similarity, 0.95 * evidence.neighbour_similarity), 0.99)

    def _variant_score(self, evidence: Evidence) -> float:
        if not evidence.variant:
            return 0.0
        if evidence.scope is Scope.EXACT:
            return 0.8 + 0.1 * evidence.variant
        if evidence.folded_name == self.folded and not self.is_settled:
            # A loose synonym counts as far as it is like its concept's exact names.
            return 0.85 + 0.25 * max(evidence.dense, 0)
        return 0.75 + 0.1 * evidence.variant

    def _add_hierarchy(self, limits: CandidateLimits) -> None:
        """Add the candidates' parents: where no concept fits, curators take a broader one."""
        support: dict[str, float] = {}
        for child in self.candidates.values():
            for parent in child.indexed.entry.parents if child.indexed else ():
                support[parent] = support.get(parent, 0) + max(child.sureness, 0) ** 4
                if above := self.candidates.get((parent,)):
                    child.from_parent = max(child.from_parent, above.sureness)
        new = [parent for parent in support if (parent,) not in self.candidates]
        for parent in sorted(new, key=lambda concept: -support[concept])[: limits.parents]:
            self._score(self._candidate((parent,)))
        for parent, score in support.items():
            if evidence := self.candidates.get((parent,)):
                evidence.from_children = score

    def _support_from_below(self) -> dict[str, float]:
        """Add up, for each concept, the candidates that lie a few steps below it."""
        support: dict[str, float] = defaultdict(float)
        for link, evidence in self.candidates.items():
            if evidence.indexed:
                weight = max(evidence.sureness, 0) ** 4
                for above, steps in evidence.indexed.index.ancestors(link[0]).items():
                    if steps > 3:
                        break
                    if steps:
                        support[above] += weight
        return support

    def _featurize(self, evidence: Evidence) -> None:
        name, remembered, neighbour = evidence.folded_name, evidence.remembered, evidence.neighbour
        evidence.added = [word for word in name.split() if word not in self.words]
        concept = "".join(evidence.link[:1])
        features = LinkFeatures(
            evidence.sureness,
            evidence.exactness,
            evidence.indexed is not None and name == evidence.indexed.entry.folded[0],
            evidence.trigrams,
            evidence.dense,
            evidence.adapted,
            evidence.adapted_mean,
            fuzz.token_sort_ratio(self.folded, name) / 100,
            remembered.share if remembered else 0.0,
            remembered.weight if remembered else 0.0,
            remembered is not None
            and any(example.text == self.text for example in remembered.examples),
            evidence.neighbour_similarity,
            neighbour.share if neighbour else 0.0,
            evidence.neighbour_votes,
            evidence.inside,
            evidence.ends_inside,
            evidence.from_children,
            evidence.from_parent,
            evidence.variant,
            self._variant_score(evidence),
            SCOPES.index(evidence.scope),
            evidence.name.isupper(),
            ", " in evidence.name,
            not (evidence.exactness or remembered) and contradicts(name, self.folded),
            self._below.get(concept, 0) if len(evidence.link) == 1 else 0,
            len(self._holders),
            sum([concept in above for above in self._holders]) / (len(self._holders) or 1),
        )
        of_stems = self._stems.features(evidence.name, name, concept, evidence.indexed)
        of_concept = self._index.concept_features(evidence.link, self._left_out)
        evidence.features = features + of_stems + of_concept
