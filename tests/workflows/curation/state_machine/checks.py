"""Compares what the product shows with the reference model."""

from core.corpus.file_labels import file_labels
from core.corpus.mentions import Role, read_mentions
from core.relations.statements import read_statements
from tests.support.helpers.files import read_documents
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine import relations
from tests.workflows.curation.state_machine.corpus import FEVER, PLAIN, RAW, TEXTS
from workflows.corpora.statistics import corpus_statistics
from workflows.curation.card_queue import card_queue
from workflows.curation.history import history
from workflows.curation.views.document_replies import document_reply
from workflows.curation.views.messages import Mode, Request, Standing, View
from workflows.synonymy.verdicts import additions_to

_DECIDING = (
    "decide",
    "edit",
    "relabel",
    "bulk",
    "settle",
    "finish",
    "attribute",
    "relate",
    "change",
)


class Tab:
    """One curator's Review. Like a browser, it gets a document again only when that has changed."""

    def __init__(self, person):
        self.person, self._documents, self._notes = person, {}, {}

    def check(self, workspace, reference):
        view, waiting = reference.view(self.person.name), list(TEXTS)
        while waiting:
            have = frozenset(self._documents)
            request = Request(view=View(document=waiting[0]), have=have, guidelines=-1)
            reply = document_reply(workspace, "c", self.person, Mode.REVIEW, request)
            assert reply.problem is None
            assert reply.guidelines.text == reference.convention("guidelines")
            self._notes |= dict.fromkeys(reply.concepts, "") | reply.notes
            for sheet in (reply.sheet, reply.ahead):
                if sheet and sheet.name in waiting:
                    waiting.remove(sheet.name)
                    self._check_sheet(sheet, view, reference)
        assert self._notes[FEVER] == reference.convention(FEVER)
        for item in reply.list.items:
            states = [s for s in view.values() if s.document == item.document and s.exists]
            assert item.mentions == len(states)
            # A document that was assigned again counts its assignee's new work alone.
            decided = sum(state.is_decided for state in states)
            assert item.decided == decided or (item.mine and item.decided < decided)
            if not item.mine and not any(state.unsure for state in states):
                is_done = reference.is_finished(
                    item.document, self.person.name, item.document == RAW
                )
                assert (item.status == "done") == is_done

    def _check_sheet(self, sheet, view, reference):
        document = self._documents.setdefault(sheet.token, sheet.document)
        is_blind = sheet.name in reference.blind(self.person.name)
        assert document.blind == is_blind
        assert document.locked == (sheet.name in reference.blind() and not is_blind)
        self._check_project(sheet, view, reference, self.person.name if is_blind else None)
        shown = {}
        for mention in document.mentions:
            decision = sheet.decisions.get(mention.id)
            label, standing = decision or mention.imported, decision and decision.standing
            is_decided = standing is Standing.DECIDED
            shown[mention.id] = (
                (sheet.name, mention.type, *mention.fragments[0]),
                mention.text,
                _label(label.link, label.role, label.parts),
                standing is Standing.UNSURE,
                standing is Standing.REOPENED,
                is_decided and ("bulk" if decision.bulk else "reviewed", decision.curator),
                is_decided and decision.verdict == "not_entity",
            )
        assert shown == {
            mention: (
                state.place,
                PLAIN[state.document][state.start : state.end],
                (state.link, state.composite, state.parts),
                state.unsure,
                bool(state.reopened_from) and not state.unsure,
                state.is_decided and (state.status, state.curator),
                state.removed,
            )
            for mention, state in view.items()
            if state.document == sheet.name and state.exists
        }

    def _check_project(self, sheet, view, reference, annotator):
        assert sheet.attributes == {
            mention: dict(state.attributes)
            for mention, state in view.items()
            if state.document == sheet.name and state.exists and state.attributes
        }
        assert reference.threads(self.person.name, sheet.name) == {
            mention: [(comment.curator, comment.text, comment.resolves) for comment in thread]
            for mention, thread in sheet.threads.items()
        }
        expected = relations.shown(relations.relations_in(reference, sheet.name, annotator))
        assert [(r.id, r.values, "leave it out" in str(r.problem)) for r in sheet.relations] == [
            (relation, said.values, said.is_lost) for relation, said in expected.items()
        ]
        for relation in (r for r in sheet.relations if not expected[r.id].is_lost):
            assert tuple(end.id for end in relation.ends) == expected[relation.id].ends


