"""Stores what a detection run found, without overruling anything that curators did."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from core.corpus.documents import Split
from core.corpus.mentions import Mention
from core.curation.repeats import wording, wordings_against
from core.curation.stored_mention import Detection, StoredMention
from core.detection.interface import without_overlaps
from db.corpora import detections, documents, mentions
from db.corpora.corpora import Corpus
from db.curation import actions
from db.database import Connection
from workflows.workspace.change_feed import Changes


@dataclass(frozen=True, slots=True)
class Search:
    document: int
    types: Collection[str]
    ever_searched: Collection[str]
    keys: Mapping[Mention, str]
    """Of the mentions that were found."""


class RejectedWords:
    """The words that a curator rejected, and that nobody has marked as a mention anywhere.

    What is rejected or marked in the test split counts only there.
    """

    def __init__(self, connection: Connection, corpus: int) -> None:
        self._corpus, self._last_action = corpus, actions.last_id(connection, corpus)
        entries = documents.entries(connection, corpus)
        self._test = {entry.id for entry in entries if entry.split is Split.TEST}
        self._by_key: dict[str, set[tuple[bool, object]]] = {}
        self._accepted: dict[str, set[tuple[bool, object]]] = {}
        self._read(connection, {m.key for m in mentions.ever_rejected(connection, corpus)})

    def update(self, connection: Connection) -> None:
        changes = Changes(connection, self._corpus, self._last_action)
        changed = changes.mentions()
        keys = {m.key for m in changed if m.key in self._by_key or _is_rejected(m)}
        if any(mention.was_reshaped for mention in changed):
            keys |= self._by_key.keys()
        self._read(connection, keys)
        self._last_action = changes.last_action

    def bars(self, document: int, found: Mention, key: str) -> bool:
        barred, in_test = self._by_key.get(key), document in self._test
        if not barred or (in_test, wording(found, key)) in self._accepted[key]:
            return False
        return any((in_test, words) in barred for words in wordings_against(found, key))

    def _read(self, connection: Connection, keys: set[str]) -> None:
        rejected: dict[str, set[tuple[bool, object]]] = {key: set() for key in keys}
        accepted: dict[str, set[tuple[bool, object]]] = {key: set() for key in keys}
        for mention in mentions.judged_with_keys(connection, self._corpus, keys):
            words = wording(mention.curated, mention.key)
            scopes = {(True, words), (mention.document in self._test, words)}
            if _is_rejected(mention):
                rejected[mention.key] |= scopes
            elif mention.is_entity and not mention.curated.unconfirmed:
                accepted[mention.key] |= scopes
        self._by_key |= {key: scopes - accepted[key] for key, scopes in rejected.items()}
        self._accepted |= accepted


def _is_rejected(mention: StoredMention) -> bool:
    decided = mention.decided
    speaks_for_repeats = decided and not decided.bulk and decided.id not in mention.limited
    return bool(speaks_for_repeats and mention.exists and not mention.is_entity)


class FoundMentions:
    """Writes one run's searches. Open it in a read, since that may take a while."""

    def __init__(self, connection: Connection, corpus: Corpus, *, nested: bool) -> None:
        self._corpus, self._nested = corpus, nested
        self._rejected = RejectedWords(connection, corpus.id)
        self.added = self.withdrawn = 0
        self.left_out = 0
        """Found, but with words that a curator rejected."""

    def store(self, connection: Connection, searches: Sequence[Search]) -> None:
        """Store the searches. Read the state again, since curators went on working meanwhile."""
        self._rejected.update(connection)
        ids = [search.document for search in searches]
        touched = detections.ever_decided(connection, ids)
        stored: dict[int, list[StoredMention]] = defaultdict(list)
        for mention in mentions.all_of_documents(connection, ids):
            stored[mention.document].append(mention)
        for search in searches:
            self._store_one(connection, search, stored[search.document], touched)
            detections.record_search(connection, search.document, search.ever_searched)
        detections.raise_revision(connection, self._corpus.id)

    def _store_one(
        self,
        connection: Connection,
        search: Search,
        stored: Sequence[StoredMention],
        touched: Collection[int],
    ) -> None:
        suggested = [m for m in stored if m.detection and m.imported.type in search.types]
        replaceable = {m.id for m in suggested if m.id not in touched and not m.is_offered}
        # The words that a curator moved a mention away from are taken too.
        kept = [m for m in stored if m.exists and m.id not in replaceable]
        taken = [shape for mention in kept for shape in (mention.imported, mention.curated)]
        clear = set(without_overlaps(search.keys, taken, nested=self._nested))
        earlier = {m.imported: m for m in sorted(suggested, key=lambda m: (m.exists, m.id))}
        new, revived, superseded = [], [], []
        for found in filter(clear.__contains__, search.keys):
            old, key = earlier.get(found), search.keys[found]
            if old and old.exists:
                continue
            if self._rejected.bars(search.document, found, key):
                self.left_out += 1
            elif old is None or old.is_retracted:
                # A curator's withdrawal stands, so those words come back as another mention.
                new.append((found, key))
                superseded += [old] if old else []
            else:
                revived.append(old.id)
        # What a curator withdrew stays found if it still is, so that an undo brings it back.
        dropped = [
            mention
            for mention in suggested
            if mention.id in replaceable and mention.detection is Detection.FOUND
            if mention.imported not in (search.keys if mention.is_retracted else clear)
        ]
        detections.add(connection, search.document, self._corpus.active_model, new)
        detections.set_state(connection, revived, Detection.FOUND)
        detections.set_state(connection, [m.id for m in dropped + superseded], Detection.WITHDRAWN)
        detections.set_confidences(connection, _new_confidences(search.keys, earlier))
        self.added += len(new) + len(revived)
        self.withdrawn += sum(mention.exists for mention in dropped)


def _new_confidences(
    found: Iterable[Mention], earlier: Mapping[Mention, StoredMention]
) -> dict[int, float | None]:
    return {
        old.id: mention.span_confidence
        for mention in found
        if (old := earlier.get(mention))
        if old.imported.span_confidence != mention.span_confidence
    }
