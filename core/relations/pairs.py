"""The pairs of a document's concepts, or of its mentions, that a relation might join."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import NamedTuple

from core.corpus.offsets import Span
from core.linking.index.lexicon import Lexicon
from core.relations.statements import End, Level, concepts_of
from core.relations.wording import Place, Wording, hashed
from core.text.words import fold

_MOST_PAIRS = 600
"""In a document, and one more for each mention. The nearest are kept."""
_MOST_MEETINGS = 8
_ENTITIES_ALL_PAIRED = 40
_PLACES_AHEAD = 24


@dataclass(frozen=True, slots=True)
class Scope:
    """Which pairs are candidates."""

    level: Level
    types: Collection[tuple[str, str]]
    """Each in alphabetical order."""
    reach: int
    """The most sentences from one mention to the other. Concepts may be any distance apart."""


@dataclass(eq=False, slots=True)
class Entity:
    """A concept with all its mentions, or one mention."""

    end: End
    places: list[Place] = field(default_factory=list)
    name: int = 0
    """The hash of its name. Unlike an id, that holds in another release or workspace."""
    concept: str | None = None
    above: Mapping[str, int] = field(default_factory=dict)
    """Its concept and the ancestors, each with the steps that lead there."""
    ancestors: Sequence[int] = ()
    """Their hashes, the nearest first."""
    children: int = -1


class Meeting(NamedTuple):
    """A mention of each end."""

    first: Place
    second: Place

    @property
    def distance(self) -> tuple[int, int]:
        first, second = self
        return abs(first.sentence - second.sentence), abs(first.word - second.word)

    def span(self, wording: Wording) -> Span:
        """Return the run of sentences that holds both."""
        spans = [wording.sentences[place.sentence].span for place in self]
        return min(spans)[0], max(spans)[1]


class Pair(NamedTuple):
    """Its ends are in the order of their types' names, and else in that of the text."""

    first: Entity
    second: Entity
    meetings: list[Meeting]
    """The nearest first. One only, if the ends never share a sentence."""


def find_entities(wording: Wording, scope: Scope, lexicon: Lexicon) -> list[Entity]:
    types = {name for pair in scope.types for name in pair}
    entities: dict[str, Entity] = {}
    for place in (place for place in wording.places if place.mention.type in types):
        mention = place.mention
        ends = [End(mention.type, concept) for concept in sorted(concepts_of(mention))]
        if scope.level is Level.MENTIONS:
            ends = [End(mention.type, fragments=mention.fragments)]
        for end in ends:
            if end.key not in entities:
                entities[end.key] = _described(end, place, lexicon)
            entities[end.key].places.append(place)
    return list(entities.values())


def _described(end: End, place: Place, lexicon: Lexicon) -> Entity:
    written = end.concept or next(iter(place.mention.label.link or ()), None)
    concept = written and (lexicon.find(end.type, written) or written)
    if not concept or (index := lexicon.index_of(end.type, concept)) is None:
        return Entity(end, [], hashed(fold(place.mention.text)), concept)
    entry, above = index.entry(concept), index.ancestors(concept)
    name = hashed(entry.folded[0] if entry.folded else concept)
    ancestors = [hashed(ancestor) for ancestor in above if ancestor != concept]
    return Entity(end, [], name, concept, above, ancestors, entry.children)


def find_pairs(entities: Sequence[Entity], scope: Scope) -> list[Pair]:
    met: dict[tuple[Entity, Entity], list[Meeting]] = defaultdict(list)
    order = {entity: (entity.end.type, number) for number, entity in enumerate(entities)}
    places = sorted(((p, e) for e in entities for p in e.places), key=lambda at: at[0].word)
    is_of_concepts = scope.level is Level.CONCEPTS
    for number, (place, entity) in enumerate(places, 1):
        for later, other in places[number : number + _PLACES_AHEAD]:
            if later.sentence - place.sentence > scope.reach:
                break
            if order[entity] < order[other]:
                if (entity.end.type, other.end.type) in scope.types:
                    met[entity, other].append(Meeting(place, later))
            elif entity is not other and (other.end.type, entity.end.type) in scope.types:
                met[other, entity].append(Meeting(later, place))
    if is_of_concepts:
        commonest = sorted(entities, key=lambda entity: -len(entity.places))[:_ENTITIES_ALL_PAIRED]
        for first, second in combinations(sorted(commonest, key=order.__getitem__), 2):
            if (first.end.type, second.end.type) in scope.types and (first, second) not in met:
                met[first, second] = list(_neighbours(first, second))
    pairs = [Pair(*ends, _nearest(meetings)) for ends, meetings in met.items()]
    if len(pairs) > (most := _MOST_PAIRS + len(places)):
        pairs.sort(key=lambda pair: (-len(pair.meetings), pair.meetings[0].distance))
        del pairs[most:]
    return pairs


def _neighbours(first: Entity, second: Entity) -> Iterator[Meeting]:
    """Yield the meetings that have no other mention of either end between them."""
    sided = [(place, side) for side, end in enumerate((first, second)) for place in end.places]
    sided.sort(key=lambda at: at[0].word)
    for (place, side), (later, later_side) in pairwise(sided):
        if side != later_side:
            yield Meeting(later, place) if side else Meeting(place, later)


def _nearest(meetings: list[Meeting]) -> list[Meeting]:
    meetings.sort(key=lambda meeting: meeting.distance)
    shared = [m for m in meetings[:_MOST_MEETINGS] if m.first.sentence == m.second.sentence]
    return shared or meetings[:1]
