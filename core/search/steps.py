"""Works out what a change does to each hit of one document. All its decisions are bulk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import assert_never

from core.corpus.mentions import AnnotatedText, Label, Mention, Role
from core.corpus.offsets import DocumentText, Span
from core.corpus.schema import Schema
from core.curation.boundaries import checked_fragments
from core.curation.curated_state import derive, with_ids_replaced
from core.curation.decisions import Decision, Effect, Shape, Verdict, Words
from core.curation.repeats import former_suggestion, pieces_of
from core.curation.stored_mention import StoredDecision, StoredMention
from core.detection.interface import without_overlaps
from core.errors import CuralinkError
from core.search.changes import (
    Change,
    Mark,
    MergeConcepts,
    Relink,
    Remove,
    RenameType,
    Retype,
    SetValues,
    Skip,
)
from core.text.abbreviations import mention_keys
from core.vocabulary.corpus_ids import CorpusIds
from core.vocabulary.identifiers import Link, same_link

_LATER = 2**62
"""Stands for the id of an action, and of its decisions, that isn't stored yet."""


@dataclass(frozen=True, slots=True)
class Rules:
    """What a change needs to know of its corpus."""

    schema: Schema
    ids: CorpusIds
    nested: bool
    suits: Callable[[str, Link], bool]
    """Whether a link may be given to a mention of a type."""
    merged_ids: frozenset[str] = frozenset()
    """All the ids of the concept that is merged away."""


@dataclass(frozen=True, slots=True)
class Step:
    document: int
    words: Words
    mention: StoredMention | None
    """As it is before. None for words that have never been one."""
    decisions: tuple[Decision, ...] = ()
    skip: Skip | None = None
    replaced: tuple[StoredMention, ...] = ()
    """The suggestions within a new mention's words, which are removed for it."""

    @classmethod
    def on(cls, mention: StoredMention, outcome: Decision | Skip) -> "Step":
        words = Words(mention.curated.fragments, mention.curated.text, mention.key)
        if isinstance(outcome, Skip):
            return cls(mention.document, words, mention, skip=outcome)
        return cls(mention.document, words, mention, (replace(outcome, bulk=True),))

    def skipped(self, skip: Skip) -> "Step":
        return replace(self, decisions=(), skip=skip, replaced=())

    def after(self, trail: Sequence[StoredDecision]) -> StoredMention:
        """Derive the mention as it will be. `trail` has its decisions so far."""
        before, ids = self.mention, count(_LATER)
        new = [StoredDecision(next(ids), _LATER, "", None, d, _LATER, None) for d in self.decisions]
        return derive(
            before.id if before else -1 - self.words.fragments[0][0],
            self.document,
            self.words.key,
            before.imported if before else Mention(self.words.fragments, self.words.text, ""),
            added=before is None or before.was_added,
            detection=before.detection if before else None,
            trail=[*trail, *new],
            attributes=before.imported_attributes if before else {},
        )


def removal(mention: StoredMention) -> Decision:
    return Decision(Verdict.NOT_ENTITY, bulk=True, shown=mention.shape)


def steps_on_mentions(
    change: Change, targets: Iterable[StoredMention], others: Sequence[StoredMention], rules: Rules
) -> Iterator[Step]:
    """`others` are all the mentions of the targets' document."""
    taken = {(m.curated.type, m.curated.fragments) for m in others if m.is_entity}
    for mention in targets:
        outcome = _outcome(change, mention, rules) if mention.is_entity else Skip.REMOVED
        if isinstance(change, Retype) and isinstance(outcome, Decision):
            place = change.type, mention.curated.fragments
            outcome = Skip.DUPLICATE if place in taken else outcome
            taken.add(place)
        yield Step.on(mention, outcome if mention.exists else Skip.UNMARKED)


def _outcome(change: Change, mention: StoredMention, rules: Rules) -> Decision | Skip:
    match change:
        case Relink():
            return _relinking(change, mention, rules)
        case MergeConcepts(new=new):
            return _replacing(mention, rules.merged_ids, new, rules)
        case Retype(type=new_type):
            return _retyping(mention, new_type, rules)
        case SetValues(values=values):
            types = (rules.schema.attributes[name] for name in values if values[name] is not None)
            if not all(attribute.suits(mention.curated.type) for attribute in types):
                return Skip.OTHER_TYPE
            if all(mention.attributes.get(name) == value for name, value in values.items()):
                return Skip.UNCHANGED
            return Decision(Verdict.ATTRIBUTE, new_attributes=dict(values))
        case Remove() | RenameType():
            return removal(mention)
        case Mark():
            return Skip.MARKED
        case _:
            assert_never(change)


def is_composite(label: Label) -> bool:
    return bool(label.parts) or len(label.link or ()) > 1


def _relinking(change: Relink, mention: StoredMention, rules: Rules) -> Decision | Skip:
    label = mention.label
    link = rules.ids.link(change.link, mention.curated, mention.imported)
    if same_link(link, label.link) and not mention.unsure:
        return Skip.UNCHANGED
    if not rules.suits(mention.curated.type, change.link):
        return Skip.OTHER_VOCABULARY
    if not is_composite(label):
        return _linking(link, mention.shape, label.role)
    if len(change.link) != 1 or set(change.replacing).isdisjoint(label.ids):
        return Skip.COMPOSITE
    return _replacing(mention, frozenset(change.replacing), change.link[0], rules)


