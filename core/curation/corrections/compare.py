"""Compares one document of a file with its curated state."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from core.corpus.documents import Document
from core.corpus.mentions import Label, Mention, Part, Role
from core.corpus.offsets import DocumentText
from core.curation.boundaries import checked_fragments
from core.curation.corrections.changes import Correction, Doubt, Kind
from core.curation.corrections.file_age import ExportLog, FileAge
from core.curation.corrections.known import KnownMention
from core.curation.corrections.pairing import Pairing
from core.curation.corrections.places import (
    FileMentions,
    Places,
    extent,
    has_decided_status,
    overlap,
    role_of,
    structure,
)
from core.curation.corrections.predictions import ExportedPredictions, predictions_in
from core.curation.corrections.replay import Replay
from core.curation.curated_state import derive
from core.curation.decisions import Words, parts_link
from core.curation.stored_mention import StoredDecision, StoredMention
from core.errors import CuralinkError
from core.text.abbreviations import Abbreviations
from core.text.words import repeat_key
from core.vocabulary.concepts import UNTYPED
from core.vocabulary.identifiers import same_link

_CONTEXT = 30
_MISPLACED = "annotations whose offsets miss their text were passed over; mend them in the file"
_UNUSABLE = "annotations that are blank, too long or across passages were passed over"
_TWICE = "a second annotation of the same words and type was passed over; give one all the ids"
_FOREIGN = "links marked as predicted were passed over; `curalink model import` reads those"
_NO_ID = 'mentions without an id in the file keep their link; write -1 for "no concept"'


@dataclass(frozen=True, slots=True)
class CorpusDocument:
    id: int
    name: str
    content: Document
    mentions: Sequence[StoredMention]
    """Also those that are no entities, or don't exist."""
    trails: Mapping[int, Sequence[StoredDecision]]
    predictions: Sequence[ExportedPredictions]


@dataclass(frozen=True, slots=True)
class Difference:
    """A correction, with what only the whole file can tell about it."""

    correction: Correction
    needs_action: int
    """The file must be newer than this action."""
    needs_roles: bool
    """It means nothing in a file without any composite roles."""


@dataclass(slots=True)
class Findings:
    differences: list[Difference] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)
    age: FileAge = field(default_factory=FileAge)


def _follows_its_parts(label: Label) -> bool:
    return bool(label.parts) and same_link(parts_link(label.parts), label.link)


