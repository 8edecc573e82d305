"""Finds the names that a short form may stand for, and knows which names a vocabulary uses most."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from core.corpus.offsets import Block, DocumentText
from core.linking.index.index_files import MappedArrays
from core.linking.index.name_keys import Keys, any_order_key, equal_ranges, places, ranges, word_key
from core.text.abbreviations import defined_in, singular_of
from core.text.initials import LONGEST_SHORT_FORM, in_spoken_order, is_minor, letters_of
from core.text.stems import stems
from core.text.words import fold, tokens
from core.vocabulary.concepts import Concept

_LONGEST_NAME = 70
_LONGEST_CITED = 5
_MOST_DEFINITION_CHARACTERS = 20_000_000
_DEFINITIONS_AT_ONCE = 5000
_MOST_SCANNED = 5000
"""Of the names with one set of initials, which are stored with the most prominent first."""
_SHARED_START = 4
_MOST_LISTINGS = 30
_PER_INNER_LETTER, _PER_SKIPPED, _OUT_OF_ORDER = 1, 3, 5
_OUTLINE = np.dtype(
    [
        ("name", np.int32),
        ("initials", np.uint32),
        ("letters", np.uint32),
        ("first", np.uint8),
        ("words", np.uint8),
        ("prominence", np.float16),
    ]
)
"""Enough of a name to guess, without reading it, how well a short form fits."""
_LETTERS = (1 << 26) - 1
_CAPITALS = re.compile(r"(?<![\w-])(?=[a-z\d]*[A-Z][a-z\d]*[A-Z])[A-Za-z\d]{2,6}\b")
# Among capitals, only a word that punctuation sets apart can be told for a short form.
_SET_APART = re.compile(r"(?:^|; |\()([A-Z][A-Z\d]{1,5})(?=[,;)]|$)")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Listing(IntEnum):
    """Where a vocabulary has a short form that isn't a name by itself."""

    BESIDE_A_WORD = 0
    """With one other word, it is a name of the concept: "HIV infection"."""
    IN_A_NAME = 1
    IN_THE_DEFINITION = 2
    DEFINED = 3
    """Any concept's name or definition has it in brackets, after a name of this one."""


class Definitions:
    """Keeps the definitions of a stream of concepts, up to a limit."""

    def __init__(self) -> None:
        self.owners = array("q")
        self.texts: list[str] = []

    def collect(self, concepts: Iterable[Concept]) -> Iterator[Concept]:
        room = _MOST_DEFINITION_CHARACTERS
        for position, concept in enumerate(concept for concept in concepts if concept.name):
            if concept.definition and (room := room - len(concept.definition)) > 0:
                self.owners.append(position)
                self.texts.append(concept.definition)
            yield concept


