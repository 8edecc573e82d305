"""Reads brat's standoff format: a text, with an `.ann` file as its companion."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace

from core.corpus.documents import (
    Annotation,
    Collection,
    Document,
    Infons,
    Location,
    Node,
    Relation,
    infon_values,
)
from core.corpus.mentions import DEFAULT_ID_INFON, PARTIAL_INFON
from core.formats.corpora.plain_text import file_name, whole_text
from core.formats.corpora.standoff import attribute_key, standoff_document
from core.formats.source import Source
from core.relations.statements import EVENT_TRIGGER
from core.text.plurals import counted

SUFFIX = ".ann"
SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
NOTE_INFON = "note"
OWN_DATABASE = "ID"
"""Stands before an id without a prefix, since brat's links name a database."""

_SPAN = re.compile(r"(T\S*)\s+(\S+)\s+(\d{1,9} +\d{1,9}(?: *; *\d{1,9} +\d{1,9})*)(?:\s(.*))?")
# The BioNLP shared tasks name a link's two arguments.
_LINK = re.compile(
    r"N\S*\s+\S+\s+(?:Annotation:)?(\S+)\s+(?:Referent:)?"
    r"([^\s:]+:[^\t]*?|(?<=Referent:)\S+) *(?:\t.*)?"
)
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)(?:\s+(.*))?")
_NOTE = re.compile(r"#\S*\s+\S+\s+([TRE]\S*)(?:\s(.*))?")
_RELATION = re.compile(r"(R\S*)\s+(\S+)((?: +[^\s:]+:\S+){2,})(?:\t.*)?")
_EVENT = re.compile(r"(E\S*)\s+(\S+):([^\s:]+)((?: +[^\s:]+:\S+)*)")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?: +\S+){2,})")
_START = re.compile(r"T\d+\t\S+ \d+ \d+[;\t]")


def recognises_annotations(head: str) -> bool:
    return bool(_START.match(head))


def read(source: Source, collection: Collection) -> Iterator[Document]:
    assert source.companion is not None
    source.head()
    marks = _Marks(source.companion)
    source.warnings += source.companion.warnings
    text = whole_text(source)
    spans = max(_placings(source, text, marks.spans), key=lambda spans: _fitting(text, spans))
    is_partial = [span.infons.pop(PARTIAL_INFON) for span in spans if PARTIAL_INFON in span.infons]
    document = standoff_document(file_name(source).stem, text, spans, marks.relations)
    yield replace(document, infons={PARTIAL_INFON: "yes"} if is_partial else {})


