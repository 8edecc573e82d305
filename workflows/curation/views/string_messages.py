"""The requests and replies of the Code screen."""

from typing import Literal

from core.coding.queue import RowCounts, StringStanding
from core.vocabulary.identifiers import Link
from workflows.curation.operations import Numbered, WireMessage
from workflows.curation.receipts import Receipt
from workflows.curation.views.concept_cards import CardRequest, ConceptCard
from workflows.curation.views.term_messages import ShownConcept, TermSearch, TermSearchResult


class StringScreenState(WireMessage):
    filter: StringStanding = StringStanding.DOUBTFUL
    page: int = 0
    query: str = ""


class StringsRequest(WireMessage):
    view: StringScreenState
    nonce: Numbered | None = None
    operations: tuple[dict[str, object], ...] = ()
    have: frozenset[str] = frozenset()
    """The tokens of the strings that needn't be sent again."""
    focus: str | None = None
    search: TermSearch | None = None
    concept: CardRequest | None = None


class StringCandidate(WireMessage):
    link: Link
    confidence: float | None
    """None where it only repeats decisions."""
    reason: str


class ShownStringDecision(WireMessage):
    action: int
    key: str
    curator: str
    link: Link
    holds: bool
    """False once the vocabulary has lost one of its concepts."""
    summary: str


class ListedString(WireMessage):
    key: str
    text: str
    rows: int
    link: Link
    confidence: float


class ShownRow(WireMessage):
    line: int
    cells: list[str]
    key: str
    """That of its whole cell."""


class ShownString(WireMessage):
    token: str
    key: str
    text: str
    rows: int
    shown_rows: list[ShownRow]
    items: list[ListedString]
    candidates: list[StringCandidate]
    decision: ShownStringDecision | None
    model: int | None
    vocabularies: dict[str, str]


class StringPage(WireMessage):
    items: list[ListedString]
    page: int
    pages: int
    counts: dict[StringStanding, int]


class StringsReply(WireMessage):
    mode: Literal["code"] = "code"
    workspace: str
    table: int
    run: int
    type: str
    least: float
    header: list[str]
    column: int
    """The coded one's position in `header`."""
    source: str
    """What the strings were linked with, and what has changed since."""
    counts: RowCounts
    summary: str
    nonce: Numbered | None
    receipt: Receipt
    list: StringPage
    strings: tuple[ShownString, ...]
    undoable: ShownStringDecision | None
    search: TermSearchResult | None
    concept_card: ConceptCard | None
    concepts: dict[str, ShownConcept | None]
    notes: dict[str, str]
    problem: str | None = None
