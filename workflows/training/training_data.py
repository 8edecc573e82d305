"""What a model trains on, and what is held out to score it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from core.corpus.documents import Split
from core.corpus.mentions import AnnotatedText, Mention
from core.curation.stored_mention import StoredMention
from core.errors import CuralinkError
from core.linking.index.lexicon import Lexicon
from core.vocabulary.concepts import serves
from db.corpora import detections, documents
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions
from db.database import Connection
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_types, corpus_vocabularies, curated_documents
from workflows.curation.document_status import predates_marks
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.workspace import Workspace

FEWEST_HELD_OUT_LABELS = 20
FEWEST_TRAINING_LABELS = 100


def marked_done(connection: Connection, corpus: int, annotator: str | None = None) -> set[int]:
    """Find the documents that are done for everyone, or that a blind annotator marked done."""
    marks = actions.done_marks(connection, corpus)
    return {document for document, marked_for in marks if marked_for == annotator}


class Completeness:
    """Which entity types are fully annotated in each document of a corpus."""

    def __init__(self, connection: Connection, corpus: int, annotator: str | None = None) -> None:
        self.coverage = detections.coverage(connection, corpus)
        self.marked_done = marked_done(connection, corpus, annotator)
        self._upgraded_at = detections.last_action_before_done_marks(connection)
        self._retracted = detections.with_retractions(connection) if self._upgraded_at else ()

    def of(self, document: int, mentions: Sequence[StoredMention]) -> frozenset[str]:
        """Return the complete types. `mentions` includes those marked as not an entity."""
        coverage = self.coverage[document]
        if not self._is_reviewed(document, mentions):
            return coverage.annotated_for
        marked = {mention.curated.type for mention in mentions if mention.is_entity}
        return coverage.annotated_for | coverage.searched_for | marked

    def _is_reviewed(self, document: int, mentions: Sequence[StoredMention]) -> bool:
        if any(m.unsure or (m.detection and m.is_open and not m.is_added) for m in mentions):
            return False
        return document in self.marked_done or self._was_reviewed_before_marks(document, mentions)

    def _was_reviewed_before_marks(self, document: int, mentions: Sequence[StoredMention]) -> bool:
        """Say whether an older format counted it, for having each mention decided in it."""
        is_searched = self.coverage[document].searched_for and document not in self._retracted
        # Decisions that reached it from other documents don't show that anybody read it.
        return bool(
            is_searched and mentions and predates_marks(mentions, self._upgraded_at)
        ) and all(
            mention.decided and not mention.decided.bulk and mention.decided.made_in == document
            for mention in mentions
        )


@dataclass(frozen=True)
class TrainingData:
    corpora: Sequence[Corpus]
    vocabularies: Sequence[Vocabulary]
    lexicon: Lexicon
    train: list[AnnotatedText]
    held_out: dict[str, list[AnnotatedText]]
    """By corpus; empty where the model will be unscored."""
    last_action: int
    decisions: int
    scored_texts: frozenset[str]
    """The fingerprints of the test and held-out documents, whose labels nothing may learn."""


def data_fingerprint(annotated: Sequence[AnnotatedText]) -> str:
    digest = hashlib.sha256()
    for document in annotated:
        labels = [(m.fragments, m.type, m.label, m.reviewed) for m in document.mentions]
        digest.update(repr((document.text.fingerprint, labels)).encode())
    return digest.hexdigest()[:16]


def is_held_out(document_name: str) -> bool:
    return int.from_bytes(hashlib.sha256(document_name.encode()).digest()[:8]) % 10 == 0


def teaches(document: AnnotatedText) -> bool:
    """Say whether it is complete, or has a mention that is more than a suggestion."""
    return bool(document.complete_for) or any(not m.unconfirmed for m in document.mentions)


def count_labels(annotated: Sequence[AnnotatedText]) -> int:
    return sum(m.label.link is not None for document in annotated for m in document.mentions)


def read_training_data(
    workspace: Workspace, corpora: Sequence[Corpus], *, holdout: bool, allow_none: bool = False
) -> TrainingData:
    """Read the curated state outside the test splits, with alternate ids resolved."""
    vocabularies = _shared_vocabularies(workspace, corpora)
    lexicon = open_lexicon(workspace, vocabularies)
    usable: dict[str, list[AnnotatedText]] = {}
    with workspace.database.read() as connection:
        entries = {corpus.id: documents.entries(connection, corpus.id) for corpus in corpora}
        # A test document must not come in through a copy in another split or corpus.
        test_texts = {e.text_fingerprint for e in chain(*entries.values()) if e.split is Split.TEST}
        for corpus in corpora:
            wanted = [e for e in entries[corpus.id] if e.text_fingerprint not in test_texts]
            labelled = _labelled(connection, corpus.id, wanted, holdout=holdout)
            usable[corpus.name] = list(map(lexicon.resolve_document, labelled))
        last_action = actions.last_id(connection)
        decisions = sum(actions.count_decisions(connection, corpus.id) for corpus in corpora)
    everything = list(chain(*usable.values()))
    train = [document for document in everything if not is_held_out(document.id)]
    held_out = {name: [d for d in texts if is_held_out(d.id)] for name, texts in usable.items()}
    held_out = {name: texts for name, texts in held_out.items() if count_labels(texts)}
    enough = (
        sum(map(count_labels, held_out.values())) >= FEWEST_HELD_OUT_LABELS
        and count_labels(train) >= FEWEST_TRAINING_LABELS
    )
    if not (holdout and enough):
        train, held_out = everything, {}
    if not (vocabularies or count_labels(train) or allow_none):
        raise CuralinkError(
            f"{', '.join(usable)} has no vocabulary and no links outside the test split; "
            "import a vocabulary for its entity types first."
        )
    scored = frozenset(test_texts | {d.text.fingerprint for d in chain(*held_out.values())})
    return TrainingData(
        corpora, vocabularies, lexicon, train, held_out, last_action, decisions, scored
    )


def _labelled(
    connection: Connection, corpus: int, entries: Sequence[DocumentEntry], *, holdout: bool
) -> Iterator[AnnotatedText]:
    completeness = Completeness(connection, corpus)
    for batch in curated_documents(connection, entries, with_removed=True):
        for document in batch:
            complete = completeness.of(document.entry.id, document.mentions)
            is_scored = holdout and is_held_out(document.entry.name)
            mentions = tuple(
                _as_example(mention, complete, is_scored=is_scored)
                for mention in document.mentions
                if mention.is_entity
            )
            yield replace(document.annotated, mentions=mentions, complete_for=complete)


def _as_example(stored: StoredMention, complete: frozenset[str], *, is_scored: bool) -> Mention:
    """Count found words as confirmed in a complete document, unless they are still undecided."""
    mention = stored.gold if is_scored else stored.curated
    is_vouched_for = mention.type in complete and not stored.is_suggestion
    return replace(mention, unconfirmed=False) if is_vouched_for else mention


def _shared_vocabularies(workspace: Workspace, corpora: Sequence[Corpus]) -> list[Vocabulary]:
    by_type: dict[str, tuple[str, set[str]]] = {}
    union: dict[str, Vocabulary] = {}
    for corpus in corpora:
        used = corpus_vocabularies(workspace, corpus)
        for vocabulary in used:
            # An untyped vocabulary may stand in for other types in each corpus.
            earlier = union.get(vocabulary.name, vocabulary).types
            both = tuple(dict.fromkeys((*earlier, *vocabulary.types)))
            types = both if earlier and vocabulary.types else ()
            union[vocabulary.name] = replace(vocabulary, types=types)
        for entity_type in corpus_types(workspace, corpus):
            names = {v.name for v in used if serves(v.types, entity_type)}
            first, first_names = by_type.setdefault(entity_type, (corpus.name, names))
            if names != first_names:
                raise CuralinkError(
                    f"{first} and {corpus.name} use different vocabularies for {entity_type}; "
                    "give them the same ones, or train on each alone."
                )
    return list(union.values())
