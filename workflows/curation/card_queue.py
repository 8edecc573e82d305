"""The queue of cards for a corpus. It is kept in memory, and follows the actions as they come."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain

from core.corpus.batches import collection_paused
from core.corpus.offsets import Block
from core.curation import cards
from core.curation.card_ranking import CardRanking
from core.curation.cards import Card, CardFilter, Member
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.linking.interface import Prediction, predicted_link
from core.text.contexts import context
from core.vocabulary.identifiers import Link
from db.corpora import documents, mentions, outlines
from db.corpora.corpora import Corpus
from db.corpora.outlines import Outline
from db.curation import assignments
from db.database import Connection
from db.models import predictions
from db.models.predictions import ByMention, Run
from db.vocabularies import synonym_verdicts
from workflows.corpora.corpora import (
    corpus_stamp,
    corpus_vocabularies,
    curated_documents,
    document_text,
)
from workflows.models.models import active_model
from workflows.models.predict import DecisionLayer, model_predictions, with_decision
from workflows.synonymy.verdicts import additions_to
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.current_ids import current_ids
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import Changes, Follower
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Queue:
    cards: list[Card]
    """Those that pass the filter, in order. The figures are for the whole corpus."""
    mentions: int
    open: int
    unsure: int
    errors: float
    """Expected among the open mentions."""
    unlisted: int
    """Open mentions without a prediction, or under blind annotation."""


@dataclass(frozen=True, slots=True)
class InContext:
    member: Member
    mention: StoredMention
    document: str
    words: Block


def card_queue(
    workspace: Workspace, person: Person, corpus: Corpus, card_filter: CardFilter | None = None
) -> Queue:
    policy.require(person, Permission.VIEW)
    return _index(workspace, corpus).queue(card_filter or CardFilter())


def in_context(
    workspace: Workspace, person: Person, corpus: Corpus, members: Collection[Member]
) -> list[InContext]:
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        stored = mentions.by_ids(connection, corpus.id, (member.mention for member in members))
        ids = list({member.document for member in members})
        names = {e.id: e.name for e in documents.entries(connection, corpus.id, ids=ids)}
    shown = []
    for member in members:
        mention = stored[member.mention]
        words = context(document_text(workspace, member.document), mention.curated)
        shown.append(InContext(member, mention, names[member.document], words))
    return shown


def card_prediction(
    workspace: Workspace, person: Person, corpus: Corpus, first: InContext
) -> Prediction:
    """Return a card's answer and alternatives, which are those of its first mention."""
    policy.require(person, Permission.VIEW)
    mention = first.mention
    with workspace.database.read() as connection:
        run = _active_run(connection, corpus)
        stored = predictions.of_documents(connection, run, [mention.document]) if run else {}
        by_id = stored.get(mention.document, {})
        if mention.was_reshaped or mention.id not in by_id:
            by_id = _predict_now(workspace, connection, corpus, [mention])
    ids = current_ids(workspace, corpus, corpus_vocabularies(workspace, corpus))
    prediction = ids.prediction(mention.curated.type, by_id.get(mention.id, ()))
    return with_decision(prediction, first.member.decided)


def _active_run(connection: Connection, corpus: Corpus) -> Run | None:
    return predictions.runs(connection, corpus.id).get(corpus.active_model)


def _predict_now(
    workspace: Workspace, connection: Connection, corpus: Corpus, edited: list[StoredMention]
) -> ByMention:
    ids = list({mention.document for mention in edited})
    batches = curated_documents(connection, documents.entries(connection, corpus.id, ids=ids))
    model = active_model(workspace, corpus)
    return model_predictions(workspace, corpus, model, list(chain.from_iterable(batches)))


