"""The words that a concept's names leave unexplained."""

import pytest

from core.coding.left_over import is_the_opposite, other_short_forms
from core.text.stems import stems
from core.text.words import fold


def known(names):
    return set(stems(fold(names)))


@pytest.mark.parametrize(
    ("text", "names", "others"),
    [
        ("asthma HTN DM2", "asthma", ["HTN", "DM2"]),
        ("lisinopril-HCTZ 20 mg", "lisinopril", ["HCTZ"]),
        ("COPD flare", "COPD, chronic bronchitis", []),
        ("metformin HCl ER PO BID", "metformin", []),
        ("metformin 500 mg ACHS", "metformin", []),
        ("asthma (per GP)", "asthma", []),
        ("asthma, no COPD", "asthma", []),
        ("CHRONIC BACK PAIN", "back pain", []),
    ],
)
def test_a_short_form_beside_a_name(text, names, others):
    assert other_short_forms(text, known(names)) == others


def test_a_prefix_that_denies():
    assert is_the_opposite("Afebrile", known("febrile seizure"))
    assert is_the_opposite("nondiabetic", known("diabetic foot"))
    assert not is_the_opposite("aplastic anemia", known("aplastic anemia, plastic"))
