"""Derives a mention's curated state from what was imported and what curators decided.

Every screen, count and export gets that state from `derive`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from core.corpus.attributes import Attributes
from core.corpus.mentions import Label, Mention, Role
from core.corpus.offsets import Span
from core.curation import boundaries
from core.curation.decisions import SIDE_EFFECTS, Effect, Shape, Verdict, Words
from core.curation.stored_mention import NO_ATTRIBUTES, Detection, StoredDecision, StoredMention
from core.curation.viewer import EVERYONE, Viewer
from core.vocabulary.identifiers import Link, distinct, same_link
from core.vocabulary.semantic_types import split_type


def derive(
    mention_id: int,
    document: int,
    key: str,
    imported: Mention,
    *,
    added: bool,
    detection: Detection | None,
    trail: Sequence[StoredDecision] = (),
    viewer: Viewer = EVERYONE,
    attributes: Attributes = NO_ATTRIBUTES,
) -> StoredMention:
    """Lay a mention's decisions over what was imported. `trail` has them all, oldest first."""
    exists = not added and detection in (None, Detection.FOUND)
    if not trail:
        curated = replace(imported, unconfirmed=True) if detection else imported
        is_withdrawn = detection is Detection.WITHDRAWN
        return StoredMention(
            mention_id,
            document,
            key,
            imported,
            curated,
            exists,
            detection,
            is_withdrawn=is_withdrawn,
            imported_attributes=attributes,
        )
    seen = [s for s in trail if viewer.sees(document, s.curator, s.private, s.action)]
    counting = [stored for stored in seen if not stored.undone]
    standing = [stored for stored in counting if stored.decision.verdict not in SIDE_EFFECTS]
    limited = frozenset(s.replaces or 0 for s in counting if s.decision.verdict is Verdict.LIMIT)
    side_effect = _newest_side_effect(counting, limited)
    if side_effect:
        exists = side_effect.decision.verdict is Verdict.OFFER
    edits = tuple(stored for stored in standing if stored.decision.is_edit)
    mention, key = _edited(imported, key, edits)
    replay = _LabelReplay(imported, Shape.of(mention))
    for stored in standing:
        if not (stored.decision.is_edit or stored.decision.verdict is Verdict.ATTRIBUTE):
            replay.apply(_carried(stored, imported, edits))
    replay.finish()
    decided, unsure = replay.decided, replay.unsure
    reviewed = bool(decided and not decided.bulk)
    curated = replace(
        mention,
        label=replay.label,
        reviewed=reviewed,
        unconfirmed=bool(detection) and (bool(unsure) or not (edits or reviewed)),
    )
    was_reshaped = any(stored.decision.is_edit for stored in trail)
    if was_reshaped:
        curated = curated.without_stray_parts()
    is_added = any(edit.decision.verdict is Verdict.ADD for edit in edits)
    exists = exists or is_added or bool(detection and standing)
    new_ids = [stored.decision.new_ids for stored in standing if stored.decision.new_ids]
    # An annotator's private offer was never on anyone else's screen.
    was_suggested = bool(seen) if detection is Detection.OFFERED else detection is not None
    return StoredMention(
        mention_id,
        document,
        key,
        imported,
        curated,
        exists,
        detection,
        decided,
        unsure,
        replay.outdated,
        edits,
        replay.settled and curated.label.parts == replay.label.parts,
        replay.withheld is not None,
        was_reshaped,
        is_touched=bool(standing),
        side_effect=side_effect,
        is_withdrawn=was_suggested and not exists,
        limited=limited,
        first_action=counting[0].action if counting else 0,
        first_link=next((s for s in standing if s.decision.label.link), None),
        imported_attributes=attributes,
        attribute_decisions=tuple(s for s in standing if s.decision.verdict is Verdict.ATTRIBUTE),
        with_new_ids=reduce(with_ids_replaced, new_ids, imported.label) if new_ids else None,
    )


def _newest_side_effect(
    counting: Sequence[StoredDecision], limited: frozenset[int]
) -> StoredDecision | None:
    for stored in reversed(counting):
        is_side_effect = stored.decision.verdict in (Verdict.OFFER, Verdict.WITHDRAW)
        if is_side_effect and stored.id not in limited:
            return stored
    return None


def _edited(imported: Mention, key: str, edits: Sequence[StoredDecision]) -> tuple[Mention, str]:
    mention, words = imported, Words(imported.fragments, imported.text, key)
    for decision in (edit.decision for edit in edits):
        if decision.new_type is not None:
            new_type, given = split_type(decision.new_type)
            own = imported.semantic_types if new_type == imported.type else ""
            mention = replace(mention, type=new_type, semantic_types=given or own)
        if decision.new_words:
            words = boundaries.apply_edit(words, decision.shown, decision.new_words)
            mention = replace(mention, fragments=words.fragments, text=words.text, misplaced=False)
    return mention, words.key


def _carried(
    label: StoredDecision, imported: Mention, edits: Sequence[StoredDecision]
) -> StoredDecision:
    """Count a label as given to the shape that later edits have carried it to."""
    later = [e.decision for e in edits if e.id > label.id and e.decision.effect is not Effect.SET]
    if not later:
        return label
    shape = label.decision.shown or Shape.of(imported)
    if any(decision.effect is Effect.CARRY for decision in later):
        carrying = [edit for edit in edits if edit.decision.effect is Effect.CARRY]
        shape = Shape.of(_edited(imported, "", carrying)[0])
    for decision in (decision for decision in later if decision.effect is Effect.RETYPE):
        if decision.shown and decision.new_type and decision.shown.type == shape.type:
            shape = replace(shape, type=split_type(decision.new_type)[0])
    return replace(label, decision=replace(label.decision, shown=shape))


