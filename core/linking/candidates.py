"""A document's strings as queries: what to look up for each, and how it could be split."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, partial
from itertools import filterfalse, islice

from core.corpus.mentions import AnnotatedText
from core.linking.lookup import Lookup
from core.text.abbreviations import Abbreviations, appositions, is_piece, is_short_form
from core.text.endings import LongFormIndex
from core.text.formulas import formula_names
from core.text.qualifiers import is_placeholder
from core.text.splitting import Construction, Decomposition, is_coordinated, readings

_MOST_SPELLED = 3
_RARE_HABIT = 0.01


class AliasKind(IntEnum):
    """The ways in which another string may say what a mention means."""

    AS_WRITTEN = 0
    """The mention's short form, if it was looked up by its long form."""
    SPELLED = 1
    """Words of another mention that the mention could be an acronym of."""
    APPOSED = 2
    """A mention in brackets right after it, or the other way round."""
    FORMULA = 3


@dataclass(slots=True, eq=False)
class Query:
    """A string of one type in one document; its occurrences share a prediction."""

    type: str
    text: str
    expanded: str
    blanked: str
    """`expanded`, with spaces for its qualifiers and denials."""
    mentions: list[int] = field(default_factory=list)
    """Positions among the document's mentions. Empty for a string that is only a part."""
    aliases: list[tuple[AliasKind, str]] = field(default_factory=list)
    splits: list[tuple[Decomposition, list["Query"]]] = field(default_factory=list)
    splits_long_form: bool = False
    """The words split are the long form's, so the mention itself has no parts."""
    lookup: Lookup = field(init=False)

    @property
    def is_denied(self) -> bool:
        return self.blanked != self.expanded and self.blanked.isspace()

    @property
    def gist(self) -> str:
        """Return the words that are looked up."""
        is_whole = self.blanked == self.expanded or self.is_denied
        return self.expanded if is_whole else " ".join(self.blanked.split())

    @property
    def is_a_list(self) -> bool:
        return is_coordinated(self.gist)


def _promising(found: list[Decomposition], is_known: Callable[[str], bool]) -> list[Decomposition]:
    """Keep the readings with the most known parts. Cells seldom repeat, so each costs in full."""
    unknown = [sum(not is_known(text) for text in reading.texts) for reading in found]
    fewest = min(unknown, default=0)
    return [
        reading
        for reading, count in zip(found, unknown, strict=True)
        if count <= (reading.construction is Construction.WHOLE_AND_HEAD)
        or (reading.coordinated and fewest and (count == fewest or not reading.oddness))
    ]


def _has_hope(reading: Decomposition, is_known: Callable[[str], bool], habit: float) -> bool:
    if habit < _RARE_HABIT:
        return bool(_promising([reading], is_known))
    return any(map(is_known, reading.texts))


class DocumentQueries:
    def __init__(self, document: AnnotatedText, blank: Callable[[str, str], str]) -> None:
        """`blank` takes a type and a string, and puts spaces for the words to leave out."""
        self.document, self._blank = document, blank
        self._abbreviations = Abbreviations(document.text, document.mentions)
        self._queries: dict[tuple[str, str], Query] = {}
        for position, mention in enumerate(document.mentions):
            self.query(mention.type, mention.text).mentions.append(position)
        self.wholes = list(self._queries.values())
        self._endings: dict[str, LongFormIndex] = {}
        for query in self.wholes:
            if query.expanded != query.text:
                query.aliases.append((AliasKind.AS_WRITTEN, query.text))
            elif is_short_form(query.text):
                query.aliases += [(AliasKind.SPELLED, text) for text in self._spelled(query)]
            query.aliases += [(AliasKind.FORMULA, name) for name in formula_names(query.text)]
        for pair in appositions(document.text, document.mentions):
            first, second = (self.query(mention.type, mention.text) for mention in pair)
            is_part = is_piece(first.text, second.text, second.expanded)
            if first.expanded != second.expanded and not is_part:
                first.aliases.append((AliasKind.APPOSED, second.expanded))
                second.aliases.append((AliasKind.APPOSED, first.expanded))

    def __iter__(self) -> Iterator[Query]:
        return iter(self._queries.values())

    @cached_property
    def is_one_string(self) -> bool:
        """Say whether the document is its mention and no more, as a table's cell is."""
        blocks = self.document.text.blocks
        return len(blocks) == 1 and [blocks[0].text.strip()] == [
            q.text.strip() for q in self.wholes
        ]

    def query(self, entity_type: str, text: str) -> Query:
        if (entity_type, text) not in self._queries:
            expanded = self._abbreviations.expand(text)
            blanked = self._blank(entity_type, expanded)
            self._queries[entity_type, text] = Query(entity_type, text, expanded, blanked)
        return self._queries[entity_type, text]

    def add_splits(
        self, is_known: Callable[[str, str], bool], habit: Callable[[str], float] | None = None
    ) -> None:
        """Add each mention's possible splits, unless it is a name or was given one concept.

        `is_known` says whether a type's string is a name, or has a label. Given each type's `habit`
        of splitting phrases without a conjunction, those splits are tried only with some hope.
        """
        for query in self.wholes:
            candidates = query.lookup.candidates.values()
            if query.lookup.is_settled and not any(
                candidate.remembered and len(candidate.link) > 1 for candidate in candidates
            ):
                continue
            if query.is_denied or is_placeholder(query.text):
                continue
            of_text = readings(query.blanked if query.expanded == query.text else query.text)
            query.splits_long_form = not of_text
            found = of_text or readings(query.blanked)
            if self.is_one_string:
                found = _promising(found, partial(is_known, query.type))
            elif habit:
                known = partial(is_known, query.type)
                found = [
                    r for r in found if r.coordinated or _has_hope(r, known, habit(query.type))
                ]
            query.splits = [
                (reading, [self.query(query.type, text) for text in reading.texts])
                for reading in found
            ]

    def _spelled(self, query: Query) -> list[str]:
        short = query.text.removesuffix("s") if query.text[:-1].isupper() else query.text
        if query.type not in self._endings:
            others = (other.expanded for other in self.wholes if other.type == query.type)
            self._endings[query.type] = LongFormIndex(filterfalse(is_short_form, others))
        return list(islice(self._endings[query.type].spelling(short), _MOST_SPELLED))
