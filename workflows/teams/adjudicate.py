"""Compares blind annotations, and makes one of them count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from core.curation.agreement import Agreement, Annotations
from core.curation.decisions import Decision, Verdict, Words
from core.curation.stored_mention import StoredMention
from core.curation.teams import AssignmentMode, Person
from core.curation.viewer import Viewer
from core.errors import CuralinkError
from core.linking.index.lexicon import Lexicon
from core.text.plurals import counted
from core.vocabulary.identifiers import Link
from db.corpora import mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments
from db.curation.actions import ActionKind, Actor
from db.curation.assignments import Assignment
from db.database import Connection
from workflows.corpora.corpora import corpus_lexicon
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation.decide import DecisionRequest, decision_on
from workflows.curation.duplicate_mentions import place_of
from workflows.synonymy.local_concepts import check_concepts_exist
from workflows.teams import policy
from workflows.teams.assign import list_names
from workflows.teams.blind_answers import Item, compare_answers, decided_link
from workflows.teams.policy import Permission
from workflows.teams.tasks import AssignedDocument, tasks
from workflows.workspace.workspace import Workspace

ALL_TYPES = "All"
AGREEMENT_COLUMNS = (
    "Annotators", "Type", "Documents", "Span F1", "Linked by both", "Same link", "Cohen's kappa",
)  # fmt: skip
_CHANGED = "Someone has changed this document meanwhile; look at it again."


@dataclass(frozen=True, slots=True)
class BlindDocument:
    entry: DocumentEntry
    annotators: list[str]
    waiting_for: list[str]
    items: list[Item]
    """Empty until everyone has finished, so that nobody can peek."""

    @property
    def disputes(self) -> int:
        return sum(item.is_disputed for item in self.items)


@dataclass(frozen=True, slots=True)
class PairAgreement:
    first: str
    second: str
    type: str
    documents: int
    agreement: Agreement

    @property
    def row(self) -> list[str]:
        """Format the figures as the cells under `AGREEMENT_COLUMNS`."""
        figures = self.agreement
        shares = figures.span_f1, figures.same_link, figures.kappa
        f1, same, kappa = ("–" if share is None else f"{share:.3f}" for share in shares)
        names = f"{self.first} and {self.second}"
        return [names, self.type, f"{self.documents:,}", f1, f"{figures.linked:,}", same, kappa]


def blind_documents(workspace: Workspace, person: Person, corpus: Corpus) -> list[BlindDocument]:
    """List the documents that are being annotated blind, or wait for adjudication."""
    policy.require(person, Permission.ADJUDICATE)
    lexicon = corpus_lexicon(workspace, corpus)
    with workspace.database.read() as connection:
        return _blind_documents(workspace, person, connection, corpus, lexicon)


def count_adjudicated(workspace: Workspace, person: Person, corpus: Corpus) -> int:
    policy.require(person, Permission.ADJUDICATE)
    with workspace.database.read() as connection:
        return len({done.document for done in assignments.adjudicated(connection, corpus.id)})


def agreements(workspace: Workspace, person: Person, corpus: Corpus) -> list[PairAgreement]:
    """Compare each pair of annotators, over the documents that both have finished.

    A document that a pair annotated twice counts once, with their later answers.
    """
    policy.require(person, Permission.ADJUDICATE)
    lexicon = corpus_lexicon(workspace, corpus)
    shared: dict[tuple[str, str], dict[int, list[Item]]] = defaultdict(dict)
    with workspace.database.read() as connection:
        current = _blind_documents(workspace, person, connection, corpus, lexicon)
        compared = list(_adjudicated_answers(connection, corpus, lexicon))
        compared += [(d.entry.id, d.annotators, d.items) for d in current if not d.waiting_for]
    for document, names, items in compared:
        for pair in combinations(names, 2):
            shared[pair][document] = items
    results = []
    for pair, by_document in sorted(shared.items()):
        items = [item for of_document in by_document.values() for item in of_document]
        sides = [[answer for item in items if (answer := item.answers[name])] for name in pair]
        for type_ in (ALL_TYPES, *sorted({m.curated.type for side in sides for m in side})):
            first, second = (_annotations(lexicon, side, type_) for side in sides)
            agreement = Agreement.of(first, second)
            results.append(PairAgreement(*pair, type_, len(by_document), agreement))
    return results


def take_answer(
    workspace: Workspace, person: Person, corpus: Corpus, item: Item, annotator: str | None
) -> None:
    """Settle the dispute that was shown. Doing the same again stores nothing more.

    With no annotator, the mention stays as it was decided before they began.
    """
    policy.require(person, Permission.ADJUDICATE)
    if annotator is None:
        answer, taken = item.curated_answer, "Kept the curated answer"
    else:
        answer, taken = item.answers[annotator], f"Took the answer of {annotator}"
    summary = f"{taken} for “{item.public.curated.text}”"
    _settle(workspace, person, corpus, item, summary, _adopt(item, answer))


def give_answer(
    workspace: Workspace, person: Person, corpus: Corpus, item: Item, link: Link | None
) -> None:
    """Settle a dispute with a link on the first annotator's words. None means no entity."""
    policy.require(person, Permission.ADJUDICATE)
    base = next(filter(None, item.answers.values()), None)
    if base is None or link is None:
        decisions, answer = _adopt(item, None), "no entity"
    else:
        link = corpus_ids(workspace, corpus).link(link, base.curated)
        request = DecisionRequest(base.id, Verdict.CHOOSE if link else Verdict.NO_CONCEPT, link)
        decisions = [*_adopt(item, base), decision_on(base, request)]
        answer = " + ".join(link) or "no concept"
    summary = f"Settled “{item.public.curated.text}” as {answer}"
    _settle(workspace, person, corpus, item, summary, decisions)


