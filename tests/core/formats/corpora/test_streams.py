"""A pipe gives what a file of the same content gives."""

import io
import sys
import zipfile
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.corpus.documents import Collection
from core.errors import CuralinkError
from core.formats.corpora.corpus_files import write_corpus_file
from core.formats.corpora.streams import CorpusPipe
from core.formats.pipes import STANDARD_INPUT
from core.formats.tables.columns import Layout
from tests.support.inputs import marked_up

TEXT = "Sjögren's syndrome, with anemia. " * 8
COUNT = 3500
ARTICLE = (
    "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle>"
    "</Article></MedlineCitation></PubmedArticle>\n"
)
ONLY_READ = {
    "in.csv": ("id,text\n", '{},"{}"\n', ""),
    "in.tsv": ("id\ttext\n", "{}\t{}\n", ""),
    "in.nbib": ("", "PMID- {}\nTI  - {}\n\n", ""),
    "pubmed.xml": ("<PubmedArticleSet>", ARTICLE, "</PubmedArticleSet>"),
}


def piped(stream):
    with patch.object(sys, "stdin", io.TextIOWrapper(stream)):
        yield from CorpusPipe(STANDARD_INPUT, Layout()).documents()


@pytest.mark.parametrize("name", ["in.xml", "in.json", "in.jsonl", "in.pubtator", *ONLY_READ])
def test_a_format_is_recognised_and_streamed(tmp_path, read_documents, name):
    path = tmp_path / name
    if name in ONLY_READ:
        start, row, end = ONLY_READ[name]
        path.write_text(start + "".join(row.format(n, TEXT) for n in range(COUNT)) + end, "utf-8")
    else:
        write_corpus_file(path, Collection(), (marked_up(TEXT, str(n)) for n in range(COUNT)))
    content, expected = path.read_bytes(), read_documents(path)
    documents = piped(stream := io.BytesIO(content))
    first = next(documents)
    assert stream.tell() < len(content) * 0.75
    assert [first, *documents] == expected


@settings(max_examples=20)
@given(st.integers(-4, 4), st.sampled_from(["ö", "–", "𝛼"]), st.sampled_from(["utf-8", "utf-16"]))
def test_a_character_may_lie_across_the_sample_of_the_encoding(shift, character, encoding):
    text = "x" * ((1 << 16) + shift) + character * 3
    (document,) = piped(io.BytesIO(text.encode(encoding)))
    assert document.passages[0].text == text


def test_what_cannot_be_piped_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", TEXT)
    late_latin = b"plain words\n" * 10_000 + TEXT.encode("cp1252")
    for content, message in (
        (packed.getvalue(), "give its path"),
        (b"", "standard input, line 1: the file is empty"),
        (late_latin, "save the file as UTF-8"),
    ):
        with pytest.raises(CuralinkError, match=message):
            list(piped(io.BytesIO(content)))
