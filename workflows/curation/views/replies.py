"""Builds the parts of a reply that Review, Composites and the Queue share."""

from collections.abc import Sequence
from functools import partial

from core.corpus.mentions import Label, Mention, Part
from core.curation.repeats import is_written_out, short_forms
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.errors import CuralinkError
from core.linking.interface import Candidate
from core.text.words import term_key
from core.vocabulary.identifiers import (
    Link,
    canonical_id,
    means_no_concept,
    parse_link,
    pasted_id,
    split_ids,
)
from core.vocabulary.semantic_types import semantic_type_names
from db.curation.actions import ActionKind
from workflows.corpora.corpora import corpus_types, corpus_vocabularies, get_corpus
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation import review
from workflows.curation.mention_suggestions import suggest_soon
from workflows.curation.operations import Decide, WriteConceptNote
from workflows.curation.outbox import read_operation, receive
from workflows.curation.receipts import MentionConflict
from workflows.curation.views.concept_cards import ConceptCard, ConceptCardBuilder
from workflows.curation.views.messages import (
    CandidateView,
    ConceptHit,
    ConceptView,
    DecisionView,
    LabelView,
    MentionReply,
    MentionSearchResult,
    MentionSuggestionRequest,
    MentionSuggestions,
    MentionView,
    Mode,
    PartsProposal,
    PartView,
    PredictionSource,
    Request,
    SpreadNotice,
    Standing,
    UndoableAction,
)
from workflows.curation.views.project_messages import GuidelinesView
from workflows.models.models import active_model, model_name
from workflows.project.guidelines import corpus_guidelines, notes_on
from workflows.vocabularies.concepts import concept_use, describe_concepts, search_concepts
from workflows.vocabularies.vocabularies import fingerprints
from workflows.workspace.workspace import Workspace

_DEFINITION_LENGTH = 400
_BULK_ACTIONS = {ActionKind.BULK: "accept", ActionKind.RELABEL: "relabelling"}


