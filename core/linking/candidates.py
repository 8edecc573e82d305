"""Gathers the links that a mention might have, each with the evidence for it."""

from collections import defaultdict
from dataclasses import dataclass, field

from core.identifiers import Link, distinct
from core.linking.lexicon import Lexicon
from core.linking.memory import Memory, Recollection
from core.linking.name_index import NameMatch
from core.mentions import AnnotatedText
from core.text.abbreviations import Abbreviations, long_form_ending
from core.text.splitting import Reading, part_text, readings
from core.text.words import fold

EXACT = 0.9999
_NAMES = 12
_SHORT_FORM_NAMES = 3
_NEIGHBOURS = 6
_SPLITS = 3
_RELATIVES = 5
_WEAKEST_PART = 0.55
_SURE = 0.85


@dataclass(frozen=True, slots=True)
class SplitEvidence:
    reading: Reading
    texts: tuple[str, ...]
    links: tuple[Link, ...]
    scores: tuple[float, ...]
    of_long_form: bool
    """The words split are the long form's, so the mention itself has no parts."""


@dataclass(frozen=True, slots=True)
class Relative:
    """Another mention of the document that seems to have this link."""

    text: str
    sureness: float
    overlap: float
    """The share of this mention's words that the other has too."""
    spells: bool
    """This mention could be an acronym of the other."""


@dataclass(slots=True)
class Evidence:
    link: Link
    name: NameMatch | None = None
    short_form_name: NameMatch | None = None
    remembered: Recollection | None = None
    short_form_remembered: Recollection | None = None
    neighbour: Recollection | None = None
    split: SplitEvidence | None = None
    relative: Relative | None = None
    from_children: float = 0.0
    """The name scores of its narrower concepts, added up."""

    @property
    def sureness(self) -> float:
        """A first guess, from the string alone."""
        if self.remembered:
            return 1.0 + self.remembered.share / 10
        return max(
            self.name.score + self.name.preferred / 1000 if self.name else 0.0,
            self.neighbour.similarity * 0.95 if self.neighbour else 0.0,
        )


@dataclass(slots=True)
class Query:
    """A string of one type in one document; its occurrences share a prediction."""

    type: str
    text: str
    expanded: str
    mentions: list[int] = field(default_factory=list)
    candidates: dict[Link, Evidence] = field(default_factory=dict)

    def evidence(self, link: Link) -> Evidence:
        if link not in self.candidates:
            self.candidates[link] = Evidence(link)
        return self.candidates[link]

    def first_guess(self) -> Evidence:
        return max(self.candidates.values(), key=lambda each: each.sureness, default=Evidence(()))


