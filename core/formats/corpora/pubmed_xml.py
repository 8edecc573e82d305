"""PubMed's XML, as E-utilities and the baseline files give it."""

from collections.abc import Iterator

from core.corpus.documents import Collection, Document
from core.formats.corpora.articles import article, formula_text, running_text, year_in
from core.formats.source import Source
from core.formats.xml_stream import Element, inner_text, root_name, xml_records

_RECORDS = ("PubmedArticle", "PubmedBookArticle")
# A book's chapter has a title of its own.
_TITLES = ("*/Article/ArticleTitle", "*/ArticleTitle", "*/Book/BookTitle", ".//VernacularTitle")


def recognises(head: str) -> bool:
    return root_name(head) in ("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS)


def read(source: Source, collection: Collection) -> Iterator[Document]:
    collection.source = "PubMed"
    for record in xml_records(source, *_RECORDS):
        if record.tag in _RECORDS:
            yield _document(source, record)


def _document(source: Source, record: Element) -> Document:
    for formula in record.findall(".//{*}math"):
        formula.text = formula_text(formula)
        del formula[:]

    def texts(path: str) -> list[str]:
        return [running_text(inner_text(found)) for found in record.iterfind(path)]

    def first(*paths: str) -> str:
        return next((text for path in paths for text in texts(path) if text), "")

    if not (pmid := first("*/PMID")):
        raise source.error(record.sourceline, "an article has no <PMID>; download it again.")
    sections = (
        *record.iterfind("*/Article/Abstract/AbstractText"),
        *record.iterfind("*/Abstract/AbstractText"),
    )
    if not sections and (others := record.findall("*/OtherAbstract")):
        in_english = (other for other in others if other.get("Language", "eng") == "eng")
        sections = tuple(next(in_english, others[0]).iterfind("AbstractText"))
    infons = {
        "journal": first("*/MedlineJournalInfo/MedlineTA"),
        "year": year_in(first(".//PubDate/Year", ".//PubDate/MedlineDate")),
        "doi": first("*/ArticleIdList/ArticleId[@IdType='doi']"),
        "pmcid": first("*/ArticleIdList/ArticleId[@IdType='pmc']"),
        "mesh_headings": "; ".join(texts("*/MeshHeadingList/MeshHeading/DescriptorName")),
    }
    abstract = running_text(" ".join(map(_section, sections)))
    return article(pmid, [("title", first(*_TITLES)), ("abstract", abstract)], infons)


def _section(element: Element) -> str:
    """Put its label before it, as MEDLINE and PubTator do, so that all three give one text."""
    label = element.get("Label", "").strip()
    is_shown = label and label.upper() != "UNLABELLED"
    return f"{label}: {inner_text(element)}" if is_shown else inner_text(element)
