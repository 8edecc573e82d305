"""Shares documents out among curators, to one each or blind to two."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle

from core.documents import Split
from core.errors import CuralinkError
from core.teams import AssignmentMode, Person
from core.text.plurals import counted
from db import actions, assignments, documents, people
from db.actions import ActionKind, Origin
from db.assignments import Assignment
from db.corpora import Corpus
from db.database import Connection
from db.documents import DocumentEntry
from db.mentions import Viewer
from workflows import policy
from workflows.document_status import DocumentStatus, document_statuses
from workflows.policy import Permission
from workflows.workspace import Workspace, checked_name


@dataclass(frozen=True, slots=True)
class Task:
    curator: str
    mode: AssignmentMode
    status: DocumentStatus


def assign(
    workspace: Workspace,
    person: Person,
    corpus: Corpus,
    curators: Sequence[str],
    mode: AssignmentMode,
    *,
    names: Sequence[str] = (),
    split: Split | None = None,
    count: int | None = None,
) -> int:
    """The named documents, else the first that still need someone. Gives their number."""
    policy.require(person, Permission.MANAGE_TEAM)
    origin = Origin(person)
    with workspace.database.write() as connection:
        curators = _known(connection, curators)
        if not curators:
            raise CuralinkError("Name someone to assign the documents to.")
        lone = _lone_annotators(connection, corpus) if mode.is_blind else {}
        lone = {document: own for document, own in lone.items() if curators != [own.curator]}
        chosen = _free_documents(connection, corpus, names, split, lone)
        if mode.is_blind and len(curators) < 2:
            chosen = [each for each in chosen if each.id in lone]
            if not chosen:
                raise CuralinkError("Blind annotation needs two people or more.")
        if not (chosen := chosen[:count]):
            raise CuralinkError("All of those documents are assigned already.")
        turns, partners = cycle(combinations(curators, 2 if mode.is_blind else 1)), cycle(curators)
        new = []
        for each in chosen:
            if own := lone.get(each.id):
                new.append(replace(own, curator=next(n for n in partners if n != own.curator)))
            else:
                new += [Assignment(each.id, name, mode) for name in next(turns)]
        summary = f"Assigned {counted(len(chosen), 'document')} to {', '.join(curators)}"
        summary += ", blind" * mode.is_blind
        action = actions.record(connection, origin, corpus.id, ActionKind.ASSIGN, summary)
        assignments.add(connection, action, new)
    return len(chosen)


def withdraw(workspace: Workspace, person: Person, corpus: Corpus, curator: str) -> int:
    """Takes back the documents that a curator hasn't finished. Their decisions stay stored."""
    policy.require(person, Permission.MANAGE_TEAM)
    origin = Origin(person)
    unfinished = [
        Assignment(task.status.entry.id, curator, AssignmentMode.WITHDRAWN)
        for task in tasks(workspace, corpus)
        if task.curator == curator
        and not task.status.is_finished
        and task.mode is not AssignmentMode.ADJUDICATED
    ]
    if not unfinished:
        raise CuralinkError(f"{curator} has no unfinished documents in {corpus.name}.")
    with workspace.database.write() as connection:
        summary = f"Took {counted(len(unfinished), 'document')} back from {curator}"
        action = actions.record(connection, origin, corpus.id, ActionKind.ASSIGN, summary)
        assignments.add(connection, action, unfinished)
    return len(unfinished)


def tasks(workspace: Workspace, corpus: Corpus) -> list[Task]:
    """Each standing assignment, with how far its curator is."""
    by_curator: dict[str, dict[int, AssignmentMode]] = defaultdict(dict)
    with workspace.database.read() as connection:
        for each in assignments.standing(connection, corpus.id):
            by_curator[each.curator][each.document] = each.mode
    return [
        Task(curator, own[status.entry.id], status)
        for curator, own in sorted(by_curator.items())
        for status in document_statuses(workspace, corpus, annotator(curator, own))
        if status.entry.id in own
    ]


def annotator(curator: str, own: dict[int, AssignmentMode]) -> Viewer:
    """Sees the curator's blind work, also where it has been adjudicated."""
    return Viewer(
        curator, frozenset(d for d, mode in own.items() if mode is not AssignmentMode.OPEN)
    )


def _known(connection: Connection, curators: Sequence[str]) -> list[str]:
    names = [checked_name(each, "curator") for each in curators]
    if people.sign_in(connection):
        names, roles = [each.lower() for each in names], people.roles(connection)
        if strangers := [each for each in names if not roles.get(each)]:
            raise CuralinkError(f"Not on the team: {', '.join(strangers)}; add them first.")
    return list(dict.fromkeys(names))


def _lone_annotators(connection: Connection, corpus: Corpus) -> dict[int, Assignment]:
    """Blind documents that were taken back from one of their two annotators."""
    standing = assignments.standing(connection, corpus.id)
    counts = Counter(each.document for each in standing)
    return {a.document: a for a in standing if a.mode.is_blind and counts[a.document] == 1}


def _free_documents(
    connection: Connection,
    corpus: Corpus,
    names: Sequence[str],
    split: Split | None,
    lone: Collection[int],
) -> list[DocumentEntry]:
    taken = {each.document for each in assignments.standing(connection, corpus.id)} - set(lone)
    entries = {each.name: each for each in documents.entries(connection, corpus.id)}
    if unknown := [each for each in names if each not in entries]:
        raise CuralinkError(f"{corpus.name} has no document {', '.join(unknown)}.")
    if busy := [each for each in names if entries[each].id in taken]:
        raise CuralinkError(f"Assigned already: {', '.join(busy)}; take them back first.")
    wanted = [entries[each] for each in dict.fromkeys(names)] or entries.values()
    return [each for each in wanted if each.id not in taken and split in (None, each.split)]
