"""What the readers of published articles share."""

import re
from collections.abc import Iterable

from lxml import etree

from core.corpus.documents import Document, Segment
from core.formats.xml_stream import Element, inner_text

# Thin and unbreakable spaces are the text's own, and PubTator keeps them too.
_LAYOUT = re.compile(r"[ \t\r\n]+")


def running_text(text: str) -> str:
    return _LAYOUT.sub(" ", text).strip()


def formula_text(element: Element) -> str:
    """Read MathML as it is shown, without its indentation and its source in TeX."""
    if etree.QName(element).localname.startswith("annotation"):
        return ""
    children = list(element.iterchildren(etree.Element))
    return "".join(map(formula_text, children)) if children else inner_text(element)


def article(id: str, passages: Iterable[tuple[str, str]], infons: dict[str, str]) -> Document:
    """Lay out passages, each a type and a text, one space apart. Empty ones are left out."""
    segments, offset = [], 0
    for kind, text in passages:
        if text:
            segments.append(Segment(offset, text, {"type": kind}))
            offset += len(text) + 1
    return Document(id, tuple(segments), {key: value for key, value in infons.items() if value})


def year_in(date: str) -> str:
    return match[0] if (match := re.search(r"\d{4}", date)) else ""
