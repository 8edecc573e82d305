"""The vocabulary's names within a text, which show whether an answer leaves a concept out."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from core.coding.left_over import ASIDE
from core.linking.index.name_index import NameIndex
from core.linking.index.name_keys import word_key
from core.text.english import commonness
from core.text.words import WORD, fold
from core.vocabulary.identifiers import Link, distinct

_MOST_WORDS_OF_A_NAME = 6
_SHORTEST_WORD = 4
_FUNCTION_WORD = 5.5
_KEYS = 1 << 64


def concepts_named(text: str, indexes: Sequence[NameIndex]) -> Link:
    """Take the longest names that don't overlap, and leave out any concept above another."""
    text = ASIDE.sub(" ", text)
    words = fold(text).split()
    totals = list(accumulate(map(word_key, words), initial=0))
    spans = [
        range(start, start + length)
        for length in range(min(len(words), _MOST_WORDS_OF_A_NAME), 0, -1)
        for start in range(len(words) - length + 1)
    ]
    keys = np.array([(totals[s.stop] - totals[s.start]) % _KEYS for s in spans], np.uint64)
    named: dict[int, tuple[str, NameIndex]] = {}
    taken: set[int] = set()
    for index in indexes:
        for at in np.flatnonzero(index.has_keys(keys)):
            span, key = spans[at], int(keys[at])
            # "Syndrome" may be a name, but it mostly ends another.
            if not taken.isdisjoint(span) or (len(span) == 1 and index.is_common_word(key)):
                continue
            if meant := [c for c, name in index.with_keys([key]) if _is_meant(name, text)]:
                taken.update(span)
                named[span.start] = meant[0], index
    above = {a for c, index in named.values() for a in index.ancestors(c) if a != c}
    return distinct(concept for _, (concept, _) in sorted(named.items()) if concept not in above)


def _is_meant(name: str, text: str) -> bool:
    """Take a short form only in its capitals, since an everyday word may have its letters."""
    if len(name) >= _SHORTEST_WORD and not name.isupper():
        return True
    is_written_so = set(WORD.findall(name)) <= set(WORD.findall(text))
    return name.isupper() and is_written_so and commonness(name) < _FUNCTION_WORD
