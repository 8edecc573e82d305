"""The labelled mentions that a linker learned, by string and by document.

Counts are kept per document so that any one document can be left out exactly.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

from core.identifiers import Link
from core.linking.trigrams import TrigramIndex
from core.mentions import AnnotatedText
from core.text.abbreviations import Abbreviations
from core.text.words import fold

REVIEWED_WEIGHT = 3
"""A curator's decision counts as this many documents of imported labels."""


@dataclass(frozen=True, slots=True)
class Example:
    document: str
    """The fingerprint of its document's text."""
    type: str
    text: str
    link: Link
    reviewed: bool
    short_form: bool
    """An abbreviation as written. Its long form is an example of its own."""


@dataclass(frozen=True, slots=True)
class Recollection:
    link: Link
    text: str
    similarity: float
    weight: float
    share: float
    """Of all the weight that this string has."""
    reviewed: bool


class Memory:
    def __init__(self, examples: Iterable[Example] = ()) -> None:
        self._examples = list(dict.fromkeys(examples))
        self._by_string: dict[tuple[str, str], list[Example]] = defaultdict(list)
        self._documents_of: dict[tuple[str, str], set[str]] = defaultdict(set)
        searchable: dict[str, dict[str, None]] = defaultdict(dict)
        for example in self._examples:
            key = fold(example.text)
            self._by_string[example.type, key].append(example)
            if not example.short_form:
                searchable[example.type][key] = None
            for concept in example.link:
                self._documents_of[example.type, concept].add(example.document)
        self._keys = {entity_type: list(keys) for entity_type, keys in searchable.items()}
        self._indexes = {each: TrigramIndex.build(keys) for each, keys in self._keys.items()}

    @classmethod
    def of(cls, documents: Iterable[AnnotatedText]) -> "Memory":
        return cls(example for document in documents for example in _examples(document))

    def __len__(self) -> int:
        return len(self._examples)

    def exact(self, entity_type: str, text: str, without: str | None) -> list[Recollection]:
        return self._recall(entity_type, fold(text), 1.0, without)

    def nearest(
        self, entity_type: str, text: str, without: str | None, limit: int
    ) -> list[Recollection]:
        """What other strings like this one were linked to, best first."""
        if entity_type not in self._indexes:
            return []
        own_key, keys = fold(text), self._keys[entity_type]
        return [
            recollection
            for position, similarity in self._indexes[entity_type].search(own_key, limit * 2)
            if keys[position] != own_key
            for recollection in self._recall(entity_type, keys[position], similarity, without)
        ][:limit]

    def document_count(self, entity_type: str, concept: str, without: str | None) -> int:
        documents = self._documents_of.get((entity_type, concept), ())
        return len(documents) - (without in documents)

    def concepts(self, entity_type: str) -> list[str]:
        return [concept for each, concept in self._documents_of if each == entity_type]

    def save(self, path: Path) -> None:
        rows = ",\n".join(json.dumps(astuple(example)) for example in self._examples)
        path.write_text(f"[{rows}]\n")

    @classmethod
    def load(cls, path: Path) -> "Memory":
        return cls(
            Example(document, entity_type, text, tuple(link), reviewed, short_form)
            for document, entity_type, text, link, reviewed, short_form in json.loads(
                path.read_bytes()
            )
        )

    def _recall(
        self, entity_type: str, key: str, similarity: float, without: str | None
    ) -> list[Recollection]:
        by_link: dict[Link, list[Example]] = {}
        for example in self._by_string.get((entity_type, key), ()):
            if example.document != without:
                by_link.setdefault(example.link, []).append(example)
        weights = {link: _weight(examples) for link, examples in by_link.items()}
        total = sum(weights.values())
        return [
            Recollection(
                link,
                examples[0].text,
                similarity,
                weights[link],
                weights[link] / total,
                any(example.reviewed for example in examples),
            )
            for link, examples in by_link.items()
        ]


def _weight(examples: list[Example]) -> int:
    reviewed = {example.document for example in examples if example.reviewed}
    imported = {example.document for example in examples} - reviewed
    return len(reviewed) * REVIEWED_WEIGHT + len(imported)


def _examples(document: AnnotatedText) -> list[Example]:
    abbreviations = Abbreviations(document.text, document.mentions)
    fingerprint = document.text.fingerprint
    examples = []
    for mention in document.mentions:
        labelled = [(mention.text, mention.label.link)]
        labelled += [
            (part.text, part.link) for part in mention.label.parts if part.text != mention.text
        ]
        for text, link in labelled:
            if link is not None:
                expanded = abbreviations.expand(text)
                examples += [
                    Example(
                        fingerprint,
                        mention.type,
                        form,
                        tuple(sorted(link)),
                        mention.reviewed,
                        form != expanded,
                    )
                    for form in dict.fromkeys((expanded, text))
                ]
    # One correction speaks for its string in the whole document, against the labels left as
    # imported.
    corrected = {(each.type, fold(each.text)) for each in examples if each.reviewed}
    return [e for e in examples if e.reviewed or (e.type, fold(e.text)) not in corrected]
