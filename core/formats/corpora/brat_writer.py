"""Writes a brat collection as a zip: a `.txt` and an `.ann` a document, and its configuration."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from core.corpus.attributes import COMMENT_INFON
from core.corpus.documents import Document, Infons, Relation, infon_text, infon_values, without_keys
from core.corpus.mentions import PARTIAL_INFON
from core.corpus.provenance import UNSURE_INFON
from core.formats.corpora.brat import NOTE_INFON, OWN_DATABASE
from core.formats.corpora.flat_text import FlatSpan, FlatText
from core.formats.corpora.losses import Losses
from core.formats.corpora.split_marks import marked_split
from core.relations.statements import EVENT_TRIGGER

# At these, brat's reader or Python's would end an `.ann` file's line.
_ON_ONE_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_LONGEST_NAME = 100


def write(documents: Iterable[Document], name_of: Callable[[str], str], path: Path) -> Losses:
    losses, taken = Losses(), set[str]()
    writer = _AnnotationWriter(name_of, losses)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for document in documents:
            flat = FlatText(document, losses)
            losses.add("infons of documents and passages were left out", flat.infons)
            if not flat.text.strip():
                losses.add("documents without text were left out", document=document.id)
                continue
            name = _free_name(document.id, taken)
            losses.add("document ids were changed to suit a file's name", name != document.id)
            name = f"{split}/{name}" if (split := marked_split(document)) else name
            # A CR would count as a character in some readers, and not in others.
            archive.writestr(f"{name}.txt", flat.text.replace("\r", " ") + "\n")
            lines = writer.lines(document, flat)
            archive.writestr(f"{name}.ann", "".join(f"{line}\n" for line in lines))
        archive.writestr("annotation.conf", writer.configuration())
    return losses


def _free_name(document: str, taken: set[str]) -> str:
    """Name a file so that it differs from the others where case is ignored, too."""
    stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]|^[.~]', "_", document).encode()[:_LONGEST_NAME]
    names = (stem.decode(errors="ignore") + f"~{n}" * (n > 1) for n in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


class _AnnotationWriter:
    """Also collects the types that it has written, which brat wants declared."""

    def __init__(self, name_of: Callable[[str], str], losses: Losses) -> None:
        self._name_of, self._losses = name_of, losses
        self._entities: set[str] = set()
        self._attributes: dict[str, set[str]] = defaultdict(set)
        self._relations: set[str] = set()
        self._events: dict[str, set[str]] = defaultdict(set)
        self._numbers: dict[str, int] = defaultdict(int)

    def lines(self, document: Document, flat: FlatText) -> Iterator[str]:
        self._numbers.clear()
        spans = [span for span in flat.spans if flat.text[span.start : span.end].strip()]
        span_ids = _numbered("T", [span.annotation.id for span in spans])
        ids = {span.annotation.id: id for span, id in zip(spans, span_ids, strict=True)}
        # brat has no place for it on a document, and one without spans claims nothing.
        partial = {PARTIAL_INFON: "true"} if PARTIAL_INFON in document.infons else {}
        for span, id in zip(spans, span_ids, strict=True):
            yield self._span(id, span, flat.text)
            yield from self._links(id, span)
            yield from self._infons(id, span.other_infons | (partial if id == span_ids[0] else {}))
        yield from self._relation_lines(list(document.all_relations()), ids)

    def configuration(self) -> str:
        attributes = (
            f"{name}\tArg:<ANY>" + f", Value:{'|'.join(sorted(values))}" * (values != {"true"})
            for name, values in self._attributes.items()
        )
        events = (
            f"{name}\t{', '.join(f'{role}*:<ANY>' for role in sorted(roles))}".strip()
            for name, roles in self._events.items()
        )
        overlap = "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"
        sections = {
            "entities": self._entities - self._events.keys(),
            "relations": {overlap, *self._relations},
            "events": events,
            "attributes": attributes,
        }
        return "\n".join("\n".join([f"[{s}]", *sorted(rows), ""]) for s, rows in sections.items())

    def _span(self, id: str, span: FlatSpan, text: str) -> str:
        kind = self._word(span.written_type)
        self._entities.add(kind)
        pieces = [
            m for start, end in span.fragments for m in _ON_ONE_LINE.finditer(text, start, end)
        ]
        places = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        return f"{id}\t{kind} {places}\t{' '.join(piece[0] for piece in pieces)}"

    def _links(self, id: str, span: FlatSpan) -> Iterator[str]:
        for concept in () if span.link is None else span.link or ("-1",):
            is_plain = concept.count(":") == 1 and "://" not in concept
            is_plain = is_plain and not concept.startswith(f"{OWN_DATABASE}:")
            spelled = span.spelled(concept)
            reference = "_".join((spelled if is_plain else f"{OWN_DATABASE}:{spelled}").split())
            self._losses.add("spaces in ids became underscores", len(concept.split()) > 1)
            name = " ".join(self._name_of(concept).split()) or reference
            yield f"{self._next('N')}\tReference {id} {reference}\t{name}"

    def _infons(self, id: str, infons: Infons) -> Iterator[str]:
        for key, values in infons.items():
            for value in (str(each) for each in infon_values(values) if each not in (None, "")):
                if key in (NOTE_INFON, COMMENT_INFON):
                    yield f"{self._next('#')}\tAnnotatorNotes {id}\t{' '.join(value.split())}"
                    continue
                if not re.fullmatch(r"[^\s|,:]+", value):
                    self._losses.add("infons that are no single word were left out")
                    if key != UNSURE_INFON:
                        continue
                    value = "yes"
                name = self._word(key.removeprefix("attribute:"))
                self._attributes[name].add(value)
                yield f"{self._next('A')}\t{name} {id}" + f" {value}" * (value != "true")

    def _relation_lines(
        self, relations: list[Relation], ids: dict[str | None, str]
    ) -> Iterator[str]:
        events = [r for r in relations if r.nodes and r.nodes[0].role == EVENT_TRIGGER]
        binary = [
            r for r in relations if len(r.nodes) == 2 and r.nodes[0].role not in (EVENT_TRIGGER, "")
        ]
        groups = [r for r in relations if len(r.nodes) > 1 and not r.nodes[0].role]
        event_ids = _numbered("E", [event.id for event in events])
        ids = ids | {event.id: id for event, id in zip(events, event_ids, strict=True)}
        named = [
            *zip(binary, _numbered("R", [relation.id for relation in binary]), strict=True),
            *zip(events, event_ids, strict=True),
            *((group, "*") for group in groups),
        ]
        # An event that is left out takes along those that name it.
        while lost := [pair for pair in named if any(n.refid not in ids for n in pair[0].nodes)]:
            named = [pair for pair in named if pair not in lost]
            ids = {old: new for old, new in ids.items() if new not in {id for _, id in lost}}
        left_out = (
            "relations between concepts, or on annotations that aren't written, were left out"
        )
        self._losses.add(left_out, len(relations) - len(named))
        for relation, id in named:
            yield f"{id}\t{self._relation(relation, id[0], ids)}"
            if id != "*":
                yield from self._infons(id, without_keys(relation.infons, "type", "relation"))

    def _relation(self, relation: Relation, letter: str, ids: dict[str | None, str]) -> str:
        written = infon_text(relation.infons, "type") or infon_text(relation.infons, "relation")
        kind, targets = self._word(written or "Relation"), [ids[n.refid] for n in relation.nodes]
        if letter == "*":
            self._relations.add(f"{kind}\tArg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive")
            return " ".join([kind, *targets])
        roles = [self._word(node.role or "Arg") for node in relation.nodes]
        if letter == "E":
            self._events[kind].update(role.rstrip("0123456789") or role for role in roles[1:])
            roles[0] = kind
        else:
            roles = roles if roles[0] != roles[1] else ["Arg1", "Arg2"]
            self._relations.add(f"{kind}\t{roles[0]}:<ANY>, {roles[1]}:<ANY>")
        arguments = " ".join(
            f"{role}:{target}" for role, target in zip(roles, targets, strict=True)
        )
        return arguments if letter == "E" else f"{kind} {arguments}"

    def _word(self, name: str) -> str:
        word = re.sub(r"[\s:]", "_", name.strip()) or "_"
        self._losses.add("spaces or colons in the names of types became underscores", word != name)
        return word

    def _next(self, letter: str) -> str:
        self._numbers[letter] += 1
        return f"{letter}{self._numbers[letter]}"


def _numbered(letter: str, ids: Sequence[str | None]) -> list[str]:
    """Keep the ids that came from brat, and number the others after them."""
    own = {id: int(id[1:]) for id in ids if id and re.fullmatch(rf"{letter}[1-9]\d{{0,8}}", id)}
    fresh = count(max(own.values(), default=0) + 1)
    return [f"{letter}{own.pop(id or '', 0) or next(fresh)}" for id in ids]
