"""Hashed cues for linear models: the words between two mentions, and those around an entity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from core.relations.pairs import Entity, Meeting
from core.relations.wording import Wording, hashed, joined, word_hashes

Keys = NDArray[np.uint32]
Floats = NDArray[np.float32]

_LONGEST_GAP = 30
_LONGEST_PHRASE = 4
_MOST_PLACES_READ = 12
_salt = cache(hashed)


class Cues:
    """Rows of cues, each a set of keys. It is filled first, and then read."""

    def __init__(self) -> None:
        self.size = 0
        self._hashes: list[int] = []
        self._runs: list[int] = []

    def add(self, kind: str, hashes: Sequence[int]) -> None:
        self._hashes += hashes
        self._runs += self.size, _salt(kind), len(hashes)

    def end_row(self) -> None:
        self.size += 1

    @cached_property
    def entries(self) -> tuple[NDArray[np.int64], Keys, Floats]:
        """Return each cue's row, key and value. A long row's cues count for less."""
        rows, salts, lengths = np.array(self._runs, np.int64).reshape(-1, 3).T
        keys = np.array(self._hashes, np.int64) ^ np.repeat(salts, lengths)
        both = np.sort(np.repeat(rows, lengths) << 32 | keys)
        both = both[np.diff(both, prepend=-1) != 0]
        rows = both >> 32
        values = np.bincount(rows)[rows] ** -0.5
        return rows, both.astype(np.uint32), values.astype(np.float32)


@dataclass(frozen=True, slots=True)
class KeyedTable:
    """Numbers by key, such as a linear model's weights, in one layer for each fit."""

    keys: Keys
    """Sorted."""
    values: Floats
    """Key by fit by column."""

    def look_up(self, keys: Keys, fits: NDArray[np.int64]) -> Floats:
        """Return key by column, with zeros for a key that it lacks."""
        if not len(self.keys):
            return np.zeros((len(keys), self.values.shape[2]), np.float32)
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.asarray(self.values[at, fits] * (self.keys[at] == keys)[:, None])

    def scores(self, cues: Cues, fits: NDArray[np.int64]) -> Floats:
        """Add up each row's weights, from the fit that `fits` names for it."""
        rows, keys, values = cues.entries
        columns = self.look_up(keys, fits[rows]).T * values
        return np.stack([np.bincount(rows, c, cues.size) for c in columns], 1).astype(np.float32)


def add_meeting_cues(cues: Cues, wording: Wording, meeting: Meeting) -> None:
    words, word_pairs = wording.words, wording.word_pairs
    left, right = meeting if meeting.first.word <= meeting.second.word else meeting[::-1]
    start = wording.sentences[left.sentence].words.start
    stop = wording.sentences[right.sentence].words.stop
    way = ">" if left is meeting.first else "<"
    types = joined(words[meeting.first.word], words[meeting.second.word])
    if left.sentence != right.sentence:
        cues.add("apart", [types, min(right.sentence - left.sentence, 4)])
        for side, place in zip(("first", "second"), meeting, strict=True):
            cues.add(f"{side} before", words[max(place.word - 3, start) : place.word])
            cues.add(f"{side} after", words[place.word + 1 : min(place.word + 4, stop)])
        return
    between = words[left.word + 1 : right.word]
    cues.add(f"types {way}", [types, len(between).bit_length()])
    cues.add("heading", [wording.sentences[left.sentence].heading, left.sentence == 0])
    if len(between) <= _LONGEST_GAP:
        cues.add("between", between)
        cues.add(f"between {way}", between)
        cues.add(f"pairs {way}", word_pairs[left.word : right.word])
    if len(between) <= _LONGEST_PHRASE:
        phrase = types
        for word in between:
            phrase = joined(phrase, word)
        cues.add(f"phrase {way}", [phrase])
    cues.add(f"after left {way}", between[:3])
    cues.add(f"before right {way}", between[-3:])
    cues.add(f"before {way}", words[max(left.word - 4, start) : left.word])
    cues.add(f"after {way}", words[right.word + 1 : min(right.word + 5, stop)])
    cues.add(f"pairs before {way}", word_pairs[max(left.word - 2, start) : left.word])
    cues.add(f"pairs after {way}", word_pairs[right.word : min(right.word + 2, stop - 1)])
    cues.add("sentence", words[max(left.word - 20, start) : left.word])
    cues.add("sentence", words[right.word + 1 : min(right.word + 20, stop)])


def add_entity_cues(cues: Cues, wording: Wording, entity: Entity) -> None:
    words, word_pairs, kind = wording.words, wording.word_pairs, entity.end.type
    cues.add(f"{kind} name", [0, entity.name])
    cues.add(f"{kind} below", entity.ancestors[:12])
    for word, number, mention in entity.places[:_MOST_PLACES_READ]:
        sentence = wording.sentences[number]
        start, stop = sentence.words.start, sentence.words.stop
        cues.add(f"{kind} words", word_hashes(mention.text))
        cues.add(f"{kind} heading", [sentence.heading, number < wording.title_length])
        cues.add(f"{kind} pairs before", word_pairs[max(word - 3, start) : word])
        cues.add(f"{kind} pairs after", word_pairs[word : min(word + 3, stop - 1)])
        cues.add(f"{kind} before", words[max(word - 5, start) : word])
        cues.add(f"{kind} after", words[word + 1 : min(word + 6, stop)])
