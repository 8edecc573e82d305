"""MEDLINE's tagged records: `.nbib`, and PubMed's export in the format "PubMed"."""

import re
from collections.abc import Iterator

from core.corpus.documents import Collection, Document
from core.formats import limits
from core.formats.corpora.articles import article, running_text, year_in
from core.formats.source import Source

_START = re.compile(r"(^|\r)PMID- ?\d+[ \t]*[\r\n]+[A-Z][A-Z ]{3}-", re.MULTILINE)
_FIELD = re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(.*)", re.DOTALL)

_Record = dict[str, list[list[str]]]
"""Each tag's values, each in its lines."""


def recognises(head: str) -> bool:
    return bool(_START.search(head))


def read(source: Source, collection: Collection) -> Iterator[Document]:
    collection.source = "PubMed"
    record: _Record = {}
    value: list[str] = []
    start = length = 0
    all_were_whole, last_line = True, "\n"
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        field, last_line = _FIELD.match(line), line
        if field and field[1] == "PMID":
            if record:
                all_were_whole = all_were_whole and "SO" in record
                yield _document(source, start, record)
            record, start, length = {}, number, 0
        if not start:
            source.warn(number, "the line stands before the first record, and was left out.")
        elif field:
            # Only a record's start repeats these, so its PMID is lost.
            if field[1] in ("TI", "OWN") and field[1] in record:
                raise source.error(number, f"the record has a second {field[1]}; give its PMID.")
            record.setdefault(field[1], []).append(value := [field[2]])
        elif line[0].isspace():
            value.append(line)
        else:
            raise source.error(number, "the line has no tag and no indent; is the file cut short?")
        length += len(line)
        limits.check_record_length(source.name, start, length)
    # MEDLINE has no end mark, but PubMed ends each journal article with its source.
    if "OWN" in record and "SO" not in record and all_were_whole:
        problem = "the last record has no SO line, with which PubMed ends each"
        if not last_line.endswith("\n"):
            raise source.error(start, f"{problem}. The file is cut short; download it again.")
        source.warn(start, f"{problem}; check that it is the whole file.")
    if record:
        yield _document(source, start, record)


def _document(source: Source, line: int, record: _Record) -> Document:
    def texts(*tags: str) -> list[str]:
        return [running_text(" ".join(lines)) for tag in tags for lines in record.get(tag, ())]

    def first(*tags: str) -> str:
        return next(filter(None, texts(*tags)), "")

    if not (pmid := first("PMID")).isdigit():
        raise source.error(line, f"{pmid[:40]!r} is no PMID; mend it or download it again.")
    dois = (text.removesuffix(" [doi]") for text in texts("AID", "LID") if text.endswith("[doi]"))
    infons = {
        "journal": first("TA"),
        "year": year_in(first("DP")),
        "doi": next(dois, ""),
        "pmcid": first("PMC"),
        "mesh_headings": "; ".join(text.partition("/")[0].lstrip("*") for text in texts("MH")),
    }
    others = zip(texts("OAB"), texts("OABL"), strict=False)
    in_english = next((text for text, language in others if language == "eng"), first("OAB"))
    abstract = " ".join(texts("AB")) or in_english
    passages = [("title", first("TI", "BTI", "TT")), ("abstract", abstract)]
    return article(pmid, passages, infons)
