"""Who acts, and how a step chooses what it acts on."""

from hypothesis import strategies as st

from core.curation.teams import Person, TeamRole
from tests.support.inputs import ADA
from tests.workflows.curation.state_machine.corpus import (
    TEXTS,
)
from workflows.teams.policy import operator

PEOPLE = (ADA, Person("bo", TeamRole.CURATOR), Person("cy", TeamRole.CURATOR))
OUTSIDER = operator("di")
"""An admin who never annotates, and so may export everything."""
EITHER = None
ON_OFFERS = ("choose", "not_entity", "unsure")

people = st.sampled_from(PEOPLE)
names = st.sampled_from(list(TEXTS))
picks = st.integers(0, 11)
# Faults need several steps on one mention, so most steps go to the sequence's own.
FOCUS = None
mention_picks = st.sampled_from([FOCUS] * 8 + list(range(10)))


def pick(options, number):
    options = list(options)
    return options[number % len(options)]
