"""Undoing and restoring any action."""

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from db.curation import actions
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine.choices import (
    EITHER,
    PEOPLE,
    mention_picks,
    people,
    pick,
    picks,
)
from tests.workflows.curation.state_machine.reference import (
    SIDE_EFFECTS,
)
from workflows.curation.history import undo_action


class UndoSteps:
    @precondition(lambda self: self.reference.undoable())
    @rule(number=picks, by=st.sampled_from(["its curator", "its curator", "ada", "bo"]))
    def undo(self, number, by):
        self.turn(pick(self.reference.undoable(), number), by)

    @precondition(lambda self: self.last_step and self.reference.undoable())
    @rule(restores=st.booleans())
    def undo_and_try_again(self, restores):
        action = self.reference.undoable()[-1]
        self.turn(action, "ada")
        self.last_step()
        if restores and action.undone:
            self.turn(action, "ada")

    @rule(person=people, number=mention_picks, keys=st.permutations(["start", "end", "type"]))
    def edit_twice_and_undo_the_first(self, person, number, keys):
        before = len(self.reference.actions)
        self.edit(person, number, keys[:2], 0)
        for action in self.reference.actions[before : before + 1]:
            self.turn(action, "its curator")

    @precondition(lambda self: self.restorable())
    @rule(number=picks)
    def restore(self, number):
        self.turn(pick(self.restorable(), number), "ada")

    def turn(self, action, by):
        name = action.curator if by == "its curator" else by
        person = next(person for person in PEOPLE if person.name == name)
        before = action.undone, action.restored_at
        allowed = person == ADA or name == action.curator
        if self.is_out_of_reach(action, person):
            allowed = False
        action.undone, action.restored_at = not action.undone, self.last_id + 1
        if self.reference.faults():
            allowed = False
        elif allowed and action.kind in ("assign", "settle", "finish"):
            allowed = EITHER
        with self.workspace.database.read() as connection:
            stored = actions.by_id(connection, action.id)
        if not self.attempt(
            lambda: undo_action(self.workspace, person, stored, redo=before[0]), None, allowed
        ):
            action.undone, action.restored_at = before

    def is_out_of_reach(self, action, person):
        reference, name, document = self.reference, action.curator, action.blind_in
        if document:
            has_ended = reference.round(name, document, action) < reference.round(name, document)
            return has_ended or document not in reference.blind(name)
        work = [change for change in action.changes if change.kind not in SIDE_EFFECTS]
        changed = {reference.imported[change.mention].document for change in work}
        return person != ADA and bool({action.document, *changed} & reference.blind())

    def restorable(self):
        return [a for a in self.reference.actions if a.undone and not a.is_final]