class MentionReplyBuilder:
    def __init__(
        self, workspace: Workspace, corpus_name: str, person: Person, request: Request
    ) -> None:
        # Operations are saved first, so that the rest of the reply reflects them.
        self._receipt = receive(workspace, person, request.operations)
        self._concept_ids: set[str] = set()
        self.workspace, self.person = workspace, person
        self.request, self.view = request, request.view
        self.corpus = get_corpus(workspace, corpus_name)
        self.scope = workspace, person, self.corpus
        """The arguments that every use case begins with."""
        self.model = active_model(workspace, self.corpus)
        self.types = corpus_types(workspace, self.corpus, person.name)
        self.vocabularies = corpus_vocabularies(workspace, self.corpus, self.types)
        self.ids = corpus_ids(workspace, self.corpus)
        self.context = review.open_review(workspace, person, self.corpus)
        self.focus = linked_id(self.view.mention)
        self.problem: str | None = None

    def common_fields(self, mode: Mode) -> MentionReply:
        """Build the shared fields. Call it last: it describes the concepts noted so far."""
        for refusal in self._receipt.refused:
            if isinstance(refusal.conflict, MentionConflict):
                self.note_concepts(refusal.conflict.link or ())
        for operation in map(read_operation, self.request.operations):
            if isinstance(operation, Decide):
                self.note_concepts(operation.link)
            elif isinstance(operation, WriteConceptNote):
                self.note_concepts((operation.item,))
        return MentionReply(
            mode=mode,
            workspace=self.workspace.id,
            corpus=self.corpus.id,
            corpus_name=self.corpus.name,
            nonce=self.request.nonce,
            receipt=self._receipt,
            seen=self.context.seen,
            types=sorted(set(self.types).union(*(v.types for v in self.vocabularies))),
            undoable=self._undoable(),
            spread=self._spread(),
            search=self._search(),
            proposal=self._proposal(),
            suggestions=self._suggestions(),
            concept_card=self._concept_card(),
            guidelines=self._guidelines(),
            concepts=self._concepts(),
            notes=notes_on(self.workspace, self.vocabularies, self._concept_ids),
            problem=self.problem,
        )

    def prediction_source(self) -> PredictionSource:
        return PredictionSource(
            model=self.corpus.active_model,
            model_name=model_name(self.corpus.active_model),
            vocabularies=fingerprints(self.vocabularies),
        )

    def note_concepts(self, link: Link) -> Link:
        """Note that the reply must describe the link's concepts, and return the link."""
        self._concept_ids.update(link)
        return link

    def candidate_view(self, candidate: Candidate, mention: StoredMention) -> CandidateView:
        return CandidateView(
            link=self._offered_link(candidate.link, mention),
            confidence=None if candidate.decided else candidate.confidence,
            reason=candidate.reason,
            parts=self._parts(self.ids.parts(candidate.parts, *self._shown_labels(mention))),
        )

    def mention_view(self, mention: StoredMention) -> MentionView:
        curated = mention.curated
        # They tell of the imported link.
        semantic_types = curated.semantic_types if self._is_aided(mention) else ""
        return MentionView(
            id=mention.id,
            fragments=curated.fragments,
            text=curated.text,
            type=curated.type,
            semantic_types=semantic_type_names(semantic_types),
            key=mention.key,
            misplaced=curated.misplaced,
            detected=mention.detection is not None and not mention.edits,
            edited=bool(mention.edits),
            offered=mention.is_offered,
            span_confidence=None if mention.edits else curated.span_confidence,
            short_forms=short_forms(curated.text),
            written_out=is_written_out(curated, mention.key),
            imported=self._label(mention.keepable if self._is_aided(mention) else Label()),
        )

    def decision_view(self, mention: StoredMention) -> DecisionView | None:
        standing = _standing(mention)
        if standing is None:
            return None
        label = mention.as_shown(aided=self._is_aided(mention)).label
        view = DecisionView(
            **dict(self._label(label)),
            standing=standing,
            open=mention.is_open,
            takes_bulk=mention.takes_bulk,
        )
        latest = mention.unsure or mention.decided or mention.outdated
        if latest is None:
            return view
        earlier = latest.decision.label.link if standing is Standing.REOPENED else None
        return view.model_copy(
            update={
                "verdict": latest.decision.verdict,
                "action": latest.action,
                "curator": latest.curator,
                "bulk": latest.bulk,
                "note": latest.decision.note,
                "earlier_link": earlier and self.note_concepts(earlier),
            }
        )

    def is_known(self, written_id: str) -> bool:
        ids = [canonical_id(written_id)]
        return bool(describe_concepts(self.workspace, self.vocabularies, ids))

    def _is_aided(self, mention: StoredMention) -> bool:
        return self.context.is_aided(mention.document)

    def _shown_labels(self, mention: StoredMention) -> tuple[Mention, ...]:
        return (mention.curated, mention.imported) if self._is_aided(mention) else ()

    def _offered_link(self, link: Link, mention: StoredMention) -> Link:
        """Return the link with its ids spelled as choosing it would store them."""
        return self.note_concepts(self.ids.link(link, *self._shown_labels(mention)))

    def _label(self, label: Label) -> LabelView:
        link = label.link and self.note_concepts(label.link)
        return LabelView(link=link, role=label.role, parts=self._parts(label.parts))

    def _parts(self, parts: tuple[Part, ...]) -> list[PartView]:
        return [
            PartView(fragments=part.fragments, link=self.note_concepts(part.link or ()))
            for part in parts
        ]

    def _find_mentions(self, ids: Sequence[int]) -> dict[int, StoredMention]:
        return review.find_mentions(*self.scope, ids, self.context.viewer) if ids else {}

    def _undoable(self) -> UndoableAction | None:
        action = self.context.undoable
        if action is None:
            return None
        place = (action.document_name, self.context.undo_mention) if action.document_name else None
        bulk = _BULK_ACTIONS.get(action.kind)
        return UndoableAction(action=action.id, summary=action.summary, place=place, bulk=bulk)

    def _spread(self) -> SpreadNotice | None:
        spread = review.latest_spread(*self.scope, self.context.viewer)
        if spread is None:
            return None
        action = spread.action
        return SpreadNotice(
            action=action.id, summary=action.summary, can_limit=spread.reaches_repeats
        )

    def _search(self) -> MentionSearchResult | None:
        search = self.request.search
        if not (search and search.mention):
            return None
        mention = self._find_mentions([search.mention]).get(search.mention)
        if mention is None:
            return None
        text = search.text.strip()
        matches = search_concepts(self.workspace, self.vocabularies, mention.curated.type, text)
        links = self._with_pasted_ids(text, [((hit.concept,), hit.matched) for hit in matches])
        hits = [
            ConceptHit(link=self._offered_link(link, mention), matched=matched)
            for link, matched in links
        ]
        return MentionSearchResult(text=search.text, mention=mention.id, hits=hits)

    def _with_pasted_ids(
        self, text: str, hits: list[tuple[Link, str | None]]
    ) -> list[tuple[Link, str | None]]:
        """Add one hit for pasted ids: several known ones, or an unknown one, which has no name."""
        written_ids, concept = split_ids(text), pasted_id(text)
        if len(written_ids) > 1 and all(map(self.is_known, written_ids)):
            return [(parse_link(written_ids) or (), text)]
        if self.is_known(concept):
            # It may be in a vocabulary that doesn't serve this type, and so wasn't searched.
            return hits if len(hits) == 1 else [((concept,), text)]
        has_prefix = ":" in concept.strip(":")
        may_be_an_id = written_ids == [text] and " " not in concept and not means_no_concept(text)
        if not may_be_an_id or not (has_prefix or text.isdecimal()):
            return hits
        unknown = ((concept,), None)
        exact_matches = [hit for hit in hits if term_key(hit[1] or "") == term_key(text)]
        return [*exact_matches, unknown] if has_prefix else [unknown, *hits]

    def _proposal(self) -> PartsProposal | None:
        mention_id = self.request.propose
        mention = self._find_mentions([mention_id]).get(mention_id) if mention_id else None
        if mention is None:
            return None
        is_aided = self._is_aided(mention)
        parts = review.proposed_parts(*self.scope, self.model, mention) if is_aided else ()
        parts = self.ids.parts(parts, *self._shown_labels(mention))
        return PartsProposal(mention=mention.id, parts=self._parts(parts))

    def _suggestions(self) -> dict[int, MentionSuggestions]:
        """Return the finished suggestions by mention. Wait only for the one under the cursor."""
        request = self.request.suggest or MentionSuggestionRequest()
        mentions = self._find_mentions(request.mentions)
        suggestions = {
            mention_id: self._suggestions_for(mention, wait=mention_id == request.resting)
            for mention_id in request.mentions
            if (mention := mentions.get(mention_id)) and self._is_aided(mention)
        }
        return {mention_id: ready for mention_id, ready in suggestions.items() if ready}

    def _suggestions_for(self, mention: StoredMention, *, wait: bool) -> MentionSuggestions | None:
        try:
            suggested = suggest_soon(self.workspace, self.person, self.vocabularies, mention)
            if suggested is None:
                return MentionSuggestions(opening=True)
            if not (wait or suggested.future.done()):
                return None
            suggestions = suggested.future.result()
        except CuralinkError as problem:
            return MentionSuggestions(problem=str(problem))
        hits = [
            ConceptHit(
                link=self._offered_link((hit.concept,), mention),
                matched=hit.matched,
                score=hit.score,
            )
            for hit in suggestions
        ]
        return MentionSuggestions(models=", ".join(map(model_name, suggested.versions)), found=hits)

    def _concept_card(self) -> ConceptCard | None:
        request = self.request.concept
        if not request:
            return None
        self.note_concepts((request.concept,))
        mention = self._find_mentions([request.mention or 0]).get(request.mention or 0)
        return ConceptCardBuilder(
            self.workspace,
            self.vocabularies,
            partial(self._offered_link, mention=mention) if mention else self.note_concepts,
            mention.curated.type if mention else None,
            partial(concept_use, *self.scope),
        ).card(request)

    def _guidelines(self) -> GuidelinesView | None:
        if self.request.guidelines is None:
            return None
        written = corpus_guidelines(self.workspace, self.corpus.id)
        action, text = (written.action, written.text) if written else (0, "")
        return (
            None if action == self.request.guidelines else GuidelinesView(action=action, text=text)
        )

    def _concepts(self) -> dict[str, ConceptView | None]:
        """Describe each concept in this reply. An id that the vocabularies lack maps to None."""
        concepts = describe_concepts(self.workspace, self.vocabularies, self._concept_ids)
        return dict.fromkeys(self._concept_ids) | {
            concept_id: ConceptView(
                id=concept.id, name=concept.name, definition=concept.definition[:_DEFINITION_LENGTH]
            )
            for concept_id, concept in concepts.items()
        }


def linked_id(parameter: int | str | None) -> int | None:
    """Read an id from a page's link, which may hold anything."""
    text = str(parameter or "")
    return int(text) if text.isdecimal() and len(text) < 18 else None


def _standing(mention: StoredMention) -> Standing | None:
    if mention.unsure:
        return Standing.UNSURE
    if mention.is_decided:
        return Standing.DECIDED
    if mention.outdated:
        return Standing.REOPENED
    if mention.decided:
        return Standing.AMENDED
    return Standing.WITHHELD if mention.withheld else None
