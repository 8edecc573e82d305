"""Turns the statements of OWL, SKOS or OBO Graphs into the concepts that their OBO would give."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum, auto
from functools import lru_cache
from urllib.parse import unquote

from core.formats.source import Source
from core.formats.tables.cells import on_one_line, tidy
from core.formats.vocabularies.ontology_checks import report_bare, report_obsolete
from core.text.plurals import counted
from core.vocabulary.concepts import Atom, Concept, Scope
from core.vocabulary.identifiers import address_id, canonical_id, distinct

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_EFO = "http://www.ebi.ac.uk/efo/"
_NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"


class Field(IntEnum):
    """The names come first, from the most preferred."""

    PREFERRED = auto()
    LABEL = auto()
    EXACT = auto()
    BROAD = auto()
    NARROW = auto()
    RELATED = auto()
    DEFINITION = auto()
    ID = auto()
    ALT_ID = auto()
    NOTATION = auto()
    PARENT = auto()
    REPLACED_BY = auto()
    SEMANTIC_TYPE = auto()


_FIELDS = {
    f"{_SKOS}prefLabel": Field.PREFERRED,
    f"{RDFS}label": Field.LABEL,
    f"{_SKOS}altLabel": Field.EXACT,
    f"{_SKOS}hiddenLabel": Field.EXACT,
    f"{OBO_IN_OWL}hasExactSynonym": Field.EXACT,
    f"{_EFO}alternative_term": Field.EXACT,
    f"{_NCIT}P90": Field.EXACT,
    f"{OBO_IN_OWL}hasBroadSynonym": Field.BROAD,
    f"{OBO_IN_OWL}hasNarrowSynonym": Field.NARROW,
    f"{OBO_IN_OWL}hasRelatedSynonym": Field.RELATED,
    f"{OBO_IN_OWL}hasSynonym": Field.RELATED,
    f"{OBO}IAO_0000115": Field.DEFINITION,
    f"{OBO_IN_OWL}hasDefinition": Field.DEFINITION,
    f"{_SKOS}definition": Field.DEFINITION,
    f"{_EFO}definition": Field.DEFINITION,
    f"{_NCIT}P97": Field.DEFINITION,
    f"{OBO_IN_OWL}id": Field.ID,
    f"{OBO_IN_OWL}hasAlternativeId": Field.ALT_ID,
    f"{_SKOS}notation": Field.NOTATION,
    f"{RDFS}subClassOf": Field.PARENT,
    f"{_SKOS}broader": Field.PARENT,
    f"{OBO}IAO_0100001": Field.REPLACED_BY,
    "http://purl.org/dc/terms/isReplacedBy": Field.REPLACED_BY,
    f"{_NCIT}P106": Field.SEMANTIC_TYPE,
}
_LABEL_NODES = {
    f"{_SKOS_XL}prefLabel": Field.PREFERRED,
    f"{_SKOS_XL}altLabel": Field.EXACT,
    f"{_SKOS_XL}hiddenLabel": Field.EXACT,
}
_SCOPES = {Field.BROAD: Scope.BROAD, Field.NARROW: Scope.NARROW, Field.RELATED: Scope.RELATED}
_CLASSES = {f"{OWL}Class", f"{RDFS}Class", f"{OWL}DeprecatedClass", f"{_SKOS}Concept"}
_OF_CONCEPTS_ALONE = {
    f"{RDFS}subClassOf",
    *(_SKOS + name for name in ("broader", "inScheme", "topConceptOf")),
}
_ALSO_IN_SCHEMES = {f"{_SKOS}Collection", f"{_SKOS}OrderedCollection", f"{_SKOS}ConceptScheme"}
_TEXTS_OF_NODES = {f"{_SKOS_XL}literalForm", f"{RDF}value"}
_OBSOLETE_CLASSES = {f"{OWL}DeprecatedClass", f"{OBO_IN_OWL}ObsoleteClass"}
_NO_CONCEPTS = ("http://www.w3.org/", OBO_IN_OWL, "_:")
"""Such as owl:Thing, and classes that are only described, such as "part of some cell"."""
_WORDS_IN_AN_ADDRESS = re.compile(r"(?!.*\d{3})(?=.*[^\W\d_]{3}).+")
_WORD_BREAK = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
_MOST_LISTED = 3

Value = tuple[Field, str, str]
"""With its language, if it states one."""


class Ontology:
    """Keeps only the statements that concepts need, which may come in any order."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._values: dict[str, list[Value]] = defaultdict(list)
        self._classes: dict[str, None] = {}
        self._obsolete: set[str] = set()
        self._groups: set[str] = set()
        self._withdrawn: set[tuple[str, str]] = set()
        self._label_nodes: list[tuple[str, Field, str]] = []
        self._label_texts: dict[str, tuple[str, str]] = {}
        self._imports: list[str] = []

    def add(self, subject: str, predicate: str, value: str, language: str | None = "") -> None:
        """Take a statement. A blank node is spelled with `_:`, and only a text has a language."""
        if predicate in _OF_CONCEPTS_ALONE:
            self._classes[subject] = None
        if field := _FIELDS.get(predicate):
            if field is Field.PARENT and value in _OBSOLETE_CLASSES:
                self._obsolete.add(subject)
            if subject.startswith("_:"):
                if field is Field.LABEL and language is not None:
                    self._label_texts[subject] = value, _primary(language)
            elif language is None and field <= Field.DEFINITION:
                # Older OBO ontologies, and AGROVOC, describe a synonym or a definition apart.
                self._label_nodes.append((subject, field, value))
            else:
                self._values[subject].append((field, value, _primary(language)))
        elif predicate == f"{RDF}type" and value in _ALSO_IN_SCHEMES:
            self._groups.add(subject)
        elif predicate == f"{RDF}type" and value in _CLASSES:
            self._classes[subject] = None
            if value in _OBSOLETE_CLASSES:
                self._obsolete.add(subject)
        elif predicate == f"{OWL}deprecated" and value.strip().lower() in ("true", "1"):
            self._obsolete.add(subject)
        elif predicate == f"{_SKOS}narrower":
            self._classes[subject] = None
            self.add(value, f"{_SKOS}broader", subject)
        elif predicate in _LABEL_NODES:
            self._label_nodes.append((subject, _LABEL_NODES[predicate], value))
        elif predicate in _TEXTS_OF_NODES and language is not None:
            self._label_texts[subject] = value, _primary(language)
        elif predicate == f"{OWL}imports":
            self._imports.append(value)

    @property
    def has_classes(self) -> bool:
        return any(not address.startswith(_NO_CONCEPTS) for address in self._classes)

    def type_synonym(self, subject: str, synonym: str, synonym_type: str) -> None:
        # HPO keeps the synonyms that it has withdrawn, under a type of their own.
        if _last_part(synonym_type) == "obsolete_synonym":
            self._withdrawn.add((subject, synonym))

    def concepts(self) -> Iterator[Concept]:
        for subject, field, node in self._label_nodes:
            if node in self._label_texts:
                self._values[subject].append((field, *self._label_texts[node]))
            elif labels := [v for v in self._values.get(node, ()) if v[0] is Field.LABEL]:
                self._values[subject].append((field, *labels[0][1:]))
        others = self._groups | {
            node for _, _, node in self._label_nodes if node in self._label_texts
        }
        classes = (a for a in self._classes if not (a.startswith(_NO_CONCEPTS) or a in others))
        ids = {address: self._written_id(address) for address in classes}
        if not ids:
            raise self._source.foreign(
                f"this file has no OWL class and no SKOS concept. {self._imported()}".strip(), None
            )
        language, codes = self._choose_language(ids), self._codes(ids)
        merged = {canonical_id(text) for a in ids for text in self._texts(a, Field.ALT_ID)}
        links = Field.PARENT, Field.REPLACED_BY
        referred = {text for a in ids for field, text, _ in self._values[a] if field in links}
        obsolete = unlabelled = bare = 0
        for address, written in ids.items():
            concept = self._concept(address, ids, language, codes.get(address, ()))
            if address in self._obsolete:
                # OWL gives each alternate id a deprecated class, where OBO has no term.
                if concept.id in merged and not self._texts(address, Field.LABEL):
                    continue
                obsolete += 1
            elif not concept.name and (words := _words_of(address)):
                unlabelled += 1
                concept = _named(concept, Atom(words, _origin(written)))
            elif not (concept.name or concept.parents or address in referred):
                bare += 1
                continue
            self._values.pop(address, None)
            yield concept
        report_obsolete(self._source, obsolete)
        report_bare(self._source, bare)
        if unlabelled:
            problem = (
                f"{counted(unlabelled, 'concept')} had no label, so the address gave the name."
            )
            self._source.warn(None, problem)
        if self._imports:
            self._source.warn(None, self._imported())

    def _concept(
        self, address: str, ids: dict[str, str], language: str, codes: tuple[str, ...]
    ) -> Concept:
        def concepts_in(field: Field) -> tuple[str, ...]:
            named = (a for a in self._texts(address, field) if not a.startswith(_NO_CONCEPTS))
            return distinct(canonical_id(ids.get(a) or address_id(a)) for a in named)

        written = ids[address]
        concept, alt_ids = canonical_id(written), (*concepts_in(Field.ALT_ID), *codes)
        if address in self._obsolete:
            replaced_by = concepts_in(Field.REPLACED_BY)
            return Concept(concept, written, "", alt_ids=alt_ids, replaced_by=replaced_by)
        values = sorted(self._values[address], key=lambda value: value[0])
        labels = [value for value in values if value[0] <= Field.EXACT]
        if labels and not any(spoken in ("", language) for _, _, spoken in labels):
            language = labels[0][2]
        # Such as a species, whose one preferred name is Latin.
        names = [value for value in labels if value[0] < Field.EXACT]
        if names and not any(spoken in ("", language) for _, _, spoken in names):
            values.insert(0, (*names[0][:2], language))
        readable = [
            (field, tidied)
            for field, text, spoken in values
            if field <= Field.DEFINITION and spoken in ("", language) and (tidied := _tidied(text))
            if field < Field.EXACT or (address, text) not in self._withdrawn
        ]
        atoms = [
            Atom(text, _origin(written), scope=_SCOPES.get(field, Scope.EXACT))
            for field, text in readable
            if field is not Field.DEFINITION
        ]
        return Concept.of_atoms(
            concept,
            written,
            atoms,
            alt_ids=alt_ids,
            parents=tuple(parent for parent in concepts_in(Field.PARENT) if parent != concept),
            definition=" ".join(distinct(t for field, t in readable if field is Field.DEFINITION)),
            semantic_types=distinct(self._texts(address, Field.SEMANTIC_TYPE)),
        )

    def _texts(self, address: str, wanted: Field) -> list[str]:
        values = self._values.get(address, ())
        return [t for field, text, _ in values if field is wanted and (t := _tidied(text))]

    def _written_id(self, address: str) -> str:
        """Prefer the address's own id, since a stated one may be copied from another class."""
        if "://" not in (written := address_id(address)):
            return written
        stated = self._texts(address, Field.ID)
        is_its_own = len(stated) == 1 and address.endswith(stated[0].rpartition(":")[2])
        return stated[0] if is_its_own and ":" in stated[0] else written

    def _codes(self, ids: dict[str, str]) -> dict[str, tuple[str, ...]]:
        """Find the short ids by which a corpus may name a concept whose id is a whole address."""
        codes = {
            address: distinct(
                map(canonical_id, [*_short_ids(written), *self._texts(address, Field.NOTATION)])
            )
            for address, written in ids.items()
            if "://" in written
        }
        uses = Counter(code for its_codes in codes.values() for code in its_codes)
        uses.update(map(canonical_id, ids.values()))
        return {
            a: tuple(code for code in its if code and uses[code] == 1) for a, its in codes.items()
        }

    def _choose_language(self, ids: dict[str, str]) -> str:
        """Take English, unless another language labels over twice as many concepts."""
        labelled = Counter(
            spoken
            for address in ids
            for spoken in {
                s or "en" for field, _, s in self._values[address] if field < Field.EXACT
            }
        )
        commonest = max(sorted(labelled), key=labelled.__getitem__, default="en")
        language = "en" if 2 * labelled["en"] >= labelled[commonest] else commonest
        used = {s for a in ids for field, _, s in self._values[a] if field <= Field.RELATED and s}
        if others := sorted(used - {language}):
            self._source.warn(
                None,
                f"the names in {language!r} were read, and those in {_listed(others)} only for "
                "concepts that have no other.",
            )
        return language

    def _imported(self) -> str:
        if not self._imports:
            return ""
        return (
            f"Its imports aren't fetched ({_listed(self._imports)}); to have their concepts, give "
            "those files with it."
        )


def _named(concept: Concept, name: Atom) -> Concept:
    return replace(concept, name=name.name, atoms=(name, *concept.atoms))


def _words_of(address: str) -> str:
    """Read the name in an address such as `…#HeartDisease`, as Protégé shows it."""
    name = unquote(_last_part(address))
    return _tidied(_WORD_BREAK.sub(" ", name)) if _WORDS_IN_AN_ADDRESS.fullmatch(name) else ""


def _origin(written: str) -> str:
    return "" if "://" in written or ":" not in written else written.partition(":")[0]


def _short_ids(address: str) -> list[str]:
    code = _last_part(address)
    return [code, f"NCIT:{code}"] if address.startswith(_NCIT) else [code]


def _last_part(address: str) -> str:
    return re.split(r"[/#]", address.rstrip("/#"))[-1]


@lru_cache(maxsize=256)
def _primary(language: str | None) -> str:
    return re.split(r"[-_]", language or "")[0].lower()


def _tidied(text: str) -> str:
    return on_one_line(tidy(text))


def _listed(items: list[str]) -> str:
    shown = ", ".join(_tidied(item)[:200] for item in items[:_MOST_LISTED])
    return shown + ", …" * (len(items) > _MOST_LISTED)
