"""The machine: how a step is carried out, and what must hold after it.

Each step says what it expects to be stored, or that it must be refused.
"""

import itertools
import sqlite3
from contextlib import closing

from hypothesis.stateful import RuleBasedStateMachine, invariant

from core.errors import CuralinkError
from db.corpora import documents, mentions
from db.curation import actions
from tests.support.helpers.decisions import kind_fields
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine import checks
from tests.workflows.curation.state_machine.choices import (
    EITHER,
    FOCUS,
    OUTSIDER,
    PEOPLE,
    pick,
)
from tests.workflows.curation.state_machine.corpus import (
    FEVER,
    FOUND,
    IMPORTED,
    RASH,
    RAW,
    TEXTS,
)
from tests.workflows.curation.state_machine.mention_steps import MentionSteps
from tests.workflows.curation.state_machine.project_steps import ProjectSteps
from tests.workflows.curation.state_machine.reference import (
    Action,
    Reference,
    State,
)
from tests.workflows.curation.state_machine.search_steps import SearchSteps
from tests.workflows.curation.state_machine.team_steps import TeamSteps
from tests.workflows.curation.state_machine.term_steps import TermSteps
from tests.workflows.curation.state_machine.undo_steps import UndoSteps
from workflows.corpora.corpora import get_corpus
from workflows.corpora.export import export_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.outbox import receive
from workflows.vocabularies.vocabularies import get_vocabulary


class Curation(
    MentionSteps, TermSteps, TeamSteps, UndoSteps, ProjectSteps, SearchSteps, RuleBasedStateMachine
):
    def __init__(self, template, database):
        """Start from `database`, an untouched copy of the template workspace's."""
        super().__init__()
        with closing(sqlite3.connect(template.root / "curalink.sqlite")) as target:
            database.backup(target)
        # The database went back in time, and its new actions reuse the ids that the caches saw.
        template.caches.clear()
        self.workspace = template
        self.corpus = get_corpus(self.workspace, "c")
        self.vocabulary = get_vocabulary(self.workspace, "v")
        self.out = template.root.parent / "export.json"
        with self.workspace.database.read() as connection:
            ids = [mention.id for mention in mentions.of_corpus(connection, self.corpus.id)]
        states = [
            State(name, m.type, m.start, m.end, m.label.link, is_suggested=name == RAW)
            for name, m in IMPORTED + FOUND
        ]
        self.reference = Reference(zip(ids, states, strict=True))
        self.tabs = [checks.Tab(person) for person in PEOPLE]
        self.seq, self.last_id, self.checked_id, self.taken = itertools.count(1), 0, 0, {}

    # How a step is carried out.

    def attempt(self, act, action, allowed):
        """Run a step, and return whether it was stored. If so, the reference gets the action."""
        try:
            act()
            refusal = None
        except CuralinkError as problem:
            refusal = problem
        with self.workspace.database.read() as connection:
            newest = actions.last_id(connection)
        is_stored, self.last_id = newest > self.last_id, newest
        assert not (refusal and is_stored)
        assert allowed in (EITHER, is_stored), refusal
        if is_stored and action:
            action.id = newest
            self.reference.actions.append(action)
        return is_stored

    def send(self, person, action, allowed, verdict, kind="decide", **fields):
        operation = {"client": person.name, "seq": next(self.seq), "corpus": self.corpus.id}
        operation |= kind_fields(self.workspace, verdict, kind) | fields

        def act():
            # As after a lost answer, it is sent twice.
            receipt = receive(self.workspace, person, [operation, operation])
            assert receipt.failure is None
            for refusal in receipt.refused:
                raise CuralinkError(refusal.reason)

        return self.attempt(act, action, allowed)

    def work_in(self, person, document, kind, changes=()):
        """Return a curator's action in a document, and whether the document is open to them."""
        is_blind = document in self.reference.blind(person.name)
        action = Action(0, person.name, kind, list(changes), document if is_blind else None)
        action.document = document
        return action, is_blind or document not in self.reference.blind()

    def would_be_sound(self, action):
        self.reference.actions.append(action)
        faults = self.reference.faults()
        self.reference.actions.pop()
        return not faults

    def choose_mention(self, person, number):
        view = self.reference.view(person.name)
        return pick([pair for pair in view.items() if pair[1].exists], self.focused(number))

    def focused(self, number):
        return self.focus if number is FOCUS else number

    def concepts(self):
        made = [a.verdict[2] for a in self.reference.actions if a.verdict and a.verdict[1] == "new"]
        return [*dict.fromkeys(made), FEVER, RASH]

    # What must hold after each step.

    @invariant()
    def agrees_with_the_reference(self):
        if self.checked_id == self.last_id:
            return
        reference = self.reference
        assert not reference.faults()
        annotators = [key for key, mode in reference.assignments().items() if mode == "blind"]
        assert all([d for d, _ in annotators].count(document) <= 2 for document in TEXTS)
        # The tabs take turns, so each must also catch up with what the others did meanwhile.
        pick(self.tabs, self.last_id).check(self.workspace, reference)
        checks.check_history(self.workspace, self.corpus, pick(PEOPLE, self.last_id), reference)
        checks.check_counts(self.workspace, self.corpus, reference)
        checks.check_terms(self.workspace, self.vocabulary, reference)
        export_corpus(self.workspace, OUTSIDER, self.corpus, self.out)
        checks.check_file(self.out, reference.view().values())
        checks.check_relations(self.out, reference)
        if self.release:
            self.check_release()
        self.checked_id = self.last_id

    def teardown(self):
        """Import the last export for real, and look at each annotator's work."""
        reference = self.reference
        if not self.checked_id or self.checked_id != self.last_id:
            return
        for tab in self.tabs:
            if reference.blind(tab.person.name):
                tab.check(self.workspace, reference)
        import_corpus(self.workspace, ADA, [(self.out, None)], "again")
        again = get_corpus(self.workspace, "again")
        with self.workspace.database.read() as connection:
            name = {entry.id: entry.name for entry in documents.entries(connection, again.id)}
            stored = mentions.of_corpus(connection, again.id)
        assert {checks.described(name[m.document], m.curated) for m in stored} == {
            checks.expected_mention(s) for s in reference.view().values() if s.is_exported
        }
        for annotator in {action.curator for action in reference.standing() if action.blind_in}:
            last_round = {
                action.blind_in: reference.round(annotator, action.blind_in, action)
                for action in reference.standing()
                if action.blind_in and action.curator == annotator
            }
            export_corpus(self.workspace, OUTSIDER, self.corpus, self.out, annotator=annotator)
            states = [
                reference.state(mention, annotator, last_round[imported.document])
                for mention, imported in reference.imported.items()
                if imported.document in last_round
            ]
            checks.check_file(self.out, states)
