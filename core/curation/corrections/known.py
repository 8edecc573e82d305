"""A stored mention as a file may have it: as it is, as a format writes it, or as it once was."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property

from core.corpus.mentions import Label, Mention
from core.curation.corrections.changes import Kind
from core.curation.corrections.places import Places, extent, role_of, structure
from core.curation.decisions import Verdict
from core.curation.stored_mention import StoredDecision, StoredMention
from core.vocabulary.identifiers import same_link
from core.vocabulary.semantic_types import split_type


class KnownMention:
    def __init__(
        self,
        stored: StoredMention,
        events: Sequence[StoredDecision],
        predicted: Label | None,
        places: Places,
    ) -> None:
        """`predicted` is the label that the file's export gave it as a prediction."""
        self.stored, self.events, self.predicted, self._places = stored, events, predicted, places
        self.current = places.of(stored.curated)
        self.exported = replace(stored.curated, label=predicted) if predicted else stored.curated
        self.unedited = [self.current, places.of(self.exported)] if predicted else [self.current]
        """The forms in which a file has it without anyone's edit."""
        is_only_suggested = bool(stored.detection) and not stored.standing
        self.is_exported = bool(predicted) or (stored.is_entity and not is_only_suggested)
        self.is_lost_by_format = False
        self.changed_at = max((event.counts_since for event in events), default=0)

    @cached_property
    def history(self) -> list[Mention]:
        """List it in each shape that it has had, and with each label."""
        imported = self.stored.imported
        forms = [imported]
        for decision in (event.decision for event in self.events):
            shape = decision.shown or imported
            fragments = (decision.new_words or shape).fragments
            forms.append(Mention(shape.fragments, "", shape.type, decision.label))
            new_type, semantic_types = split_type(decision.new_type or shape.type)
            forms.append(Mention(fragments, "", new_type, semantic_types=semantic_types))
        return [self._places.of(form) for form in forms]

    @property
    def has_moved_or_gone(self) -> bool:
        return any(event.decision.is_edit for event in self.events) or self._was_rejected

    @property
    def first_verdict(self) -> int:
        """Return the first action after which an export could give it a status, or 0."""
        return next((event.action for event in self.events if not event.decision.is_edit), 0)

    def action_shown_by(self, found: Mention) -> int:
        """Return the first action whose result the file has, or 0 if it has what was imported."""
        imported, link = self.history[0], found.label.link
        if link is not None and not same_link(link, imported.label.link):
            alike = (e for e in self.events if same_link(e.decision.label.link, link))
            return next((event.action for event in alike), 0)
        is_as_imported = (found.type, extent(found)) == (imported.type, extent(imported))
        if self.stored.edits and (self.stored.was_added or not is_as_imported):
            return self.stored.edits[0].action
        return 0

    def is_taken_back(self, kinds: Sequence[Kind], found: Mention | None) -> bool:
        """Say whether the file has, in one of these respects, what it had before a decision."""
        if not self.events:
            return False
        if found is None:
            return self.stored.imported.annotation is None or self._was_rejected

        def had(value: Callable[[Mention], Hashable]) -> bool:
            return value(found) != value(self.current) and value(found) in map(value, self.history)

        def had_link() -> bool:
            return any(same_link(found.label.link, form.label.link) for form in self.history)

        # The extent and the number of parts are what PubTator leaves of fragments.
        by_kind = {
            Kind.ADDED: True,
            Kind.RELINKED: had_link(),
            Kind.RETYPED: had(lambda m: m.written_type),
            Kind.RESIZED: had(lambda m: m.fragments) or had(extent),
            Kind.COMPOSITE: had_link()
            and (
                had(lambda m: structure(m.label))
                or had(lambda m: (role_of(m.label), len(m.label.parts)))
            ),
        }
        return any(by_kind[kind] for kind in kinds)

    @property
    def _was_rejected(self) -> bool:
        return any(event.decision.verdict is Verdict.NOT_ENTITY for event in self.events)
