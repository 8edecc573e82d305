"""Whether mentions are found inside others: as chosen, or else as the corpus's labels have it."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from core.corpus.documents import Split
from core.corpus.mentions import Mention
from core.curation.teams import Person
from core.detection.interface import Nesting
from core.errors import CuralinkError
from db.corpora import corpora, detections, documents, mentions
from db.corpora.corpora import Corpus
from db.database import Connection
from workflows.models.models import get_model, open_model
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import Changes, Follower
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.detection.detector import TypeModel

_MOST_MENTIONS_READ = 5000
"""Of the imported documents, and again of the curated ones. More would tell nothing new."""
_MOST_DOCUMENTS_READ = 400


def choose_nesting(
    workspace: Workspace, person: Person, corpus: Corpus, nested: bool | None
) -> Corpus:
    """Keep the choice for later runs. None leaves it to the labelled documents."""
    policy.require(person, Permission.TRAIN)
    workspace.database.apply(corpora.set_nested, corpus.id, nested)
    return replace(corpus, nested=nested)


def is_nested(workspace: Workspace, corpus: Corpus) -> bool:
    return nests_unasked(workspace, corpus) if corpus.nested is None else corpus.nested


def nesting_with(workspace: Workspace, corpus: Corpus, detector: "Mapping[str, TypeModel]") -> bool:
    """Say whether the corpus would nest with this detector in place of the active one."""
    if corpus.nested is not None:
        return corpus.nested
    return _labels(workspace, corpus.id).nest() or _nests(detector)


def nests_unasked(workspace: Workspace, corpus: Corpus) -> bool:
    """Say whether the corpus's labels nest, or those that its active model learned from."""
    if _labels(workspace, corpus.id).nest():
        return True
    # A damaged model is reported by whatever runs it.
    with suppress(CuralinkError):
        return bool(corpus.active_model and _learned_to_nest(workspace, corpus.active_model))
    return False


@cached(size=8)
def _learned_to_nest(workspace: Workspace, version: int) -> bool:
    with open_model(workspace, get_model(workspace, version)) as opened:
        return _nests(opened.detector())


def _nests(detector: "Mapping[str, TypeModel]") -> bool:
    return any(model.nested for model in detector.values())


class _Labels(Follower):
    """Counts nesting outside the test split. After a decision, it reads only what changed."""

    def __init__(self, workspace: Workspace, corpus: int) -> None:
        super().__init__(workspace, corpus)
        self._sizes: dict[int, int] = {}
        self._counts: dict[int, Nesting] = {}

    def nest(self) -> bool:
        with self.up_to_date():
            return Nesting.total(self._counts.values()).is_usual

    def _apply(self, connection: Connection, changes: Changes, is_revised: bool) -> None:
        if is_revised:
            entries = documents.entries(connection, self._corpus_id)
            self._sizes = {e.id: e.mention_count for e in entries if e.split is not Split.TEST}
            coverage = detections.coverage(connection, self._corpus_id)
            annotated = {document for document in coverage if not coverage[document].searched_for}
            annotated |= {document for document in coverage if coverage[document].annotated_for}
            imported = self._sample({n for n in annotated if self._sizes.get(n)})
            curated = self._sample(Changes(connection, self._corpus_id, 0).document_ids())
            self._counts = _count(connection, imported | curated)
        elif changes:
            self._counts |= _count(connection, self._sample(changes.document_ids()))

    def _sample(self, ids: set[int]) -> set[int]:
        """Take the newest documents outside the test split, up to the limits."""
        sample, size = set(), 0
        for document in islice(sorted(ids & self._sizes.keys())[::-1], _MOST_DOCUMENTS_READ):
            if size < _MOST_MENTIONS_READ:
                sample.add(document)
                size += self._sizes[document]
        return sample


def _count(connection: Connection, ids: set[int]) -> dict[int, Nesting]:
    by_document: dict[int, list[Mention]] = defaultdict(list)
    for mention in mentions.of_documents(connection, sorted(ids)):
        by_document[mention.document].append(mention.curated)
    return {document: Nesting.of(by_document[document]) for document in ids}


_labels = cached(size=8)(_Labels)
