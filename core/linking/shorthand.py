"""Revises the ranker's answers where a string is, or has, a short form that nothing defines.

The ranker knows a short form only by its spelling, which says little. So its probability stays
where a label, the document or a name speaks for it, and the rest goes to the expansions.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial

from core.linking.candidate_index import CandidateIndex
from core.linking.candidates import Query
from core.linking.composites import RankedLinks
from core.linking.context import FeaturizedQuery
from core.linking.evidence import Evidence, Exactness
from core.linking.expansions import Expander, Expansion, ShortForm
from core.linking.featurizer import CandidateFeaturizer, FeaturizedDocument, LoneString
from core.linking.gist import gist
from core.linking.lookup import folded
from core.linking.open_short_forms import open_short_forms, trusted_links
from core.linking.word_match import NO_MATCH, WordMatch
from core.text.english import EVERYDAY, commonness
from core.text.initials import in_spoken_order
from core.text.qualifiers import is_placeholder
from core.text.short_forms import is_abbreviated, is_one_short_form
from core.text.splitting import is_coordinated
from core.vocabulary.identifiers import Link

_LEAST_REWRITTEN = 0.15
_MOST_REWRITTEN = 5
_LEAST_SURE_RELATIVE = 0.85
_EXPLAINED = 0.6
_TOO_COMMON_FOR_A_SYMBOL = 4.6
_DOUBTED = 0.45
"""The most that a guess keeps, so that it is never taken for likely."""
_NO_CONCEPT = 0.9
_IN_PROSE = 0.6
_ALL_WORDS = WordMatch(0, 0, 1, 1, 0, 0)

Rank = Callable[[Sequence[FeaturizedDocument]], dict[Query, RankedLinks]]


@dataclass(slots=True)
class _Revision:
    """The shares of a query's probability. What they leave over stays with the ranker's guesses."""

    links: RankedLinks = field(default_factory=list)
    rewritten: list[tuple[float, LoneString]] = field(default_factory=list)
    """Strings with the short form written out, which are yet to be linked."""
    trusted: Set[Link] = frozenset()

    @property
    def left_over(self) -> float:
        return max(1 - sum(share for share, _ in (*self.links, *self.rewritten)), 0)

    def in_prose(self, ranked: RankedLinks) -> "_Revision":
        """Give way to the ranker, since authors coin short forms that no table has."""
        return _Revision(
            [(_IN_PROSE * share, evidence) for share, evidence in self.links],
            [(_IN_PROSE * share, string) for share, string in self.rewritten],
            {evidence.link for _, evidence in ranked if evidence.link},
        )


class Shorthand:
    def __init__(self, featurizer: CandidateFeaturizer) -> None:
        self._featurizer = featurizer
        self._expanders: dict[str, Expander] = {}

    def revise(
        self, batch: Sequence[FeaturizedDocument], ranked: dict[Query, RankedLinks], rank: Rank
    ) -> None:
        revisions = {
            featurized.query: revision
            for document in batch
            for featurized, revision in self._revisions(document, ranked)
        }
        if not revisions:
            return
        strings = list({s: None for revision in revisions.values() for _, s in revision.rewritten})
        alone = self._featurizer.alone(strings)
        of_rewritten = dict(zip(strings, rank(alone).values(), strict=True))
        for query, revision in revisions.items():
            ranked[query] = _mixed(ranked[query], revision, of_rewritten)

    def _revisions(
        self, document: FeaturizedDocument, ranked: dict[Query, RankedLinks]
    ) -> Iterator[tuple[FeaturizedQuery, _Revision]]:
        wholes, is_cell = document.queries.wholes, document.queries.is_one_string
        # Expanding is slow, so the parts that borrow words from others are left as they are.
        conjuncts = {
            part
            for query in wholes
            for reading, parts in query.splits
            if reading.coordinated
            for part, fragments in zip(parts, reading.parts, strict=True)
            if len(fragments) == 1
        }
        nearby = {
            concept
            for query in wholes
            if not is_cell
            and query.lookup.best.sureness >= _LEAST_SURE_RELATIVE
            and not is_one_short_form(query.gist)
            for concept in query.lookup.best.link
        }
        for featurized in document.featurized:
            query = featurized.query
            if (query.mentions or query in conjuncts) and not query.lookup.features.string_weight:
                revision = _without_concept(document, query, ranked[query])
                if not revision and (is_cell or _is_open_in_prose(query, ranked[query])):
                    revision = self._expanded(featurized, ranked[query], document, nearby)
                if revision:
                    yield featurized, revision

    def _expanded(
        self,
        featurized: FeaturizedQuery,
        ranked: RankedLinks,
        document: FeaturizedDocument,
        nearby: Set[str],
    ) -> _Revision | None:
        query, left_out = featurized.query, document.left_out
        index, is_cell = self._featurizer.index_for(query.type), document.queries.is_one_string
        words = open_short_forms(query, ranked, index)
        if not words:
            return None
        trusted = {w: trusted_links(featurized, ranked, w) for w in words}
        unexplained = [w for w in words if _share_of(trusted[w], ranked) < _EXPLAINED]
        if not unexplained:
            return None
        if query.is_a_list:
            # Its parts are expanded.
            return _Revision(trusted=trusted[unexplained[0]]) if is_cell else None
        if query.type not in self._expanders:
            self._expanders[query.type] = Expander(index)
        expand = partial(self._expanders[query.type].expand, nearby=nearby, string=query.expanded)
        is_whole = words == [query.gist]
        guesses = ranked if is_whole and is_cell else ()
        by_word = {word: expand(ShortForm(word, left_out, ranked=guesses)) for word in unexplained}
        short = max(by_word, key=lambda word: by_word[word][:1])
        revision = _Revision(trusted=trusted[short])
        if not is_whole:
            completed = expand(ShortForm(short, left_out, _replaced(query.gist, short, "")))
            revision.links += [(c.probability, _evidence(c, index)) for c in completed]
        rest = revision.left_over
        for expansion in by_word[short]:
            share, name = rest * expansion.probability, in_spoken_order(expansion.name)
            text = _replaced(query.expanded, short, name)
            is_likely = share >= _LEAST_REWRITTEN
            if is_likely and folded(gist(text, index, left_out)) != folded(name):
                revision.rewritten.append((share, LoneString(query.type, text, left_out)))
            else:
                # Other words may make it mean something else.
                share /= 1 if is_whole else 2
                revision.links.append((share, _evidence(expansion, index)))
        return revision if is_cell else revision.in_prose(ranked)


def _share_of(links: Set[Link], ranked: RankedLinks) -> float:
    return sum(share for share, evidence in ranked if evidence.link in links)


def _without_concept(
    document: FeaturizedDocument, query: Query, ranked: RankedLinks
) -> _Revision | None:
    """Doubt a denial, and a cell with a placeholder or with an everyday word that is no name."""
    none = query.lookup.evidence(())
    if query.is_denied:
        # In a list, the denial may not reach the last item.
        return _Revision([(_DOUBTED if is_coordinated(query.text) else _NO_CONCEPT, none)])
    if not document.queries.is_one_string:
        return None
    named = (evidence.name for _, evidence in ranked if evidence.exactness or evidence.variant)
    names = {name.lower() for name in named if not name.isupper()}
    if is_placeholder(query.text) and query.text.lower() not in names:
        may_be_more = query.aliases or any(e.exactness > Exactness.FOLDED for _, e in ranked)
        return _Revision([(_DOUBTED if may_be_more else _NO_CONCEPT, none)])
    if not names and len(query.text) > 3 and commonness(query.text) >= EVERYDAY:
        # "aids" may be AIDS, but "face" is no gene's symbol.
        is_a_word = not query.text.isupper() and commonness(query.text) >= _TOO_COMMON_FOR_A_SYMBOL
        return _Revision() if is_a_word or not any(e.exactness for _, e in ranked) else None
    return None


def _is_open_in_prose(query: Query, ranked: RankedLinks) -> bool:
    """Prose has its short forms in capitals, and gives the ranker much else to go by."""
    is_undefined = query.expanded == query.text and is_abbreviated(query.gist, "")
    return is_undefined and ranked[0][0] < _DOUBTED


def _replaced(text: str, short: str, long: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(short)}(?!\w)", lambda _: long, text, count=1)


def _evidence(expansion: Expansion, index: CandidateIndex) -> Evidence:
    return Evidence(
        (expansion.concept,),
        expansion.name,
        sureness=0.8 + 0.2 * min(2 * expansion.probability, 1),
        indexed=index.indexed(expansion.concept),
        name_match=_ALL_WORDS,
        neighbour_match=NO_MATCH,
        stands_for=expansion.name,
    )


def _mixed(
    ranked: RankedLinks, revision: _Revision, of_rewritten: dict[LoneString, RankedLinks]
) -> RankedLinks:
    shares = [(share, evidence) for share, evidence in ranked if evidence.link in revision.trusted]
    free = 1 - sum(share for share, _ in shares)
    shares += [(free * share, evidence) for share, evidence in revision.links]
    for weight, string in revision.rewritten:
        shares += [
            (free * weight * share, replace(evidence, stands_for=string.text))
            for share, evidence in of_rewritten[string][:_MOST_REWRITTEN]
        ]
    guesses = [pair for pair in ranked if pair[1].link not in revision.trusted]
    # The expansions have weighed these guesses already.
    scale = revision.left_over * _DOUBTED
    weighed = {evidence.link for _, evidence in revision.links if evidence.link}
    guesses = [pair for pair in guesses if pair[1].link not in weighed]
    shares += [(share * (scale if e.link else revision.left_over), e) for share, e in guesses]
    totals: dict[Link, float] = defaultdict(float)
    best: dict[Link, Evidence] = {}
    for share, evidence in sorted(shares, key=lambda pair: -pair[0]):
        totals[evidence.link] += share
        best.setdefault(evidence.link, evidence)
    return sorted(((totals[link], best[link]) for link in best), key=lambda pair: -pair[0])
