"""What the server's answers about mentions share, whichever screen asked."""

from dataclasses import asdict
from enum import StrEnum
from typing import Any

from core.errors import CuralinkError
from core.formats.vocabularies import ctd
from core.identifiers import (
    Link,
    canonical_id,
    means_no_concept,
    parse_link,
    pasted_id,
    source_url,
    split_ids,
)
from core.linking.interface import Candidate
from core.mentions import Label, Part
from core.teams import Person
from core.text.words import term_key
from db.actions import ActionKind
from db.mentions import StoredMention
from workflows import review
from workflows.concepts import concept_use, describe_concepts, search_concepts
from workflows.corpora import corpus_types, corpus_vocabularies, get_corpus
from workflows.mention_suggestions import suggest_soon
from workflows.models import active_model, model_name
from workflows.outbox import receive
from workflows.synonym_verdicts import additions_to
from workflows.vocabularies import fingerprints
from workflows.workspace import Workspace

Json = dict[str, Any]

_DEFINITION_LENGTH = 400
_MOST_SYNONYMS = 200


class Mode(StrEnum):
    REVIEW = "review"
    QUEUE = "queue"
    COMPOSITES = "composites"


class Reply:
    def __init__(
        self, workspace: Workspace, corpus_name: str, person: Person, message: Json
    ) -> None:
        # Operations are saved first, so that all else in the answer includes them.
        self._receipt = receive(workspace, person, message.get("operations", []))
        self._mentioned: set[str] = set()
        self.workspace = workspace
        self.person = person
        self.message = message
        self.view: Json = message["view"]
        self.corpus = get_corpus(workspace, corpus_name)
        self.model = active_model(workspace, self.corpus)
        self.types = corpus_types(workspace, self.corpus)
        self.vocabularies = corpus_vocabularies(workspace, self.corpus, self.types)
        self.desk = review.open_desk(workspace, person, self.corpus)
        linked = str(self.view.get("mention") or "")
        self.focus = int(linked) if linked.isdecimal() and len(linked) < 18 else None
        self.problem: str | None = None

    def with_common_parts(self, mode: Mode, own: Json) -> Json:
        undoable = self.desk.undoable
        for refusal in self._receipt.refused:
            self.link(refusal.get("conflict", {}).get("link"))
        for operation in self.message.get("operations", []):
            self.link(tuple(map(str, operation.get("link", ()))))
        data = own | {
            "mode": mode,
            "workspace": self.workspace.id,
            "corpus": self.corpus.id,
            "corpusName": self.corpus.name,
            "nonce": self.message.get("nonce"),
            "receipt": asdict(self._receipt),
            "seen": self.desk.seen,
            "types": sorted({*self.types, *(t for each in self.vocabularies for t in each.types)}),
            "undoable": undoable
            and {
                "action": undoable.id,
                "summary": undoable.summary,
                "place": undoable.document_name
                and (undoable.document_name, self.desk.undo_mention),
                "bulk": undoable.kind in (ActionKind.BULK, ActionKind.RELABEL),
            },
            "search": self._search(),
            "proposal": self._proposal(),
            "suggestions": self._suggestions(),
            "conceptCard": self._concept_card(),
        }
        return data | {"concepts": self._concepts(), "problem": self.problem}

    def shown(self) -> Json:
        """What a decision records about the predictions that it was made on."""
        return {
            "model": self.corpus.active_model,
            "modelName": model_name(self.corpus.active_model),
            "vocabularies": fingerprints(self.vocabularies),
        }

    def link(self, link: Link | None) -> Link | None:
        self._mentioned.update(link or ())
        return link

    def label(self, label: Label) -> Json:
        return {
            "link": self.link(label.link),
            "role": label.role,
            "parts": self._parts(label.parts),
        }

    def candidate(self, candidate: Candidate) -> Json:
        return {
            "link": self.link(candidate.link),
            "confidence": None if candidate.decided else candidate.confidence,
            "reason": candidate.reason,
            "parts": self._parts(candidate.parts),
        }

    def mention(self, mention: StoredMention, *, with_imported: bool = True) -> Json:
        own = mention.curated
        return {
            "id": mention.id,
            "fragments": own.fragments,
            "text": own.text,
            "type": own.type,
            "key": mention.key,
            "misplaced": own.misplaced,
            "detected": mention.detection is not None,
            "imported": self.label(mention.imported.label if with_imported else Label()),
        }

    def decision(self, mention: StoredMention, *, with_imported: bool = True) -> Json | None:
        last = mention.unsure or mention.decided
        if last is None:
            return None
        return self.label(mention.label if mention.decided or with_imported else Label()) | {
            "verdict": last.decision.verdict,
            "action": last.action,
            "curator": last.curator,
            "bulk": last.bulk,
            "open": mention.is_open,
            "note": last.decision.note,
        }

    def is_known(self, written: str) -> bool:
        return bool(describe_concepts(self.workspace, self.vocabularies, [canonical_id(written)]))

    def _asked_about(self, identity: int | None) -> StoredMention | None:
        if not identity:
            return None
        return review.find_mentions(
            self.workspace, self.person, self.corpus, [identity], self.desk.viewer
        ).get(identity)

    def _search(self) -> Json | None:
        asked = self.message.get("search")
        mention = self._asked_about(asked and asked["mention"])
        if not asked or mention is None:
            return None
        text = asked["text"].strip()
        hits = search_concepts(self.workspace, self.vocabularies, mention.curated.type, text)
        found = [{"link": self.link((hit.concept,)), "matched": hit.matched} for hit in hits]
        found = self._with_pasted_ids(text, found)
        return {"text": asked["text"], "mention": mention.id, "hits": found}

    def _with_pasted_ids(self, text: str, found: list[Json]) -> list[Json]:
        """Several ids are one hit. So is one that the vocabularies lack, which matches no name."""
        written, concept = split_ids(text), pasted_id(text)
        if len(written) > 1 and all(map(self.is_known, written)):
            return [{"link": self.link(parse_link(written)), "matched": text}]
        if self.is_known(concept):
            # It may be in a vocabulary that doesn't serve this type, and so wasn't searched.
            return found if len(found) == 1 else [{"link": self.link((concept,)), "matched": text}]
        has_prefix = ":" in concept.strip(":")
        may_be_an_id = written == [text] and " " not in concept and not means_no_concept(text)
        if not may_be_an_id or not (has_prefix or text.isdecimal()):
            return found
        unknown: Json = {"link": self.link((concept,)), "matched": None}
        named = [each for each in found if term_key(each["matched"]) == term_key(text)]
        return [*named, unknown] if has_prefix else [unknown, *found]

    def _proposal(self) -> Json | None:
        mention = self._asked_about(self.message.get("propose"))
        if mention is None:
            return None
        aided = mention.document not in self.desk.unaided
        parts = (
            review.proposed_parts(self.workspace, self.person, self.corpus, self.model, mention)
            if aided
            else ()
        )
        return {"mention": mention.id, "parts": self._parts(parts)}

    def _suggestions(self) -> Json:
        """By mention, those that are ready. It waits only for the one where the cursor rests."""
        wanted = self.message.get("suggest") or {"mentions": []}
        found = review.find_mentions(
            self.workspace, self.person, self.corpus, wanted["mentions"], self.desk.viewer
        )
        return {
            str(key): answer
            for key in wanted["mentions"]
            if key in found and found[key].document not in self.desk.unaided
            if (answer := self._suggested(found[key], wait=key == wanted["resting"]))
        }

    def _suggested(self, mention: StoredMention, *, wait: bool) -> Json | None:
        try:
            suggested = suggest_soon(self.workspace, self.person, self.vocabularies, mention)
            if suggested is None:
                return {"opening": True}
            if not (wait or suggested.found.done()):
                return None
            found = suggested.found.result()
        except CuralinkError as problem:
            return {"problem": str(problem)}
        return {
            "models": ", ".join(map(model_name, suggested.versions)),
            "found": [
                {"link": self.link((each.concept,)), "matched": each.matched, "score": each.score}
                for each in found
            ],
        }

    def _concept_card(self) -> Json | None:
        asked = self.message.get("concept")
        if not asked:
            return None
        concept = describe_concepts(self.workspace, self.vocabularies, [asked]).get(asked)
        ids = (concept.id, *concept.alt_ids) if concept else (asked,)
        card = {
            "asked": self.link((asked,)) and asked,
            "url": (concept and ctd.page_of(concept)) or source_url(ids[0]),
            "use": asdict(concept_use(self.workspace, self.person, self.corpus, ids)),
        }
        if concept is None:
            return card
        accepted = [
            added.term
            for each in self.vocabularies
            for added in additions_to(self.workspace, each).by_key.values()
            if added.concept == concept.id
        ]
        return card | {
            "definition": concept.definition,
            "synonyms": [*accepted, *concept.synonyms][:_MOST_SYNONYMS],
            "synonymCount": len(accepted) + len(concept.synonyms),
            "parents": self.link(concept.parents),
            "types": concept.semantic_types,
        }

    def _concepts(self) -> Json:
        """Each id in this answer, with its name where a vocabulary has it."""
        found = describe_concepts(self.workspace, self.vocabularies, self._mentioned)
        return dict.fromkeys(self._mentioned) | {
            key: {
                "id": each.id,
                "name": each.name,
                "definition": each.definition[:_DEFINITION_LENGTH],
            }
            for key, each in found.items()
        }

    def _parts(self, parts: tuple[Part, ...]) -> list[Json]:
        return [{"fragments": each.fragments, "link": self.link(each.link or ())} for each in parts]
