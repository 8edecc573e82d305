"""Receives the operations that a browser sends until they are acknowledged.

An operation is `{client, seq, verdict, item, …}`, with a `corpus` or a `vocabulary`. Sending one
again changes nothing.
"""

from dataclasses import dataclass, field
from typing import Any

from core.decisions import Verdict
from core.errors import CuralinkError
from core.identifiers import Link, canonical_id, parse_link
from core.offsets import Span
from core.synonymy.additions import Relation
from core.teams import Person
from db import actions
from db.actions import Origin
from db.database import Connection
from workflows import policy
from workflows.conflicts import Basis, ConflictError
from workflows.decide import Ruling, decide, mark_done
from workflows.edit import add_mention, reshape
from workflows.history import undo
from workflows.policy import Permission
from workflows.synonym_verdicts import TermRuling, judge_term
from workflows.workspace import Workspace

Operation = dict[str, Any]


@dataclass(slots=True)
class Receipt:
    acknowledged: dict[str, int] = field(default_factory=dict)
    """For each client, the highest `seq` that is dealt with: committed, or listed as refused."""
    refused: list[dict[str, Any]] = field(default_factory=list)
    failure: str | None = None
    """Why nothing could be saved. The browser keeps its operations and sends them again."""


def receive(workspace: Workspace, person: Person, operations: list[Operation]) -> Receipt:
    receipt = Receipt()
    if not operations:
        return receipt
    try:
        policy.require(person, Permission.CURATE)
        with workspace.database.write() as connection:
            for operation in operations:
                client, seq = str(operation["client"]), int(operation["seq"])
                if actions.by_operation(connection, client, seq) is None:
                    origin = Origin(person, client, seq)
                    if refusal := _apply(connection, origin, operation):
                        receipt.refused.append({"client": client, "seq": seq} | refusal)
                receipt.acknowledged[client] = max(seq, receipt.acknowledged.get(client, 0))
    except CuralinkError as problem:
        return Receipt(failure=str(problem))
    return receipt


def _apply(connection: Connection, origin: Origin, operation: Operation) -> dict[str, Any] | None:
    """Each use case checks before it writes, so a refusal leaves no trace."""
    try:
        item = operation["item"]
        if operation["verdict"] == "done":
            mark_done(connection, origin, int(operation["corpus"]), str(item))
        elif operation["verdict"] == "undo":
            target = (
                actions.by_id(connection, int(item["action"]))
                if "action" in item
                else actions.by_operation(connection, str(item["client"]), int(item["seq"]))
            )
            undo(connection, origin, target)
        elif "vocabulary" in operation:
            judge_term(connection, origin, _term_ruling(operation))
        elif operation["verdict"] in (Verdict.ADD, Verdict.RESHAPE):
            corpus, shape = int(operation["corpus"]), (operation["type"], _spans(operation))
            if operation["verdict"] == Verdict.ADD:
                add_mention(connection, origin, corpus, str(item), *shape)
            else:
                reshape(connection, origin, corpus, int(item), *shape, _basis(operation))
        else:
            decide(connection, origin, int(operation["corpus"]), _ruling(operation))
    except ConflictError as conflict:
        return {"reason": str(conflict), "conflict": _described(conflict)}
    except CuralinkError as problem:
        return {"reason": str(problem)}
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return {"reason": "The browser sent an operation that can't be read; reload the page."}
    return None


def _described(conflict: ConflictError) -> dict[str, Any]:
    theirs = conflict.newest.decision
    return {
        "mentions": list(conflict.unseen),
        "seen": conflict.newest.counts_since,
        "curator": conflict.newest.curator,
        "verdict": theirs.verdict,
        "link": theirs.label.link,
        "note": theirs.note,
        "shape": theirs.shape and {"type": theirs.shape.type, "text": theirs.shape.text},
    }


def _basis(operation: Operation) -> Basis | None:
    if "seen" not in operation:
        return None
    clients = (operation["client"], *operation.get("knows", ()))
    return Basis(int(operation["seen"]), frozenset(map(str, clients)))


def _spans(holder: dict[str, Any]) -> tuple[Span, ...]:
    return tuple((int(start), int(end)) for start, end in holder["fragments"])


def _ruling(operation: Operation) -> Ruling:
    model = operation.get("model")
    return Ruling(
        int(operation["item"]),
        Verdict(operation["verdict"]),
        _link(operation.get("link", [])),
        [(_spans(part), _link(part["link"])) for part in operation.get("parts", [])],
        None if model is None else int(model),
        {str(name): str(release) for name, release in operation.get("vocabularies", {}).items()},
        str(operation.get("note", "")),
        [int(each) for each in operation.get("also", [])],
        bool(operation.get("everywhere")),
        _basis(operation),
    )


def _term_ruling(operation: Operation) -> TermRuling:
    concept, term_concept, model = map(operation.get, ("concept", "termConcept", "model"))
    return TermRuling(
        str(operation["vocabulary"]),
        operation["term"],
        Relation(operation["verdict"]),
        canonical_id(concept) if concept else None,
        term_concept.strip() if term_concept else None,
        None if model is None else int(model),
        str(operation.get("release", "")),
    )


def _link(ids: Any) -> Link:
    if not isinstance(ids, list) or not all(isinstance(each, str) and each.strip() for each in ids):
        raise TypeError(ids)
    return parse_link(ids) or ()
