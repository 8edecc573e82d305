"""The requests and replies of Review, Composites and the Queue."""

from collections.abc import Sequence
from enum import StrEnum

from core.corpus.documents import Split
from core.corpus.mentions import Role
from core.corpus.offsets import Block, Span
from core.curation.decisions import CompositeProblem, Verdict
from core.text.sections import Section
from core.vocabulary.identifiers import Link
from workflows.curation.document_status import Status
from workflows.curation.operations import ColumnInt, Numbered, WireMessage
from workflows.curation.receipts import Receipt
from workflows.curation.views.concept_cards import CardRequest, ConceptCard
from workflows.curation.views.project_messages import (
    CommentView,
    CueView,
    GuidelinesView,
    RelationSuggestionsView,
    RelationView,
    SchemaView,
)


class Mode(StrEnum):
    REVIEW = "review"
    QUEUE = "queue"
    COMPOSITES = "composites"


# The request.


class View(WireMessage):
    """Where the curator is. The first one comes from the page's URL, so any field may be text."""

    document: str | None = None
    mention: int | str | None = None
    relation: int | str | None = None
    query: str = ""
    filter: str | None = None
    page: int | None = None
    position: int | None = None
    type: str | None = None
    least: str | float | None = None
    most: str | float | None = None
    concept: str | None = None
    text: str | None = None
    only: str | None = None


class MentionSearch(WireMessage):
    text: str
    mention: ColumnInt | None


class MentionSuggestionRequest(WireMessage):
    mentions: tuple[ColumnInt, ...] = ()
    resting: ColumnInt | None = None
    """The mention under the cursor. The reply waits for its suggestions."""


class Request(WireMessage):
    view: View
    nonce: Numbered | None = None
    operations: tuple[dict[str, object], ...] = ()
    """The server validates them one by one, so that an invalid one blocks no other."""
    have: frozenset[str] = frozenset()
    """The tokens of the documents or cards that needn't be sent again."""
    search: MentionSearch | None = None
    propose: ColumnInt | None = None
    suggest: MentionSuggestionRequest | None = None
    concept: CardRequest | None = None
    relations: bool = False
    """Whether to suggest relations for the open document."""
    guidelines: int | None = None
    """While they are open, the action that gave those that the browser has."""


# Mentions and their links.


class PartView(WireMessage):
    fragments: tuple[Span, ...]
    link: Link


class LabelView(WireMessage):
    link: Link | None
    role: Role | None
    parts: list[PartView]


class CandidateView(WireMessage):
    link: Link
    confidence: float | None
    """None for a link that is copied from a decision, and so isn't a model's estimate."""
    reason: str
    parts: list[PartView]


class Standing(StrEnum):
    DECIDED = "decided"
    UNSURE = "unsure"
    AMENDED = "amended"
    REOPENED = "reopened"
    WITHHELD = "withheld"


class DecisionView(LabelView):
    """A mention's curated state, where it isn't as imported."""

    standing: Standing
    open: bool
    takes_bulk: bool
    verdict: Verdict | None = None
    action: int | None = None
    curator: str | None = None
    bulk: bool = False
    note: str | None = None
    earlier_link: Link | None = None
    """What a reopened mention was linked to."""


class MentionView(WireMessage):
    id: int
    fragments: tuple[Span, ...]
    text: str
    type: str
    semantic_types: list[str]
    key: str
    misplaced: bool
    detected: bool
    """It was found or offered, and no curator has set its words."""
    edited: bool
    offered: bool
    span_confidence: float | None
    short_forms: tuple[str, ...]
    """A rejection withdraws only the repeats that have the same ones, or that are `written_out`."""
    written_out: bool
    imported: LabelView


class PredictionSource(WireMessage):
    """The model and vocabulary releases behind the predictions. A decision records them."""

    model: int | None
    model_name: str
    vocabularies: dict[str, str]


# What every reply has.


