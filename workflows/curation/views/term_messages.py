"""The requests and replies of the Synonyms screen."""

from collections.abc import Sequence
from typing import Literal

from core.synonymy.additions import TermRelation
from core.vocabulary.identifiers import LOCAL_PREFIX
from workflows.curation.operations import Numbered, WireMessage
from workflows.curation.receipts import Receipt
from workflows.curation.views.concept_cards import CardRequest, ConceptCard


class TermScreenState(WireMessage):
    queue: int | str | None = None
    filter: Literal["open", "done"] = "open"
    page: int = 0
    lookup: str | None = None


class TermSuggestionRequest(WireMessage):
    key: str
    term: str
    term_concept: str | None = None


class TermSearch(WireMessage):
    text: str
    mention: str | None
    """The key of the term that the search is for."""


class TermRequest(WireMessage):
    view: TermScreenState
    nonce: Numbered | None = None
    operations: tuple[dict[str, object], ...] = ()
    have: frozenset[str] = frozenset()
    """The keys of the terms that the browser has already."""
    focus: str | None = None
    suggest: TermSuggestionRequest | None = None
    search: TermSearch | None = None
    concept: CardRequest | None = None


class ShownRanker(WireMessage):
    model: int | None
    release: str
    name: str


class ShownCandidate(WireMessage):
    concept: str
    matched: str | None = None
    score: float | None = None
    links: int | None = None
    """How many mentions of the term are linked to it."""


class ShownTerm(WireMessage):
    key: str
    term: str
    term_concept: str | None
    synonyms: Sequence[str] = ()
    parents: Sequence[str] = ()
    types: Sequence[str] = ()
    definition: str = ""
    places: Sequence[tuple[str, str, int]] = ()
    matched: str | None = None
    """In a pair of concepts, its name that is most like the other's."""
    ranked: bool = False
    """Whether its queue has a ranking for it."""
    ranker: ShownRanker | None = None
    candidates: list[ShownCandidate]


class ShownVerdict(WireMessage):
    action: int
    key: str
    term: str
    term_concept: str | None
    relation: TermRelation
    concept: str | None
    curator: str
    summary: str


class ShownConcept(WireMessage):
    id: str
    name: str
    definition: str
    synonyms: list[str]
    parents: list[str]
    types: Sequence[str]


class TermQueueRow(WireMessage):
    key: str
    term: str
    note: str


class TermQueueName(WireMessage):
    id: int | str
    name: str


class TermQueuePage(WireMessage):
    items: list[TermQueueRow]
    page: int
    pages: int
    queue: int | str
    queues: list[TermQueueName]
    counts: dict[str, int]
    of_pairs: bool
    outdated: bool
    """Whether the queue was ranked with another model or vocabulary release."""


class TermSuggestions(WireMessage):
    key: str
    candidates: Sequence[ShownCandidate] = ()
    opening: bool = False
    problem: str | None = None


class TermHit(WireMessage):
    link: list[str]
    matched: str


class TermSearchResult(TermSearch):
    hits: list[TermHit]


class TermReply(WireMessage):
    mode: Literal["synonyms"] = "synonyms"
    local_prefix: str = f"{LOCAL_PREFIX}:"
    workspace: str
    vocabulary: str
    curator: str
    ranker: ShownRanker
    nonce: Numbered | None
    receipt: Receipt
    list: TermQueuePage
    newest_queue: int
    terms: Sequence[ShownTerm]
    looked_up: ShownTerm | None
    verdicts: dict[str, Sequence[ShownVerdict]]
    undoable: ShownVerdict | None
    suggestions: TermSuggestions | None
    search: TermSearchResult | None
    concept_card: ConceptCard | None
    concepts: dict[str, ShownConcept | None]
    notes: dict[str, str]
    problem: str | None
