"""What the rest of a document says about a candidate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from core.linking.candidates import AliasKind, Query
from core.linking.evidence import Evidence
from core.linking.lookup import Lookup
from core.linking.relatives import MOST_RANKED, Relative, RelativeIndex
from core.text.abbreviations import long_form_ending
from core.vocabulary.identifiers import Link

_FROM_AN_ALIAS = 3
_SURE = 0.85
_NO_ALIASES = (0.0,) * len(AliasKind)


class QueryFeatures(NamedTuple):
    expanded: float
    spells_expansion: float
    is_part: float
    occurrences: float
    written_digits: float
    """With several, a short form is a code, which means one thing everywhere."""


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
    """Of the words that the candidate's name adds, the share that the document has elsewhere."""


@dataclass(slots=True)
class FeaturizedQuery:
    """A query's candidates, with all their features."""

    query: Query
    evidence: list[Evidence] = field(default_factory=list)
    in_context: list[tuple[float, ...]] = field(default_factory=list)
    """For each candidate, in the order of `ContextFeatures`."""
    aliases: dict[tuple[AliasKind, Link], tuple[str, Evidence]] = field(default_factory=dict)
    relatives: dict[Link, Query] = field(default_factory=dict)

    @property
    def features(self) -> tuple[float, ...]:
        query = self.query
        expanded = query.expanded != query.text
        spells = expanded and long_form_ending(query.text, query.expanded) is not None
        digits = sum(map(str.isdigit, query.text))
        features = QueryFeatures(expanded, spells, not query.mentions, len(query.mentions), digits)
        return *query.lookup.features, *features


class DocumentContext:
    """Adds the candidates and features that come from a query's aliases and other mentions."""

    def __init__(
        self, look_up: Callable[[str], Lookup], mentions: Sequence[Query], words: set[str]
    ) -> None:
        self._look_up, self._words = look_up, words
        relatives = [
            Relative(
                query,
                best.link,
                min(best.sureness, 1.0),
                query.lookup.folded,
                query.lookup.distinct_words,
                best.indexed.entry.parents if best.indexed else (),
                position,
            )
            for position, query in enumerate(mentions)
            if (best := query.lookup.best).link
        ]
        self._relatives, self._of_mentions = relatives, RelativeIndex(relatives)

    @cached_property
    def _of_parts(self) -> RelativeIndex:
        return RelativeIndex(relative for relative in self._relatives if relative.sureness == 1)

    def featurize(self, query: Query) -> FeaturizedQuery:
        lookup, featurized = query.lookup, FeaturizedQuery(query)
        for kind, text in query.aliases:
            candidates = self._look_up(text).candidates.values()
            for evidence in sorted(candidates, key=lambda e: -e.sureness)[:_FROM_AN_ALIAS]:
                earlier = featurized.aliases.get((kind, evidence.link))
                if evidence.sureness and (not earlier or earlier[1].sureness < evidence.sureness):
                    featurized.aliases[kind, evidence.link] = text, evidence
        relatives = self._of_mentions if query.mentions else self._of_parts
        running = [
            link
            for link, evidence in lookup.candidates.items()
            if link in relatives.with_link or lookup.is_in_the_running(evidence)
        ]
        links = dict.fromkeys([*running, *(link for _, link in featurized.aliases)])
        if query.mentions:
            links.update(dict.fromkeys(_suggested(lookup, relatives)))
        featurized.evidence = [lookup.evidence(link) for link in links]
        for evidence in featurized.evidence:
            link, added = evidence.link, evidence.added
            parents = evidence.indexed.entry.parents if evidence.indexed else ()
            featurized.in_context.append(
                (
                    *(_by_alias(featurized, link) if featurized.aliases else _NO_ALIASES),
                    *_by_relative(featurized, link, relatives),
                    _narrower(lookup, link, relatives),
                    _has_broader(lookup, parents, relatives),
                    len(self._words.intersection(added)) / len(added) if added else 1,
                )
            )
        return featurized


def _suggested(lookup: Lookup, relatives: RelativeIndex) -> list[Link]:
    """Return the links of the closest relatives that are worth ranking."""
    is_open = not lookup.is_settled or lookup.features.short_form
    return [
        relative.link
        for overlap, relative in relatives.all.closest(lookup, MOST_RANKED)
        if overlap == 1 or (is_open and (overlap or relative.sureness >= _SURE))
    ]


def _by_relative(
    featurized: FeaturizedQuery, link: Link, relatives: RelativeIndex
) -> Sequence[float]:
    """Return the features of the closest relative with this link, and record that relative."""
    lookup, group = featurized.query.lookup, relatives.with_link.get(link)
    if not group or not (closest := group.closest(lookup, 1)):
        return 0, 0, 0
    ((overlap, relative),) = closest
    featurized.relatives[link] = relative.query
    return relative.sureness, overlap, group.occurrences(lookup)


def _narrower(lookup: Lookup, link: Link, relatives: RelativeIndex) -> float:
    group = relatives.with_parent.get(link[0]) if len(link) == 1 else None
    closest = group.closest(lookup, 1) if group else []
    return closest[0][1].sureness if closest else 0


def _has_broader(lookup: Lookup, parents: Sequence[str], relatives: RelativeIndex) -> bool:
    return any(
        relative.sureness >= _SURE
        for parent in parents
        for link in relatives.links_from.get(parent, ())
        for _, relative in relatives.with_link[link].closest(lookup, 1)
    )


def _by_alias(featurized: FeaturizedQuery, link: Link) -> Sequence[float]:
    matches = (featurized.aliases.get((kind, link)) for kind in AliasKind)
    return [match[1].sureness if match else 0.0 for match in matches]
