"""Which mentions may overlap, and which corpora nest."""

from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.corpus.mentions import Label, Mention, Part, Role
from core.detection.interface import nests, without_overlaps
from tests.support.inputs import annotated

_SPANS = st.lists(st.tuples(st.integers(0, 12), st.integers(1, 6)), max_size=6)


def mention(start, end, **fields):
    return Mention(((start, end),), "", "T", **fields)


def clash(first, second):
    one, other = (set(range(m.start, m.end)) for m in (first, second))
    return bool(one & other) and not (one < other or other < one)


@given(_SPANS, _SPANS)
def test_nested_mentions_never_cross_or_repeat_and_no_other_is_lost(found, marked):
    detected, existing = ([mention(at, at + n) for at, n in spans] for spans in (found, marked))
    kept = without_overlaps(detected, existing, nested=True)
    assert not any(clash(new, other) for new in kept for other in existing)
    assert not any(clash(*pair) for pair in combinations(kept, 2))
    assert all(any(clash(new, other) for other in (*kept, *existing)) for new in detected)


def test_the_likelier_of_two_crossing_mentions_stays_and_a_part_is_not_repeated():
    unlikely, likely = mention(0, 5, span_confidence=0.5), mention(3, 8, span_confidence=0.9)
    assert without_overlaps([unlikely, likely], [], nested=True) == [likely]
    composite = mention(0, 9, label=Label(("A", "B"), Role.COMPOSITE, (Part(((3, 8),), "", ()),)))
    assert without_overlaps([likely], [composite], nested=True) == []


@pytest.mark.parametrize(
    ("outer", "inner", "documents", "plain", "expected"),
    [
        (mention(0, 9), mention(4, 9), 3, 10, True),
        (mention(0, 9), mention(4, 9), 2, 0, False),
        (mention(0, 9), mention(4, 9), 3, 40, False),
        (mention(0, 9), mention(4, 12), 3, 0, False),
        (mention(0, 9), mention(0, 9), 3, 0, False),
        (mention(0, 9), mention(4, 9, unconfirmed=True), 3, 0, False),
        (mention(0, 9, label=Label(("A", "B"))), mention(4, 9), 3, 0, False),
        (Mention(((0, 2), (7, 9)), "", "T"), mention(4, 9), 3, 0, False),
    ],
    ids=["nested", "few", "stray", "crossing", "twice", "unreviewed", "composite", "coordination"],
)
def test_a_corpus_nests_if_a_clear_share_lies_inside(outer, inner, documents, plain, expected):
    others = [mention(20 + 2 * n, 21 + 2 * n) for n in range(plain)]
    document = replace(annotated("Text"), mentions=(outer, inner, *others))
    assert nests([document] * documents) is expected
