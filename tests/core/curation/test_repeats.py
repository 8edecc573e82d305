"""Which words of a text count as the same as an added mention's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.corpus.offsets import Block, DocumentText
from core.curation.repeats import Phrase


def matches(words, text):
    phrase = Phrase.of(words)
    return [m.text for m in phrase.find(DocumentText((Block(0, text),)), "T")] if phrase else []


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        ("ALL", "All had ALL, all ALLs, T-ALL and BALL.", ["ALL", "ALLs", "ALL"]),
        ("all", "All had ALL, all.", ["All", "all"]),
        ("As", "As as AS", ["As"]),
        ("tic", "Tics, a tic, genetic, tic\u0301, TIC.", ["Tics", "tic"]),
        ("Anomalies of the ear", "an anomaly of the ears", ["anomaly of the ears"]),
        ("stenosis", "stenoses, stenotic", ["stenoses"]),
        ("rashes", "a rash", ["rash"]),
        ("loss", "los losses", ["losses"]),
        ("low-set ears", "low set\nears; LOW-SET EARS", ["low set\nears", "LOW-SET EARS"]),
        ("ALL patients", "all patients, ALL Patients", ["ALL Patients"]),
        ("CD4+", "CD4+ CD4- CD40+", ["CD4+"]),
        ("[Ca2+](i)", "of [Ca2+](i).", ["[Ca2+](i)"]),
        ("12", "12 12", []),
    ],
)
def test_whole_words_match_in_their_forms(words, text, expected):
    assert matches(words, text) == expected


@given(st.text("abAB sßİ2-(+.é\u0301𝛂", min_size=1, max_size=12).map(str.strip))
def test_words_are_found_where_they_stand_and_have_the_stem(words):
    if phrase := Phrase.of(words):
        assert words in matches(words, f"; {words} ;")
        assert phrase.stem.casefold() in words.casefold()
