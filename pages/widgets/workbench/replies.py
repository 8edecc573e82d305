"""The server's answer to one message from the workbench."""

from collections import Counter
from dataclasses import asdict
from enum import StrEnum
from typing import Any

from core.decisions import CompositeProblem
from core.errors import CuralinkError
from core.identifiers import Link, canonical_id, means_no_concept, split_ids
from core.linking.interface import Candidate
from core.mentions import Label, Part
from db.actions import ActionKind
from db.documents import DocumentEntry
from db.mentions import StoredMention
from pages.widgets.workbench.paging import PAGE, page_of
from workflows import review
from workflows.concepts import describe_concepts, search_concepts
from workflows.corpora import corpus_vocabularies, get_corpus
from workflows.models import active_model, model_name
from workflows.outbox import receive
from workflows.predict import model_predictions
from workflows.review import Status
from workflows.synonyms import suggest_for_mention
from workflows.vocabularies import fingerprints
from workflows.workspace import Workspace

Json = dict[str, Any]

_DEFINITION_LENGTH = 400


class Mode(StrEnum):
    REVIEW = "review"
    COMPOSITES = "composites"


def reply(workspace: Workspace, corpus_name: str, curator: str, mode: Mode, message: Json) -> Json:
    """Operations are saved first, so that all else in the answer includes them."""
    receipt = receive(workspace, curator, message.get("operations", []))
    answer = _Reply(workspace, corpus_name, message)
    listing, entry = answer.documents() if mode is Mode.REVIEW else answer.composites()
    state = review.document_state(workspace, answer.corpus, answer.model, entry, curator)
    by_id = {each.id: each for each in state.mentions}
    data = {
        "mode": mode,
        "workspace": workspace.id,
        "corpus": answer.corpus.id,
        "nonce": message.get("nonce"),
        "receipt": asdict(receipt),
        "list": listing,
        "opened": entry and entry.name,
        "focus": answer.focus,
        "document": entry and answer.document(entry),
        "decisions": {each.id: answer.decision(each) for each in state.mentions if each.decided},
        "fromDecisions": {
            key: answer.candidate(each) for key, each in state.from_decisions.items()
        },
        "undoable": state.undoable
        and {
            "action": state.undoable.id,
            "summary": state.undoable.summary,
            "place": state.undo_place,
            "bulk": state.undoable.kind is ActionKind.BULK,
        },
        "search": answer.search(by_id),
        "proposal": answer.proposal(by_id),
        "suggestions": answer.suggestions(by_id),
    }
    return data | {"concepts": answer.concepts(), "problem": answer.problem}


