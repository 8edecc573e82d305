"""Chooses the name that an incoming document is stored under, or skips the document."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from typing import NamedTuple

from core.corpus.documents import Split
from core.errors import CuralinkError
from core.text.plurals import counted
from db.corpora import documents
from db.corpora.documents import Identity
from db.database import Connection

_EXAMPLES_PER_WARNING = 5
_LONG_NAME = 100
_PLAIN_NAME = re.compile(rf"\w[\w.~-]{{,{_LONG_NAME - 1}}}", re.ASCII)


class OnConflict(StrEnum):
    """What to do with a document whose id is taken by a different one."""

    STOP = "stop"
    SKIP = "skip"
    KEEP_BOTH = "keep-both"


@dataclass(frozen=True, slots=True)
class ImportOptions:
    id_infon: str | None
    on_conflict: OnConflict
    partly_annotated: bool
    vocabularies: Sequence[str] = ()
    offer_corrections: bool = False
    """Compare the documents that are there already with their curated state."""


@dataclass(frozen=True, slots=True)
class ImportSource:
    """Where the documents of one import come from."""

    name: str
    repeats: str | None
    predicted: bool
    has_rows: bool


class AssignedName(NamedTuple):
    name: str
    is_new: bool
    has_stored_text: bool = False
    """An earlier import has stored this text under that name."""


class RespelledNames:
    """Finds the documents whose ids an export has changed, such as a DOI in a file's name."""

    def __init__(self, connection: Connection, corpus: int) -> None:
        self._by_text: dict[str, list[str]] = defaultdict(list)
        entries = documents.entries(connection, corpus)
        # Where two ids would give one file's name, the second is numbered.
        as_files = Counter(_as_a_file(entry.name) for entry in entries)
        odd = {
            entry.text_fingerprint
            for entry in entries
            if not _PLAIN_NAME.fullmatch(entry.name) or as_files[_as_a_file(entry.name)] > 1
        }
        for entry in entries:
            if entry.text_fingerprint in odd:
                self._by_text[entry.text_fingerprint].append(entry.name)

    def stored_name(self, document_id: str, text: str) -> str:
        names = self._by_text.get(text, [])
        if document_id in names:
            return document_id
        spellings = document_id, re.sub(r"~\d+$", "", document_id)
        return next((n for s in spellings for n in names if _is_respelled(n, s)), document_id)


def _as_a_file(name: str) -> str:
    return re.sub(r"\W", "_", name[:_LONG_NAME].casefold())


def _is_respelled(name: str, document_id: str) -> bool:
    start = name[: len(document_id)] if len(name.encode()) > _LONG_NAME else name
    return len(start) == len(document_id) and all(
        new == old or (new == "_" and not old.isalnum())
        for old, new in zip(start, document_id, strict=True)
    )


class DocumentNames:
    """The names of one import. They are looked up in the database, to keep memory flat."""

    def __init__(
        self, corpus: int, options: ImportOptions, sources: dict[int, ImportSource], import_id: int
    ) -> None:
        self._corpus, self._on_conflict, self._import_id = corpus, options.on_conflict, import_id
        self._is_compared = options.offer_corrections
        self._sources, self._source = sources, sources[import_id]
        self._examples: dict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        self._taken_from: Counter[str] = Counter()
        self.unsaved: dict[str, Identity] = {}
        """Documents that were given a name, and aren't in the database yet."""
        self.copies: list[tuple[str, Split]] = []
        """Stored documents that this file gives to another split."""

    def assign(
        self, connection: Connection, document_id: str, text: str, content: str, split: Split
    ) -> AssignedName:
        """Name a document, and say whether to store it. `text` and `content` are fingerprints."""
        new = Identity(text, content, split, self._import_id)
        for copy in count(1):
            name = document_id if copy == 1 else f"{document_id}~{copy}"
            stored = self.unsaved.get(name) or documents.identity(connection, self._corpus, name)
            if stored is None:
                break
            if self._should_skip(stored, new, document_id):
                is_copy = stored.text_fingerprint == text and not self._is_repeat(stored, new)
                if is_copy and stored.split != split:
                    self.copies.append((name, split))
                is_older = stored.import_id not in self._sources
                return AssignedName(name, False, is_older and stored.text_fingerprint == text)
        if name != document_id:
            line = f"Document {document_id} differs from the stored one; added as {name}."
            self._warn("both", line)
        self.unsaved[name] = new
        return AssignedName(name, True)

    def warnings(self) -> list[str]:
        lines = [
            f"The text of {counted(number, 'document')} is also in {name}, whose annotations "
            "were taken in place of these."
            for name, number in self._taken_from.items()
        ]
        for kind, examples in self._examples.items():
            lines += examples
            if more := self._counts[kind] - len(examples):
                lines.append(f"… and likewise {more:,} more.")
        return lines

    def _should_skip(self, stored: Identity, new: Identity, document_id: str) -> bool:
        same_text = stored.text_fingerprint == new.text_fingerprint
        other = self._other_source(stored)
        if other and self._is_repeat(stored, new):
            self._taken_from[other.name.rpartition("/")[2]] += 1
            return True
        if stored.content_fingerprint == new.content_fingerprint:
            if stored.split != new.split:
                problem = f"is in the {stored.split} split already, and stays there"
            elif stored.import_id == new.import_id:
                problem = "stands twice in the file, and is stored once"
            else:
                return True
        elif self._on_conflict is OnConflict.KEEP_BOTH:
            return False
        elif same_text:
            if self._is_compared and stored.import_id not in self._sources:
                return True
            problem = "is there already with the same text; its stored annotations were kept"
        elif self._on_conflict is OnConflict.SKIP:
            problem = "is there already with another text; this one was skipped"
        else:
            where = f"is also in {other.name}" if other else "is there already"
            where = "stands twice" if stored.import_id == new.import_id else where
            is_row = self._source.has_rows and document_id == "1"
            raise CuralinkError(
                f"{self._source.name}: document {document_id} {where} with another text; "
                "choose to skip it or to keep both (--on-conflict skip or keep-both)."
                + " The rows of a table without ids are numbered from 1, so keep both."
                * is_row
            )
        self._warn(problem, f"Document {document_id} {problem}.")
        return True

    def _other_source(self, stored: Identity) -> ImportSource | None:
        """Return the document's source, if another file of this run has brought it."""
        return None if stored.import_id == self._import_id else self._sources.get(stored.import_id)

    def _is_repeat(self, stored: Identity, new: Identity) -> bool:
        """Return whether this file repeats another's text, in a second format or as predicted."""
        other = self._other_source(stored)
        if other is None or stored.text_fingerprint != new.text_fingerprint:
            return False
        return self._source.predicted or other.name == self._source.repeats

    def _warn(self, kind: str, line: str) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= _EXAMPLES_PER_WARNING:
            self._examples[kind].append(line)