def finish(
    workspace: Workspace, person: Person, corpus: Corpus, shown: Sequence[BlindDocument]
) -> str:
    """Add what the annotators agree on to the curated state, end the blindness, and say so.

    The documents then count as done. Finishing them again stores nothing more.
    """
    policy.require(person, Permission.ADJUDICATE)
    if unready := [d.entry for d in shown if d.disputes or d.waiting_for]:
        raise CuralinkError(
            f"Not ready to finish: {list_names(unready)}; settle each dispute first."
        )
    entries = [document.entry for document in shown]
    named = "document" if len(entries) == 1 else f"{counted(len(entries), 'document')}:"
    summary = f"Finished adjudicating {named} {list_names(entries)}"
    lexicon = corpus_lexicon(workspace, corpus)
    with workspace.database.write() as connection:
        ids = {entry.id for entry in entries}
        current = _blind_documents(workspace, person, connection, corpus, lexicon, ids)
        ended = {a.document: a.annotators for a in assignments.adjudicated(connection, corpus.id)}
        if not current and all(ended.get(d.entry.id) == d.annotators for d in shown):
            return summary
        if _states(current) != _states(shown):
            raise CuralinkError(_CHANGED)
        actor, only = Actor(person), entries[0].id if len(entries) == 1 else None
        action = actions.record(connection, actor, corpus.id, ActionKind.ADJUDICATE, summary, only)
        for document in current:
            _publish(connection, action, document)
    return summary


def _states(documents: Iterable[BlindDocument]) -> dict[int, object]:
    return {d.entry.id: (d.annotators, d.waiting_for, d.items) for d in documents}


def _blind_documents(
    workspace: Workspace,
    person: Person,
    connection: Connection,
    corpus: Corpus,
    lexicon: Lexicon,
    only: set[int] | None = None,
) -> list[BlindDocument]:
    by_document: dict[int, list[AssignedDocument]] = defaultdict(list)
    for task in tasks(workspace, person, corpus):
        if task.mode.is_blind and (only is None or task.status.entry.id in only):
            by_document[task.status.entry.id].append(task)
    annotators = {task.curator for pair in by_document.values() for task in pair}
    viewers = {name: assignments.viewer(connection, corpus.id, name) for name in annotators}
    documents = []
    for document, pair in sorted(by_document.items()):
        names = sorted(task.curator for task in pair)
        waiting = [task.curator for task in pair if task.is_outstanding]
        since = max(task.assigned_by for task in pair)
        both = [viewers[name] for name in names]
        items = [] if waiting else compare_answers(connection, lexicon, document, both, since)
        documents.append(BlindDocument(pair[0].status.entry, names, waiting, items))
    return documents