@dataclass(frozen=True)
class ShortFormIndex(MappedArrays):
    needed_initials: NDArray[np.uint32]
    """For each outline, in order of size: a bit for each initial that a short form must have."""
    outlines: NDArray[np.void]
    citations: NDArray[np.uint16]
    """By a name's position: the other concepts that have it in a name, and in their definition."""
    definition_keys: Keys
    """In order of size, a key for each stem of a definition together with its concept."""
    listed_keys: Keys
    listed_names: NDArray[np.int32]
    """The position of one name of the concept."""
    listed_kinds: NDArray[np.int8]

    @classmethod
    def build(
        cls,
        batches: Callable[[bool], Iterable[Sequence[str]]],
        definitions: Definitions,
        name_starts: NDArray[np.int64],
        keys: Keys,
        key_names: NDArray[np.int32],
    ) -> "ShortFormIndex":
        """Index the exact names, which `batches` yields as written or folded."""
        owners = np.repeat(np.arange(len(name_starts) - 1, dtype=np.int32), np.diff(name_starts))
        folded = list(map(fold, definitions.texts))
        described = np.asarray(definitions.owners)
        in_names = _citations(_with_owners(batches(True), owners), owners, keys, key_names)
        starts = range(0, len(folded), _DEFINITIONS_AT_ONCE)
        by_chunk = _with_owners((folded[n : n + _DEFINITIONS_AT_ONCE] for n in starts), described)
        citations = np.column_stack([in_names, _citations(by_chunk, owners, keys, key_names)])
        cited = citations.sum(axis=1, dtype=np.uint32)
        needed, listings = np.zeros(len(owners), np.uint32), _Listings(keys, key_names)
        outlines, lengths = np.zeros(len(owners), _OUTLINE), np.zeros(len(owners), np.int32)
        first = 0
        for batch in batches(False):
            for position, name in enumerate(batch, first):
                listings.add_name(name, position)
            rows = slice(first, first := first + len(batch))
            lengths[rows] = list(map(len, batch))
            needed[rows], *columns = zip(*map(_outline, batch), strict=True)
            for field, column in zip(
                ("initials", "letters", "first", "words"), columns, strict=True
            ):
                outlines[field][rows] = column
        for owner, definition in zip(definitions.owners, definitions.texts, strict=True):
            listings.add_definition(definition, int(name_starts[owner]))
        most_cited = np.zeros(len(name_starts) - 1, dtype=np.float32)
        np.maximum.at(most_cited, owners, cited)
        prominence = np.log((1 + most_cited) * np.diff(name_starts)).astype(np.float16)[owners]
        outlines["name"], outlines["prominence"] = np.arange(len(owners)), prominence
        order = _distinct(outlines, owners, lengths, cited)
        order = order[needed[order] > 0]
        order = order[np.lexsort((-prominence[order], needed[order]))]
        of_definitions = _definition_keys(folded, name_starts[described])
        listed = listings.arrays(prominence)
        return cls(needed[order], outlines[order], citations, of_definitions, *listed)

    def names(self, letters: str, limit: int, beside: Sequence[str] = ()) -> list[int]:
        """Return the positions of the likeliest names that have these letters and initials.

        The names may have the words `beside` too.
        """
        letters += "".join(word[0] for word in beside if not is_minor(word))
        wanted = np.uint32(_bits(letters + "".join(word[:_SHARED_START] for word in beside)))
        subsets = np.zeros(1, dtype=np.uint32)
        for bit in {_bits(letter) & _LETTERS for letter in letters} - {0}:
            subsets = np.append(subsets, subsets | np.uint32(bit))
        starts = self.needed_initials.searchsorted(subsets)
        ends = self.needed_initials.searchsorted(subsets, "right")
        found = self.outlines[ranges(starts, np.minimum(ends, starts + _MOST_SCANNED))[1]]
        found = found[(found["letters"] & wanted == wanted) & (found["words"] <= len(letters) + 1)]
        bits = np.array(list(map(_bits, letters)), dtype=np.uint32)
        covered = (found["initials"][:, None] & bits > 0).sum(axis=1)
        skipped = (found["initials"] & ~wanted > 0) | (found["words"] > len(letters))
        scores = (
            found["prominence"]
            + _PER_INNER_LETTER * np.minimum(covered, found["words"] + 0.5)
            - _PER_SKIPPED * skipped
            - _OUT_OF_ORDER * (not beside) * (found["first"] != ord(letters[0]) % 256)
        )
        return list(found["name"][np.argsort(-scores, kind="stable")[:limit]].tolist())

    def listings(self, letters: str) -> list[tuple[int, Listing]]:
        """Return a name's position for each of the most prominent concepts that list them."""
        key = np.uint64(word_key(letters))
        start = int(self.listed_keys.searchsorted(key))
        rows = slice(
            start, min(self.listed_keys.searchsorted(key, "right"), start + _MOST_LISTINGS)
        )
        kinds = map(Listing, self.listed_kinds[rows].tolist())
        return list(zip(self.listed_names[rows].tolist(), kinds, strict=True))

    def is_in_definition(self, stem: str, first_name: int) -> bool:
        """Say whether the concept whose names begin at that position has the stem there."""
        key = np.array([first_name], np.uint64) * _MIXER + np.uint64(word_key(stem))
        return bool(places(self.definition_keys, key)[0] >= 0)


FILES = ShortFormIndex.files()


@lru_cache(1 << 16)
def _bits(word: str) -> int:
    """Set a bit for each letter. Digits share the six bits that are left."""
    return sum({1 << (26 + ord(c) % 6 if c.isdigit() else (ord(c) - ord("a")) % 26) for c in word})


def _outline(name: str) -> tuple[int, int, int, int, int]:
    """Return the needed initials, all initials and letters, the first, and the count of words."""
    words = tokens(in_spoken_order(name)) if len(name) <= _LONGEST_NAME else []
    needed = initials = letters = count = last = 0
    for initial, of_word, is_needed in map(_word_outline, words):
        needed, last = needed | last, initial * is_needed
        initials, letters, count = initials | initial, letters | of_word, count + is_needed
    # The last of three words or more may be left out.
    needed |= last if len(words) < 3 or not needed else 0
    if not 0 < count <= LONGEST_SHORT_FORM:
        return 0, 0, 0, 0, 0
    return needed, initials, letters, ord(words[0][0]) % 256, count


@lru_cache(1 << 16)
def _word_outline(word: str) -> tuple[int, int, bool]:
    as_digit = _bits(fold(word)) if len(word) <= 4 else 0
    is_silent = is_minor(word) and word.isalpha() and len(word) > 1
    return 0 if is_silent else _bits(word[0]), _bits(word) | as_digit, not is_minor(word)


