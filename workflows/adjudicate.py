"""Compares blind annotations, and makes one of them count."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from core.agreement import Agreement
from core.decisions import Decision, Verdict, Words
from core.errors import CuralinkError
from core.identifiers import Link
from core.linking.lexicon import Lexicon
from core.teams import AssignmentMode, Person
from core.text.plurals import counted
from db import actions, assignments, mentions
from db.actions import ActionKind, Origin
from db.assignments import Assignment
from db.corpora import Corpus
from db.database import Connection
from db.documents import DocumentEntry
from db.mentions import StoredMention, Viewer
from workflows import policy
from workflows.assign import Task, tasks
from workflows.corpora import corpus_vocabularies
from workflows.decide import Ruling, decision_on
from workflows.policy import Permission
from workflows.vocabularies import open_lexicon
from workflows.workspace import Workspace

ALL_TYPES = "All"
AGREEMENT_COLUMNS = (
    "Annotators", "Type", "Documents", "Span F1", "Linked by both", "Same link", "Cohen's kappa",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Item:
    """One mention, as each annotator left it."""

    public: StoredMention
    answers: dict[str, StoredMention | None]
    """None where it is no mention to them."""
    agreed: bool
    last_answer: int

    @property
    def is_settled(self) -> bool:
        return any(each.action > self.last_answer for each in self.public.standing)

    @property
    def is_disputed(self) -> bool:
        return not self.agreed and not self.is_settled

    @property
    def is_shared_answer(self) -> bool:
        """Agreed, and not merely because nobody has touched it."""
        return self.agreed and bool(self.last_answer) and not self.is_settled

    def rows(self, made: Iterable[Decision]) -> list[tuple[int, Decision, int | None]]:
        replaced = self.public.decided.id if self.public.decided else None
        return [(self.public.id, each, replaced) for each in made]


@dataclass(frozen=True, slots=True)
class BlindDocument:
    entry: DocumentEntry
    annotators: list[str]
    waiting_for: list[str]
    adjudicated: bool
    items: list[Item]
    """Empty until everyone has finished, so that nobody can peek."""

    @property
    def disputes(self) -> int:
        return sum(each.is_disputed for each in self.items)

    @property
    def is_ready(self) -> bool:
        return not self.waiting_for and not self.adjudicated


@dataclass(frozen=True, slots=True)
class PairAgreement:
    first: str
    second: str
    type: str
    documents: int
    agreement: Agreement

    @property
    def row(self) -> list[str]:
        """Under `AGREEMENT_COLUMNS`."""
        own = self.agreement
        f1, same, kappa = (
            "–" if x is None else f"{x:.3f}" for x in (own.span_f1, own.same_link, own.kappa)
        )
        names = f"{self.first} and {self.second}"
        return [names, self.type, f"{self.documents:,}", f1, f"{own.linked:,}", same, kappa]


def blind_documents(workspace: Workspace, corpus: Corpus) -> list[BlindDocument]:
    by_document: dict[int, list[Task]] = defaultdict(list)
    for task in tasks(workspace, corpus):
        if task.mode is not AssignmentMode.OPEN:
            by_document[task.status.entry.id].append(task)
    lexicon = open_lexicon(workspace, corpus_vocabularies(workspace, corpus))
    found = []
    with workspace.database.read() as connection:
        for document, own in sorted(by_document.items()):
            names = [each.curator for each in own]
            waiting = [t.curator for t in own if t.mode.is_blind and not t.status.is_finished]
            items = [] if waiting else _items(connection, lexicon, document, names)
            adjudicated = not any(each.mode.is_blind for each in own)
            found.append(BlindDocument(own[0].status.entry, names, waiting, adjudicated, items))
    return found


def agreements(
    workspace: Workspace, corpus: Corpus, found: Sequence[BlindDocument]
) -> list[PairAgreement]:
    """For each pair of annotators, over the documents that both have finished."""
    lexicon = open_lexicon(workspace, corpus_vocabularies(workspace, corpus))
    shared: dict[tuple[str, str], list[BlindDocument]] = defaultdict(list)
    for document in found:
        for pair in combinations(document.annotators, 2) if not document.waiting_for else ():
            shared[pair].append(document)
    results = []
    for pair, own in shared.items():
        sides = [
            [answer for each in own for item in each.items if (answer := item.answers[name])]
            for name in pair
        ]
        for kind in (ALL_TYPES, *sorted({m.curated.type for side in sides for m in side})):
            first, second = (_annotations(lexicon, side, kind) for side in sides)
            results.append(PairAgreement(*pair, kind, len(own), Agreement.of(first, second)))
    return results


def take_answer(
    workspace: Workspace, person: Person, corpus: Corpus, item: Item, annotator: str
) -> None:
    summary = f"Took the answer of {annotator} for “{item.public.curated.text}”"
    _settle(workspace, person, corpus, item, summary, _adopted(item, item.answers[annotator]))


def give_answer(
    workspace: Workspace, person: Person, corpus: Corpus, item: Item, link: Link | None
) -> None:
    """The adjudicator's own, on the words that the first annotator has. None is no entity."""
    base = next(filter(None, item.answers.values()), None)
    if base is None or link is None:
        made, said = _adopted(item, None), "no entity"
    else:
        own = decision_on(
            base, Ruling(base.id, Verdict.CHOOSE if link else Verdict.NO_CONCEPT, link)
        )
        made = [*(each for each in _adopted(item, base) if each.is_edit), own]
        said = " + ".join(link) or "no concept"
    _settle(
        workspace, person, corpus, item, f"Settled “{item.public.curated.text}” as {said}", made
    )


