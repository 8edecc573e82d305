"""What the trees know of a pair: counts, positions and distances, and what the labels taught."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from core.linking.index.lexicon import Lexicon
from core.relations.cues import (
    Cues,
    Floats,
    KeyedTable,
    add_entity_cues,
    add_meeting_cues,
)
from core.relations.pairs import Entity, Pair, Scope, find_entities, find_pairs
from core.relations.wording import Wording, hashed, joined

Positions = NDArray[np.int64]
_Value = TypeVar("_Value", bound=np.generic)

_OF_AN_END = (
    "mentions", "share_of_most", "rank", "peers", "in_title", "peers_in_title", "first_sentence",
    "first_place", "last_place", "from_end", "order", "partners", "narrower", "broader",
    "ancestors", "children", "length", "shares_a_mention",
)  # fmt: skip
_OF_A_PAIR = (
    "types", "sentences", "meetings", "sentences_apart", "words_apart", "first_is_first",
    "adjacent", "title_meeting", "last_meeting", "first_meeting", "share_of_first",
    "share_of_second", "mentions_between", "near_sentences", "same_concept", "document_sentences",
)  # fmt: skip
_COUNTED = (*(f"{side}_{n}" for side in ("first", "second") for n in _OF_AN_END), *_OF_A_PAIR)
_NONE = -9.0


class PairTable:
    """The candidate pairs of some documents, with all that no label has a part in."""

    def __init__(self, wordings: Iterable[Wording], scope: Scope, lexicon: Lexicon) -> None:
        self.pairs: list[Pair] = []
        self.meeting_cues, self.entity_cues = Cues(), Cues()
        self._counted: list[tuple[float, ...]] = []
        self._places: list[tuple[int, int, int]] = []
        self._narrower: list[tuple[int, int]] = []
        for number, wording in enumerate(wordings):
            entities = find_entities(wording, scope, lexicon)
            if pairs := find_pairs(entities, scope):
                self._add(number, wording, entities, pairs)
        self.counted = np.array(self._counted, np.float32).reshape(-1, len(_COUNTED))
        self.documents, *self.ends = np.array(self._places, np.int64).reshape(-1, 3).T
        """For each pair, its document and the rows of its ends among the entities."""
        self.narrower = np.array(self._narrower, np.int64).reshape(-1, 2).T
        """Pairs, and for each one that differs only in having a descendant as an end."""
        self.meeting_counts = np.array([len(pair.meetings) for pair in self.pairs], np.int64)
        names = [(a.name, b.name) for a, b, _ in self.pairs]
        keys = [(joined(min(both), max(both)), *both) for both in names]
        self.names = np.array(keys, np.uint32).reshape(-1, 3)
        """The keys under which labels are counted: of the pair, and of each end."""
        self._counted, self._places, self._narrower = [], [], []

    def of_meetings(self, by_pair: NDArray[_Value]) -> NDArray[_Value]:
        return np.repeat(by_pair, self.meeting_counts, axis=0)

    def mean_of_meetings(self, scores: Floats) -> Floats:
        """Average meeting by column into pair by column."""
        totals = np.add.reduceat(scores, self.meeting_starts)
        return (totals / self.meeting_counts[:, None]).astype(np.float32)

    def of_entities(self, by_pair: Positions) -> Positions:
        """Give each entity the greatest value among its pairs."""
        values = np.zeros(self.entity_cues.size, np.int64)
        for rows in self.ends:
            np.maximum.at(values, rows, by_pair)
        return values

    @property
    def meeting_starts(self) -> Positions:
        return np.cumsum(self.meeting_counts) - self.meeting_counts

    def _add(
        self, number: int, wording: Wording, entities: Sequence[Entity], pairs: Sequence[Pair]
    ) -> None:
        relatives = _descendants(entities)
        described = _entity_features(wording, entities, pairs, relatives)
        rows = {}
        for entity in dict.fromkeys(end for pair in pairs for end in pair[:2]):
            rows[entity] = self.entity_cues.size
            add_entity_cues(self.entity_cues, wording, entity)
            self.entity_cues.end_row()
        positions = {pair[:2]: at for at, pair in enumerate(pairs, len(self.pairs))}
        sentences = {entity: {place.sentence for place in entity.places} for entity in rows}
        counts = {place.word: count for count, place in enumerate(wording.places)}
        for pair in pairs:
            first, second, meetings = pair
            kind = hashed(f"{first.end.type} {second.end.type}") & 0xFFFF
            own = _pair_features(wording, pair, sentences[first], sentences[second], counts)
            self._counted.append((*described[first], *described[second], kind, *own))
            self._places.append((number, rows[first], rows[second]))
            rivals = [(below, second) for below in relatives[first]]
            rivals += [(first, below) for below in relatives[second]]
            at = positions[first, second]
            self._narrower += [(at, positions[rival]) for rival in rivals if rival in positions]
            for meeting in meetings:
                add_meeting_cues(self.meeting_cues, wording, meeting)
                self.meeting_cues.end_row()
        self.pairs += pairs


def _descendants(entities: Sequence[Entity]) -> dict[Entity, list[Entity]]:
    """Find for each entity one entity of each concept that lies below its own."""
    below: dict[str | None, dict[str | None, Entity]] = defaultdict(dict)
    for entity in entities:
        for ancestor in entity.above:
            if ancestor != entity.concept:
                below[ancestor].setdefault(entity.concept, entity)
    return {entity: list(below[entity.concept].values()) for entity in entities}


def _entity_features(
    wording: Wording,
    entities: Sequence[Entity],
    pairs: Sequence[Pair],
    descendants: dict[Entity, list[Entity]],
) -> dict[Entity, tuple[float, ...]]:
    last, title = max(len(wording.sentences) - 1, 1), wording.title_length
    partners = Counter(e for p in pairs if not p.meetings[0].distance[0] for e in p[:2])
    concepts = {entity.concept for entity in entities}
    sharing = Counter(place.word for entity in entities for place in entity.places)
    by_type = defaultdict(list)
    for entity in entities:
        by_type[entity.end.type].append(entity)
    features: dict[Entity, tuple[float, ...]] = {}
    for peers in by_type.values():
        counts = sorted((len(peer.places) for peer in peers), reverse=True)
        ranks = {count: rank for rank, count in reversed(list(enumerate(counts)))}
        in_title = sum(peer.places[0].sentence < title for peer in peers)
        for order, entity in enumerate(peers):
            places = entity.places
            start, end = places[0].sentence, places[-1].sentence
            features[entity] = (
                len(places), len(places) / counts[0], ranks[len(places)], len(peers),
                start < title, in_title, start, start / last, end / last, last - end, order,
                partners[entity], len(descendants[entity]),
                len(concepts.intersection(entity.above)), len(entity.above), entity.children,
                len(places[0].mention.text), sharing[places[0].word],
            )  # fmt: skip
    return features


def _pair_features(
    wording: Wording, pair: Pair, first: set[int], second: set[int], counts: dict[int, int]
) -> tuple[float, ...]:
    nearest, shared, length = pair.meetings[0], first & second, len(wording.sentences)
    one, other = nearest.first.word, nearest.second.word
    return (
        len(shared), len(pair.meetings), *nearest.distance, one < other,
        sum(meeting.distance <= (0, 3) for meeting in pair.meetings),
        min(shared, default=length) < wording.title_length,
        length - max(shared) if shared else 99, min(shared, default=99),
        len(shared) / len(first), len(shared) / len(second), abs(counts[one] - counts[other]),
        sum(at - 1 in second or at + 1 in second for at in first),
        pair.first.name == pair.second.name, length,
    )  # fmt: skip


@dataclass(frozen=True, slots=True)
class CueWeights:
    """What the labels taught about words and concepts. Fit n left out fold n; the last, nothing."""

    meetings: KeyedTable
    entities: KeyedTable
    counts: KeyedTable
    """How many documents had a pair or an end related, and how many had it at all."""

    def features(self, table: PairTable, fits: Positions) -> tuple[dict[str, Floats], Floats]:
        """Return the pairs' features by name, and the score of each meeting."""
        by_meeting = self.meetings.scores(table.meeting_cues, table.of_meetings(fits))[:, 0]
        by_entity = self.entities.scores(table.entity_cues, table.of_entities(fits))[:, 0]
        first, second = (by_entity[rows] for rows in table.ends)
        best = np.maximum.reduceat(by_meeting, table.meeting_starts)
        scores = {
            "best_words": best,
            "mean_words": table.mean_of_meetings(by_meeting[:, None])[:, 0],
            "first_words": first,
            "second_words": second,
            "all_cues": best + (first + second) / 2,
        }
        features = dict(zip(_COUNTED, table.counted.T, strict=True)) | scores
        groups = {"document": table.documents, "first": table.ends[0], "second": table.ends[1]}
        for name in ("best_words", "all_cues"):
            for group, members in groups.items():
                features[f"{name}_lead_in_{group}"] = _behind_the_best(scores[name], members)
            features[f"{name}_of_narrower"] = rival = np.full(len(fits), _NONE, np.float32)
            np.maximum.at(rival, table.narrower[0], scores[name][table.narrower[1]])
        for name in ("first_words", "second_words"):
            features[f"{name}_lead"] = _behind_the_best(scores[name], table.documents)
        for name, keys in zip(("pair", "first", "second"), table.names.T, strict=True):
            related, seen = self.counts.look_up(keys, fits).T
            features[f"{name}_related"] = related
            features[f"{name}_unrelated"] = seen - related
            features[f"{name}_rate"] = (related + 0.3) / (seen + 1)
        return features, by_meeting


def _behind_the_best(scores: Floats, groups: Positions) -> Floats:
    best = np.full(groups.max() + 1, -np.inf, np.float32)
    np.maximum.at(best, groups, scores)
    return scores - best[groups]