def check_counts(workspace, corpus, reference):
    states = [state for state in reference.view().values() if state.exists]
    entities = [state for state in states if state.is_entity]
    expected = {
        "mentions": len(entities),
        "unlinked_mentions": sum(state.link is None for state in entities),
        "decided_mentions": sum(bool(s.status or s.has_role_in_bulk) for s in entities),
        "composite_mentions": sum(state.composite for state in entities),
        "individual_mentions": sum(len(state.parts) for state in entities),
        "unlabeled_composites": sum(len(s.link or ()) > 1 and not s.composite for s in entities),
        "decisions": len(reference.standing(*_DECIDING)),
    }
    figures = corpus_statistics(workspace, ADA, corpus)
    assert {key: figures[key] for key in expected} == expected
    queue, blind = card_queue(workspace, ADA, corpus), reference.blind()
    assert queue.mentions == len(states)
    assert queue.open + queue.unsure + queue.unlisted == sum(not s.is_decided for s in states)
    assert {member.mention for card in queue.cards for member in card.members} == {
        mention
        for mention, state in reference.view().items()
        if state.exists and not (state.is_decided or state.unsure or state.document in blind)
    }


def check_history(workspace, corpus, person, reference):
    listed, page, has_older = [], 0, True
    while has_older:
        listing = history(workspace, corpus, person, page=page)
        listed += [(a.id, a.curator, a.undone) for a, _ in listing.actions if a.kind != "undo"]
        page, has_older = page + 1, listing.has_older
    blind = reference.blind(person.name)
    assert listed == [
        (action.id, action.curator, action.undone)
        for action in reversed(reference.actions)
        if action.curator == person.name
        or (action.document not in blind and (person == ADA or not action.blind_in))
    ]


def check_terms(workspace, vocabulary, reference):
    additions, concepts = additions_to(workspace, vocabulary), reference.local_concepts()
    assert {key: concept.name for key, concept in additions.local_concepts.items()} == concepts
    assert [(v.action, v.curator, (v.term, v.relation, v.concept)) for v in additions.verdicts] == [
        (action.id, action.curator, action.verdict)
        for action in reference.verdicts()
        if not str(action.verdict[2]).startswith("CURALINK") or action.verdict[2] in concepts
    ]


def check_relations(path, reference):
    """Check that the file has the curated relations that have not lost an end."""
    view = reference.view()
    for document in read_documents(path):
        written = [
            (
                [e.concept or (e.type, *e.fragments[0]) for e in one.statement.ends],
                one.statement.values,
            )
            for one in read_statements(document, read_mentions(document).mentions)
        ]
        expected = [
            (
                [end if isinstance(end, str) else view[end].place[1:] for end in said.ends],
                said.values,
            )
            for said in relations.shown(relations.relations_in(reference, document.id)).values()
            if not said.is_lost
        ]
        assert sorted(written, key=repr) == sorted(expected, key=repr)
        assert len(written) == len(document.relations)


def check_file(path, states):
    """Check that the file, as an import reads it, has these mentions and their statuses."""
    collected = []
    for document in read_documents(path):
        infons = [annotation.infons for _, annotation in document.all_annotations()]
        for mention in read_mentions(file_labels(document).document).mentions:
            marks = infons[mention.annotation]
            status, unsure = marks.get("status"), "unsure" in marks
            attributes = sorted({"negated", "uncertain"} & marks.keys())
            collected.append((described(document.id, mention), status, unsure, attributes))
    expected = [
        (
            expected_mention(s),
            s.status or ("bulk" if s.has_role_in_bulk else None),
            s.unsure,
            sorted(s.given_attributes),
        )
        for s in states
        if s.is_exported
    ]
    assert sorted(collected, key=repr) == sorted(expected, key=repr)


def described(document, mention):
    label = mention.label
    return (document, mention.type, *mention.fragments[0]), _label(
        label.link and tuple(sorted(label.link)), label.role, label.parts
    )


def expected_mention(state):
    return state.place, (state.link and tuple(sorted(state.link)), state.composite, state.parts)


def _label(link, role, parts):
    return link, role is Role.COMPOSITE, tuple((part.fragments, part.link) for part in parts)


def words(state):
    """Return the type and the lower-case singular, which repeats of a mention share."""
    return state.type, PLAIN[state.document][state.start : state.end].lower().removesuffix("s")
