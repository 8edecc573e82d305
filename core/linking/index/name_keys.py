"""Numbers that are equal for names that differ only in spelling, word order or spacing."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

_MODULUS = 1 << 64
_MANY = 2000
_FIRST_BITS = 18


@lru_cache(maxsize=1 << 17)
def word_key(word: str) -> int:
    return _hash(word)


def any_order_key(words: Iterable[str]) -> int:
    """Sum the words' keys, so that any span of a text has its key from two running totals."""
    return sum(map(word_key, words)) % _MODULUS


def name_keys(folded: str) -> set[int]:
    words = folded.split()
    # Whole names hardly repeat, and would push the words out of the cache.
    return {any_order_key(words), _hash("".join(words))}


def rows_with(ordered: memoryview, key: int) -> slice:
    """Return where an ordered array has one key. A call of numpy costs ten times as much."""
    start = bisect_left(ordered, key)
    if start == len(ordered) or ordered[start] != key:
        return slice(0, 0)
    return slice(start, bisect_right(ordered, key, start))


def places(ordered: Keys, keys: Keys) -> NDArray[np.intp]:
    """Return each key's position in the ordered array, or -1 if it isn't there."""
    if not len(ordered):
        return np.full(len(keys), -1)
    if len(ordered) >= 10 * _MANY and len(keys) >= _MANY:
        # Keys in order are found several times faster, since they read the same memory.
        order, found = np.argsort(keys), np.empty(len(keys), np.intp)
        found[order] = _searched(ordered, keys[order])
        return found
    if len(keys) >= 10 * _MANY:
        # Few of so many keys are there, and their first bits rule most out.
        is_used = np.zeros(1 << _FIRST_BITS, dtype=bool)
        is_used[ordered >> np.uint64(64 - _FIRST_BITS)] = True
        rows = np.flatnonzero(is_used.take((keys >> np.uint64(64 - _FIRST_BITS)).view(np.int64)))
        found = np.full(len(keys), -1)
        found[rows] = _searched(ordered, keys[rows])
        return found
    return _searched(ordered, keys)


def _searched(ordered: Keys, keys: Keys) -> NDArray[np.intp]:
    found = ordered.searchsorted(keys)
    return np.where(ordered.take(found, mode="clip") == keys, found, -1)


def equal_ranges(
    ordered: NDArray[np.integer], keys: NDArray[np.integer]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Pair each key's position with every position in the ordered array that has that key."""
    starts = ordered.searchsorted(keys)
    return ranges(starts, ordered.searchsorted(keys, "right"))


def ranges(
    starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """List the numbers in all the ranges, after the position of the range that each is from."""
    sizes = ends - starts
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (starts - np.cumsum(sizes) + sizes)[which]


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())
