"""Streams the records of an XML file. DTDs and entities are never opened."""

import re
from collections.abc import Iterator

from lxml import etree

from core.formats.source import Source

Element = etree._Element


def xml_records(source: Source, *tags: str) -> Iterator[Element]:
    """Each element with one of the tags, emptied once it has been used, and last the root."""
    parser = etree.XMLPullParser(
        events=("end",),
        tag=tags,
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for position, chunk in enumerate(source.chunks()):
            parser.feed((chunk if position else _declaration_first(chunk)).encode())
            for _, element in parser.read_events():
                if element.getparent() is not None:
                    yield element
                    element.clear()
        yield parser.close()
    except etree.XMLSyntaxError as problem:
        cause = re.sub(r", line \d+, column \d+$", "", problem.msg or "").strip()
        raise source.error(
            problem.lineno,
            f"the XML is cut short or malformed ({cause}); mend it or download it again.",
        ) from problem


def _declaration_first(chunk: str) -> str:
    """Move blank lines from before the XML declaration to after it, keeping line numbers."""
    return re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", chunk)
