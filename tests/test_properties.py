"""Seeded property-based tests of the formats and offsets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.documents import Annotation, Collection, Document, Location, Node, Relation, Segment
from core.errors import CuralinkError
from core.formats.corpus_files import write_corpus_file
from core.mentions import read_mentions
from core.text.cleanup import clean
from core.text.sentences import sentence_spans
from core.text.splitting import readings
from tests.support import SAMPLE, read_documents

texts = st.text("ab <&>\"'|\t\r\n.éα😀\u0301\u2028", max_size=30)
names = st.text("abc1", min_size=1, max_size=4)
infons = st.dictionaries(names, texts | st.lists(texts, min_size=2, max_size=3), max_size=3)
relations = st.builds(Relation, st.none() | names, infons, st.tuples(st.builds(Node, names, texts)))


@st.composite
def documents(draw):
    passages, offset = [], 0
    for text in draw(st.lists(texts, min_size=1, max_size=3)):
        annotations = []
        edges = st.lists(st.integers(0, len(text)), unique=True, max_size=4).map(sorted)
        for cuts in draw(st.lists(edges, max_size=3)):
            spans = list(zip(cuts[::2], cuts[1::2], strict=False))
            locations = tuple(Location(offset + start, end - start) for start, end in spans)
            words = " ".join(text[start:end] for start, end in spans)
            annotations.append(Annotation(draw(st.none() | names), draw(infons), locations, words))
        passages.append(Segment(offset, text, draw(infons), tuple(annotations), (draw(relations),)))
        offset += len(text) + 1
    return Document(draw(names), tuple(passages), draw(infons))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@given(st.lists(documents(), min_size=1, max_size=2), st.sampled_from(["a.xml", "a.json"]))
def test_bioc_gives_back_any_collection(scratch, written, name):
    assert write_corpus_file(scratch / name, Collection(), written) == []
    assert read_documents(scratch / name) == written


@given(documents())
def test_every_mention_lies_on_its_words(document):
    found = read_mentions(document)
    assert [found.text.words(m.fragments) for m in found.mentions] == [
        m.text for m in found.mentions
    ]


@given(
    st.sampled_from(["a.xml", "a.json", "a.txt"]),
    st.floats(0, 1),
    st.binary(max_size=3),
    st.booleans(),
)
def test_a_damaged_file_is_read_or_refused_by_name(scratch, name, where, noise, truncate):
    path = scratch / name
    write_corpus_file(path, Collection(), read_documents(SAMPLE / "test.bioc.xml")[:1])
    content = path.read_bytes()
    cut = int(where * len(content))
    path.write_bytes(content[:cut] + noise + (b"" if truncate else content[cut + 3 :]))
    try:
        outcome = [read_mentions(each).id for each in read_documents(path)]
    except CuralinkError as problem:
        outcome = str(problem).startswith(f"{name}, line ")
    assert outcome


@given(texts)
def test_sentences_keep_every_word(text):
    kept = "".join(text[start:end] for start, end in sentence_spans(text))
    assert "".join(kept.split()) == "".join(text.split())


@given(st.text("ab.®™\xad\xa0\u2009 é😀", max_size=20))
def test_cleaning_keeps_offsets_right(text):
    cleaned, origins = clean(text)
    assert not set(cleaned) & set("®™\xad\xa0\u2009")
    assert all(text[at] == c for c, at in zip(cleaned, origins, strict=True) if c not in " -")


@given(
    st.lists(
        st.sampled_from(["a", "renal", "hypo-", "and", "or", ",", "/", "(b)", "of"]), max_size=8
    )
)
def test_parts_are_ordered_spans_of_their_mention(words):
    text = " ".join(words)
    for part in (part for reading in readings(text) for part in reading.parts):
        edges = [edge for span in part for edge in span]
        assert edges == sorted(set(edges))
        assert 0 <= edges[0] < edges[-1] <= len(text)
