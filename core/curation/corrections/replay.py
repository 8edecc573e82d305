"""Builds the decisions that make a mention what a file says, and derives what comes of them."""

from collections.abc import Sequence
from dataclasses import replace

from core.corpus.mentions import Label, Role
from core.curation.corrections.places import structure
from core.curation.curated_state import derive
from core.curation.decisions import Decision, Effect, Verdict, Words
from core.curation.stored_mention import StoredDecision, StoredMention
from core.vocabulary.identifiers import same_link


class Replay:
    def __init__(self, stored: StoredMention, trail: Sequence[StoredDecision]) -> None:
        self.state, self._trail = stored, list(trail)
        self._first = stored
        self.decisions: list[tuple[Decision, int | None]] = []

    def remove(self) -> None:
        self._decide(Decision(Verdict.NOT_ENTITY))

    def add(self, entity_type: str, words: Words, label: Label) -> None:
        """Add it, or take it up again if it was rejected."""
        if self.state.exists and not self.state.is_entity:
            has_moved = words.fragments != self.state.curated.fragments
            self.reshape(entity_type, words if has_moved else None)
        else:
            self._store(Decision(Verdict.ADD, new_type=entity_type, new_words=words))
        self.label(label)

    def reshape(self, entity_type: str, words: Words | None) -> None:
        old = self.state.curated
        new_type = None if entity_type in (old.type, old.written_type) else entity_type
        if new_type or words:
            self._decide(Decision(Verdict.RESHAPE, new_type=new_type, new_words=words))

    def label(self, label: Label | None) -> None:
        """Make it an entity with this label, or with whichever it has. Call it after the edits."""
        if not self.state.is_entity and (label is None or label.link is None):
            self._decide(Decision(Verdict.CLEAR))
        old = self.state.label
        if label is None or (self.state.is_entity and _is_the_same(label, old)):
            return
        if label.link is None:
            if label.role is Role.COMPOSITE:
                self._decide(Decision(Verdict.ROLE_ONLY, label, effect=Effect.AMEND))
            return
        if label.is_unlabeled_composite:
            label = replace(label, role=Role.COMPOSITE)
        if label.parts:
            self._decide(Decision(Verdict.SPLIT, label, settled=True))
        elif old.role is Role.COMPOSITE and label.role is None:
            self._decide(Decision(Verdict.NOT_COMPOSITE, label, settled=True))
        else:
            self._decide(Decision(Verdict.CHOOSE if label.link else Verdict.NO_CONCEPT, label))

    def _decide(self, decision: Decision) -> None:
        self._store(replace(decision, shown=self.state.shape))

    def _store(self, decision: Decision) -> None:
        first = self._first
        self.decisions.append((decision, first.replaced_by(decision)))
        later = 1 + max((max(s.id, s.counts_since) for s in self._trail), default=0)
        self._trail.append(StoredDecision(later, later, "", None, decision, later, None))
        self.state = derive(
            first.id,
            first.document,
            first.key,
            first.imported,
            added=first.was_added,
            detection=first.detection,
            trail=self._trail,
        )


def _is_the_same(new: Label, old: Label) -> bool:
    gains_role = new.role is not None and old.role is None
    return same_link(new.link, old.link) and structure(new) == structure(old) and not gains_role
