"""Builds the reply to one request from the Synonyms screen."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.term_files import LONGEST_TERM
from core.synonymy.additions import SynonymVerdict, TermRelation
from core.synonymy.judged_pairs import ConceptPair, ConceptVerdict
from core.synonymy.terms import Suggestion, Term
from core.vocabulary.identifiers import Link
from db.vocabularies.vocabularies import Vocabulary
from workflows.curation.outbox import receive
from workflows.curation.receipts import Receipt
from workflows.curation.views.concept_cards import ConceptCard, ConceptCardBuilder
from workflows.curation.views.paging import page_of
from workflows.curation.views.term_messages import (
    ShownCandidate,
    ShownConcept,
    ShownRanker,
    ShownTerm,
    ShownVerdict,
    TermHit,
    TermQueueName,
    TermQueuePage,
    TermQueueRow,
    TermReply,
    TermRequest,
    TermSearchResult,
    TermSuggestions,
)
from workflows.project.guidelines import notes_on
from workflows.synonymy import term_queues
from workflows.synonymy.duplicates import pair_title, queued_pairs
from workflows.synonymy.models import (
    active_synonymy_model,
    describe_ranker,
    suggester_if_ready,
)
from workflows.synonymy.pair_verdicts import judged_pairs, pair_summary
from workflows.synonymy.reranking import keep_ranked
from workflows.synonymy.suggest import named_vocabulary, suggest
from workflows.synonymy.term_queues import QueuedTerm
from workflows.synonymy.verdicts import additions_to, checked_term, verdict_summary
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.concepts import describe_concepts, search_concepts
from workflows.workspace.workspace import Workspace

_MENTIONS_QUEUE, _JUDGED_QUEUE = "mentions", "judged"
_MAX_SUGGESTIONS = 8
_MAX_SYNONYMS = 30


def term_reply(
    workspace: Workspace, vocabulary: str, person: Person, request: TermRequest
) -> TermReply:
    """Save the request's operations, and then build the reply, so that it reflects them."""
    policy.require(person, Permission.VIEW)
    receipt = receive(workspace, person, request.operations)
    return _TermReplyBuilder(workspace, vocabulary, person, request).reply(receipt)


def shown_concepts(
    workspace: Workspace, vocabularies: Sequence[Vocabulary], ids: Collection[str]
) -> dict[str, ShownConcept | None]:
    """Describe each concept with its names and parents. An unknown id maps to None."""
    concepts = describe_concepts(workspace, vocabularies, ids)
    parent_ids = {parent for concept in concepts.values() for parent in concept.parents}
    parents = describe_concepts(workspace, vocabularies, parent_ids)
    additions = [additions_to(workspace, vocabulary) for vocabulary in vocabularies]
    views: dict[str, ShownConcept | None] = dict.fromkeys(ids)
    for key, concept in concepts.items():
        added = (name for made in additions for name in made.synonyms.get(concept.id, ()))
        names = dict.fromkeys((*added, *concept.synonyms))
        views[key] = ShownConcept(
            id=concept.id,
            name=concept.name,
            definition=concept.definition,
            synonyms=[name for name in names if name != concept.name][:_MAX_SYNONYMS],
            parents=[parents[parent].name for parent in concept.parents if parent in parents],
            types=concept.semantic_types,
        )
    return views