class UndoableAction(WireMessage):
    action: int
    summary: str
    place: tuple[str, int | None] | None
    bulk: str | None
    """The name of a bulk action, as in "Undo bulk accept". None for other actions."""


class SpreadNotice(WireMessage):
    """What the curator's recent adding or rejection did to other mentions."""

    action: int
    summary: str
    can_limit: bool


class ConceptHit(WireMessage):
    link: Link
    matched: str | None
    """None for an id that the vocabularies lack."""
    score: float | None = None


class MentionSearchResult(WireMessage):
    text: str
    mention: int
    hits: list[ConceptHit]


class PartsProposal(WireMessage):
    mention: int
    parts: list[PartView]


class MentionSuggestions(WireMessage):
    opening: bool = False
    problem: str | None = None
    models: str = ""
    found: Sequence[ConceptHit] = ()


class ConceptView(WireMessage):
    id: str
    name: str
    definition: str


class MentionReply(WireMessage):
    mode: Mode
    workspace: str
    corpus: int
    corpus_name: str
    nonce: Numbered | None
    receipt: Receipt
    seen: int
    """The id of the newest action that the reply reflects."""
    types: list[str]
    undoable: UndoableAction | None
    spread: SpreadNotice | None
    search: MentionSearchResult | None
    proposal: PartsProposal | None
    suggestions: dict[int, MentionSuggestions]
    concept_card: ConceptCard | None
    guidelines: GuidelinesView | None
    concepts: dict[str, ConceptView | None]
    notes: dict[str, str]
    problem: str | None


# Review and Composites.


class DocumentItem(WireMessage):
    document: str
    title: str
    split: Split
    status: Status
    decided: int
    mentions: int
    mine: bool


class DocumentList(WireMessage):
    items: list[DocumentItem]
    page: int
    pages: int
    counts: dict[str, int]
    next: str | None
    marked_by: int | None


class CompositeItem(WireMessage):
    document: str
    mention: int
    title: str


class CompositeList(WireMessage):
    items: list[CompositeItem]
    page: int
    pages: int
    counts: dict[CompositeProblem, int]
    filter: str


class MentionInDocument(MentionView):
    repeats: int
    """How many repeats in other documents a decision for the whole corpus would change."""
    candidates: list[CandidateView]
    cues: list[CueView]


class DocumentView(PredictionSource):
    token: str
    name: str
    split: Split
    blind: bool
    unaided: bool
    locked: bool
    """Other people are annotating it blind."""
    blocks: list[Block]
    sections: list[Section]
    mentions: list[MentionInDocument]


class DocumentUpdate(WireMessage):
    name: str
    token: str
    document: DocumentView | None
    """None if the browser already has the document with this token."""
    decisions: dict[int, DecisionView]
    from_decisions: dict[int, CandidateView]
    attributes: dict[int, dict[str, str | None]]
    threads: dict[int, list[CommentView]]
    relations: list[RelationView]
    suggested_relations: RelationSuggestionsView | None
    needs_mark: bool
    """It may have missed mentions, and is done only when a curator says so."""


class DocumentReply(MentionReply):
    list: DocumentList | CompositeList
    corpus_schema: SchemaView
    focus: int | None
    focused_relation: int | None
    sheet: DocumentUpdate | None
    """The open document."""
    ahead: DocumentUpdate | None
    """The next document, when the open one is nearly done."""


# The Queue.


class CardItem(WireMessage):
    token: str
    first: int
    text: str
    link: Link
    mentions: int
    errors: float


class CardList(WireMessage):
    items: list[CardItem]
    offset: int
    position: int
    total: int
    concept: Link | None


class MentionOnCard(MentionView):
    document: str
    context: Block
    decision: DecisionView | None


class CardView(PredictionSource):
    token: str
    more: int
    candidates: list[CandidateView]
    members: list[MentionOnCard]


class QueueProgress(WireMessage):
    mentions: int
    open: int
    unsure: int
    unlisted: int
    errors: float


class CardReply(MentionReply):
    cards: list[CardView]
    list: CardList
    progress: QueueProgress
    view: View
