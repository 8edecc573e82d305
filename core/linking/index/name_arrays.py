"""Turns a stream of concepts into the arrays of a name index, without holding the concepts."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.linking.index.id_table import IdTable
from core.linking.index.name_keys import name_keys, word_key
from core.text.words import fold
from core.vocabulary.concepts import Concept, Scope

ARRAYS = (
    "text",
    "text_ends",
    "name_starts",
    "parents",
    "parent_starts",
    "children",
    "keys",
    "key_names",
    "words",
    "word_counts",
    "loose_owners",
    "loose_scopes",
)
SCOPES = tuple(Scope)


def write_name_arrays(concepts: Iterable[Concept], folder: Path) -> None:
    names, hierarchy = _Names(), _Hierarchy()
    for concept in concepts:
        if concept.name:
            names.add(concept)
            hierarchy.add(concept)
    IdTable.write(hierarchy.positions, hierarchy.alternates(), folder)
    for arrays in (hierarchy.arrays(), names.arrays()):
        for name, content in arrays:
            np.save(folder / f"{name}.npy", content)


class _Names:
    """Collects the names. Related, broad and narrow synonyms are written after all exact ones."""

    def __init__(self) -> None:
        self._text = bytearray()
        self._ends, self._starts = array("q", [0]), array("q", [0])
        self._keys, self._key_names = array("Q"), array("i")
        self._words: Counter[str] = Counter()
        self._uncounted: list[str] = []
        self._loose: list[str] = []
        self._loose_owners, self._loose_scopes = array("i"), array("b")

    def add(self, concept: Concept) -> None:
        for name in concept.names:
            folded = fold(name)
            for key in name_keys(folded):
                self._keys.append(key)
                self._key_names.append(len(self._ends) - 1)
            self._write(name, folded)
            self._uncounted += folded.split()
        loose = {atom.name: atom.scope for atom in concept.atoms if atom.scope is not Scope.EXACT}
        for name in sorted(loose.keys() - concept.names) if loose else ():
            self._loose.append(name)
            self._loose_owners.append(len(self._starts) - 1)
            self._loose_scopes.append(SCOPES.index(loose[name]))
        self._starts.append(len(self._ends) - 1)
        # A call to the counter costs more than the few words of one concept.
        if len(self._uncounted) > 10_000:
            self._count_words()

    def arrays(self) -> Iterator[tuple[str, NDArray[Any]]]:
        for name in self._loose:
            self._write(name, fold(name))
        yield "loose_owners", np.asarray(self._loose_owners)
        yield "loose_scopes", np.asarray(self._loose_scopes)
        yield "text", np.frombuffer(self._text, dtype=np.uint8)
        yield "text_ends", np.asarray(self._ends)
        yield "name_starts", np.asarray(self._starts)
        order = np.argsort(self._keys, kind="stable")
        yield "keys", np.asarray(self._keys)[order]
        yield "key_names", np.asarray(self._key_names)[order]
        self._count_words()
        words = np.fromiter(map(word_key, self._words), dtype=np.uint64)
        order = np.argsort(words)
        yield "words", words[order]
        yield "word_counts", np.fromiter(self._words.values(), dtype=np.int32)[order]

    def _write(self, name: str, folded: str) -> None:
        self._text += f"{_blanked(name)}\t{_blanked(folded)}\t".encode()
        self._ends.append(len(self._text))

    def _count_words(self) -> None:
        self._words.update(self._uncounted)
        self._uncounted.clear()


class _Hierarchy:
    """Collects ids and parents. A parent may follow its child, so positions are found last."""

    def __init__(self) -> None:
        self.positions: dict[str, int] = {}
        self._claimed: dict[str, int] = {}
        self._parents: list[str] = []
        self._ends = array("q", [0])

    def add(self, concept: Concept) -> None:
        position = self.positions[concept.id] = len(self.positions)
        for alternate in concept.alt_ids:
            self._claimed.setdefault(alternate, position)
        self._parents += concept.parents
        self._ends.append(len(self._parents))

    def alternates(self) -> dict[str, int]:
        return {
            alias: owner for alias, owner in self._claimed.items() if alias not in self.positions
        }

    def arrays(self) -> Iterator[tuple[str, NDArray[Any]]]:
        position, claimed = self.positions.get, self._claimed.get
        parents = np.fromiter(
            (position(parent, claimed(parent, -1)) for parent in self._parents), np.int32
        )
        known = parents >= 0
        yield "parents", parents[known]
        yield "parent_starts", np.append(0, np.cumsum(known))[np.asarray(self._ends)]
        yield "children", np.bincount(parents[known], minlength=len(self.positions))


def _blanked(text: str) -> str:
    return text.replace("\t", " ")