class Comparison:
    def __init__(
        self, document: CorpusDocument, file: FileMentions, log: ExportLog, *, has_fragments: bool
    ) -> None:
        self.document, self._file, self._log = document, file, log
        self._has_fragments = has_fragments
        self._text = DocumentText.of(document.content)
        self._places = Places(self._text)
        self._marked: dict[int | None, str] = dict(file.predicted)
        unlinked = {mention.id for mention in document.mentions if mention.label.link is None}
        self._predicted = predicted = predictions_in(file, document.predictions, unlinked)
        self.known = [
            KnownMention(
                mention,
                log.events(document.trails.get(mention.id, ())),
                predicted[mention.id].label if mention.id in predicted else None,
                self._places,
            )
            for mention in document.mentions
        ]
        self._made_by_format: set[object] = set()

    def allow_for(self, round_trip: FileMentions) -> None:
        """Take it as no edit if the file differs as an unedited export does, once it is read."""
        pairing = Pairing([m for m in self.known if m.is_exported], round_trip.mentions)
        pairing.pair_unmoved()
        pairing.pair_others()
        for mention in self.known:
            if mention in pairing.pairs:
                mention.unedited.append(pairing.pairs[mention])
            else:
                mention.is_lost_by_format = True
        self._made_by_format.update((m.type, m.fragments) for m in pairing.unpaired)

    def findings(self) -> Findings:
        pairing = Pairing(self.known, self._file.mentions)
        pairing.pair_unmoved()
        made = self._made_by_format
        pairing.unpaired = [m for m in pairing.unpaired if (m.type, m.fragments) not in made]
        self._findings = Findings()
        pairing.unpaired = self._without_copies(pairing.unpaired, pairing.pairs.values())
        pairing.pair_others()
        self._judge_marks(pairing.pairs)
        if self._is_foreign:
            self._note_foreign(pairing)
            if len(self._marked) == len(self._file.mentions):
                return self._findings
        self._seen = self._read_marks(pairing.pairs)
        for known in self.known:
            if known in pairing.pairs:
                self._compare(known, pairing.pairs[known])
            elif known.is_exported and known.stored.is_entity and not known.is_lost_by_format:
                self._remove(known)
        for found in pairing.unpaired:
            self._compare(None, found)
        self._findings.differences.sort(key=lambda found: extent(found.correction.subject))
        return self._findings

    def _without_copies(self, found: list[Mention], paired: Iterable[Mention]) -> list[Mention]:
        taken, first = {(m.type, m.fragments) for m in paired}, []
        for mention in found:
            if (mention.type, mention.fragments) in taken:
                self._findings.notes[_TWICE] += 1
            else:
                taken.add((mention.type, mention.fragments))
                first.append(mention)
        return first

    def _judge_marks(self, pairs: Mapping[KnownMention, Mention]) -> None:
        """Tell an edited export's predictions from those that a model has made anew."""
        marked = {m: self._marked[f.annotation] for m, f in pairs.items() if self._is_marked(f)}
        kept = [
            confidence
            for known, confidence in marked.items()
            if (exported := self._predicted.get(known.stored.id))
            if exported.confidence == confidence
        ]
        covers_labels = any(known.is_exported and not known.predicted for known in marked)
        self._is_foreign = bool(self._marked) and (covers_labels or not kept)
        # An editor leaves the confidences as they were. PubTator has none to go by.
        is_an_edit = len(kept) == len(marked) and all(kept)
        self._doubts_of_marked = [] if is_an_edit else [Doubt.PREDICTED]

    def _is_marked(self, found: Mention) -> bool:
        return found.annotation in self._marked

    def _note_foreign(self, pairing: Pairing) -> None:
        pairs = pairing.pairs.items()
        others = [f for known, f in pairs if not same_link(f.label.link, known.current.label.link)]
        if count := sum(map(self._is_marked, others + pairing.unpaired)):
            self._findings.notes[_FOREIGN] = count

    def _read_marks(self, pairs: Mapping[KnownMention, Mention]) -> int:
        """Return the last action that the statuses in the file prove it to have seen."""
        # A status says nothing if it was imported, or may be one annotator's.
        if any(has_decided_status(a) for _, a in self.document.content.all_annotations()) or any(
            event.private for known in self.known for event in known.events
        ):
            return 0
        marks = [known.first_verdict for known, found in pairs.items() if found.reviewed]
        self._findings.age.shown.update(marks)
        return self._log.surely_seen(marks)

    def _replay(self, known: KnownMention) -> Replay:
        return Replay(known.stored, self.document.trails.get(known.stored.id, ()))

    def _remove(self, known: KnownMention) -> None:
        if self._is_foreign and known.stored.is_suggestion:
            return
        replay = self._replay(known)
        replay.remove()
        is_missing = self._is_foreign or not self._file.mentions
        doubts = self._doubts_of_marked if known.predicted else []
        self._offer(known, None, replay, [Kind.REMOVED], doubts + [Doubt.MISSING] * is_missing)

    def _compare(self, known: KnownMention | None, found: Mention) -> None:
        if self._is_marked(found) and self._is_foreign:
            return
        try:
            if known and known.is_exported:
                self._change(known, found)
            else:
                self._add(known, found)
        except CuralinkError as problem:
            self._findings.notes[str(problem)] += 1

    def _add(self, known: KnownMention | None, found: Mention) -> None:
        if known and known.stored.imported.misplaced and found.misplaced:
            return
        words, label = self._words(found), self._label_of(found, ())
        replay = self._replay(known) if known else None
        if replay:
            replay.add(found.written_type, words, label)
        # One that was rejected would come back with its old link, which the file doesn't give.
        if not replay or not same_link(replay.state.label.link, label.link):
            new = Mention(words.fragments, words.text, found.type)
            replay = Replay(derive(0, self.document.id, "", new, added=True, detection=None), ())
            replay.add(found.written_type, words, label)
        self._offer(known, found, replay, [Kind.ADDED], [Doubt.PREDICTED] * self._is_marked(found))

    def _change(self, known: KnownMention, found: Mention) -> None:
        forms, current = known.unedited, known.stored.curated
        types = {UNTYPED, *(name for form in forms for name in (form.type, form.written_type))}
        is_retyped = found.written_type not in types
        words = None if any(self._is_at(found, form) for form in forms) else self._words(found)
        is_marked = self._is_marked(found)
        label = self._new_label(known, found)
        doubts = self._doubts_of_marked if is_marked else []
        if label is None and known.predicted and not (is_marked or words or is_retyped):
            # PubTator's marks name a place, so a mention that was moved has lost its mark.
            label = known.predicted if found.label.link is not None else None
            doubts = [] if found.reviewed else [Doubt.PREDICTED]
        if found.label.link is None and current.label.link is not None and not known.predicted:
            self._findings.notes[_NO_ID] += 1
        if not (label or words or is_retyped):
            self._findings.age.shown[0 if is_marked else known.action_shown_by(found)] += 1
            return
        replay = self._replay(known)
        replay.reshape(found.written_type if is_retyped else current.type, words)
        if label is None and found.label.link is not None and not known.predicted:
            label = current.label  # An edit may end a link, which the file has kept.
        if label:
            label = replace(replay.state.curated, label=label).without_stray_parts().label
        replay.label(label)
        old, new = known.current, self._places.of(replay.state.curated)
        is_restructured = structure(old.label) != structure(new.label)
        is_relinked = not same_link(old.label.link, new.label.link)
        kinds = {
            Kind.ADDED: not known.stored.is_entity,
            Kind.RESIZED: words is not None,
            Kind.RETYPED: is_retyped,
            Kind.RELINKED: is_relinked,
            Kind.COMPOSITE: is_restructured or old.label.role != new.label.role,
        }
        if changed := [kind for kind, has_changed in kinds.items() if has_changed]:
            self._offer(known, found, replay, changed, doubts)

    def _is_at(self, found: Mention, form: Mention) -> bool:
        if found.misplaced != form.misplaced:
            return False
        if self._has_fragments:
            return found.fragments == form.fragments
        return extent(found) == extent(form)

    def _new_label(self, known: KnownMention, found: Mention) -> Label | None:
        """Return the label that the file gives, or None if nobody has edited that."""
        old, labels = known.exported.label, [form.label for form in known.unedited]
        if found.label.link is None:
            if known.predicted:
                return None
            found = replace(found, label=replace(found.label, link=old.link))
        new = found.label
        gains_role = new.role is not None and all(label.role is None for label in labels)
        if gains_role or structure(new) not in map(structure, labels):
            label = self._label_of(found, old.parts)
            # Whoever corrects a part seldom corrects the composite's own ids too.
            if label.parts and _follows_its_parts(old) and same_link(label.link, old.link):
                return replace(label, link=parts_link(label.parts) or label.link)
            return label
        if any(same_link(new.link, label.link) for label in labels):
            return None
        # The file may have lost the parts, or have them as a model's guess.
        has_parts = structure(new) == structure(known.current.label) and not known.predicted
        keeps_parts = has_parts and not _follows_its_parts(old)
        if keeps_parts or (old.parts and same_link(parts_link(old.parts), new.link)):
            return replace(old, link=new.link)
        return Label(new.link, role_of(new) or (old.role if old.role is Role.INDIVIDUAL else None))

    def _label_of(self, found: Mention, old_parts: Sequence[Part]) -> Label:
        def stored(part: Part) -> Part:
            fragments = self._places.offsets(part.fragments)
            # PubTator lists a part's words without their offsets, which are then a guess.
            is_guess = not self._has_fragments or part.misplaced
            for old in old_parts:
                if old.fragments == fragments or (is_guess and old.text == part.text):
                    return replace(old, link=part.link)
            if part.misplaced or not fragments:
                raise CuralinkError(_MISPLACED)
            return Part(fragments, self._text.words(fragments), part.link)

        return replace(found.label, parts=tuple(map(stored, found.label.parts)))

    def _words(self, found: Mention) -> Words:
        if found.misplaced:
            raise CuralinkError(_MISPLACED)
        try:
            fragments = checked_fragments(self._text, self._places.offsets(found.fragments))
        except CuralinkError:
            raise CuralinkError(_UNUSABLE) from None
        text = self._text.words(fragments)
        return Words(fragments, text, repeat_key(self._abbreviations.expand(text)))

    @cached_property
    def _abbreviations(self) -> Abbreviations:
        mentions = (
            Mention(fragments, self._text.words(fragments), found.type)
            for found in self._file.mentions
            if not found.misplaced and (fragments := self._places.offsets(found.fragments))
        )
        return Abbreviations(self._text, list(mentions))

    def _offer(
        self,
        known: KnownMention | None,
        found: Mention | None,
        replay: Replay,
        kinds: list[Kind],
        doubts: list[Doubt],
    ) -> None:
        changed_at = known.changed_at if known else 0
        if known and known.is_taken_back(kinds, found) and changed_at > self._seen:
            doubts = [Doubt.OLDER, *doubts]
            self._findings.age.missed[changed_at] += 1
            changed_at = 0
        elif found and Kind.ADDED in kinds:
            changed_at = max([changed_at, *(m.changed_at for m in self._displaced_by(found))])
        before = known.stored.curated if known and Kind.ADDED not in kinds else None
        after = replay.state.curated if found else None
        correction = Correction(
            self.document.id,
            self.document.name,
            replay.state.id or None,
            before,
            after,
            tuple(kinds),
            tuple(replay.decisions),
            self._context(replay.state.curated),
            tuple(doubts),
        )
        is_former_part = bool(found and not before and found.fragments in self._places_of_parts)
        loses_role = Kind.COMPOSITE in kinds and Kind.RELINKED not in kinds
        needs_action = changed_at if changed_at > self._seen else 0
        difference = Difference(correction, needs_action, is_former_part or loses_role)
        self._findings.differences.append(difference)

    def _displaced_by(self, found: Mention) -> Iterator[KnownMention]:
        return (m for m in self._moved_or_gone if overlap(m.current, found))

    @cached_property
    def _moved_or_gone(self) -> list[KnownMention]:
        return [known for known in self.known if known.has_moved_or_gone]

    @cached_property
    def _places_of_parts(self) -> set[object]:
        parts = [part for known in self.known for part in known.current.label.parts]
        extents = (((part.fragments[0][0], part.fragments[-1][1]),) for part in parts)
        return {*extents, *(part.fragments for part in parts)}

    def _context(self, mention: Mention) -> str:
        start, end = mention.start, mention.end
        before, after = (
            self._text.slice(*span)
            for span in ((max(start - _CONTEXT, 0), start), (end, end + _CONTEXT))
        )
        before = before.partition(" ")[2] if len(before) == _CONTEXT else before
        after = after.rpartition(" ")[0] if len(after) == _CONTEXT else after
        return " ".join(f"{before}[{self._text.slice(start, end)}]{after}".split())
