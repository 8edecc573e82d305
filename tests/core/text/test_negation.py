"""Cues reach the mentions in their scope, and no others."""

import pytest

from core.text.negation import find_cues
from tests.support.inputs import annotated


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No [pneumonia].", ["negated"]),
        ("There was no evidence of [fever], [rash] or severe [itch].", ["negated"] * 3),
        ("She denies [chest pain] but has [cough].", ["negated", ""]),
        ("[Sepsis] was ruled out. [Gout] remains.", ["negated", ""]),
        ("Patients without [heart failure] ([HF]) had [gout].", ["negated", "negated", ""]),
        ("No [fever] in patients with [gout].", ["negated", ""]),
        ("[Sepsis] cannot be ruled out.", ["uncertain"]),
        ("Admitted to rule out [sepsis].", ["uncertain"]),
        ("No family history of [gout].", ["negated family_history"]),
        ("Her mother had [gout].", ["family_history"]),
        ("No significant difference in [pain] was seen.", [""]),
        ("Rats with or without [diabetes].", [""]),
        ("Not only [fever] occurred.", [""]),
        ("NO [toxicity] rises with the dose.", [""]),
        ("NO [PNEUMONIA] SEEN.", ["negated"]),
        ("[Migraine without aura] and [gout].", ["", ""]),
        ("In the absence of [caffeine], [aspirin] did little.", ["negated", ""]),
        ("No [fever], [chills], [cough].", ["negated"] * 3),
        ("It had no [insulin]-sparing effect.", [""]),
        ("Other causes of [gout] were excluded.", [""]),
        ("It worked without increasing [pain].", [""]),
        ("Case no. 3 [gout].", [""]),
    ],
)
def test_scopes(text, expected):
    document = annotated(text)
    spans = [(mention.start, mention.end) for mention in document.mentions]
    cues = find_cues(document.text.blocks[0].text, spans)
    assert [" ".join(cue.attribute for cue in found) for found in cues] == expected
