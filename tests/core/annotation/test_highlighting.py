import re

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from core.annotation.highlighting import Highlight, highlighted
from core.annotation.records import Candidate, Candidates, Mention, Mentions, Suggestion

MARKUP = "<script>alert(1)</script> & $x$"


def test_a_users_text_stays_text_in_every_record():
    mention = Mention(0, 8, MARKUP[:8], MARKUP, [MARKUP], [MARKUP], 0.5, [])
    candidate = Candidate([MARKUP], [MARKUP], 0.5, MARKUP, [])
    suggestion = Suggestion(MARKUP, MARKUP, MARKUP, 0.5, MARKUP)
    for record in (mention, Mentions(MARKUP, [mention]), candidate, suggestion):
        page = html.fromstring(record._repr_html_())
        assert not page.findall(".//script")
        assert MARKUP in page.text_content()


def test_a_label_names_the_type_the_concepts_and_the_confidence():
    both = Mention(4, 8, "gout", "Disease", ["D:1", "D:2"], ["Gout", ""], 0.876, [])
    shown = html.fromstring(Mentions("Has gout.", [both])._repr_html_()).text_content()
    assert shown == "Has gout[Disease: Gout (D:1) + D:2, 88%]."
    assert "No concept" in Candidates([Candidate([], [], 0.4, "Disease", [])])._repr_html_()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab <&😀", min_size=1, max_size=12), st.data())
def test_spans_that_nest_or_cross_leave_the_text_whole_and_get_one_label_each(text, data):
    span = st.tuples(st.integers(0, len(text) - 1), st.integers(1, len(text)))
    spans = [s for s in data.draw(st.lists(span, max_size=4)) if s[0] < s[1]]
    marks = [Highlight(*span, "T", str(number)) for number, span in enumerate(spans)]
    shown = html.fromstring(highlighted(text, marks)).text_content()
    assert re.sub(r"\[T: \d\]", "", shown).strip() == text.strip()
    assert sorted(re.findall(r"\d", shown)) == [mark.label for mark in marks]