def _distinct(
    outlines: NDArray[np.void],
    owners: NDArray[np.int32],
    lengths: NDArray[np.int32],
    citations: NDArray[np.uint32],
) -> NDArray[np.int32]:
    """Keep the shortest of a concept's names that differ only by a plural or an inversion."""
    alike = owners.astype(np.uint64)
    letters = outlines["letters"] | np.uint32(_bits("s"))
    for column in (letters, outlines["initials"], outlines["first"], outlines["words"], citations):
        alike = alike * _MIXER + column
    order = np.lexsort((lengths, alike)).astype(np.int32)
    return order[np.unique(alike[order], return_index=True)[1]]


class _Listings:
    def __init__(self, keys: Keys, key_names: NDArray[np.int32]) -> None:
        self._name_keys, self._key_names = keys, key_names
        self._keys, self._names, self._kinds = array("Q"), array("i"), array("b")

    def add_name(self, name: str, position: int) -> None:
        if " " in name and len(name) <= _LONGEST_NAME:
            found = (_SET_APART if name.isupper() else _CAPITALS).findall(name)
            for short in found:
                kind = Listing.BESIDE_A_WORD if name.count(" ") == 1 else Listing.IN_A_NAME
                self._add(short, position, kind)
            if found and "(" in name:
                self._add_defined(name)

    def add_definition(self, definition: str, position: int) -> None:
        for short in dict.fromkeys(_CAPITALS.findall(definition)):
            self._add(short, position, Listing.IN_THE_DEFINITION)
        if "(" in definition:
            self._add_defined(definition)

    def arrays(
        self, prominence: NDArray[np.float16]
    ) -> tuple[Keys, NDArray[np.int32], NDArray[np.int8]]:
        keys, names, kinds = map(np.asarray, (self._keys, self._names, self._kinds))
        order = np.lexsort((-prominence[names], kinds != Listing.DEFINED, keys))
        return keys[order], names[order], kinds[order]

    def _add_defined(self, text: str) -> None:
        for short, long in defined_in(DocumentText((Block(0, text),))):
            key = np.array([any_order_key(fold(text[slice(*long)]).split())], dtype=np.uint64)
            for position in self._key_names[equal_ranges(self._name_keys, key)[1][:1]].tolist():
                self._add(text[slice(*short)], position, Listing.DEFINED)

    def _add(self, short: str, position: int, kind: Listing) -> None:
        self._keys.append(word_key(letters_of(singular_of(short) or short)))
        self._names.append(position)
        self._kinds.append(kind)


def _definition_keys(folded: Sequence[str], first_names: NDArray[np.int64]) -> Keys:
    keys, sizes = array("Q"), []
    for definition in folded:
        distinct = set(stems(definition))
        keys.extend(map(word_key, distinct))
        sizes.append(len(distinct))
    owners = np.repeat(first_names.astype(np.uint64), np.array(sizes, dtype=np.int64))
    return np.sort(np.asarray(keys) + owners * _MIXER)


_Owned = tuple[Sequence[str], NDArray[np.integer]]


def _with_owners(batches: Iterable[Sequence[str]], owners: NDArray[np.integer]) -> Iterator[_Owned]:
    first = 0
    for batch in batches:
        yield batch, owners[first : (first := first + len(batch))]


def _citations(
    texts: Iterable[_Owned], owners: NDArray[np.int32], keys: Keys, key_names: NDArray[np.int32]
) -> NDArray[np.uint16]:
    """Count, for each name, the other concepts whose folded texts have it."""
    counts = np.zeros(len(owners), dtype=np.int32)
    for batch, citing in texts:
        spans, concepts = _spans(batch, citing)
        is_name = places(keys, spans) >= 0
        spans, concepts = spans[is_name], concepts[is_name]
        _, once = np.unique(spans + concepts.astype(np.uint64) * _MIXER, return_index=True)
        which, rows = equal_ranges(keys, spans[once])
        cited = key_names[rows]
        np.add.at(counts, cited[owners[cited] != concepts[once][which]], 1)
    return np.minimum(counts, np.iinfo(np.uint16).max).astype(np.uint16)


def _spans(texts: Sequence[str], owners: NDArray[np.integer]) -> tuple[Keys, NDArray[np.integer]]:
    """Return the `any_order_key` of each run of words that is less than its text, and its owner."""
    split = [text.split() for text in texts]
    sizes = np.fromiter(map(len, split), np.int64, len(split))
    words = np.fromiter(map(word_key, chain.from_iterable(split)), np.uint64)
    totals, text = np.append(np.uint64(0), np.cumsum(words)), np.repeat(range(len(split)), sizes)
    keys, of_texts = [words[:0]], [text[:0]]
    for length in range(1, min(_LONGEST_CITED, len(words)) + 1):
        first, last = text[: len(text) - length + 1], text[length - 1 :]
        kept = (first == last) & (sizes[first] > length)
        keys.append((totals[length:] - totals[:-length])[kept])
        of_texts.append(first[kept])
    return np.concatenate(keys), owners[np.concatenate(of_texts).astype(np.int64)]
