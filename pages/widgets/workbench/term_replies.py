"""The server's answer to one message from the Synonyms screen."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from core.errors import CuralinkError
from core.identifiers import LOCAL_PREFIX
from core.synonymy.additions import Relation, SynonymVerdict
from core.synonymy.terms import Suggestion, Term
from core.teams import Person
from pages.widgets.workbench.paging import page_of
from workflows import term_queues
from workflows.concepts import describe_concepts, search_concepts
from workflows.outbox import receive
from workflows.synonym_models import active_synonymy_model, suggester_if_ready, who_answers
from workflows.synonym_verdicts import additions_to, checked_term, verdict_summary
from workflows.synonyms import named_vocabulary, suggest
from workflows.term_queues import QueuedTerm
from workflows.workspace import Workspace

Json = dict[str, Any]

MENTIONS, JUDGED = "mentions", "judged"
_SUGGESTIONS = 8
_MOST_NAMES = 30


def term_reply(workspace: Workspace, vocabulary: str, person: Person, message: Json) -> Json:
    """Operations are saved first, so that all else in the answer includes them."""
    receipt = receive(workspace, person, message.get("operations", []))
    answer = _TermReply(workspace, vocabulary, message)
    listing, terms = answer.queue()
    looked_up = answer.looked_up()
    keys = [*(each["key"] for each in listing["items"]), message.get("focus")]
    own = [each for each in answer.additions.verdicts if each.curator == person.name.strip()]
    data = {
        "mode": "synonyms",
        "workspace": workspace.id,
        "vocabulary": vocabulary,
        "localPrefix": f"{LOCAL_PREFIX}:",
        "release": answer.vocabulary.fingerprint,
        "model": answer.model and answer.model.id,
        "modelName": who_answers(answer.model),
        "nonce": message.get("nonce"),
        "receipt": asdict(receipt),
        "list": listing,
        "newestQueue": max(answer.lists, default=0),
        "terms": [answer.term(each) for each in terms],
        "lookedUp": looked_up and answer.term(looked_up),
        "verdicts": {
            key: [answer.verdict(each) for each in answer.additions.on(key)]
            for key in filter(None, (*keys, looked_up.key if looked_up else None))
        },
        "undoable": answer.verdict(own[-1]) if own else None,
        "suggestions": answer.suggestions(),
        "search": answer.search(),
    }
    return data | {"concepts": answer.concepts(), "problem": answer.problem}


class _TermReply:
    def __init__(self, workspace: Workspace, vocabulary: str, message: Json) -> None:
        self._workspace = workspace
        self._message = message
        self._view: Json = message["view"]
        self._mentioned: set[str] = set()
        self.vocabulary = named_vocabulary(workspace, vocabulary)
        self.model = active_synonymy_model(workspace, self.vocabulary)
        self.additions = additions_to(workspace, self.vocabulary)
        self.lists = {
            each.id: each for each in term_queues.list_term_lists(workspace, self.vocabulary)
        }
        self.problem: str | None = None

    def queue(self) -> tuple[Json, Sequence[QueuedTerm]]:
        """One page of the chosen queue, and those of its terms that the browser lacks."""
        names: dict[int | str, str] = {key: each.name for key, each in self.lists.items()}
        names |= {MENTIONS: "Curated mentions that it lacks", JUDGED: "All judged terms"}
        queue = next(
            (key for key in names if str(key) == str(self._view.get("queue"))), next(iter(names))
        )
        known: dict[str, QueuedTerm] = {}
        if isinstance(queue, int):
            listed = term_queues.listed_terms(self._workspace, self.lists[queue])
            rows = [(key, term, f"{score:.0%}") for key, term, score in listed]
        elif queue == MENTIONS:
            known = term_queues.missing_mention_strings(self._workspace, self.vocabulary)
            rows = [(k, e.term.text, f"{sum(n for _, n in e.links)}×") for k, e in known.items()]
        else:
            newest_first = reversed(self.additions.verdicts)
            known = {v.subject: QueuedTerm(Term(v.term), v.term_concept) for v in newest_first}
            rows = [(key, each.term.text, "") for key, each in known.items()]
        settled = {
            v.subject for v in self.additions.verdicts if v.relation is not Relation.DIFFERENT
        }
        parts = {
            "open": [row for row in rows if row[0] not in settled],
            "done": [row for row in rows if row[0] in settled],
        }
        shown = rows if queue == JUDGED else parts[self._view.get("filter", "open")]
        listing = page_of(shown, self._view.get("page", 0))
        lacking = [
            key for key, _, _ in listing["items"] if key not in self._message.get("have", ())
        ]
        terms = (
            term_queues.term_details(self._workspace, self.vocabulary, self.lists[queue], lacking)
            if isinstance(queue, int)
            else [known[key] for key in lacking]
        )
        return listing | {
            "items": [
                dict(zip(("key", "term", "note"), row, strict=True)) for row in listing["items"]
            ],
            "queue": queue,
            "queues": [{"id": key, "name": name} for key, name in names.items()],
            "counts": {} if queue == JUDGED else {key: len(own) for key, own in parts.items()},
        }, terms

    def looked_up(self) -> QueuedTerm | None:
        try:
            text = self._view.get("lookup")
            return QueuedTerm(Term(checked_term(text))) if text else None
        except CuralinkError as problem:
            self.problem = str(problem)
            return None

    def term(self, queued: QueuedTerm) -> Json:
        self._mentioned.update(concept for concept, _ in queued.links)
        linked = [{"concept": concept, "links": n, "score": None} for concept, n in queued.links]
        return {
            "key": queued.key,
            "term": queued.term.text,
            "termConcept": queued.term_concept,
            "synonyms": queued.term.synonyms[:_MOST_NAMES],
            "parents": queued.term.parents,
            "types": queued.term.semantic_types,
            "definition": queued.definition,
            "places": queued.places,
            "ranked": bool(queued.suggestions),
            "candidates": [*linked, *self._candidates(queued.suggestions)],
        }

    def verdict(self, verdict: SynonymVerdict) -> Json:
        self._mentioned.update(filter(None, [verdict.concept]))
        return {
            "action": verdict.action,
            "key": verdict.subject,
            "term": verdict.term,
            "termConcept": verdict.term_concept,
            "relation": verdict.relation,
            "concept": verdict.concept,
            "curator": verdict.curator,
            "summary": verdict_summary(verdict.relation, verdict.term, verdict.concept),
        }

    def suggestions(self) -> Json | None:
        asked = self._message.get("suggest")
        answer: Json = {"key": asked and asked["key"], "candidates": []}
        try:
            # Asking at every visit has the model ready by the time that it is needed.
            suggester = suggester_if_ready(self._workspace, self.vocabulary, self.model)
            if asked and suggester:
                term, subject = Term(asked["term"]), asked.get("termConcept")
                found = suggest(
                    self._workspace, self.vocabulary, suggester, term, _SUGGESTIONS, subject
                )
                answer["candidates"] = self._candidates(found)
            answer["opening"] = suggester is None
        except CuralinkError as problem:
            answer["problem"] = str(problem)
        return answer if asked else None

    def search(self) -> Json | None:
        asked = self._message.get("search")
        if not asked:
            return None
        hits = search_concepts(self._workspace, [self.vocabulary], None, asked["text"])
        self._mentioned.update(hit.concept for hit in hits)
        found = [{"link": [hit.concept], "matched": hit.matched} for hit in hits]
        return {"text": asked["text"], "mention": asked["mention"], "hits": found}

    def concepts(self) -> Json:
        found = describe_concepts(self._workspace, [self.vocabulary], self._mentioned)
        above = {parent for each in found.values() for parent in each.parents}
        parents = describe_concepts(self._workspace, [self.vocabulary], above)
        return dict.fromkeys(self._mentioned) | {
            key: {
                "id": each.id,
                "name": each.name,
                "definition": each.definition,
                "synonyms": [
                    name
                    for name in dict.fromkeys(
                        (*self.additions.synonyms.get(each.id, ()), *each.synonyms)
                    )
                    if name != each.name
                ][:_MOST_NAMES],
                "parents": [parents[parent].name for parent in each.parents if parent in parents],
                "types": each.semantic_types,
            }
            for key, each in found.items()
        }

    def _candidates(self, suggestions: Sequence[Suggestion]) -> list[Json]:
        self._mentioned.update(each.concept for each in suggestions)
        return [asdict(each) for each in suggestions]
