"""Finds what a request names, and cuts lists into pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from core.errors import CuralinkError
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.corpora.documents import DocumentEntry
from db.database import StorageError
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import get_corpus
from workflows.vocabularies.vocabularies import get_vocabulary
from workflows.workspace.workspace import Workspace

T = TypeVar("T")


class NotFoundError(CuralinkError):
    """It doesn't exist, or the person may not know that it does."""


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next: int | None
    """The last item's id, if more follow. Unlike a position, it holds while the list grows."""

    @classmethod
    def of(cls, items: Iterable[T], limit: int, id_of: Callable[[T], int]) -> "Page[T]":
        taken = list(islice(items, limit + 1))
        return cls(taken[:limit], id_of(taken[limit - 1]) if len(taken) > limit else None)


def named_corpus(workspace: Workspace, name: str) -> Corpus:
    return _or_not_found(get_corpus, workspace, name)


def named_vocabulary(workspace: Workspace, name: str) -> Vocabulary:
    return _or_not_found(get_vocabulary, workspace, name)


def named_document(workspace: Workspace, corpus: Corpus, name: str) -> DocumentEntry:
    if entry := workspace.database.query(documents.find, corpus.id, name):
        return entry
    raise NotFoundError(f"{corpus.name} has no document {name!r}; its list has the others.")


def _or_not_found(get: Callable[[Workspace, str], T], workspace: Workspace, name: str) -> T:
    try:
        return get(workspace, name)
    except StorageError:
        raise
    except CuralinkError as problem:
        raise NotFoundError(str(problem)) from problem
