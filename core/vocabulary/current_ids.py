"""Gives a model's predictions today's ids, where those that it learned were retired."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from core.linking.index.lexicon import Lexicon
from core.linking.interface import Candidate, Prediction
from core.vocabulary.identifiers import Link, distinct


@dataclass(frozen=True, slots=True)
class CurrentIds:
    lexicon: Lexicon
    successors: Mapping[str, str]
    """By the id that each replaced. A successor may have been replaced in its turn."""
    merged: Mapping[str, str] = field(default_factory=dict)
    """The concepts that a corpus gave up though the vocabularies have them, with their heirs."""

    def link(self, entity_type: str, link: Link) -> Link:
        if not self.lexicon.indexes(entity_type):
            return distinct(self.merged.get(concept, concept) for concept in link)
        current = (self._current(entity_type, concept) for concept in link)
        return distinct(self.merged.get(concept, concept) for concept in current)

    def prediction(self, entity_type: str, prediction: Prediction) -> Prediction:
        """Update the candidates' ids, and add up the confidence of those that become equal."""
        if not (self.merged or self.lexicon.indexes(entity_type)):
            return prediction
        if all(self.link(entity_type, c.link) == c.link for c in prediction):
            return prediction
        merged: dict[frozenset[str], Candidate] = {}
        for candidate in prediction:
            current = self._candidate(entity_type, candidate)
            if first := merged.get(frozenset(current.link)):
                current = replace(first, confidence=min(1, first.confidence + current.confidence))
            merged[frozenset(current.link)] = current
        return tuple(merged.values())

    def _candidate(self, entity_type: str, candidate: Candidate) -> Candidate:
        link = self.link(entity_type, candidate.link)
        parts = tuple(
            replace(part, link=part.link and self.link(entity_type, part.link))
            for part in candidate.parts
        )
        has_merged = len(link) < 2 <= len(candidate.link)
        return replace(candidate, link=link, parts=() if has_merged else parts)

    def _current(self, entity_type: str, concept: str) -> str:
        passed: set[str] = set()
        successor: str | None = concept
        while successor and successor not in passed:
            passed.add(successor)
            if resolved := self.lexicon.find(entity_type, successor):
                return resolved
            successor = self.successors.get(successor)
        return concept
