"""What the rest of a document says about a candidate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from core.identifiers import Link
from core.linking.candidates import Alias, Query
from core.linking.lookup import Evidence, Lookup
from core.text.abbreviations import long_form_ending

_RELATIVES = 4
_FROM_AN_ALIAS = 3
_SURE = 0.85
_NO_ALIASES = (0.0,) * len(Alias)


class QueryFeatures(NamedTuple):
    expanded: float
    spells_expansion: float
    is_part: float
    occurrences: float


class ContextFeatures(NamedTuple):
    as_written: float
    spelled: float
    apposed: float
    formula: float
    relative_sureness: float
    relative_overlap: float
    relative_occurrences: float
    narrower_in_document: float
    broader_in_document: float
    added_in_document: float
    """Of the words that its name adds, the share that the document has elsewhere."""


@dataclass(frozen=True, slots=True)
class Relative:
    """Another mention of the document, with its first guess."""

    query: Query
    link: Link
    sureness: float
    words: set[str]
    parents: Sequence[str]


@dataclass(slots=True)
class Described:
    """A query's candidates, with all their features."""

    query: Query
    evidence: list[Evidence] = field(default_factory=list)
    in_context: list[tuple[float, ...]] = field(default_factory=list)
    """For each candidate, in the order of `ContextFeatures`."""
    aliases: dict[tuple[Alias, Link], tuple[str, Evidence]] = field(default_factory=dict)
    relatives: dict[Link, Query] = field(default_factory=dict)

    @property
    def features(self) -> tuple[float, ...]:
        query = self.query
        expanded = query.expanded != query.text
        spells = expanded and long_form_ending(query.text, query.expanded) is not None
        own = QueryFeatures(expanded, spells, not query.mentions, len(query.mentions))
        return *query.lookup.features, *own


class Context:
    """Made with no mentions and no words, it has only a query's aliases to go by."""

    def __init__(
        self, look_up: Callable[[str], Lookup], mentions: Sequence[Query], words: set[str]
    ) -> None:
        self._look_up, self._words = look_up, words
        self._relatives = [
            Relative(
                each,
                best.link,
                min(best.sureness, 1.0),
                set(each.lookup.words),
                best.known.entry.parents if best.known else (),
            )
            for each in mentions
            if (best := each.lookup.best).link
        ]

    def describe(self, query: Query) -> Described:
        lookup, described = query.lookup, Described(query)
        for kind, text in query.aliases:
            ranked = sorted(self._look_up(text).candidates.values(), key=lambda e: -e.sureness)
            for each in ranked[:_FROM_AN_ALIAS]:
                earlier = described.aliases.get((kind, each.link))
                if each.sureness and (not earlier or earlier[1].sureness < each.sureness):
                    described.aliases[kind, each.link] = text, each
        links = dict.fromkeys([*lookup.candidates, *(link for _, link in described.aliases)])
        same, narrower = self._relate(described, links)
        wider = {link[0] for link, (sureness, _, _) in same.items() if link and sureness >= _SURE}
        described.evidence = [lookup.evidence(link) for link in links]
        for each in described.evidence:
            link, added = each.link, each.added
            described.in_context.append(
                (
                    *(_by_alias(described, link) if described.aliases else _NO_ALIASES),
                    *same.get(link, (0, 0, 0)),
                    narrower.get(link, 0),
                    not wider.isdisjoint(each.known.entry.parents) if each.known else 0,
                    len(self._words.intersection(added)) / len(added) if added else 1,
                )
            )
        return described

    def _relate(
        self, described: Described, links: dict[Link, None]
    ) -> tuple[dict[Link, tuple[float, float, int]], dict[Link, float]]:
        """Adds the best relatives' links. Gives what the relatives say of each, and of parents."""
        query, lookup = described.query, described.query.lookup
        own = set(lookup.words)
        others = [
            (len(own & each.words) / max(len(own), 1), each)
            for each in self._relatives
            if each.query.lookup.folded != lookup.folded and (query.mentions or each.sureness == 1)
        ]
        others.sort(key=lambda pair: -pair[0] - pair[1].sureness)
        is_open = query.mentions and (not lookup.is_settled or lookup.features.short_form)
        same: dict[Link, tuple[float, float, int]] = {}
        narrower: dict[Link, float] = {}
        for rank, (overlap, each) in enumerate(others):
            is_worth_adding = overlap == 1 or (is_open and (overlap or each.sureness >= _SURE))
            if query.mentions and is_worth_adding and rank < _RELATIVES:
                links[each.link] = None
            described.relatives.setdefault(each.link, each.query)
            sureness, shared, count = same.get(each.link, (each.sureness, overlap, 0))
            same[each.link] = sureness, shared, count + len(each.query.mentions)
            for parent in each.parents:
                narrower.setdefault((parent,), each.sureness)
        return same, narrower


def _by_alias(described: Described, link: Link) -> Sequence[float]:
    found = (described.aliases.get((kind, link)) for kind in Alias)
    return [each[1].sureness if each else 0.0 for each in found]
