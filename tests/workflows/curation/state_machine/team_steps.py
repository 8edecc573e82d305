"""Assigning documents, and adjudicating blind work."""

from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule

from core.curation.teams import AssignmentMode
from db.corpora import documents
from db.curation import assignments
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine import relations
from tests.workflows.curation.state_machine.choices import (
    EITHER,
    PEOPLE,
    names,
    people,
    pick,
    picks,
)
from tests.workflows.curation.state_machine.corpus import (
    FOUND,
    IMPORTED,
    RAW,
)
from tests.workflows.curation.state_machine.reference import (
    Action,
    Change,
)
from workflows.teams import adjudicate
from workflows.teams.assign import assign, withdraw


class TeamSteps:
    @initialize(
        focus=picks,
        blind=st.sampled_from([None, None, None, "1", "2", RAW]),
        first=picks,
        rounds=st.sampled_from([1, 1, 1, 2]),
    )
    def begin(self, focus, blind, first, rounds):
        self.focus, self.last_step = focus, None
        if blind:
            self.assign(blind, first, is_blind=True)
        if blind and rounds > 1:
            self.adjudicate(0, first, [focus, first], finishes=True)
            self.start_another_round(focus)

    @rule(document=names, first=st.integers(0, 2), is_blind=st.sampled_from([True, True, False]))
    def assign(self, document, first, is_blind):
        chosen = [PEOPLE[(first + n) % 3].name for n in range(1 + is_blind)]
        mode = AssignmentMode.BLIND if is_blind else AssignmentMode.OPEN
        holders = [m for (d, _), m in self.reference.assignments().items() if d == document]
        allowed = False if holders.count("blind") == 2 else not holders or EITHER
        self.change_assignments(
            lambda: assign(self.workspace, ADA, self.corpus, chosen, mode, names=[document]),
            allowed,
        )

    @precondition(lambda self: self.reference.standing("finish"))
    @rule(first=st.integers(0, 2))
    def start_another_round(self, first):
        self.assign(self.reference.standing("finish")[-1].document, first, is_blind=True)

    @precondition(lambda self: self.reference.assignments())
    @rule(person=people)
    def take_back(self, person):
        self.change_assignments(
            lambda: withdraw(self.workspace, ADA, self.corpus, person.name), EITHER
        )

    def change_assignments(self, act, allowed):
        action = Action(0, ADA.name, "assign")
        if self.attempt(act, action, allowed):
            action.assignments = self.stored_assignments(action)

    def stored_assignments(self, action):
        with self.workspace.database.read() as connection:
            name = {e.id: e.name for e in documents.entries(connection, self.corpus.id)}
            rows = assignments.of_action(connection, action.id)
        return {(name[row.document], row.curator): row.mode for row in rows}

    @precondition(lambda self: self.reference.blind())
    @rule(number=picks, annotator=picks, links=st.lists(picks, max_size=2), finishes=st.booleans())
    def adjudicate(self, number, annotator, links, finishes):
        """Let the annotators answer and finish, and the admin settle one dispute or all."""
        name = pick(sorted(self.reference.blind()), number)
        first = next(n for n, (document, _) in enumerate(IMPORTED + FOUND) if document == name)
        annotators = [person for person in PEOPLE if name in self.reference.blind(person.name)]
        for person, link in zip(annotators, links, strict=False):
            if link % 3:
                self.decide(person, first, "choose", link // 6, "mention", 0)
            if link % 4 == 0:
                self.set_attribute(person, first, "negated", "true", has_looked=True)
            if link % 2:
                self.relate_mentions(person, name, link // 2)

        def shown():
            documents = adjudicate.blind_documents(self.workspace, ADA, self.corpus)
            return next(document for document in documents if document.entry.name == name)

        for waiting in shown().waiting_for:
            person = next(person for person in PEOPLE if person.name == waiting)
            self.send(person, self.work_in(person, name, "done")[0], True, "done", item=name)
        document = shown()
        for item in document.items:
            answers = [self.answer(item, curator) for curator in item.answers]
            doubted = any(answer.unsure for answer in answers if answer)
            assert item.agreed == (len(set(map(_signature, answers))) == 1 and not doubted)
        for item in [item for item in document.items if item.is_disputed][
            : None if finishes else 1
        ]:
            self.take(item, pick(item.answers, annotator), name)
        for relation in shown().relations:
            # One answer may settle another dispute too.
            current = next(item for item in shown().relations if item.is_about(relation))
            if current.is_disputed:
                self.take_relation(current, pick(relation.answers, annotator), document)
        if finishes:
            self.finish(shown())

    def take_relation(self, item, annotator, document):
        action = Action(0, ADA.name, "settle", document=document.entry.name)
        self.attempt(
            lambda: adjudicate.take_relation(self.workspace, ADA, self.corpus, item, annotator),
            action,
            True,
        )
        action.relations = self.stored_relation_changes(action, document)
        self.taken[action.id] = item.answers[annotator]

    def answer(self, item, annotator):
        answer = item.answers[annotator]
        return answer and self.reference.state(answer.id, annotator)

    def take(self, item, annotator, document):
        answer = self.answer(item, annotator)
        action = Action(0, ADA.name, "settle", self.adoption(item, answer), document=document)
        self.attempt(
            lambda: adjudicate.take_answer(self.workspace, ADA, self.corpus, item, annotator),
            action,
            True,
        )
        self.taken[action.id] = answer

    def finish(self, document):
        outcome = {
            item.public.id: self.taken[item.settled_by]
            for item in document.items
            if not item.agreed
        }
        attributes_alone = {i.public.id for i in document.items if i.is_about_attributes_alone}
        action = Action(0, ADA.name, "finish", document=document.entry.name)
        for item in (item for item in document.items if item.is_shared_answer):
            outcome[item.public.id] = self.answer(item, next(iter(item.answers)))
            action.changes += self.adoption(item, outcome[item.public.id])
        self.attempt(
            lambda: adjudicate.finish(self.workspace, ADA, self.corpus, [document]), action, True
        )
        action.assignments = self.stored_assignments(action)
        action.relations = self.stored_relation_changes(action, document)
        action.twins = {twin: item.public.id for item in document.items for twin in item.twins}
        assert document.entry.name not in self.reference.blind()
        published = relations.shown(relations.relations_in(self.reference, document.entry.name))
        values = {said.ends: said.values for said in published.values() if not said.is_lost}
        for item in document.relations:
            answer = (
                next(iter(item.answers.values())) if item.agreed else self.taken[item.settled_by]
            )
            ends = tuple(end.end.concept or end.anchors[0].mention for end in item.ends)
            assert values.get(ends) == answer
        for mention, answer in outcome.items():
            state = self.reference.state(mention)
            if mention not in attributes_alone:
                assert _signature(state if state.is_entity else None)[:3] == _signature(answer)[:3]
            for name, value in answer.attributes if answer else ():
                assert state.given_attributes.get(name) == value

    def adoption(self, item, answer):
        mention, public = item.public.id, self.reference.state(item.public.id)
        if answer is None:
            lapses = item.is_unmarked and public.is_suggestion
            return [Change(mention, "withdraw" if lapses else "remove", shown=public)]
        answers = [self.answer(item, annotator) for annotator in item.answers]
        ruled_on = {name for given in answers if given for name, _ in given.attributes}
        values = {name: answer.given_attributes.get(name) for name in ruled_on}
        changes = [Change(mention, "attribute", values)] if values else []
        if changes and item.is_about_attributes_alone:
            return changes
        if public.place != answer.place or not public.exists:
            shape = {"type": answer.type, "start": answer.start, "end": answer.end}
            kind, exists = ("edit", {}) if public.exists else ("add", {"exists": True})
            changes.append(Change(mention, kind, shape | exists))
        label = {"link": answer.link, "composite": answer.composite, "parts": answer.parts}
        changes.append(Change(mention, "label" if answer.status else "clear", label, answer))
        if answer.reopened_from:
            changes.append(replace(answer.reopened_from, mention=mention))
        return changes + [Change(mention, "unsure")] * answer.unsure


def _signature(state):
    """Return what two annotators must share to agree. None stands for no mention."""
    if state is None:
        return ()
    link = state.is_decided and frozenset(state.link)
    return state.place, link, state.parts, frozenset(state.given_attributes.items())
