"""Lines up the answers that a document's blind annotators gave, mention by mention."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from core.curation.stored_mention import Detection, StoredMention
from core.curation.viewer import Viewer
from core.linking.index.lexicon import Lexicon
from core.vocabulary.identifiers import Link
from db.corpora import mentions
from db.curation import assignments, team_work
from db.curation.actions import ActionKind
from db.curation.team_work import DecisionTrace
from db.database import Connection

_Views = Mapping[str, Mapping[int, StoredMention]]


@dataclass(frozen=True, slots=True)
class Item:
    """One mention, as each annotator left it."""

    public: StoredMention
    """As it is in the curated state, where it may not exist yet."""
    answers: dict[str, StoredMention | None]
    """None where it is no mention to them."""
    agreed: bool
    is_answered: bool
    settled_by: int | None
    """The adjudicator's action, unless an answer or the curated state has changed since."""
    is_unmarked: bool = False
    """Neither annotator had it in the end, though neither rejected it here."""
    twins: tuple[int, ...] = ()
    """The mentions that annotators added on its words, and that it is published in place of."""

    @property
    def curated_answer(self) -> StoredMention | None:
        return self.public if self.public.is_entity else None

    @property
    def is_disputed(self) -> bool:
        return not self.agreed and not self.settled_by

    @property
    def is_shared_answer(self) -> bool:
        """Say whether they agree, and not merely because nobody has touched it."""
        return self.agreed and self.is_answered

    @property
    def is_about_attributes_alone(self) -> bool:
        """Say whether everyone has the mention, and has left its words and its link untouched."""
        answers = self.answers.values()
        return all(m and len(m.standing) == len(m.attribute_decisions) for m in answers)


def compare_answers(
    connection: Connection, lexicon: Lexicon, document: int, viewers: Sequence[Viewer], since: int
) -> list[Item]:
    """List the document's items in reading order. Only what was settled after `since` counts."""
    public = {mention.id: mention for mention in mentions.all_of_documents(connection, [document])}
    views, retracted = {}, set()
    for viewer in viewers:
        seen = mentions.all_of_documents(connection, [document], viewer)
        if not assignments.was_aided(connection, document, viewer):
            seen = [replace(mention, imported_attributes={}) for mention in seen]
        views[viewer.curator] = {mention.id: mention for mention in seen if _is_an_answer(mention)}
        retracted |= {mention.id for mention in seen if mention.is_retracted}
    traces = defaultdict(list)
    for trace in team_work.traces(connection, document):
        traces[trace.mention].append(trace)
    items = []
    for ids in _split_by_type(_group_by_words(public, views), views):
        left = {n: next((view[i] for i in ids if i in view), None) for n, view in views.items()}
        is_unmarked = not any(left.values())
        # If neither has it, a suggestion ends with the adjudication, as does what they withdrew.
        if is_unmarked and not any(
            public[i].is_suggestion or (public[i].is_entity and i in retracted) for i in ids
        ):
            continue
        answers = {name: m if m and m.is_entity else None for name, m in left.items()}
        signatures = {_signature(lexicon, answer) for answer in answers.values()}
        doubted = any(answer.unsure for answer in answers.values() if answer)
        target = min(ids, key=lambda i: (not public[i].is_entity, not public[i].exists, i))
        changes = [t.changed_at for i in ids for t in traces[i] if t.private and t.curator in views]
        agreed = len(signatures) == 1 and not doubted
        is_answered = is_unmarked or any(mention.standing for mention in left.values() if mention)
        settled_by = _find_settlement(traces[target], max([since, *changes]))
        twins = tuple(i for i in ids if i != target and not public[i].exists)
        items.append(
            Item(public[target], answers, agreed, is_answered, settled_by, is_unmarked, twins)
        )
    return sorted(items, key=lambda item: item.public.curated.start)


def decided_link(lexicon: Lexicon, mention: StoredMention) -> Link | None:
    link = mention.label.link if mention.is_decided else None
    return link and tuple(sorted(lexicon.resolve(mention.curated.type, link)))


def _is_an_answer(mention: StoredMention) -> bool:
    """Leave out what was only offered to an annotator, and stayed undecided."""
    is_mere_offer = mention.is_suggestion and mention.detection is not Detection.FOUND
    return mention.exists and not is_mere_offer


def _find_settlement(traces: Sequence[DecisionTrace], after: int) -> int | None:
    """Find the adjudicator's action that settles a dispute, while it is the last decision."""
    public = [trace for trace in traces if not trace.private]
    last = next((trace for trace in reversed(public) if not trace.undone), None)
    if last is None or last.kind is not ActionKind.ADJUDICATE:
        return None
    # An earlier edit that is undone or restored changes what the adjudicator's decision lies over.
    changes = (trace.changed_at for trace in public if trace.kind is not ActionKind.ADJUDICATE)
    return last.action if last.action > max([after, *changes]) else None


def _group_by_words(public: Mapping[int, StoredMention], views: _Views) -> Iterable[list[int]]:
    """Group the mentions that different annotators added on the same words into one item."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for mention in public.values():
        seen = [view[mention.id] for view in views.values() if mention.id in view]
        if not (mention.was_added or mention.detection is Detection.OFFERED):
            groups[mention.id].append(mention.id)
        elif seen or mention.exists:
            groups[(seen[0] if seen else mention).curated.fragments].append(mention.id)
    return groups.values()


def _split_by_type(groups: Iterable[list[int]], views: _Views) -> Iterable[list[int]]:
    """Split a group by type where one annotator marked the same words under two types."""
    for ids in groups:
        if all(sum(mention in view for mention in ids) < 2 for view in views.values()):
            yield ids
            continue
        by_type = defaultdict(list)
        for view in views.values():
            for mention in (view[i] for i in ids if i in view):
                key = mention.curated.type if mention.is_entity else mention.id
                by_type[key].append(mention.id)
        yield from by_type.values()


def _signature(lexicon: Lexicon, mention: StoredMention | None) -> Hashable:
    if mention is None:
        return None
    label = lexicon.resolve_label(mention.curated.type, mention.label)
    parts = frozenset((part.fragments, part.link) for part in label.parts)
    # To turn a suggestion down is to agree with someone who left it alone.
    attributes = frozenset(
        (name, value)
        for name, value in mention.decided_attributes.items()
        if value or name in mention.imported_attributes
    )
    shape = mention.curated.type, mention.curated.fragments
    return shape, decided_link(lexicon, mention), parts, attributes