class _Marks:
    """What an `.ann` file says."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.spans: list[Annotation] = []
        self.relations: list[Relation] = []
        self._infons: dict[str, Infons] = {}
        self._uses: list[tuple[int, str, str, str]] = []
        """Each line that names an id, with the infon that it gives it, if any."""
        self._open_span = 0
        """The line that the last span's words may go on in."""
        for number, line in enumerate(whole_text(source).split("\n"), 1):
            if line.strip():
                self._read(number, line.strip())
            elif self._open_span == number:
                self._open_span += 1
        for number, target, key, value in self._uses:
            problem = f"no line defines {target[:40]}"
            if target in self._infons:
                if key:
                    _add(self._infons[target], key, value)
            elif key in ("", DEFAULT_ID_INFON):
                raise source.error(number, f"{problem}; is the file cut short?")
            else:
                source.warn(number, f"{problem}, so its note or attribute was left out.")
        if events := sum(relation.nodes[0].role == EVENT_TRIGGER for relation in self.relations):
            source.warn(None, f"{counted(events, 'event')}, kept for export and not shown.")

    def _read(self, number: int, line: str) -> None:
        if match := _SPAN.fullmatch(line):
            edges = (map(int, fragment.split()) for fragment in match[3].split(";"))
            locations = tuple(Location(start, end - start) for start, end in edges)
            infons = self._define(number, match[1], match[2])
            self.spans.append(Annotation(match[1], infons, locations, match[4] or ""))
            self._open_span = number + 1
        elif match := _LINK.fullmatch(line):
            self._uses.append((number, match[1], DEFAULT_ID_INFON, _concept(match[2])))
        elif match := _ATTRIBUTE.fullmatch(line):
            self._uses.append((number, match[2], attribute_key(match[1]), match[3] or "true"))
        elif match := _NOTE.fullmatch(line):
            self._uses.append((number, match[1], NOTE_INFON, match[2] or ""))
        elif match := _RELATION.fullmatch(line):
            self._relate(number, match[1], match[2], match[3])
        elif match := _EVENT.fullmatch(line):
            self._relate(number, match[1], match[2], f"{EVENT_TRIGGER}:{match[3]} {match[4]}")
        elif match := _EQUIVALENCE.fullmatch(line):
            self._relate(number, None, match[1], match[2])
        elif self._open_span == number and _has_room(self.spans[-1], line):
            # Converters, and early versions of brat, write a span's line breaks as they are.
            self.spans[-1] = replace(self.spans[-1], text=f"{self.spans[-1].text} {line}")
            self._open_span += 1
        elif line.startswith("#"):
            self._source.warn(number, "the note is about no annotation, and was left out.")
        else:
            raise self._source.error(number, "this is no line of brat's; is the file cut short?")

    def _define(self, number: int, id: str, kind: str) -> Infons:
        if id in self._infons:
            raise self._source.error(number, f"{id[:40]} is defined twice; give it another id.")
        return self._infons.setdefault(id, {"type": kind})

    def _relate(self, number: int, id: str | None, kind: str, arguments: str) -> None:
        ends = (argument.rpartition(":") for argument in arguments.split())
        nodes = tuple(Node(target, role) for role, _, target in ends)
        self._uses += [(number, node.refid, "", "") for node in nodes]
        infons = self._define(number, id, kind) if id else {"type": kind}
        self.relations.append(Relation(id, infons, nodes))


def _has_room(span: Annotation, words: str) -> bool:
    return len(span.text) + len(words) < sum(at.length + 1 for at in span.locations) - 1


def _add(infons: Infons, key: str, value: str) -> None:
    if key not in infons:
        infons[key] = value
    elif key == DEFAULT_ID_INFON:
        infons[key] += f"|{value}"
    else:
        infons[key] = [*infon_values(infons[key]), value]


def _concept(reference: str) -> str:
    """Drop brat's name for the database where the id has a prefix of its own: `DO:DOID:4`."""
    database, _, entry = reference.partition(":")
    has_prefix = ":" in entry and not entry.startswith("//")
    return entry if has_prefix or database == OWN_DATABASE else reference


def _placings(source: Source, text: str, spans: list[Annotation]) -> Iterator[list[Annotation]]:
    """Yield the spans as they would lie if their offsets count a byte-order mark, or each CR.

    brat counts both, but a file may have gained or lost them since.
    """
    yield spans
    if _fitting(text, spans) == len(spans):
        return
    breaks = [match.start() + n for n, match in enumerate(re.finditer("\n", text))]
    has_mark = source.head_bytes().startswith(b"\xef\xbb\xbf")
    for mark in range(1 + has_mark):
        for returns in ([], breaks):
            moved = _moving(mark, returns)
            yield [replace(span, locations=tuple(map(moved, span.locations))) for span in spans]


def _moving(mark: int, returns: list[int]) -> Callable[[Location], Location]:
    def moved(location: Location) -> Location:
        edges = location.offset - mark, location.offset + location.length - mark
        start, end = (max(edge - bisect_left(returns, edge), 0) for edge in edges)
        return Location(start, end - start)

    return moved


def _fitting(text: str, spans: list[Annotation]) -> int:
    def words(span: Annotation) -> list[str]:
        return " ".join(text[at.offset : at.offset + at.length] for at in span.locations).split()

    def is_flush(span: Annotation) -> bool:
        return text.startswith(span.text[:1], span.locations[0].offset)

    return sum(is_flush(span) and words(span) == span.text.split() for span in spans)