def _adjudicated_answers(
    connection: Connection, corpus: Corpus, lexicon: Lexicon
) -> Iterator[tuple[int, list[str], list[Item]]]:
    finished = assignments.adjudicated(connection, corpus.id)
    viewers = {
        (name, round_.document, round_.until): Viewer.of(name, [round_])
        for name in {name for done in finished for name in done.annotators}
        for round_ in assignments.rounds(connection, corpus.id, name)
    }
    for done in finished:
        both = [viewers[name, done.document, done.action] for name in done.annotators]
        items = compare_answers(connection, lexicon, done.document, both, 0)
        yield done.document, done.annotators, items


def _settle(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    item: Item,
    summary: str,
    decisions: list[Decision],
) -> None:
    document = item.public.document
    lexicon = corpus_lexicon(workspace, corpus)
    with workspace.database.write() as connection:
        documents = _blind_documents(workspace, person, connection, corpus, lexicon, {document})
        items = documents[0].items if documents else []
        current = next((other for other in items if other.public.id == item.public.id), None)
        if current and current.settled_by and current.answers == item.answers:
            earlier = actions.by_id(connection, current.settled_by)
            if earlier and earlier.summary == summary:
                return
        if current != item:
            raise CuralinkError(_CHANGED)
        check_concepts_exist(connection, decisions)
        action = actions.record(
            connection, Actor(person), corpus.id, ActionKind.ADJUDICATE, summary, document
        )
        _store(connection, action, item, decisions)


def _publish(connection: Connection, action: int, document: BlindDocument) -> None:
    for item in document.items:
        if item.is_shared_answer:
            _store(connection, action, item, _adopt(item, next(iter(item.answers.values()))))
    _remove_duplicates(connection, action, document)
    mode = AssignmentMode.ADJUDICATED
    closing = [Assignment(document.entry.id, name, mode) for name in document.annotators]
    assignments.add(connection, action, closing)


def _store(connection: Connection, action: int, item: Item, decisions: Iterable[Decision]) -> None:
    replaced = item.public.decided.id if item.public.decided else None
    rows = [(item.public.id, decision, replaced) for decision in decisions]
    actions.add_decisions(connection, action, rows)


def _remove_duplicates(connection: Connection, action: int, document: BlindDocument) -> None:
    """Keep only the last decided of the mentions that edits have left on the same words."""
    by_shape = defaultdict(list)
    for mention in mentions.of_documents(connection, [document.entry.id]):
        by_shape[mention.shape].append(mention)
    adjudicated = {item.public.id for item in document.items}

    def rank(mention: StoredMention) -> tuple[bool, int]:
        return mention.id in adjudicated, max((stored.id for stored in mention.standing), default=0)

    removed = [
        (mention.id, Decision(Verdict.NOT_ENTITY), None)
        for duplicates in by_shape.values()
        if any(mention.edits for mention in duplicates)
        for mention in sorted(duplicates, key=rank)[:-1]
    ]
    actions.add_decisions(connection, action, removed)


def _annotations(lexicon: Lexicon, answers: Iterable[StoredMention], type_: str) -> Annotations:
    return {
        place_of(mention): decided_link(lexicon, mention)
        for mention in answers
        if type_ in (ALL_TYPES, mention.curated.type)
    }


def _adopt(item: Item, answer: StoredMention | None) -> list[Decision]:
    """Give the decisions that make the curated mention equal the answer, whatever it was."""
    if answer is None:
        lapses = item.is_unmarked and item.public.is_suggestion
        return [Decision(Verdict.WITHDRAW if lapses else Verdict.NOT_ENTITY)]
    public, curated, decisions = item.public, answer.curated, []
    if public.shape != answer.shape or not public.exists:
        verdict = Verdict.RESHAPE if public.exists else Verdict.ADD
        words = Words(curated.fragments, curated.text, answer.key)
        decisions.append(Decision(verdict, new_type=curated.type, new_words=words))
    if answer.decided:
        verdict = answer.decided.decision.verdict
        decisions.append(Decision(verdict, answer.label, answer.settled, shown=answer.shape))
    else:
        decisions.append(Decision(Verdict.CLEAR))
    return decisions + [stored.decision for stored in (answer.outdated, answer.unsure) if stored]
