"""OBO's terms, streamed. Tags that say nothing about names or parents aren't checked."""

import re
from collections.abc import Iterator

from core.formats.source import Source
from core.formats.tables.cells import on_one_line, tidy
from core.formats.tables.delimited import bounded
from core.formats.vocabularies.ontology_checks import (
    CUT_SHORT,
    check_parents,
    report_bare,
    report_obsolete,
)
from core.vocabulary.concepts import Atom, Concept, Scope
from core.vocabulary.identifiers import canonical_id, distinct

Stanza = dict[str, list[tuple[int, str]]]
"""Each tag's values, with their lines."""

SEMANTIC_TYPE = "semantic_type"
"""The property under which Curalink writes them."""

_START = re.compile(r"^(format-version:|\[Term\][ \t]*+[\r\n!])", re.MULTILINE)
_UP_TO_A_QUOTE = re.compile(r'(?:[^"\\]|\\.)*+"')
_TWO_WORDS = re.compile(r"\s*(\w*)\s*([^\s\[]*)")
_SCOPE = r"(?i:exact|broad|narrow|related)\b"
# What may follow the closing quote: a scope and a type, references, modifiers and a comment.
_WHOLE_TAIL = re.compile(
    rf'\s*+({_SCOPE}\s*+[^\s\["]*+\s*+)?(\[(?:[^\]"\\]|\\.|"(?:[^"\\]|\\.)*+")*+\]\s*+)?'
    r"(\{[^{}]*+\}\s*+)?(!( .*)?)?"
)
_START_OF_A_TAIL = re.compile(rf"\s+({_SCOPE}|\[)")
_MOST_QUOTES = 100
_TRAILER = re.compile(r"( \{[^{}=]*+=[^{}]*+\})?( !( .*)?)?$")
_ID = re.compile(r"(?:[^\s!{\\]|\\.)*+")
_WHOLE_ID = re.compile(r"((?:[^\s!\\]|\\.)*+)\s*+(?:\{[^{}]*+\}\s*+)?(?:!.*)?")
_TYPE = re.compile(rf'{SEMANTIC_TYPE} "((?:[^"\\]|\\.)++)"')
_HEADING = re.compile(r"\[(\w+)\]\s*(!.*)?")
_ESCAPES = {"n": " ", "t": " ", "W": " "}
_SCOPES = {scope.upper(): scope for scope in Scope}
_SYNONYM_TAGS = {"synonym": Scope.RELATED} | {f"{scope}_synonym": scope for scope in Scope}


def recognises(head: str) -> bool:
    return bool(_START.search(head))


def read(source: Source) -> Iterator[Concept]:
    ids: list[str] = []
    parents: set[str] = set()
    successors: set[str] = set()
    declared: list[Concept] = []
    nameless: list[int] = []
    obsolete = last_term = line = 0
    for line, kind, stanza in stanzas(source):
        if kind != "Term":
            continue
        concept, last_term = _concept(source, line, stanza), line
        ids.append(concept.id)
        parents.update(concept.parents)
        successors.update(concept.replaced_by)
        if _is_obsolete(stanza):
            obsolete += 1
        elif not concept.name:
            nameless.append(line)
            if not (concept.parents or concept.alt_ids):
                declared.append(concept)
                continue
        yield concept
    if not ids:
        raise source.error(1, "this OBO file has no [Term]; check that it is the whole file.")
    # Relations come after the terms, so a file that has them has all its terms.
    if last_term == line:
        if nameless == [last_term] and len(ids) > 1:
            raise source.error(line, f"the last term has no name. {CUT_SHORT}")
        check_parents(source, ids, parents)
    report_obsolete(source, obsolete)
    referred = [c for c in declared if c.id in parents or c.id in successors]
    report_bare(source, len(declared) - len(referred))
    yield from referred


