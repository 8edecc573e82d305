"""Texts as a sparse table of their words."""

from array import array
from collections.abc import Iterable

import numpy as np
import scipy  # It loads scipy.sparse at the first use, which many commands never reach.


def word_counts(texts: Iterable[Iterable[str]]) -> tuple[list[str], "scipy.sparse.csr_array"]:
    """Return the distinct words, and their counts as a table of text by word."""
    words, counts = word_lists(texts)
    counts.sum_duplicates()
    return words, counts


def word_lists(texts: Iterable[Iterable[str]]) -> tuple[list[str], "scipy.sparse.csr_array"]:
    """Return the same table with an entry for each word as it stands, repeats too."""
    columns: dict[str, int] = {}
    indices, ends = array("i"), array("i", [0])
    for words in texts:
        indices.extend([columns.setdefault(word, len(columns)) for word in words])
        ends.append(len(indices))
    counts = scipy.sparse.csr_array(
        (np.ones(len(indices), dtype=np.float32), np.array(indices), np.array(ends)),
        shape=(len(ends) - 1, len(columns)),
    )
    return list(columns), counts