class _LabelReplay:
    """The label of a mention of a given shape, as one decision after the other leaves it."""

    def __init__(self, imported: Mention, shape: Shape) -> None:
        self._imported, self._shape = Shape.of(imported), shape
        self._removal: StoredDecision | None = None
        self._amendment: StoredDecision | None = None
        self.label = self._imported_label = imported.label
        self.settled = False
        self.withheld: StoredDecision | None = None
        self.decided: StoredDecision | None = None
        self.unsure: StoredDecision | None = None
        self.outdated: StoredDecision | None = None

    def apply(self, stored: StoredDecision) -> None:
        decision = stored.decision
        if decision.verdict is Verdict.WITHHOLD:
            self.withheld = stored
        elif decision.verdict is Verdict.CLEAR:
            self.label, self.settled = self._imported_label, False
            self.decided = self.unsure = self.outdated = self._removal = self._amendment = None
        elif decision.verdict is Verdict.UNSURE:
            # A doubt about a removed mention is a doubt about its removal.
            self.unsure, self._removal = stored, None
        elif decision.effect is Effect.AMEND:
            self._amend(stored)
        elif decision.bulk and self._is_overruled(stored):
            return
        elif decision.verdict is Verdict.NOT_ENTITY:
            self.unsure, self._removal = None, stored
        else:
            self.unsure = self._removal = None
            self._decide(stored)

    def finish(self) -> None:
        """Drop a label that was given to another type, to other words, or to lost parts."""
        if self._removal:
            self.decided, self.outdated = self._removal, None
            self.label, self.settled = Label(), False
        elif self.decided and self._holds(self.decided, self._shape):
            self.outdated = None
        elif self.decided or (self.outdated and not _is_alike(self._imported, self._shape)):
            self.decided, self.outdated = None, self.decided or self.outdated
            self.label, self.settled = Label(), False
        else:
            self.decided, self.outdated = self._amendment, None

    def _decide(self, stored: StoredDecision) -> None:
        decision = stored.decision
        shown = decision.shown or self._imported
        if not _is_alike(shown, self._shape):
            self.outdated = stored
            return
        was_reopened = self.decided and not self._holds(self.decided, shown)
        self.decided = stored
        has_same_link = not was_reopened and same_link(decision.label.link, self.label.link)
        if decision.effect is Effect.SET or not has_same_link or self.label.is_unlabeled_composite:
            self.label, self.settled = decision.label, decision.settled
        else:
            self.settled = self.settled or decision.settled

    def _amend(self, stored: StoredDecision) -> None:
        decision, old = stored.decision, self.label
        if decision.new_ids:
            self.label = with_ids_replaced(old, decision.new_ids)
        elif same_link(decision.label.link, old.link):
            self.label = Label(old.link, decision.label.role, decision.label.parts or old.parts)
            self.settled = self.settled or decision.settled
        else:
            return
        if self.label != old or decision.settled:
            self._amendment = stored

    def _is_overruled(self, bulk: StoredDecision) -> bool:
        """Say whether an individual verdict was restored after this bulk decision was made."""
        shape = bulk.decision.shown or self._imported
        decided = self.decided if self.decided and self._holds(self.decided, shape) else None
        return any(
            stored and not stored.bulk and stored.counts_since > bulk.action
            for stored in (self.unsure, self.withheld, self._removal or decided)
        )

    def _holds(self, decided: StoredDecision, shape: Shape) -> bool:
        """Say whether the label, as that decision left it, suits a mention of this shape."""
        shown = decided.decision.shown or self._imported
        words = [span for part in self.label.parts for span in part.fragments]
        if not (words and _covers(shown, words)):
            # Without parts, any of its words may be what one of several concepts stands for.
            words = list(shown.fragments) if len(self.label.link or ()) > 1 else []
        return _is_alike(shown, shape) and _covers(shape, words)


def with_ids_replaced(label: Label, new_ids: Mapping[str, str]) -> Label:
    """Replace ids. A composite without parts whose concepts merge becomes a plain mention."""

    def replaced(link: Link | None) -> Link | None:
        return link and distinct(new_ids.get(concept, concept) for concept in link)

    link = replaced(label.link)
    has_merged = len(link or ()) < 2 <= len(label.link or ())
    if label.role is Role.COMPOSITE and has_merged and not label.parts:
        return Label(link)
    parts = tuple(replace(part, link=replaced(part.link)) for part in label.parts)
    return Label(link, label.role, parts)


def _is_alike(first: Shape, second: Shape) -> bool:
    """Say whether two shapes have one type and share words, so that a link suits both."""
    overlaps = any(a < d and c < b for a, b in first.fragments for c, d in second.fragments)
    return first.type == second.type and (overlaps or first.text == second.text)


def _covers(shape: Shape, spans: Iterable[Span]) -> bool:
    start, end = shape.fragments[0][0], max(end for _, end in shape.fragments)
    return all(start <= a and b <= end for a, b in spans)
