"""A release's hierarchy and semantic types, from which branches are listed and chosen."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from core.errors import CuralinkError
from core.vocabulary.branches import Branch, BranchChoice, Selection, describe_root
from core.vocabulary.concepts import Concept, same_type
from core.vocabulary.identifiers import canonical_id, pasted_id

MOST_LISTED = 150
_MOST_IN_AN_ERROR = 12


@dataclass(frozen=True, slots=True)
class SizedBranch:
    branch: Branch
    name: str
    """Empty for a semantic type."""
    concepts: int

    @property
    def description(self) -> str:
        return describe_root(self.branch.key, self.name)


class Outline:
    """Concepts are numbered in their order. After them come the parents that the release lacks."""

    def __init__(
        self,
        concepts: Iterable[tuple[str, str, Sequence[str] | None]],
        alternates: Iterable[tuple[str, str]],
        parents: Iterable[tuple[str, str]],
        synonym_counts: Iterable[tuple[str, int]] = (),
    ) -> None:
        """Take each concept's id, name and semantic types. Each pair begins with a concept's id."""
        # Here, so that every command starts without SciPy.
        from scipy.sparse import csr_array

        self._positions: dict[str, int] = {}
        self._names: list[str] = []
        self._of_semantic_type: dict[str, list[int]] = defaultdict(list)
        for position, (concept, name, semantic_types) in enumerate(concepts):
            self._positions[concept] = position
            self._names.append(name)
            for kind in (semantic_types or ()) if name else ():
                self._of_semantic_type[kind].append(position)
        self._concept_count = len(self._names)
        self._owners: dict[str, int] = {}
        for concept, alternate in alternates:
            if self._names[position := self._positions[concept]]:
                self._owners[alternate] = min(position, self._owners.get(alternate, position))
        above, below = array("i"), array("i")
        for concept, parent in parents:
            if (found := self._find(parent)) is None:
                found = self._positions[parent] = len(self._names)
                self._names.append("")
            above.append(found)
            below.append(self._positions[concept])
        size = len(self._names)
        self._ids = list(self._positions)
        self._children = csr_array((np.ones(len(above)), (above, below)), shape=(size, size))
        self._is_named = np.fromiter(map(bool, self._names), bool, size)
        self._name_counts = self._is_named.astype(np.int64)
        for concept, count in synonym_counts:
            self._name_counts[self._positions[concept]] *= 1 + count

    @classmethod
    def of(cls, concepts: Sequence[Concept]) -> "Outline":
        return cls(
            ((concept.id, concept.name, concept.semantic_types) for concept in concepts),
            ((concept.id, alternate) for concept in concepts for alternate in concept.alt_ids),
            ((concept.id, parent) for concept in concepts for parent in concept.parents),
            ((concept.id, len(concept.synonyms)) for concept in concepts if concept.synonyms),
        )

    def members(self, selection: Selection) -> set[str]:
        """Return the ids of the selection's named concepts."""
        return set(compress(self._ids, self._holds(selection).tolist()))

    def choose(self, branches: Sequence[Branch], types: Sequence[str]) -> BranchChoice:
        """Give each type its own branches, and those that name no type. With none, it gets all."""
        checked = self._checked(branches)
        types_of: dict[Selection, list[str]] = {}
        for name in types or [""]:
            own = [b for b in checked if not b.type or same_type(b.type, name)]
            types_of.setdefault(self._selection(own), []).append(name)
        if len(types_of) == 1:
            return BranchChoice(next(iter(types_of)))
        is_whole = any(selection.is_whole for selection in types_of)
        by_type = (replace(selection, types=tuple(own)) for selection, own in types_of.items())
        return BranchChoice(self._selection([] if is_whole else checked), tuple(by_type))

    def overview(self) -> list[SizedBranch]:
        """List what there is to choose from: the semantic types, and then the top branches."""
        return [*self.semantic_types(), *self.top_branches()]

    def top_branches(self) -> list[SizedBranch]:
        """List the largest branches at the top. A single root gives way to its children."""
        tops, passed = self._roots(), set()
        while len(tops) == 1 and tops[0] not in passed:
            passed.add(tops[0])
            tops = self._named_children(tops[0]) or tops
        return self._sized(tops)

    def branches_under(self, key: str) -> list[SizedBranch]:
        (branch,) = self._checked([Branch(key)])
        if branch.is_whole:
            return self.top_branches()
        if branch.is_semantic_type:
            of_type = set(self._of_semantic_type[branch.key])
            return self._sized([root for root in self._roots() if root in of_type])
        return self._sized(self._named_children(self._positions[branch.key]))

    def semantic_types(self) -> list[SizedBranch]:
        """List the semantic types, the largest first."""
        sized = [
            SizedBranch(Branch(kind, is_semantic_type=True), "", len(positions))
            for kind, positions in sorted(self._of_semantic_type.items())
        ]
        return sorted(sized, key=lambda kind: -kind.concepts)[:MOST_LISTED]

    def _find(self, concept: str) -> int | None:
        position = self._positions.get(concept)
        if position is not None and self._names[position]:
            return position
        return self._owners.get(concept, position)

    def _checked(self, branches: Sequence[Branch]) -> list[Branch]:
        """Spell each branch as the release does. Refuse all those that would select nothing."""
        found = {branch: self._spelled(branch) for branch in branches}
        if unknown := [branch for branch, spelled in found.items() if spelled is None]:
            raise CuralinkError(self._refusal(unknown))
        return [branch for branch in found.values() if branch]

    def _spelled(self, branch: Branch) -> Branch | None:
        if branch.is_whole:
            return branch
        if not branch.is_semantic_type and (root := self._root(branch.key)) is not None:
            return replace(branch, key=self._ids[root]) if self._size(root) else None
        wanted = branch.key.casefold()
        # MeSH's categories are semantic types such as "Diseases [C]", and go by their letter too.
        for kind in sorted(self._of_semantic_type, key=lambda kind: kind != branch.key):
            if kind.casefold() == wanted or kind.casefold().endswith(f" [{wanted}]"):
                return Branch(kind, branch.type, is_semantic_type=True)
        return None

    def _root(self, key: str) -> int | None:
        """Find an id, also as `HP_0000118`, a concept's address, or a tree number such as F03."""
        spellings = (key, pasted_id(key), key.replace("_", ":", 1), f"MESH:{key}")
        found = (self._find(canonical_id(spelling)) for spelling in spellings)
        return next((position for position in found if position is not None), None)

    def _refusal(self, unknown: Sequence[Branch]) -> str:
        problems = dict.fromkeys(
            f"no semantic type {branch.key!r}"
            if branch.is_semantic_type
            else f"no concept {branch.key}"
            if self._root(branch.key) is None
            else f"{branch.key} only as an obsolete or nameless id"
            for branch in unknown
        )
        sentences = [f"The vocabulary has {', and '.join(problems)}."]
        if not all(branch.is_semantic_type for branch in unknown):
            sentences.append(_offer("top branches", self.top_branches()))
        if self._of_semantic_type or any(branch.is_semantic_type for branch in unknown):
            sentences.append(_offer("semantic types", self.semantic_types()))
        return " ".join(sentences)

    def _selection(self, branches: Sequence[Branch]) -> Selection:
        if not branches or any(branch.is_whole for branch in branches):
            return Selection(self._concept_count, int(self._name_counts.sum()))
        ids = sorted({branch.key for branch in branches if not branch.is_semantic_type})
        roots = tuple((root, self._names[self._positions[root]]) for root in ids)
        kinds = tuple(sorted({branch.key for branch in branches if branch.is_semantic_type}))
        holds = self._holds(Selection(0, 0, roots, kinds))
        return Selection(int(holds.sum()), int(self._name_counts[holds].sum()), roots, kinds)

    def _holds(self, selection: Selection) -> NDArray[np.bool_]:
        if selection.is_whole:
            return self._is_named
        holds = self._nearest_above([self._positions[root] for root, _ in selection.roots]) >= 0
        for kind in selection.semantic_types:
            holds[self._of_semantic_type[kind]] = True
        holds &= self._is_named
        return holds

    def _nearest_above(self, roots: Sequence[int]) -> NDArray[np.int32]:
        """Give each concept the nearest of the roots that it descends from, or a number below 0."""
        from scipy.sparse.csgraph import dijkstra

        if not roots:
            return np.full(len(self._ids), -1, np.int32)
        paths = dijkstra(self._children, indices=roots, min_only=True, return_predecessors=True)
        sources: NDArray[np.int32] = paths[2]
        return sources

    def _size(self, root: int) -> int:
        from scipy.sparse.csgraph import breadth_first_order

        below = breadth_first_order(self._children, root, return_predecessors=False)
        return int(self._is_named[below].sum())

    def _roots(self) -> list[int]:
        """Find the named concepts with children and with no name above. A cycle counts once."""
        from scipy.sparse.csgraph import connected_components

        above, below = self._children.nonzero()
        if not len(above):
            return []
        _, cycle = connected_components(self._children, connection="strong")
        over_nameless = np.unique(above[self._is_named[above] & ~self._is_named[below]])
        counts = self._is_named | (self._nearest_above(over_nameless.tolist()) >= 0)
        entered = cycle[below[counts[above] & (cycle[above] != cycle[below])]]
        parents = np.unique(above[self._is_named[above] & (above != below)])
        tops = parents[~np.isin(cycle[parents], entered)]
        roots: list[int] = np.sort(tops[np.unique(cycle[tops], return_index=True)[1]]).tolist()
        return roots

    def _named_children(self, parent: int) -> list[int]:
        """List the children. One without a name gives way to its own."""
        starts, children = self._children.indptr, self._children.indices
        seen, waiting, named = {parent}, [parent], list[int]()
        while waiting:
            node = waiting.pop()
            for child in children[starts[node] : starts[node + 1]].tolist():
                if child not in seen:
                    seen.add(child)
                    (named if self._names[child] else waiting).append(child)
        return named

    def _sized(self, roots: list[int]) -> list[SizedBranch]:
        if len(roots) > MOST_LISTED:
            # A UMLS has too many roots to walk each, so one walk shares the concepts among them.
            nearest = self._nearest_above(roots)
            shares = np.bincount(nearest[nearest >= 0], minlength=len(self._ids))
            roots = sorted(roots, key=lambda root: -shares[root])[:MOST_LISTED]
        sized = [SizedBranch(Branch(self._ids[r]), self._names[r], self._size(r)) for r in roots]
        return sorted(sized, key=lambda top: (-top.concepts, top.branch.key))


def _offer(what: str, branches: Sequence[SizedBranch]) -> str:
    if not branches:
        return f"It has no {what}."
    listed = (f"{top.description}: {top.concepts:,}" for top in branches[:_MOST_IN_AN_ERROR])
    more = "; …" * (len(branches) > _MOST_IN_AN_ERROR)
    return f"Its {what}, with their concepts, are {'; '.join(listed)}{more}."
