"""Verdicts on terms."""

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.workflows.curation.state_machine.choices import people, pick, picks
from tests.workflows.curation.state_machine.corpus import (
    FEVER,
    RASH,
)
from tests.workflows.curation.state_machine.reference import (
    Action,
    replaces,
)


class TermSteps:
    @rule(
        person=people,
        term=st.sampled_from(["fever", "ague"]),
        relation=st.sampled_from(["new", "same", "different", "unsure"]),
        concept=picks,
        has_looked=st.booleans(),
    )
    def judge(self, person, term, relation, concept, has_looked):
        reference = self.reference
        local, counting = reference.local_concepts(), reference.verdicts()
        concept = pick(self.concepts(), concept) if relation in ("same", "different") else None
        is_gone = concept not in (None, FEVER, RASH, *local)
        if relation == "new":
            made = (key for key, name in local.items() if name == term)
            concept = next(made, f"CURALINK:{self.last_id + 1}")
        verdict = term, relation, concept
        accepts = ("same", "new")
        overrules_another = any(
            replaces(verdict, other.verdict)
            and other.curator != person.name
            and other.verdict[2] in (None, FEVER, RASH, *local)
            and other.verdict != verdict
            and not (other.verdict[2] == concept and {relation, other.verdict[1]} <= {*accepts})
            for other in counting
        )
        action = Action(0, person.name, "judge", verdict=verdict)
        fields = {"vocabulary": "v", "term": term, "concept": concept}
        fields["seenVerdicts"] = [other.id for other in counting if has_looked]
        allowed = not is_gone and (has_looked or not overrules_another)
        self.send(person, action, allowed, relation, "judge", **fields)
