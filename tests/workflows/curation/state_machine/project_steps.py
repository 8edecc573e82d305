"""Attributes, relations, comments, guidelines and notes."""

from functools import partial

from hypothesis import strategies as st
from hypothesis.stateful import rule

from db.curation import relations as stored_relations
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine.choices import (
    mention_picks,
    names,
    people,
    pick,
    picks,
)
from tests.workflows.curation.state_machine.corpus import FEVER
from tests.workflows.curation.state_machine.reference import Action, Change
from tests.workflows.curation.state_machine.relations import (
    RelationChange,
    anchored,
    document_states,
    relations_in,
    shown,
    standing_on,
)

NEAR = "near"
"""The type of relation between mentions, which an admin defines on the way."""


class ProjectSteps:
    @rule(
        person=people,
        number=mention_picks,
        name=st.sampled_from(["negated", "uncertain"]),
        value=st.sampled_from(["true", "true", None]),
        has_looked=st.booleans(),
    )
    def set_attribute(self, person, number, name, value, has_looked):
        self.last_step = partial(self.set_attribute, person, number, name, None, True)
        mention, state = self.choose_mention(person, number)
        changes = [Change(mention, "attribute", {name: value})]
        action, is_open = self.work_in(person, state.document, "attribute", changes)
        allowed, fields = is_open and not state.removed, {}
        if not has_looked:
            fields["seen"] = 0
            earlier = [
                other.curator
                for other in self.reference.work(action.blind_in and person.name, state.document)
                for change in other.changes
                if (change.mention, change.kind) == (mention, "attribute") and name in change.values
                if other.curator != person.name or other.kind != "attribute"
            ]
            allowed = allowed and not (earlier and dict(state.attributes)[name] != value)
        self.send(
            person, action, allowed, "attribute", item=mention, values={name: value}, **fields
        )

    def seen_by(self, person, document):
        annotator = person.name if document in self.reference.blind(person.name) else None
        states = document_states(self.reference, document, annotator)
        return states, relations_in(self.reference, document, annotator)

    @rule(
        person=people,
        document=st.sampled_from(["1", "1", "2"]),
        ends=st.tuples(picks, picks),
        of_mentions=st.booleans(),
        holds=st.sampled_from([True, True, True, False]),
    )
    def relate(self, person, document, ends, of_mentions, holds):
        self.last_step = partial(self.relate, person, document, ends[::-1], of_mentions, holds)
        states, relations = self.seen_by(person, document)
        entities = standing_on(states)
        options = sorted(
            entities if of_mentions else {c for s in entities.values() for c in s.concepts}
        )
        if len(options) < 2:
            return
        first = pick(options, ends[0])
        chosen = first, pick([option for option in options if option != first], ends[1])
        action, is_open = self.work_in(person, document, "relate")
        same = {
            r: said for r, said in relations.items() if said.ends == chosen and not said.is_lost
        }
        listed = [r for r in shown(relations) if r in same]
        # The file's relation has taught the schema that diseases cause diseases.
        by_place = sorted(entities.values(), key=lambda state: (state.start, -state.end))
        types = {next((s.type for s in by_place if end in s.concepts), None) for end in chosen}
        is_defined = self.reference.convention(NEAR) if of_mentions else types == {"Disease"}
        allowed = bool(is_open and is_defined and not (holds and listed and same[listed[0]].values))
        fields = {"item": document, "type": NEAR if of_mentions else "causes", "ends": chosen}
        if not self.send(person, action, allowed, "relate" if holds else "turn_down", **fields):
            return
        stated = tuple(anchored(end, states) for end in chosen)
        holding = [relation for relation, said in same.items() if said.holds]
        if holding and not holds:
            action.relations = [RelationChange(relation, document, False) for relation in holding]
            return
        relation = self.workspace.database.query(stored_relations.of_action, action.id)
        assert (
            relation == (listed or list(same))[0] if same and holds else relation not in relations
        )
        action.relations = [RelationChange(relation, document, holds, stated)]

    @rule(person=people, document=names, number=picks, novel=st.sampled_from(["Novel", "remove"]))
    def change_relation(self, person, document, number, novel):
        _, relations = self.seen_by(person, document)
        if not shown(relations):
            return
        relation, said = pick(shown(relations).items(), number)
        group = [
            other
            for other, repeat in relations.items()
            if other == relation
            or (repeat.holds and repeat.ends == said.ends and not (repeat.is_lost or said.is_lost))
        ]
        action, is_open = self.work_in(person, document, "relate")
        if novel == "remove":
            action.relations = [RelationChange(other, document, False) for other in group]
            self.send(person, action, is_open, "remove_relation", item=relation)
            return
        values = {"novel": novel}
        action.relations = [RelationChange(other, document, values=values) for other in group]
        allowed = is_open and said.values != values and isinstance(said.ends[0], str)
        self.send(person, action, allowed, "change_relation", item=relation, values=values)

    @rule(person=people, number=mention_picks, resolves=st.booleans())
    def comment(self, person, number, resolves):
        mention, state = self.choose_mention(person, number)
        action, is_open = self.work_in(person, state.document, "comment")
        text = "" if resolves else f"Comment {self.last_id}"
        action.comment = mention, text, resolves
        thread = self.reference.threads(person.name, state.document).get(mention)
        allowed = is_open and (not resolves or bool(thread and not thread[-1][2]))
        self.send(person, action, allowed, "comment", item=mention, text=text, resolves=resolves)

    @rule(person=people, subject=st.sampled_from(["guidelines", FEVER, NEAR]), seen=st.booleans())
    def agree(self, person, subject, seen):
        text = "defined" if subject == NEAR else f"Text {self.last_id}"
        action = Action(0, person.name, "convention", convention=(subject, text))
        kind, fields = {
            "guidelines": ("guidelines", {"text": text}),
            FEVER: ("concept_note", {"item": FEVER, "text": text}),
            NEAR: ("define_relation", {"name": NEAR, "pairs": [["*", "*"]], "level": "mentions"}),
        }[subject]
        authors = [
            a.curator for a in self.reference.standing("convention") if a.convention[0] == subject
        ]
        overwrites = not seen and authors and authors[-1] != person.name
        allowed = (person == ADA or subject == FEVER) and not overwrites
        allowed = allowed and self.reference.convention(subject) != text
        self.send(person, action, allowed, kind, **fields, **({} if seen else {"seen": 0}))

    def relate_mentions(self, person, document, number):
        if not self.reference.convention(NEAR):
            self.agree(ADA, NEAR, seen=True)
        self.relate(person, document, (number, number // 2), number % 2 == 0, holds=True)

    def stored_relation_changes(self, action, document):
        """Read what an adjudication stored. Its outcome is checked apart from this."""
        with self.workspace.database.read() as connection:
            records = stored_relations.of_documents(connection, [document.entry.id])
        return [
            RelationChange(
                record.id,
                document.entry.name,
                stored.decision.verdict == "state",
                stored.decision.new_ends and tuple(map(_as_anchored, stored.decision.new_ends)),
                dict(stored.decision.new_values),
            )
            for record in records[document.entry.id]
            for stored in record.trail
            if stored.action == action.id
        ]


def _as_anchored(stated):
    if stated.end.concept is None:
        return stated.anchors[0].mention
    anchors = tuple((a.mention, a.type, frozenset(a.concepts)) for a in stated.anchors)
    return stated.end.concept, anchors