def _linking(link: Link, shown: Shape, role: Role | None = None) -> Decision:
    role = Role.COMPOSITE if len(link) > 1 else role if role is Role.INDIVIDUAL else None
    verdict = Verdict.CHOOSE if link else Verdict.NO_CONCEPT
    return Decision(verdict, Label(link, role), bulk=True, effect=Effect.LINK, shown=shown)


def _replacing(
    mention: StoredMention, old: frozenset[str], concept: str, rules: Rules
) -> Decision | Skip:
    """Replace ids, and leave the mention as reviewed or as open as it was."""
    new = rules.ids.link((concept,), mention.curated)[0]
    new_ids = {key: new for key in mention.label.ids if key in old and key != new}
    if not new_ids:
        return Skip.UNCHANGED
    if not rules.suits(mention.curated.type, (concept,)):
        return Skip.OTHER_VOCABULARY
    label = Label(with_ids_replaced(mention.label, new_ids).link)
    return Decision(
        Verdict.REPLACE_IDS, label, effect=Effect.AMEND, new_ids=new_ids, shown=mention.shape
    )


def _retyping(mention: StoredMention, new_type: str, rules: Rules) -> Decision | Skip:
    """Take a decided link along if it suits the new type. Otherwise it is open again."""
    if mention.curated.type == new_type:
        return Skip.UNCHANGED
    has_verdict = mention.decided and mention.decided.decision.effect is not Effect.AMEND
    carries = has_verdict and rules.suits(new_type, mention.label.ids)
    effect = Effect.RETYPE if carries else Effect.SET
    return Decision(Verdict.RESHAPE, effect=effect, new_type=new_type, shown=mention.shape)


def steps_on_words(
    change: Mark,
    document: int,
    text: DocumentText,
    places: Iterable[Span],
    others: Sequence[StoredMention],
    rules: Rules,
) -> list[Step]:
    """Mark the places of a document whose mentions are `others`."""
    new = [_mention_at(text, place, change.type) for place in sorted(places)]
    entities = [other for other in others if other.is_entity]
    keys = mention_keys(AnnotatedText("", text, (*new, *(other.curated for other in entities))))
    steps, added = [], list[Mention]()
    for place, key in zip(new, keys, strict=False):
        near = [m for m in others if m.curated.start < place.end and place.start < m.curated.end]
        blank = Step(document, Words(place.fragments, place.text, key), None)
        steps.append(_marking(change, blank, near, added, rules))
        added += [place] if steps[-1].decisions else []
        added = [other for other in added if other.end > place.start]
    return steps


def _mention_at(text: DocumentText, place: Span, entity_type: str) -> Mention:
    if checked_fragments(text, [place]) != (place,):
        raise CuralinkError("A place to mark begins or ends with a blank; preview the change.")
    return Mention((place,), text.slice(*place), entity_type)


def _marking(
    change: Mark,
    step: Step,
    near: Sequence[StoredMention],
    added: Sequence[Mention],
    rules: Rules,
) -> Step:
    place = Mention(step.words.fragments, step.words.text, change.type)
    same = [m for m in near if m.exists and m.curated.fragments == place.fragments]
    own = next((m for m in same if m.is_suggestion and m.curated.type == place.type), None)
    if marked := next((m for m in same if m.is_entity and m is not own), None):
        return replace(step, mention=marked, skip=Skip.MARKED)
    if rejected := next((m for m in same if m is not own and m.curated.type == place.type), None):
        return replace(step, mention=rejected, skip=Skip.REMOVED)
    pieces = [] if rules.nested else pieces_of(place, near)
    taken = [m.curated for m in near if m.is_entity and m is not own and m not in pieces]
    if not (own or without_overlaps([place], [*taken, *added], nested=rules.nested)):
        return step.skipped(Skip.OVERLAP)
    decisions = [Decision(Verdict.ADD, bulk=True, new_type=place.type, new_words=step.words)]
    if change.link is not None:
        decisions.append(_linking(rules.ids.link(change.link), Shape.of(place)))
    mention = own or former_suggestion(place, near)
    return replace(step, mention=mention, decisions=tuple(decisions), replaced=tuple(pieces))


def twins_in(stored: Iterable[StoredMention], change: RenameType) -> list[StoredMention]:
    """Of words that are a mention of both types, pick the one to remove when those are merged."""
    entities = [mention for mention in stored if mention.is_entity]
    staying = {
        (m.document, m.curated.fragments): m for m in entities if m.curated.type == change.new
    }
    return [
        min(mention, twin, key=_standing)
        for mention in entities
        if mention.curated.type == change.old
        if (twin := staying.get((mention.document, mention.curated.fragments)))
    ]


def _standing(mention: StoredMention) -> tuple[bool, ...]:
    return mention.curated.reviewed, mention.label.link is not None, not mention.is_suggestion