class CandidateFinder:
    def __init__(self, lexicon: Lexicon, memory: Memory) -> None:
        self._lexicon = lexicon
        self._memory = memory

    def queries(self, document: AnnotatedText, without: str | None) -> list[Query]:
        """`without` names a document whose labels are to be left out of the memory."""
        abbreviations = Abbreviations(document.text, document.mentions)
        queries: dict[tuple[str, str], Query] = {}
        for position, mention in enumerate(document.mentions):
            key = mention.type, mention.text
            if key not in queries:
                queries[key] = self.look_up(mention.type, mention.text, abbreviations, without)
                self._add_splits(queries[key], abbreviations, without)
            queries[key].mentions.append(position)
        guesses = [(query, query.first_guess()) for query in queries.values()]
        for query in queries.values():
            _add_relatives(query, guesses)
            self._add_parents(query)
            query.evidence(())
        return list(queries.values())

    def look_up(
        self, entity_type: str, text: str, abbreviations: Abbreviations, without: str | None
    ) -> Query:
        query = Query(entity_type, text, abbreviations.expand(text))
        for match in self._lexicon.search(entity_type, query.expanded, _NAMES):
            query.evidence((match.concept,)).name = match
        for recalled in self._memory.exact(entity_type, query.expanded, without):
            self._recalled(query, recalled).remembered = recalled
        for recalled in self._memory.nearest(entity_type, query.expanded, without, _NEIGHBOURS):
            evidence = self._recalled(query, recalled)
            evidence.neighbour = evidence.neighbour or recalled
        if query.expanded != text:
            for match in self._lexicon.search(entity_type, text, _SHORT_FORM_NAMES):
                query.evidence((match.concept,)).short_form_name = match
            for recalled in self._memory.exact(entity_type, text, without):
                self._recalled(query, recalled).short_form_remembered = recalled
        return query

    def _recalled(self, query: Query, recalled: Recollection) -> Evidence:
        # A later release of the vocabulary may have merged the id that was learned.
        return query.evidence(tuple(sorted(self._lexicon.resolve(query.type, recalled.link))))

    def _add_splits(self, query: Query, abbreviations: Abbreviations, without: str | None) -> None:
        if query.first_guess().sureness >= EXACT and not any(
            len(each.link) > 1 and each.remembered for each in query.candidates.values()
        ):
            return
        text = query.text if readings(query.text) else query.expanded
        guesses: dict[str, Evidence] = {}
        splits = []
        for reading in readings(text):
            texts = tuple(part_text(text, fragments) for fragments in reading.parts)
            for each in texts:
                if each not in guesses:
                    guesses[each] = self.look_up(
                        query.type, each, abbreviations, without
                    ).first_guess()
            scores = tuple(min(guesses[each].sureness, 1.0) for each in texts)
            links = tuple(guesses[each].link for each in texts)
            if min(scores) >= _WEAKEST_PART:
                splits.append(SplitEvidence(reading, texts, links, scores, text != query.text))
        # Among equally good readings, the one that shares more words says more.
        splits.sort(key=lambda each: (-round(sum(each.scores), 3), -sum(map(len, each.texts))))
        best: dict[Link, SplitEvidence] = {}
        for split in splits:
            best.setdefault(tuple(sorted(distinct(c for link in split.links for c in link))), split)
        for link, split in list(best.items())[:_SPLITS]:
            query.evidence(link).split = split

    def _add_parents(self, query: Query) -> None:
        support: dict[str, float] = defaultdict(float)
        for evidence in query.candidates.values():
            if evidence.name and (
                index := self._lexicon.index_of(query.type, evidence.name.concept)
            ):
                for parent in index.parents(evidence.name.concept):
                    support[parent] += evidence.name.score**2
        unsure = query.first_guess().sureness < EXACT
        for rank, (parent, score) in enumerate(sorted(support.items(), key=lambda item: -item[1])):
            if (parent,) in query.candidates or (unsure and rank < 2):
                query.evidence((parent,)).from_children = score


def _add_relatives(query: Query, guesses: list[tuple[Query, Evidence]]) -> None:
    key = fold(query.expanded)
    words = set(key.split())
    relatives = [
        (
            guess.link,
            Relative(
                other.expanded,
                min(guess.sureness, 1.0),
                len(words & set(other_key.split())) / max(len(words), 1),
                is_short_form(query.expanded)
                and bool(long_form_ending(query.expanded, other.expanded)),
            ),
        )
        for other, guess in guesses
        if other.type == query.type and guess.link and (other_key := fold(other.expanded)) != key
    ]
    relatives.sort(key=lambda pair: -(pair[1].spells + pair[1].overlap + pair[1].sureness))
    open_to_others = query.first_guess().sureness < EXACT or is_short_form(query.expanded)
    for rank, (link, relative) in enumerate(relatives):
        worth_adding = relative.sureness >= _SURE or relative.spells or relative.overlap
        if link in query.candidates or (open_to_others and worth_adding and rank < _RELATIVES):
            evidence = query.evidence(link)
            evidence.relative = evidence.relative or relative


def is_short_form(text: str) -> bool:
    return len(text) <= 3 or (len(text) <= 8 and sum(map(str.isupper, text)) >= 2)