class _TermReplyBuilder:
    def __init__(
        self, workspace: Workspace, vocabulary: str, person: Person, request: TermRequest
    ) -> None:
        self._workspace, self._person, self._request = workspace, person, request
        self._vocabulary = named_vocabulary(workspace, vocabulary)
        self._model = active_synonymy_model(workspace, self._vocabulary)
        self._ranker = term_queues.ranker_of(self._vocabulary, self._model)
        self._shown_ranker = ShownRanker(
            model=self._ranker.model,
            release=self._ranker.release,
            name=describe_ranker(workspace, self._vocabulary),
        )
        self._additions = additions_to(workspace, self._vocabulary)
        self._pairs = judged_pairs(workspace, self._vocabulary)
        term_lists = term_queues.list_term_lists(workspace, self._vocabulary)
        self._lists = {queue.id: queue for queue in term_lists}
        self._concept_ids: set[str] = set()
        self._problem: str | None = None

    def reply(self, receipt: Receipt) -> TermReply:
        page, terms = self._queue()
        looked_up = self._looked_up()
        keys = [*(row.key for row in page.items), self._request.focus, looked_up and looked_up.key]
        name = self._person.name.strip()
        own = (v for v in (*self._additions.given, *self._pairs.given) if v.curator == name)
        last_verdict = max(own, key=lambda verdict: verdict.action, default=None)
        return TermReply(
            workspace=self._workspace.id,
            vocabulary=self._vocabulary.name,
            curator=name,
            ranker=self._shown_ranker,
            nonce=self._request.nonce,
            receipt=receipt,
            list=page,
            newest_queue=max(self._lists, default=0),
            terms=[
                *(self._term(term) for term in terms if isinstance(term, QueuedTerm)),
                *self._pairs_shown([pair for pair in terms if isinstance(pair, ConceptPair)]),
            ],
            looked_up=self._term(looked_up) if looked_up else None,
            verdicts={
                key: list(map(self._verdict, self._pairs.on(key) or self._additions.on(key)))
                for key in keys
                if key
            },
            undoable=self._verdict(last_verdict) if last_verdict else None,
            suggestions=self._suggestions(),
            search=self._search(),
            concept_card=self._concept_card(),
            # This comes last, since it describes the concepts that the other fields name.
            concepts=shown_concepts(self._workspace, [self._vocabulary], self._concept_ids),
            notes=notes_on(self._workspace, [self._vocabulary], self._concept_ids),
            problem=self._problem,
        )

    def _queue(self) -> tuple[TermQueuePage, Sequence[QueuedTerm | ConceptPair]]:
        """Return one page of the open queue, and those of its terms that the browser lacks."""
        workspace, vocabulary, view = self._workspace, self._vocabulary, self._request.view
        names: dict[int | str, str] = {key: queue.name for key, queue in self._lists.items()}
        names |= {
            _MENTIONS_QUEUE: "Curated mentions that it lacks",
            _JUDGED_QUEUE: "All judged terms",
        }
        queue = next((key for key in names if str(key) == str(view.queue)), next(iter(names)))
        stored = self._lists[queue] if isinstance(queue, int) else None
        outdated = bool(stored and stored.ranker != self._ranker)
        items: Mapping[str, QueuedTerm | ConceptPair] = {}
        if stored and stored.of_pairs:
            titled = queued_pairs(workspace, vocabulary, stored)
            items = {key: pair for key, (pair, _) in titled.items()}
            rows = [(key, title, f"{pair.score:.2f}") for key, (pair, title) in titled.items()]
        elif stored:
            if outdated:
                self._rank_again(stored.id)
            listed = term_queues.listed_terms(workspace, stored)
            rows = [(key, term, "" if outdated else f"{score:.0%}") for key, term, score in listed]
        elif queue == _MENTIONS_QUEUE:
            items = strings = term_queues.missing_mention_strings(
                workspace, self._person, vocabulary
            )
            rows = [
                (key, queued.term.text, f"{sum(times for _, times in queued.links)}×")
                for key, queued in strings.items()
            ]
        else:
            items, rows = self._judged()
        settled = {verdict.subject for verdict in self._pairs.verdicts} | {
            verdict.subject
            for verdict in self._additions.verdicts
            if verdict.relation is not TermRelation.DIFFERENT
        }
        rows_by_filter = {
            "open": [row for row in rows if row[0] not in settled],
            "done": [row for row in rows if row[0] in settled],
        }
        counts = {key: len(part) for key, part in rows_by_filter.items()}
        page = page_of(rows if queue == _JUDGED_QUEUE else rows_by_filter[view.filter], view.page)
        unsent_keys = [key for key, _, _ in page.items if key not in self._request.have]
        terms: Sequence[QueuedTerm | ConceptPair] = (
            term_queues.term_details(workspace, vocabulary, stored, unsent_keys)
            if stored and not stored.of_pairs
            else [items[key] for key in unsent_keys]
        )
        return TermQueuePage(
            items=[TermQueueRow(key=key, term=term, note=note) for key, term, note in page.items],
            page=page.number,
            pages=page.page_count,
            queue=queue,
            queues=[TermQueueName(id=key, name=name) for key, name in names.items()],
            counts={} if queue == _JUDGED_QUEUE else counts,
            of_pairs=bool(stored and stored.of_pairs),
            outdated=outdated,
        ), terms

    def _judged(self) -> tuple[dict[str, QueuedTerm | ConceptPair], list[tuple[str, str, str]]]:
        """List the terms and the pairs that have a verdict, the last judged first."""
        names = self._names(self._pairs.concepts)
        items: dict[str, QueuedTerm | ConceptPair] = {}
        titles: dict[str, str] = {}
        verdicts = *self._additions.verdicts, *self._pairs.verdicts
        for verdict in sorted(verdicts, key=lambda verdict: -verdict.action):
            if isinstance(verdict, ConceptVerdict):
                items[verdict.subject] = ConceptPair(*verdict.pair)
                titles[verdict.subject] = pair_title(*map(names.__getitem__, verdict.pair))
            else:
                items[verdict.subject] = QueuedTerm(Term(verdict.term), verdict.term_concept)
                titles[verdict.subject] = verdict.term
        return items, [(key, title, "") for key, title in titles.items()]

    def _names(self, ids: Collection[str]) -> dict[str, str]:
        concepts = describe_concepts(self._workspace, [self._vocabulary], ids)
        return {key: concepts[key].name if key in concepts else key for key in ids}

    def _pairs_shown(self, pairs: Sequence[ConceptPair]) -> Iterator[ShownTerm]:
        """Show each pair as its first concept with one candidate, in the order that was judged."""
        names = self._names({key for pair in pairs for key in (pair.first, pair.second)})
        self._concept_ids.update(names)
        for pair, _ in map(self._pairs.as_judged, pairs):
            matched = pair.matched or (None, None)
            kept = ShownCandidate(concept=pair.second, matched=matched[1], score=pair.score)
            yield ShownTerm(
                key=pair.key,
                term=names[pair.first][:LONGEST_TERM],
                term_concept=pair.first,
                matched=matched[0],
                candidates=[kept],
            )

    def _rank_again(self, queue: int) -> None:
        try:
            keep_ranked(self._workspace, self._person, self._vocabulary, self._lists[queue])
        except CuralinkError as problem:
            self._problem = str(problem)

    def _looked_up(self) -> QueuedTerm | None:
        try:
            text = self._request.view.lookup
            return QueuedTerm(Term(checked_term(text))) if text else None
        except CuralinkError as problem:
            self._problem = str(problem)
            return None

    def _term(self, queued: QueuedTerm) -> ShownTerm:
        self._concept_ids.update(concept for concept, _ in queued.links)
        linked = [ShownCandidate(concept=concept, links=times) for concept, times in queued.links]
        return ShownTerm(
            key=queued.key,
            term=queued.term.text,
            term_concept=queued.term_concept,
            synonyms=queued.term.synonyms[:_MAX_SYNONYMS],
            parents=queued.term.parents,
            types=queued.term.semantic_types,
            definition=queued.definition,
            places=queued.places,
            ranked=bool(queued.suggestions),
            ranker=self._shown_ranker if queued.suggestions else None,
            candidates=[*linked, *self._candidates(queued.suggestions)],
        )

    def _verdict(self, verdict: SynonymVerdict) -> ShownVerdict:
        self._concept_ids.update(filter(None, [verdict.concept]))
        if isinstance(verdict, ConceptVerdict):
            self._concept_ids.update(verdict.pair)
            summary = pair_summary(verdict.relation, verdict.pair)
        else:
            summary = verdict_summary(verdict.relation, verdict.term, verdict.concept)
        return ShownVerdict(
            action=verdict.action,
            key=verdict.subject,
            term=verdict.term,
            term_concept=verdict.term_concept,
            relation=verdict.relation,
            concept=verdict.concept,
            curator=verdict.curator,
            summary=summary,
        )

    def _suggestions(self) -> TermSuggestions | None:
        workspace, vocabulary, request = self._workspace, self._vocabulary, self._request.suggest
        try:
            # Every request starts loading the model, so that it is ready when it is needed.
            suggester = suggester_if_ready(workspace, vocabulary, self._model)
            if not request:
                return None
            if suggester is None:
                return TermSuggestions(key=request.key, opening=True)
            term = self._stored_term(request.key) or Term(request.term)
            suggestions = suggest(
                workspace,
                self._person,
                vocabulary,
                suggester,
                term,
                _MAX_SUGGESTIONS,
                request.term_concept,
            )
            return TermSuggestions(key=request.key, candidates=self._candidates(suggestions))
        except CuralinkError as problem:
            return TermSuggestions(key=request.key, problem=str(problem)) if request else None

    def _stored_term(self, key: str) -> Term | None:
        """Find a term in the open queue, where it may have synonyms, parents and types."""
        queue_id = self._request.view.queue
        queue = self._lists.get(queue_id) if isinstance(queue_id, int) else None
        stored = term_queues.stored_terms(self._workspace, queue, [key]) if queue else []
        return stored[0].term if stored else None

    def _search(self) -> TermSearchResult | None:
        search = self._request.search
        if not search:
            return None
        hits = search_concepts(self._workspace, [self._vocabulary], None, search.text)
        self._concept_ids.update(hit.concept for hit in hits)
        term_hits = [TermHit(link=[hit.concept], matched=hit.matched) for hit in hits]
        return TermSearchResult(text=search.text, mention=search.mention, hits=term_hits)

    def _concept_card(self) -> ConceptCard | None:
        request = self._request.concept
        if not request:
            return None
        self._note_concepts((request.concept,))
        builder = ConceptCardBuilder(self._workspace, [self._vocabulary], self._note_concepts)
        return builder.card(request)

    def _note_concepts(self, link: Link) -> Link:
        self._concept_ids.update(link)
        return link

    def _candidates(self, suggestions: Sequence[Suggestion]) -> list[ShownCandidate]:
        self._concept_ids.update(suggestion.concept for suggestion in suggestions)
        return [
            ShownCandidate(concept=hit.concept, matched=hit.matched, score=hit.score)
            for hit in suggestions
        ]
