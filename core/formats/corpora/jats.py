"""Full texts in JATS, as PubMed Central gives them."""

import re
from collections.abc import Iterator

from core.corpus.documents import Collection, Document
from core.formats.corpora.articles import article, formula_text, running_text, year_in
from core.formats.corpora.plain_text import file_name
from core.formats.source import Source
from core.formats.xml_stream import Element, drop_namespaces, inner_text, root_name, xml_records

_CAPTIONS = {"fig": "fig_caption", "table-wrap": "table_caption"}
_PARAGRAPHS = {"p", "term", "verse-line", "preformat", "attrib"}
_BLOCKS = {
    "boxed-text", "def-list", "disp-quote", "fig", "fig-group", "list", "statement",
    "supplementary-material", "table-wrap", "table-wrap-group",
}  # fmt: skip
_UNREAD = {"table", "table-wrap-foot", "ref-list", "fn", "object-id", "alt-text", "label"}
_APART = {"break", "disp-formula"}
_AROUND_TEX = re.compile(r"\A.*\\begin\{document\}|\\end\{document\}.*|\$", re.DOTALL)

_Passages = Iterator[tuple[str, str]]


def recognises(head: str) -> bool:
    is_harvested = root_name(head) == "OAI-PMH" and "<article-meta" in head
    return is_harvested or root_name(head) in ("article", "pmc-articleset")


def read(source: Source, collection: Collection) -> Iterator[Document]:
    for record in xml_records(source, "{*}article"):
        drop_namespaces(record)
        if record.tag == "article":
            yield _document(source, record)


def _document(source: Source, record: Element) -> Document:
    if (meta := record.find("front/article-meta")) is None:
        raise source.foreign("this <article> has no JATS front matter.", record.sourceline)

    def first(*paths: str) -> str:
        found = (_words(element) for path in paths for element in meta.iterfind(path))
        return next(filter(None, found), "")

    def identifier(*kinds: str) -> str:
        return first(*(f"article-id[@pub-id-type='{kind}']" for kind in kinds))

    pmcid = identifier("pmc", "pmcid")
    infons = {
        "journal": first("../journal-meta//journal-title"),
        "year": year_in(first("pub-date/year")),
        "doi": identifier("doi"),
        "pmid": identifier("pmid"),
    }
    # The PMID comes second, since the abstract alone may be in the corpus under it.
    name = (pmcid and f"PMC{pmcid.removeprefix('PMC')}") or infons["pmid"] or infons["doi"]
    name = name or file_name(source).stem
    titles = first("title-group/article-title"), first("title-group/subtitle")
    passages = [("title", ": ".join(filter(None, titles)))]
    for abstract in meta.iterfind("abstract"):
        passages += _passages(abstract, "abstract", "abstract_title", 1)
    for path in ("body", "back/sec", "back/app-group", "back/app", "floats-group", "floats-wrap"):
        for part in record.iterfind(path):
            passages += _passages(part, "paragraph", "title", 0)
    if record.find("body") is None:
        source.warn(record.sourceline, f"{name} has no body; its publisher may withhold it.")
    return article(name, passages, infons)


def _passages(element: Element, kind: str, heading: str, depth: int) -> _Passages:
    """Yield the types and texts under an element. The types are those of BioC-PMC."""
    if element.tag in _UNREAD:
        return
    if element.tag == "title":
        is_caption = kind in _CAPTIONS.values()
        yield kind if is_caption else f"{heading}_{max(depth, 1)}", _words(element)
    elif element.tag in _PARAGRAPHS:
        yield kind, _words(element)
        for block in _blocks_in(element):
            yield from _passages(block, kind, heading, depth)
    else:
        kind, depth = _CAPTIONS.get(str(element.tag), kind), depth + (element.tag == "sec")
        for child in element:
            yield from _passages(child, kind, heading, depth)


def _blocks_in(paragraph: Element) -> Iterator[Element]:
    for child in paragraph:
        if child.tag in _BLOCKS:
            yield child
        elif child.tag not in _UNREAD:
            yield from _blocks_in(child)


def _words(element: Element) -> str:
    return running_text(_inline(element))


def _inline(element: Element) -> str:
    if element.tag == "math":
        return formula_text(element)
    if element.tag == "tex-math":
        is_alone = element.find("../math") is None
        return _AROUND_TEX.sub("", inner_text(element)).strip() if is_alone else ""
    if not len(element):
        return inner_text(element)
    text = element.text or ""
    for child in element:
        if child.tag in _BLOCKS or child.tag in _APART:
            text += " " if child.tag in _BLOCKS else f" {_inline(child)} "
        elif child.tag not in _UNREAD:
            # Else a raised citation would make "asthma12" of a word.
            text += " " * (text[-1:].isalnum() and _is_a_citation(child)) + _inline(child)
        text += child.tail or ""
    return text


def _is_a_citation(element: Element) -> bool:
    cited = element[0] if element.tag == "sup" and len(element) and not element.text else element
    return cited.tag == "xref" and cited.get("ref-type") in ("bibr", "fn", "table-fn")
