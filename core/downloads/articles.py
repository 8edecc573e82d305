"""Fetches articles into the cache: PMIDs from PubTator3, and PMCIDs from BioC-PMC."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core.corpus.documents import Document, Infons, without_keys
from core.corpus.provenance import DETECTED_INFON, PREDICTED, STATUS_INFON
from core.downloads.article_ids import PMC
from core.downloads.cache import Cache
from core.downloads.checks import read_head, refuse_web_page
from core.downloads.client import Client
from core.downloads.failures import DownloadError, StatusError, TransientError
from core.errors import CuralinkError, FileFormatError
from core.formats.corpora.bioc_json import document_from_json, document_to_json
from core.formats.corpora.corpus_files import CorpusFile
from core.formats.corpora.document_files import CorpusFormat, recognise
from core.formats.source import Source
from core.formats.tables.columns import Layout
from core.progress import Progress
from core.relations.unread import PUBTATOR3_SUMMARY

PUBTATOR = "PubTator3"
IDS_PER_CALL = 100

_PUBTATOR = "https://www.ncbi.nlm.nih.gov/research/pubtator3-api/publications/export/biocjson"
_BIOC_PMC = "https://www.ncbi.nlm.nih.gov/research/bionlp/RESTful/pmcoa.cgi/BioC_json"
_NOTHING = re.compile(
    rb"\s*((\[Error\] *: *)?No (result|record) can be found"
    rb'|(\[\s*\]|\{\s*"PubTator3"\s*:\s*\[\s*\]\s*\})\s*\Z)'
)


@dataclass(frozen=True, slots=True)
class FetchedArticles:
    found: list[str]
    missing: list[str]
    from_cache: int


class ArticleFetcher:
    """Fetches articles and caches each by itself, so that a failed run resumes where it stopped."""

    def __init__(self, cache: Cache, *, full_text: bool) -> None:
        self._cache = cache
        self._full_text = full_text

    def cached(self, article: str) -> Document | None:
        try:
            return document_from_json(json.loads(self._path(article).read_bytes()))
        except FileNotFoundError:
            return None
        except ValueError as problem:
            raise CuralinkError(
                f"The cached copy of {article} is damaged; download it again (--refresh)."
            ) from problem

    def fetch(
        self, client: Client, ids: Sequence[str], *, refresh: bool, progress: Progress
    ) -> FetchedArticles:
        wanted = [article for article in ids if refresh or not self._path(article).exists()]
        pmids = [article for article in wanted if not article.startswith(PMC)]
        calls = [pmids[at : at + IDS_PER_CALL] for at in range(0, len(pmids), IDS_PER_CALL)]
        calls += [[article] for article in wanted if article.startswith(PMC)]
        missing: set[str] = set()
        for n, call in enumerate(calls):
            documents = self._call(client, call, _at_share(progress, n / len(calls)))
            for document in documents:
                draft = self._cache.drafts / "article.json"
                draft.write_text(json.dumps(document_to_json(document)), encoding="utf-8")
                self._cache.keep(draft, self._path(document.id))
            missing |= set(call) - {document.id for document in documents}
        return FetchedArticles(
            [article for article in ids if article not in missing],
            [article for article in ids if article in missing],
            len(ids) - len(wanted),
        )

    def _path(self, article: str) -> Path:
        return self._cache.article(article, full_text=self._full_text)

    def _call(self, client: Client, ids: Sequence[str], progress: Progress) -> list[Document]:
        """Make one request, and name its documents by the ids that were asked for."""
        from_pmc = ids[0].startswith(PMC)
        if from_pmc:
            address = f"{_BIOC_PMC}/{ids[0]}/unicode"
        else:
            address = f"{_PUBTATOR}?pmids={','.join(ids)}{'&full=true' * self._full_text}"
        try:
            documents = client.fetch(address, self._cache.drafts / "articles", _parse, progress)
        except DownloadError as problem:
            if isinstance(problem, StatusError) and problem.status == 400 and not from_pmc:
                return []
            raise CuralinkError(
                f"{problem}. Try again later, which fetches only what is still missing, or save "
                f"{address} from a browser, and load it under “Add data”"
                + ("." if from_pmc else " as another system's predictions.")
            ) from problem
        if from_pmc:
            return [replace(document, id=ids[0]) for document in documents[:1]]
        # The id of a full text is its number in PMC, which could be taken for a PMID.
        named = (
            replace(document, id=str(document.extra.get("pmid") or document.id))
            for document in documents
        )
        return [document for document in named if document.id in ids]


def is_full_text(document: Document) -> bool:
    return any(
        passage.infons.get("type") not in ("title", "abstract") for passage in document.passages
    )


def without_annotations(document: Document) -> Document:
    bare = document.rewrite(lambda *_: []).rewrite_relations(lambda _: None)
    return replace(bare, extra=without_keys(document.extra, PUBTATOR3_SUMMARY))


def marked_as_predicted(document: Document) -> Document:
    """Mark the annotations and relations, so that nobody takes them for a curator's work."""
    marks = {STATUS_INFON: PREDICTED, "model": PUBTATOR}
    marked = document.rewrite_relations(lambda old: replace(old, infons=old.infons | marks))
    return _with_infons(marked, marks | {DETECTED_INFON: "yes"})


def taken_as_labels(document: Document) -> Document:
    """Note where the annotations came from, for a user who chose them as labels."""
    return _with_infons(document, {"model": PUBTATOR})


def _with_infons(document: Document, infons: Infons) -> Document:
    return document.rewrite(lambda _, old: [replace(old, infons=old.infons | infons)])


def _at_share(progress: Progress, share: float) -> Progress:
    """Report all requests as one step, since a job logs each new one. Only a retry gets a line."""
    return lambda _, step: progress(
        share, "Downloading articles" if step.startswith("Downloading") else step
    )


def _parse(reply: Path) -> list[Document]:
    head = read_head(reply)
    if _NOTHING.match(head):
        return []
    refuse_web_page(head)
    try:
        source = Source(reply)
        # An error in JSON, with a "title", would pass for a document of another format.
        if recognise(source, Layout()) is not CorpusFormat.BIOC_JSON:
            raise source.foreign("this isn't BioC.")
        return list(CorpusFile(reply).documents())
    except FileFormatError as problem:
        beginning = head[:40].decode(errors="replace")
        raise TransientError(
            f"The reply is cut short or isn't BioC (it begins with {beginning!r})"
        ) from problem
