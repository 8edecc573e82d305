"""The server's answer to one message from Review or Composites."""

from collections import Counter
from dataclasses import asdict
from operator import attrgetter

from core.decisions import CompositeProblem
from core.errors import CuralinkError
from core.teams import AssignmentMode, Person
from core.text.sections import sections
from db.documents import DocumentEntry
from pages.widgets.workbench.paging import PAGE, page_of
from pages.widgets.workbench.replies import Json, Mode, Reply
from workflows import review
from workflows.document_status import (
    DocumentStatus,
    Status,
    document_statuses,
    next_unfinished,
    position_of,
)
from workflows.predict import model_predictions
from workflows.review import DocumentState
from workflows.workspace import Workspace

_MINE = "mine"
_OPEN_MENTIONS_TO_LOOK_AHEAD = 24


def document_reply(
    workspace: Workspace, corpus: str, person: Person, mode: Mode, message: Json
) -> Json:
    answer = _DocumentReply(workspace, corpus, person, message)
    listing, entry = answer.documents() if mode is Mode.REVIEW else answer.composites()
    own = {
        "list": listing,
        "focus": answer.focus,
        "sheet": entry and answer.sheet(entry),
        "ahead": answer.ahead and answer.sheet(answer.ahead),
    }
    return answer.with_common_parts(mode, own)


class _DocumentReply(Reply):
    ahead: DocumentEntry | None = None
    """The next document, once this one nears its end. The browser then needn't wait for it."""

    def documents(self) -> tuple[Json, DocumentEntry | None]:
        query, wanted = self.view.get("query", ""), self.view.get("filter")
        everything = matching = document_statuses(self.workspace, self.corpus, self.desk.viewer)
        if query:
            found = review.documents_containing(self.workspace, self.person, self.corpus, query)
            matching = [each for each in everything if each.entry.id in found]
        mine = [each for each in matching if self._is_mine(each)] if self.desk.assigned else []
        listed = mine if wanted == _MINE else matching
        if wanted not in (None, _MINE):
            listed = [each for each in matching if each.status == wanted]
        in_turn = (listed, everything) if wanted or query else (mine, everything)

        def following(after: DocumentEntry | None) -> DocumentEntry | None:
            return next(filter(None, (next_unfinished(each, after) for each in in_turn)), None)

        entry = self._wanted_document() or following(None) or everything[0].entry
        own, after = everything[position_of(everything, entry) or 0], following(entry)
        if own.mentions - own.decided - own.unsure <= _OPEN_MENTIONS_TO_LOOK_AHEAD:
            self.ahead = after
        position = position_of(listed, entry) or 0
        page = self.view.get("page")
        counts = Counter(map(attrgetter("status"), matching))
        listing = page_of(listed, position // PAGE if page is None else page)
        listing["items"] = [
            {
                "document": each.entry.name,
                "title": each.entry.title,
                "split": each.entry.split,
                "status": each.status,
                "decided": each.decided,
                "mentions": each.mentions,
                "mine": self._is_mine(each),
            }
            for each in listing["items"]
        ]
        shown = [s for s in Status if s is not Status.UNSURE or counts[s] or wanted == s]
        return listing | {
            "counts": ({_MINE: len(mine)} if mine else {}) | {s: counts[s] for s in shown},
            "next": after and after.name,
            "markedBy": own.marked_by,
        }, entry

    def composites(self) -> tuple[Json, DocumentEntry | None]:
        queue = review.queued_composites(self.workspace, self.person, self.corpus)
        counts = Counter(each.problem for each in queue)
        wanted = self.view.get("filter") or next(
            (each for each in CompositeProblem if counts[each]), CompositeProblem.UNLABELED
        )
        listed = [each for each in queue if each.problem == wanted]
        listing = page_of(listed, self.view.get("page") or 0)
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
                "title": each.mention.curated.text,
            }
            for each in listing["items"]
        ]
        return listing | {
            "filter": wanted,
            "counts": {each: counts[each] for each in CompositeProblem},
        }, entry

    def sheet(self, entry: DocumentEntry) -> Json:
        """A document's decisions. Its text and predictions too, unless the browser has them."""
        mode = self.desk.assigned.get(entry.id)
        aided = mode is not AssignmentMode.UNAIDED
        state = review.document_state(
            self.workspace, self.person, self.corpus, self.model, entry, self.desk.viewer
        )
        edits = [(each.id, each.edited.id if each.edited else 0) for each in state.mentions]
        token = f"{entry.id} {entry.split} {mode} {hash(tuple(edits))} {self.shown()}"
        is_new = token not in self.message.get("have", ())
        return {
            "name": entry.name,
            "token": token,
            "document": self._document(entry, state, mode) | {"token": token} if is_new else None,
            "decisions": {
                each.id: decision
                for each in state.mentions
                if (decision := self.decision(each, with_imported=aided))
            },
            "fromDecisions": {
                key: self.candidate(each) for key, each in state.from_decisions.items() if aided
            },
        }

    def _document(
        self, entry: DocumentEntry, state: DocumentState, mode: AssignmentMode | None
    ) -> Json:
        document, repeats = review.open_document(
            self.workspace, self.person, self.corpus, entry, state
        )
        aided, predictions = mode is not AssignmentMode.UNAIDED, {}
        try:
            if aided:
                predictions = model_predictions(self.workspace, self.corpus, self.model, [document])
        except CuralinkError as problem:
            self.problem = str(problem)
        text = document.annotated.text
        return self.shown() | {
            "name": entry.name,
            "split": entry.split,
            "blind": entry.id in self.desk.viewer.blind,
            "unaided": not aided,
            "blocks": [asdict(each) for each in text.blocks],
            "sections": [asdict(each) for each in sections(document.stored.content, text)],
            "mentions": [
                self.mention(each, with_imported=aided)
                | {
                    "repeats": repeats.get((each.curated.type, each.key), 0),
                    "candidates": [self.candidate(c) for c in predictions.get(each.id, ())],
                }
                for each in document.mentions
            ],
        }

    def _is_mine(self, status: DocumentStatus) -> bool:
        return self.desk.assigned.get(status.entry.id) not in (None, AssignmentMode.ADJUDICATED)

    def _wanted_document(self) -> DocumentEntry | None:
        name = self.view.get("document")
        try:
            return (
                review.find_document(self.workspace, self.person, self.corpus, name)
                if name
                else None
            )
        except CuralinkError as problem:
            self.problem = str(problem)
            return None
