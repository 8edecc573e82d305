"""Searches a corpus's text for the words of an added mention."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from core.corpus.documents import Split
from core.corpus.mentions import Mention
from core.corpus.offsets import DocumentText
from core.curation.repeats import Phrase
from core.vocabulary.concepts import same_type
from db.corpora import detections, documents, word_search
from db.corpora.detections import Coverage
from db.curation import actions, assignments
from db.database import Connection
from db.rows import IDS_PER_QUERY, chunked

MOST_DOCUMENTS = 200
"""An offer goes to no more, so that its transaction stays short."""
_DOCUMENTS_PER_READ = 50


@dataclass(frozen=True, slots=True)
class Places:
    """Where the words stand in one document."""

    document: int
    text: DocumentText
    mentions: list[Mention]


class RepeatSearch:
    """Remembers what it has read, so that a search can run ahead of the transaction that needs it.

    Texts don't change. Which documents are done or blind is read anew each time.
    """

    def __init__(self, corpus: int, *, nested: bool) -> None:
        self.corpus, self.nested = corpus, nested
        self._candidates: dict[tuple[int, Mention, bool], list[int]] = {}
        self._places: dict[tuple[int, Mention], Places | None] = {}

    def places(
        self, connection: Connection, document: int, added: Mention
    ) -> tuple[list[Places], bool]:
        """Search from this document on, wrapping round, and say whether the limit cut that short.

        A blind annotator's words are sought in their document alone.
        """
        phrase = Phrase.of(added.text) if len(added.fragments) == 1 else None
        if phrase is None:
            return [], False
        blind = assignments.blind_documents(connection, self.corpus)
        marks = actions.done_marks(connection, self.corpus)
        closed = blind.union(marked for marked, annotator in marks if annotator is None)
        is_blind = document in blind
        if (key := (document, added, is_blind)) not in self._candidates:
            self._candidates[key] = self._narrow(connection, document, added, phrase, is_blind)
        ids = [other for other in self._candidates[key] if is_blind or other not in closed]
        found = list(islice(self._read(connection, ids, added, phrase), MOST_DOCUMENTS + 1))
        return found[:MOST_DOCUMENTS], len(found) > MOST_DOCUMENTS

    def _narrow(
        self, connection: Connection, document: int, added: Mention, phrase: Phrase, is_blind: bool
    ) -> list[int]:
        ids = [document]
        if not is_blind:
            ids = word_search.documents_with(
                connection, self.corpus, phrase.stem, phrase.short_forms
            )
        lacking = [
            other
            for chunk in chunked(ids, IDS_PER_QUERY)
            for other, coverage in detections.coverage(connection, self.corpus, chunk).items()
            if _takes_offers(coverage, added.type)
        ]
        reachable = within_reach(connection, self.corpus, [document], lacking)
        return sorted(reachable, key=lambda other: (other < document, other))

    def _read(
        self, connection: Connection, ids: Sequence[int], added: Mention, phrase: Phrase
    ) -> Iterator[Places]:
        for chunk in chunked(ids, _DOCUMENTS_PER_READ):
            unread = [document for document in chunk if (document, added) not in self._places]
            for stored in documents.load(connection, unread) if unread else ():
                document, text = stored.entry.id, DocumentText.of(stored.content)
                found = list(phrase.find(text, added.type))
                self._places[document, added] = Places(document, text, found) if found else None
            yield from filter(None, (self._places[document, added] for document in chunk))


def _takes_offers(coverage: Coverage, entity_type: str) -> bool:
    """Spare an annotated document, which an open offer would make partly annotated in exports."""
    searched = coverage.searched_for - coverage.annotated_for
    return not coverage.annotated_for or any(same_type(entity_type, name) for name in searched)


def within_reach(
    connection: Connection, corpus: int, sources: Collection[int], ids: Collection[int]
) -> set[int]:
    """Pick the documents that work in the `sources` may change. The test split shapes no other."""
    worked_in = documents.entries(connection, corpus, ids=list(sources))
    if any(entry.split is not Split.TEST for entry in worked_in):
        return set(ids)
    return {
        entry.id
        for chunk in chunked(ids, IDS_PER_QUERY)
        for entry in documents.entries(connection, corpus, ids=chunk)
        if entry.split is Split.TEST
    }