def _settle(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    item: Item,
    summary: str,
    made: list[Decision],
) -> None:
    policy.require(person, Permission.ADJUDICATE)
    origin, document = Origin(person), item.public.document
    with workspace.database.write() as connection:
        _check_unchanged(connection, document, item.answers, [item])
        action = actions.record(
            connection, origin, corpus.id, ActionKind.ADJUDICATE, summary, document_id=document
        )
        actions.add_decisions(connection, action, item.rows(made))


def finish(
    workspace: Workspace, person: Person, corpus: Corpus, found: Sequence[BlindDocument]
) -> None:
    """What the annotators agree on joins the curated state, and the documents are blind no more."""
    policy.require(person, Permission.ADJUDICATE)
    origin = Origin(person)
    if unready := [each.entry.name for each in found if each.disputes or not each.is_ready]:
        raise CuralinkError(
            f"Not ready to finish: {', '.join(unready)}; settle each dispute first."
        )
    single = found[0].entry if len(found) == 1 else None
    with workspace.database.write() as connection:
        for each in found:
            _check_unchanged(connection, each.entry.id, each.annotators, each.items, whole=True)
        named = f"document {single.name}" if single else counted(len(found), "document")
        action = actions.record(
            connection,
            origin,
            corpus.id,
            ActionKind.ADJUDICATE,
            f"Finished adjudicating {named}",
            document_id=single.id if single else None,
        )
        made = [
            row
            for each in found
            for item in each.items
            if item.is_shared_answer
            for row in item.rows(_adopted(item, next(iter(item.answers.values()))))
        ]
        actions.add_decisions(connection, action, made)
        closed = (
            Assignment(each.entry.id, name, AssignmentMode.ADJUDICATED)
            for each in found
            for name in each.annotators
        )
        assignments.add(connection, action, closed)