class _CardIndex(Follower):
    def __init__(self, workspace: Workspace, corpus: Corpus) -> None:
        super().__init__(workspace, corpus.id)
        self._corpus = corpus
        self._vocabularies = corpus_vocabularies(workspace, corpus)
        self._resolve = cache(open_lexicon(workspace, self._vocabularies).resolve)
        self._ids = current_ids(workspace, corpus, self._vocabularies)
        self._is_new, self._has_run = True, False
        self._verdicts_seen = 0
        self._blind: frozenset[int] = frozenset()
        self._synonym_keys: set[str] = set()
        self._answers: dict[int, tuple[Link, float]] = {}
        self._key_of: dict[int, str] = {}
        self._waiting: dict[str, dict[int, Outline]] = defaultdict(dict)
        self._waiting_count = 0
        self._ranking = CardRanking()

    def queue(self, card_filter: CardFilter) -> Queue:
        with collection_paused(), self.up_to_date():
            ranking, total = self._ranking, len(self._key_of)
            listed = ranking.ranked(card_filter)
            unlisted = self._waiting_count - ranking.open - ranking.unsure
            return Queue(listed, total, ranking.open, ranking.unsure, ranking.errors, unlisted)

    def _apply(self, connection: Connection, changes: Changes, is_revised: bool) -> None:
        if self._is_new:
            self._load(connection)
        blind = assignments.blind_documents(connection, self._corpus_id)
        changed = changes.mentions()
        keys = {self._key_of.get(mention.id, mention.key) for mention in changed}
        keys |= {mention.key for mention in changed}
        keys |= self._keys_of_new_synonyms(connection)
        # At the start, only the keys so far can have a decision.
        decided_keys = set(keys) if self._is_new else keys
        ids_now = current_ids(self._workspace, self._corpus, self._vocabularies)
        is_regrouped = blind != self._blind or ids_now.successors != self._ids.successors
        if self._is_new or is_regrouped:
            keys |= self._waiting.keys()
        # Whatever can fail runs first, so that a failure leaves the index marked as outdated.
        if self._has_run:
            self._predict_missing(connection, filter(_is_waiting, changed))
        if keys:
            layer = DecisionLayer(self._workspace, connection, self._corpus, decided_keys)
            self._blind, self._ids = blind, ids_now
            self._update_waiting(changed)
            self._ranking.update(
                {key: self._cards(key, layer if key in decided_keys else None) for key in keys}
            )
        self._verdicts_seen = synonym_verdicts.last_change(connection)
        self._is_new = False

    def _load(self, connection: Connection) -> None:
        run = _active_run(connection, self._corpus)
        self._has_run = run is not None
        self._answers = predictions.answers(connection, run) if run else {}
        for outline in outlines.before_decisions(connection, self._corpus.id):
            self._key_of[outline.id] = outline.key
            self._waiting[outline.key][outline.id] = outline
        self._waiting_count = len(self._key_of)

    def _predict_missing(self, connection: Connection, changed: Iterable[StoredMention]) -> None:
        """Predict for edited mentions, and for suggestions that a curator's action brought.

        Of the many places where one phrase may be offered, one answers for all.
        """
        edited, alike = [], defaultdict(list)
        for mention in changed:
            if mention.was_reshaped:
                edited.append(mention)
            elif mention.detection and mention.id not in self._answers:
                alike[mention.curated.type, mention.key].append(mention)
        groups = [*([mention] for mention in edited), *alike.values()]
        if not groups:
            return
        firsts = [group[0] for group in groups]
        predicted = _predict_now(self._workspace, connection, self._corpus, firsts)
        for group in groups:
            prediction = predicted.get(group[0].id, ())
            answer = predicted_link(prediction), prediction[0].confidence if prediction else 0.0
            self._answers |= {mention.id: answer for mention in group}

    def _keys_of_new_synonyms(self, connection: Connection) -> set[str]:
        if synonym_verdicts.last_change(connection) == self._verdicts_seen:
            return set()
        # An undone synonym is gone from the additions, so every key that was ever there is kept.
        for vocabulary in self._vocabularies:
            self._synonym_keys |= additions_to(self._workspace, vocabulary).by_key.keys()
        return self._synonym_keys

    def _update_waiting(self, changed: Iterable[StoredMention]) -> None:
        for mention in changed:
            if self._waiting[self._key_of.pop(mention.id, mention.key)].pop(mention.id, None):
                self._waiting_count -= 1
            if mention.exists:
                self._key_of[mention.id] = mention.key
            if _is_waiting(mention):
                self._waiting[mention.key][mention.id] = Outline.of(mention)
                self._waiting_count += 1

    def _cards(self, key: str, layer: DecisionLayer | None) -> list[Card]:
        by_type = defaultdict(list)
        for mention in self._waiting.get(key, {}).values():
            if mention.id in self._answers and mention.document not in self._blind:
                by_type[mention.type].append(self._member(mention, layer))
        return [card for type_ in by_type for card in cards.group(type_, key, by_type[type_])]

    def _member(self, mention: Outline, layer: DecisionLayer | None) -> Member:
        mention_id, document, key, type_, text, imported, composite = mention[:7]
        link, confidence = self._answers[mention_id]
        link = self._ids.link(type_, link)
        if decided := layer.find(type_, key, document) if layer else None:
            decided_link = self._resolve(type_, decided.link)
            link, confidence = cards.live_answer(link, confidence, decided_link)
        span_confidence = cards.span_confidence(
            mention.span_confidence,
            is_marked_elsewhere=mention.is_offered or bool(decided and mention.span_confidence),
        )
        return Member(
            mention_id,
            document,
            type_,
            text,
            link,
            confidence,
            imported and self._resolve(type_, imported),
            composite or len(link) > 1 or len(imported or ()) > 1,
            mention.is_unsure,
            mention.is_withheld,
            decided,
            span_confidence,
        )


def _is_waiting(mention: StoredMention) -> bool:
    return mention.exists and not mention.is_decided


def _index_stamp(workspace: Workspace, corpus: Corpus) -> object:
    run = workspace.database.query(_active_run, corpus)
    return run and run.id, corpus_stamp(workspace, corpus)


_index = cached(size=3, stamp=_index_stamp, once=True)(_CardIndex)