def stanzas(source: Source) -> Iterator[tuple[int, str, Stanza]]:
    """Yield each stanza's line, kind and tags. Only a term's tags are read."""
    start, kind = 0, ""
    stanza: Stanza = {}
    for number, line in enumerate(bounded(source, source.lines()), 1):
        line = on_one_line(tidy(line))
        if line.startswith("["):
            if not (heading := _HEADING.fullmatch(line)):
                raise source.error(number, "a stanza's heading is cut short; download it again.")
            if kind:
                yield start, kind, stanza
            start, kind, stanza = number, heading[1], {}
        elif kind == "Term" and line and not line.startswith("!"):
            tag, colon, value = line.partition(":")
            if not colon:
                raise source.error(number, "the line isn't 'tag: value'; is the file cut short?")
            stanza.setdefault(tag.strip(), []).append((number, value.strip()))
    if kind:
        yield start, kind, stanza


def _concept(source: Source, line: int, stanza: Stanza) -> Concept:
    def ids(tag: str) -> tuple[str, ...]:
        matches = (_ID.match(value) for _, value in stanza.get(tag, ()))
        return distinct(
            canonical_id(_unescaped(match[0])) for match in matches if match and match[0]
        )

    value = next((value for _, value in stanza.get("id", ()) if value), "")
    whole = _WHOLE_ID.fullmatch(value)
    if not (written := _unescaped(whole[1]) if whole else ""):
        raise source.error(line, "the term has no usable id; give it one or remove it.")
    concept = canonical_id(written)
    if _is_obsolete(stanza):
        return Concept(concept, written, "", alt_ids=ids("alt_id"), replaced_by=ids("replaced_by"))
    if len(stanza["id"]) > 1:
        raise source.error(stanza["id"][1][0], "the term has a second id; put [Term] above it.")
    origin = written.partition(":")[0]
    atoms = [Atom(name, origin) for name in _plain(stanza, "name")]
    for tag, default in _SYNONYM_TAGS.items():
        for number, value in stanza.get(tag, ()):
            name, scope, kind = _quoted(source, number, value)
            # HPO keeps the synonyms that it has withdrawn, under a type of their own.
            if name and kind != "obsolete_synonym":
                atoms.append(Atom(name, origin, scope=_SCOPES.get(scope.upper(), default)))
    definition = " ".join(_quoted(source, *tagged)[0] for tagged in stanza.get("def", ()))
    types = (_TYPE.match(value) for _, value in stanza.get("property_value", ()))
    return Concept.of_atoms(
        concept,
        written,
        atoms,
        alt_ids=ids("alt_id"),
        parents=ids("is_a"),
        definition=definition,
        semantic_types=distinct(_unescaped(match[1]) for match in types if match),
    )


def _is_obsolete(stanza: Stanza) -> bool:
    return any(value.lower().startswith("true") for value in _plain(stanza, "is_obsolete"))


def _plain(stanza: Stanza, tag: str) -> list[str]:
    values = (_unescaped(_TRAILER.sub("", value, count=1)) for _, value in stanza.get(tag, ()))
    return [value for value in values if value]


def _quoted(source: Source, line: int, value: str) -> tuple[str, str, str]:
    """Return the quoted text, and the two words after it."""
    ends = [1]
    while len(ends) <= _MOST_QUOTES and (quote := _UP_TO_A_QUOTE.match(value, ends[-1])):
        ends.append(quote.end())
    del ends[0]
    if len(ends) > 1:
        # ChEBI leaves the double prime of 2,2',2"-nitrilotriacetic acid unescaped.
        whole = [end for end in ends if _WHOLE_TAIL.fullmatch(value, end)]
        ends = whole or [end for end in ends if _START_OF_A_TAIL.match(value, end)]
    words = _TWO_WORDS.match(value, ends[0]) if ends else None
    # A line that is cut after a double prime goes on with the rest of the name.
    if not words or not value.startswith('"') or value.startswith(("-", ","), ends[0]):
        raise source.error(line, "the text must stand in quotes; is the file cut short?")
    return _unescaped(value[1 : ends[0] - 1]), words[1], words[2]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text).strip()