def _items(
    connection: Connection, lexicon: Lexicon, document: int, names: Iterable[str]
) -> list[Item]:
    public = {each.id: each for each in mentions.all_of_documents(connection, [document])}
    views: dict[str, dict[int, StoredMention]] = {}
    for name in names:
        own = mentions.all_of_documents(connection, [document], Viewer(name, frozenset([document])))
        views[name] = {each.id: each for each in own if each.exists}
    # Each annotator adds a mention of their own; those on the same words are one item.
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for mention in public.values():
        seen = [view[mention.id] for view in views.values() if mention.id in view]
        if not mention.was_added:
            groups[mention.id].append(mention.id)
        elif seen or mention.exists:
            groups[(seen[0] if seen else mention).curated.fragments].append(mention.id)
    items = []
    for ids in _one_for_each_annotator(groups.values(), views):
        left = {n: next((view[i] for i in ids if i in view), None) for n, view in views.items()}
        if not any(left.values()):
            continue
        answers = {name: each if each and each.is_entity else None for name, each in left.items()}
        signatures = {_signature(lexicon, each) for each in answers.values()}
        doubted = any(each.unsure for each in answers.values() if each)
        items.append(
            Item(
                public[min(ids, key=lambda each: (not public[each].exists, each))],
                answers,
                len(signatures) == 1 and not doubted,
                max((d.action for m in left.values() if m for d in m.standing), default=0),
            )
        )
    return sorted(items, key=lambda each: each.public.curated.start)


def _one_for_each_annotator(
    groups: Iterable[list[int]], views: dict[str, dict[int, StoredMention]]
) -> Iterable[list[int]]:
    """Where someone marked the same words under two types, the group is split by type."""
    for ids in groups:
        if all(sum(each in view for each in ids) < 2 for view in views.values()):
            yield ids
            continue
        by_type = defaultdict(list)
        for view in views.values():
            for each in (view[i] for i in ids if i in view):
                by_type[each.curated.type if each.is_entity else each.id].append(each.id)
        yield from by_type.values()


def _link(lexicon: Lexicon, mention: StoredMention) -> Link | None:
    link = mention.label.link if mention.is_decided else None
    return link and tuple(sorted(lexicon.resolve(mention.curated.type, link)))


def _signature(lexicon: Lexicon, mention: StoredMention | None) -> Hashable:
    if mention is None:
        return None
    own = lexicon.resolve_label(mention.curated.type, mention.label)
    parts = frozenset((part.fragments, part.link) for part in own.parts)
    return mention.curated.type, mention.curated.fragments, _link(lexicon, mention), parts


def _annotations(
    lexicon: Lexicon, answers: Iterable[StoredMention], kind: str
) -> dict[Hashable, Link | None]:
    return {
        (each.document, each.curated.type, each.curated.fragments): _link(lexicon, each)
        for each in answers
        if kind in (ALL_TYPES, each.curated.type)
    }


def _adopted(item: Item, answer: StoredMention | None) -> list[Decision]:
    public, made = item.public, []
    if answer is None:
        made.append(Decision(Verdict.NOT_ENTITY))
    else:
        own, old = answer.curated, public.curated
        differs = (own.type, own.fragments) != (old.type, old.fragments)
        if differs or not public.exists or not answer.decided:
            verdict = Verdict.RESHAPE if public.exists else Verdict.ADD
            words = Words(own.fragments, own.text, answer.key)
            made.append(Decision(verdict, new_type=own.type, new_words=words))
        if answer.decided:
            verdict = answer.decided.decision.verdict
            made.append(Decision(verdict, answer.label, answer.settled, shown=answer.shape))
        elif public.decided and not public.is_entity:
            made.append(Decision(Verdict.KEEP, answer.label, shown=answer.shape))
        if answer.unsure:
            made.append(answer.unsure.decision)
    return made


def _check_unchanged(
    connection: Connection,
    document: int,
    names: Iterable[str],
    shown: Sequence[Item],
    *,
    whole: bool = False,
) -> None:
    current = [(i.public, i.answers) for i in _items(connection, Lexicon([]), document, names)]
    missing = any((each.public, each.answers) not in current for each in shown)
    if missing or (whole and len(current) != len(shown)):
        raise CuralinkError("Someone has changed this document meanwhile; look at it again.")
