"""PubMed XML, MEDLINE and JATS."""

import gzip

import pytest

from core.corpus.offsets import DocumentText
from core.errors import CuralinkError
from core.formats.corpora.corpus_files import CorpusFile
from tests.support.document_samples import JATS, MEDLINE, PUBMED_XML


def passages(document):
    return [(passage.infons["type"], passage.text) for passage in document.passages]


def test_pubmed_xml(file, read_documents):
    article, untold, chapter = read_documents(file("a.xml", PUBMED_XML))
    assert [document.id for document in (article, untold, chapter)] == ["71", "72", "73"]
    assert passages(article) == [
        ("title", "Gout and ABCG2 in two families."),
        ("abstract", "AIM: Ca2+ was <2 in Ménière's. RESULTS: It rose."),
    ]
    assert article.infons == {
        "journal": "J Ex",
        "year": "2001",
        "doi": "10.1/x",
        "mesh_headings": "Gout",
    }
    assert passages(untold) == [("title", "[Fever].")]
    assert passages(chapter) == [("title", "Asthma"), ("abstract", "A chapter.")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.nbib", MEDLINE),
        ("pubmed-gout-set.txt", MEDLINE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a", gzip.compress(MEDLINE.encode("cp1252"))),
    ],
    ids=["nbib", "txt", "gzip"],
)
def test_medline_gives_what_pubmed_xml_gives(file, read_documents, name, content):
    assert read_documents(file(name, content)) == read_documents(file("b", PUBMED_XML))


def test_jats(file, read_documents):
    (article,) = read_documents(file("a.nxml", JATS))
    assert (article.id, article.infons) == ("PMC88", {"pmid": "71"})
    assert passages(article) == [
        ("title", "TNF-α in gout"),
        ("abstract_title_2", "Aim"),
        ("abstract", "To see."),
        ("title_1", "Results"),
        ("paragraph", "It eased asthma 12 at p. So it did."),
        ("fig_caption", "Joints."),
        ("fig_caption", "Swollen."),
        ("title_2", "Doses"),
        ("paragraph", "Low"),
        ("table_caption", "By age."),
    ]
    assert all(block.start == block.file_offset for block in DocumentText.of(article).blocks)


def test_a_set_of_jats_articles_with_a_namespace_and_one_without_a_body(file, read_documents):
    article = JATS.split("\n", 1)[1].replace("&alpha;", "α")
    bare = article[: article.index("<body>")].replace(">88<", ">PMC89<") + "</article>"
    namespaced = article.replace("<article ", '<article xmlns="https://example.org/jats" ')
    opened = CorpusFile(file("a", f"<pmc-articleset>{namespaced}{bare}</pmc-articleset>"))
    first, second = opened.documents()
    assert ([first], second.id) == (read_documents(file("b", JATS)), "PMC89")
    assert "PMC89 has no body" in opened.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PUBMED_XML[:-40], "line 27: the XML is cut short"),
        (PUBMED_XML.replace("<PMID>72</PMID>", ""), "line 22: an article has no <PMID>"),
        ("<PubmedArticleSet/>", "line 1: the file holds no documents"),
        (MEDLINE[: MEDLINE.index("It rose")], "line 2: the last record has no SO line"),
        (MEDLINE.replace("      two", "two"), "line 6: the line has no tag"),
        (MEDLINE.replace("PMID- 72\n", ""), "line 15: the record has a second TI"),
        ("<article><p>A blog</p></article>", "line 1: this <article> has no JATS front matter"),
        ("TY  - JOUR\nTI  - Gout\nER  - \n", "line 1: these are RIS citations"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_file_names_its_cause(file, read_documents, content, message):
    with pytest.raises(CuralinkError, match=f"bad.txt, {message}"):
        read_documents(file("bad.txt", content))


def test_jats_from_pmc_s_harvesting_service(file, read_documents):
    titles = "<article-title>Gout</article-title><subtitle>a case</subtitle>"
    (document,) = read_documents(
        file(
            "a.xml",
            '<OAI-PMH xmlns="urn:oai"><metadata><article xmlns="urn:jats"><front><article-meta>'
            f"<title-group>{titles}</title-group></article-meta></front><body><p>It rose.</p>"
            "</body><back><sec><p>We looked.</p></sec></back></article></metadata></OAI-PMH>",
        )
    )
    assert [p.text for p in document.passages] == ["Gout: a case", "It rose.", "We looked."]


_BETA = """<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"> <m:semantics>
  <m:msub> <m:mi>β</m:mi> <m:mn>2</m:mn> </m:msub> <m:annotation>b_2</m:annotation>
</m:semantics> </m:math>"""


def test_a_formula_and_an_article_s_only_abstract(file, read_documents):
    xml = f"""<PubmedArticle><MedlineCitation><PMID>1</PMID>
      <Article><ArticleTitle>A {_BETA}-agonist.</ArticleTitle></Article>
      <OtherAbstract Language="spa"><AbstractText>Tos.</AbstractText></OtherAbstract>
      <OtherAbstract Language="eng"><AbstractText>Cough.</AbstractText></OtherAbstract>
    </MedlineCitation></PubmedArticle>"""
    tagged = "PMID- 1\nTI  - A β2-agonist.\nOAB - Tos.\nOABL- spa\nOAB - Cough.\nOABL- eng\n"
    for content in (xml, tagged):
        (article,) = read_documents(file("a", content))
        assert passages(article) == [("title", "A β2-agonist."), ("abstract", "Cough.")]


def test_jats_gives_a_formula_once(file, read_documents):
    tex = r"<tex-math>\documentclass{minimal}\begin{document}$$\alpha$$\end{document}</tex-math>"
    xml = f"""<article><front><article-meta/></front><body>
      <p><alternatives>{tex}{_BETA}</alternatives> or <inline-formula>{tex}</inline-formula>.</p>
      <table-wrap><table-wrap-foot><p>A note.</p></table-wrap-foot></table-wrap>
    </body></article>"""
    (article,) = read_documents(file("a.nxml", xml))
    assert passages(article) == [("paragraph", r"β2 or \alpha.")]
