"""Lists the disputes between blind annotations, and makes one answer count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.curation.decisions import Decision, Verdict, Words
from core.curation.stored_mention import StoredMention
from core.curation.teams import AssignmentMode, Person
from core.errors import CuralinkError
from core.linking.index.lexicon import Lexicon
from core.text.plurals import counted
from core.vocabulary.identifiers import Link
from db.corpora import mentions
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.curation import actions, assignments, comments, conventions, decision_rows
from db.curation.actions import ActionKind, Actor
from db.curation.assignments import Assignment
from db.curation.conventions import ConventionKind
from db.database import Connection
from workflows.corpora.corpora import corpus_lexicon
from workflows.corpora.corpus_ids import corpus_ids
from workflows.curation.attributes import attribute_decision
from workflows.curation.decide import DecisionRequest, decision_on
from workflows.project.schema import corpus_schema
from workflows.relations.blind_relations import RelationItem, adopt_relation, compare_relations
from workflows.synonymy.local_concepts import check_concepts_exist
from workflows.teams import policy
from workflows.teams.assign import list_names
from workflows.teams.blind_answers import Item, compare_answers
from workflows.teams.policy import Permission
from workflows.teams.tasks import AssignedDocument, tasks
from workflows.workspace.workspace import Workspace

_CHANGED = "Someone has changed this document meanwhile; look at it again."


@dataclass(frozen=True, slots=True)
class BlindDocument:
    entry: DocumentEntry
    annotators: list[str]
    waiting_for: list[str]
    items: list[Item]
    """Empty until everyone has finished, so that nobody can peek."""
    relations: list[RelationItem]
    """Empty until the disputes on mentions are settled."""

    @property
    def disputes(self) -> int:
        return sum(item.is_disputed for item in self.items) + sum(
            item.is_disputed for item in self.relations
        )


def blind_documents(workspace: Workspace, person: Person, corpus: Corpus) -> list[BlindDocument]:
    """List the documents that are being annotated blind, or wait for adjudication."""
    policy.require(person, Permission.ADJUDICATE)
    lexicon = corpus_lexicon(workspace, corpus)
    with workspace.database.read() as connection:
        return read_blind_documents(workspace, person, connection, corpus, lexicon)


def count_adjudicated(workspace: Workspace, person: Person, corpus: Corpus) -> int:
    policy.require(person, Permission.ADJUDICATE)
    with workspace.database.read() as connection:
        return len({done.document for done in assignments.adjudicated(connection, corpus.id)})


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


def take_relation(
    workspace: Workspace, person: Person, corpus: Corpus, item: RelationItem, annotator: str | None
) -> None:
    """Settle the dispute on a relation that was shown. Doing the same again stores nothing more.

    With no annotator, it stays as the curated state has it.
    """
    policy.require(person, Permission.ADJUDICATE)
    if annotator is None:
        answer, taken = item.curated, "Kept the curated answer"
    else:
        answer, taken = item.answers[annotator], f"Took the answer of {annotator}"
    summary = f"{taken} for the relation {item.words}"
    lexicon = corpus_lexicon(workspace, corpus)
    with workspace.database.write() as connection:
        found = read_blind_documents(
            workspace, person, connection, corpus, lexicon, {item.document}
        )
        current = next(
            (other for d in found for other in d.relations if other.is_about(item)), None
        )
        if (
            current
            and current.answers == item.answers
            and _was_done(connection, current.settled_by, summary)
        ):
            return
        if current != item:
            raise CuralinkError(_CHANGED)
        action = actions.record(
            connection, Actor(person), corpus.id, ActionKind.ADJUDICATE, summary, item.document
        )
        adopt_relation(connection, action, item, answer)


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
        current = read_blind_documents(workspace, person, connection, corpus, lexicon, ids)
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
    return {d.entry.id: (d.annotators, d.waiting_for, d.items, d.relations) for d in documents}


def read_blind_documents(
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
        relations = []
        if not waiting and not any(item.is_disputed for item in items):
            schema = corpus_schema(workspace, corpus.id)
            relations = compare_relations(connection, schema, document, both, items, since)
        documents.append(BlindDocument(pair[0].status.entry, names, waiting, items, relations))
    return documents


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
        documents = read_blind_documents(workspace, person, connection, corpus, lexicon, {document})
        items = documents[0].items if documents else []
        current = next((other for other in items if other.public.id == item.public.id), None)
        if (
            current
            and current.answers == item.answers
            and _was_done(connection, current.settled_by, summary)
        ):
            return
        if current != item:
            raise CuralinkError(_CHANGED)
        check_concepts_exist(connection, decisions)
        action = actions.record(
            connection, Actor(person), corpus.id, ActionKind.ADJUDICATE, summary, document
        )
        _store(connection, action, item, decisions)


def _was_done(connection: Connection, settled_by: int | None, summary: str) -> bool:
    earlier = actions.by_id(connection, settled_by) if settled_by else None
    return earlier is not None and earlier.summary == summary


def _publish(connection: Connection, action: int, document: BlindDocument) -> None:
    for item in document.items:
        if item.is_shared_answer:
            _store(connection, action, item, _adopt(item, next(iter(item.answers.values()))))
    _remove_duplicates(connection, action, document)
    _join_threads(connection, action, document)
    for relation in (relation for relation in document.relations if relation.agreed):
        adopt_relation(connection, action, relation, next(iter(relation.answers.values())))
    mode = AssignmentMode.ADJUDICATED
    closing = [Assignment(document.entry.id, name, mode) for name in document.annotators]
    assignments.add(connection, action, closing)


def _store(connection: Connection, action: int, item: Item, decisions: Iterable[Decision]) -> None:
    replaced = item.public.decided.id if item.public.decided else None
    rows = [(item.public.id, decision, replaced) for decision in decisions]
    decision_rows.add_decisions(connection, action, rows)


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
    decision_rows.add_decisions(connection, action, removed)


def _join_threads(connection: Connection, action: int, document: BlindDocument) -> None:
    """Bring the comments on a mention that both annotators added to the one that is published."""
    commented = {c.mention for c in comments.of_documents(connection, [document.entry.id])}
    for item in document.items:
        for twin in commented.intersection(item.twins):
            kind = ConventionKind.MERGED_MENTION
            conventions.add(connection, action, kind, str(twin), item.public.id)


def _adopt(item: Item, answer: StoredMention | None) -> list[Decision]:
    """Give the decisions that make the curated mention equal the answer, whatever it was."""
    if answer is None:
        lapses = item.is_unmarked and item.public.is_suggestion
        return [Decision(Verdict.WITHDRAW if lapses else Verdict.NOT_ENTITY)]
    public, curated, decisions = item.public, answer.curated, []
    names = {name for given in item.answers.values() if given for name in given.decided_attributes}
    values = {name: answer.attributes.get(name) for name in sorted(names)}
    attributes = [attribute_decision(values)] if values else []
    if item.is_about_attributes_alone and attributes:
        return attributes
    if public.shape != answer.shape or not public.exists:
        verdict = Verdict.RESHAPE if public.exists else Verdict.ADD
        words = Words(curated.fragments, curated.text, answer.key)
        decisions.append(Decision(verdict, new_type=curated.type, new_words=words))
    if answer.decided:
        verdict = answer.decided.decision.verdict
        decisions.append(Decision(verdict, answer.label, answer.settled, shown=answer.shape))
    else:
        decisions.append(Decision(Verdict.CLEAR))
    decisions += [stored.decision for stored in (answer.outdated, answer.unsure) if stored]
    return decisions + attributes