class _Reply:
    def __init__(self, workspace: Workspace, corpus_name: str, message: Json) -> None:
        self._workspace = workspace
        self._message = message
        self._view: Json = message["view"]
        self._mentioned: set[str] = set()
        self.corpus = get_corpus(workspace, corpus_name)
        self.model = active_model(workspace, self.corpus)
        self._vocabularies = corpus_vocabularies(workspace, self.corpus)
        linked = str(self._view.get("mention") or "")
        self.focus = int(linked) if linked.isdecimal() else None
        self.problem: str | None = None

    def documents(self) -> tuple[Json, DocumentEntry | None]:
        query, wanted = self._view.get("query", ""), self._view.get("filter")
        everything = review.document_statuses(self._workspace, self.corpus)
        matching = (
            review.document_statuses(self._workspace, self.corpus, query) if query else everything
        )
        listed = [each for each in matching if not wanted or each.status == wanted]
        entry = (
            self._wanted_document()
            or review.next_unfinished(everything, None)
            or everything[0].entry
        )
        following = review.next_unfinished(listed, entry) or review.next_unfinished(
            everything, entry
        )
        position = next((n for n, each in enumerate(listed) if each.entry.id == entry.id), 0)
        page = self._view.get("page")
        counts = Counter(each.status for each in matching)
        listing = page_of(listed, position // PAGE if page is None else page)
        listing["items"] = [
            {
                "document": each.entry.name,
                "title": each.entry.title,
                "split": each.entry.split,
                "status": each.status,
                "decided": each.decided,
                "mentions": each.entry.mention_count,
            }
            for each in listing["items"]
        ]
        return listing | {
            "counts": {status: counts[status] for status in Status},
            "next": following and following.name,
            "markedBy": next(each.marked_by for each in everything if each.entry.id == entry.id),
        }, entry

    def composites(self) -> tuple[Json, DocumentEntry | None]:
        queue = review.queued_composites(self._workspace, self.corpus)
        counts = Counter(each.problem for each in queue)
        wanted = self._view.get("filter") or next(
            (each for each in CompositeProblem if counts[each]), CompositeProblem.UNLABELED
        )
        listed = [each for each in queue if each.problem == wanted]
        listing = page_of(listed, self._view.get("page") or 0)
        entry = self._wanted_document()
        if entry is None and listed:
            first = listing["items"][0]
            entry, self.focus = first.document, first.mention.id
        elif self.focus is None:
            self.focus = next((each.mention.id for each in queue if each.document == entry), None)
        listing["items"] = [
            {
                "document": each.document.name,
                "mention": each.mention.id,
                "title": each.mention.imported.text,
            }
            for each in listing["items"]
        ]
        return listing | {
            "filter": wanted,
            "counts": {each: counts[each] for each in CompositeProblem},
        }, entry

    def document(self, entry: DocumentEntry) -> Json | None:
        """The text and predictions, unless the browser has them already."""
        releases = fingerprints(self._vocabularies)
        token = f"{entry.id} {entry.split} {self.corpus.active_model} {sorted(releases.items())}"
        if self._message.get("have") == token:
            return None
        document = review.open_document(self._workspace, entry)
        try:
            predictions = model_predictions(self._workspace, self.corpus, self.model, [document])
        except CuralinkError as problem:
            predictions, self.problem = {}, str(problem)
        return {
            "token": token,
            "name": entry.name,
            "split": entry.split,
            "model": self.corpus.active_model,
            "modelName": model_name(self.corpus.active_model),
            "vocabularies": releases,
            "blocks": [asdict(each) for each in document.annotated.text.blocks],
            "mentions": [
                {
                    "id": each.id,
                    "fragments": each.imported.fragments,
                    "text": each.imported.text,
                    "type": each.imported.type,
                    "misplaced": each.imported.misplaced,
                    "imported": self._label(each.imported.label),
                    "candidates": [self.candidate(c) for c in predictions.get(each.id, ())],
                }
                for each in document.mentions
            ],
        }

    def decision(self, mention: StoredMention) -> Json | None:
        decided = mention.decided
        if decided is None:
            return None
        return self._label(mention.label) | {
            "verdict": decided.decision.verdict,
            "curator": decided.curator,
            "bulk": decided.bulk,
        }

    def candidate(self, candidate: Candidate) -> Json:
        return {
            "link": self._link(candidate.link),
            "confidence": None if candidate.decided else candidate.confidence,
            "reason": candidate.reason,
            "parts": self._parts(candidate.parts),
        }

    def search(self, mentions: dict[int, StoredMention]) -> Json | None:
        asked = self._message.get("search")
        if not asked or asked["mention"] not in mentions:
            return None
        text = asked["text"].strip()
        hits = search_concepts(
            self._workspace, self._vocabularies, mentions[asked["mention"]].imported.type, text
        )
        found = [{"link": self._link((hit.concept,)), "matched": hit.matched} for hit in hits]
        concept = canonical_id(text)
        is_an_id = ":" in concept.strip(":") and split_ids(text) == [text] and " " not in concept
        if (
            is_an_id
            and not means_no_concept(text)
            and not describe_concepts(self._workspace, self._vocabularies, [concept])
        ):
            found = [{"link": self._link((concept,)), "matched": None}]
        return {"text": asked["text"], "mention": asked["mention"], "hits": found}

    def proposal(self, mentions: dict[int, StoredMention]) -> Json | None:
        mention = mentions.get(self._message.get("propose") or 0)
        if mention is None:
            return None
        parts = review.proposed_parts(self._workspace, self._vocabularies, mention)
        return {"mention": mention.id, "parts": self._parts(parts)}

    def suggestions(self, mentions: dict[int, StoredMention]) -> Json | None:
        mention = mentions.get(self._message.get("suggest") or 0)
        if mention is None:
            return None
        try:
            answer = suggest_for_mention(self._workspace, self._vocabularies, mention)
        except CuralinkError as problem:
            return {"mention": mention.id, "problem": str(problem)}
        if answer is None:
            return {"mention": mention.id, "opening": True}
        versions, found = answer
        return {
            "mention": mention.id,
            "models": ", ".join(map(model_name, versions)),
            "found": [
                {"link": self._link((each.concept,)), "matched": each.matched, "score": each.score}
                for each in found
            ],
        }

    def concepts(self) -> Json:
        """Each id in this answer, with its name where a vocabulary has it."""
        found = describe_concepts(self._workspace, self._vocabularies, self._mentioned)
        return dict.fromkeys(self._mentioned) | {
            key: {
                "id": each.id,
                "name": each.name,
                "definition": each.definition[:_DEFINITION_LENGTH],
            }
            for key, each in found.items()
        }

    def _wanted_document(self) -> DocumentEntry | None:
        name = self._view.get("document")
        try:
            return review.find_document(self._workspace, self.corpus, name) if name else None
        except CuralinkError as problem:
            self.problem = str(problem)
            return None

    def _link(self, link: Link | None) -> Link | None:
        self._mentioned.update(link or ())
        return link

    def _parts(self, parts: tuple[Part, ...]) -> list[Json]:
        return [
            {"fragments": each.fragments, "link": self._link(each.link or ())} for each in parts
        ]

    def _label(self, label: Label) -> Json:
        return {
            "link": self._link(label.link),
            "role": label.role,
            "parts": self._parts(label.parts),
        }
