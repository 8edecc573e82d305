"""What linking, annotating and suggesting give a program. Ids are spelled as `link` writes them."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.annotation.highlighting import Highlight, highlighted, table


@dataclass(frozen=True, slots=True)
class Part:
    """One concept's words in a composite, such as "renal failure"."""

    text: str
    fragments: list[tuple[int, int]]
    """The start and end of each run of its words."""
    ids: list[str]
    names: list[str]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A link that a text may have."""

    ids: list[str]
    """Several for a composite, and none for "no concept"."""
    names: list[str]
    """One for each id. It is empty where the vocabularies lack the id."""
    confidence: float
    type: str
    parts: list[Part]

    def _repr_html_(self) -> str:
        return Candidates([self])._repr_html_()


@dataclass(frozen=True, slots=True)
class Mention:
    """Words that were found in a text, with their likeliest link. Offsets count code points."""

    start: int
    end: int
    text: str
    type: str
    ids: list[str]
    names: list[str]
    confidence: float
    """That of the link, given that the words are a mention."""
    parts: list[Part]

    def _repr_html_(self) -> str:
        return highlighted(self.text, [Highlight(0, len(self.text), self.type, _label(self))])


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A concept of which a term may be a synonym."""

    id: str
    name: str
    matched: str
    """The concept's name that is closest to the term."""
    score: float
    vocabulary: str

    def _repr_html_(self) -> str:
        return Suggestions([self])._repr_html_()


class Candidates(list[Candidate]):
    """The answer, then its alternatives."""

    def _repr_html_(self) -> str:
        rows = (
            (_concepts(c), c.type, f"{c.confidence:.0%}", " + ".join(p.text for p in c.parts))
            for c in self
        )
        return table(("Concepts", "Type", "Confidence", "Parts"), rows)


class Mentions(list[Mention]):
    """The mentions of `text`, in reading order."""

    def __init__(self, text: str, mentions: Iterable[Mention] = ()) -> None:
        super().__init__(mentions)
        self.text = text

    def _repr_html_(self) -> str:
        return highlighted(self.text, [Highlight(m.start, m.end, m.type, _label(m)) for m in self])


class Suggestions(list[Suggestion]):
    """The likeliest first."""

    def _repr_html_(self) -> str:
        rows = ((f"{s.name} ({s.id})", s.matched, f"{s.score:.0%}", s.vocabulary) for s in self)
        return table(("Concept", "Closest name", "Score", "Vocabulary"), rows)


def _concepts(linked: Candidate | Mention) -> str:
    pairs = zip(linked.names, linked.ids, strict=True)
    return " + ".join(f"{name} ({key})" if name else key for name, key in pairs) or "No concept"


def _label(mention: Mention) -> str:
    return f"{_concepts(mention)}, {mention.confidence:.0%}"
