"""Finds PMIDs by a PubMed search, through E-utilities' ESearch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError

from core.downloads.cache import Cache
from core.downloads.checks import read_head, refuse_web_page
from core.downloads.client import Client
from core.downloads.failures import DownloadError, TransientError
from core.errors import CuralinkError
from core.progress import Progress

_ESEARCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"
_UNUSED = ("phrasesnotfound", "fieldsnotfound", "phrasesignored", "quotedphrasesnotfound")


class _Result(BaseModel):
    count: int | None = None
    idlist: list[Annotated[str, Field(pattern=r"^[1-9][0-9]{0,8}$")]] = []
    querytranslation: str = ""
    errorlist: dict[str, list[str]] = {}
    warninglist: dict[str, list[str]] = {}
    error: str = Field("", alias="ERROR")


class _Reply(BaseModel):
    esearchresult: _Result


@dataclass(frozen=True, slots=True)
class Hits:
    pmids: list[str]
    """The best matches first."""
    total: int
    read_as: str
    unused: list[str]
    """The words and fields that PubMed searched without, or not as they were typed."""


def search_pubmed(client: Client, cache: Cache, query: str, most: int, progress: Progress) -> Hits:
    parameters = {"db": "pubmed", "term": query, "retmax": most, "sort": "relevance"}
    address = f"{_ESEARCH}?{urlencode(parameters | {'retmode': 'json', 'tool': 'curalink'})}"
    try:
        result = client.fetch(address, cache.drafts / "the search's hits", _parse, progress)
    except DownloadError as problem:
        raise CuralinkError(
            f"{problem}. Check the search and try again, or search PubMed in a browser, save the "
            "hits in the format “PubMed”, and load that file under “Add data”."
        ) from problem
    remarks = result.errorlist | result.warninglist
    unused = [_line(words) for kind in _UNUSED for words in remarks.get(kind, ())]
    pmids = list(dict.fromkeys(result.idlist))[:most]
    return Hits(pmids, result.count or 0, _line(result.querytranslation), unused)


def _parse(reply: Path) -> _Result:
    refuse_web_page(read_head(reply))
    try:
        result = _Reply.model_validate_json(reply.read_bytes()).esearchresult
    except ValidationError as problem:
        raise TransientError("The reply is cut short or isn't PubMed's") from problem
    # A search backend that is down is reported so too, with HTTP 200.
    if result.error or result.count is None:
        raise TransientError(f"PubMed didn't search ({_line(result.error)[:200] or 'no count'})")
    return result


def _line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
