"""The linker that `curalink.load` and `curalink.open` return."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar, overload

from core.annotation.records import Candidates, Mentions, Suggestions
from core.errors import CuralinkError

if TYPE_CHECKING:
    import pandas as pd
    from bioc import BioCCollection, BioCDocument

    from db.corpora.corpora import Corpus
    from workflows.annotation.annotator import Annotator
    from workflows.workspace.workspace import Workspace

_BioC = TypeVar("_BioC", bound="BioCCollection | BioCDocument")
_Types = str | Sequence[str] | None

_TEXTS_AT_ONCE = 100
_CHARACTERS_AT_ONCE = 300_000


class Linker:
    """A model with its vocabularies. Threads may share one. Nothing given to it is stored."""

    def __init__(self, workspace: "Workspace", corpus: "Corpus") -> None:
        self._workspace, self._corpus = workspace, corpus
        self._annotator()

    @property
    def types(self) -> list[str]:
        """The entity types that it links."""
        return self._annotator().types

    @overload
    def link(
        self, text: str, type: str | None = None, *, context: str | None = None, limit: int = 5
    ) -> Candidates: ...

    @overload
    def link(self, text: _BioC) -> _BioC: ...

    def link(
        self, text: Any, type: str | None = None, *, context: str | None = None, limit: int = 5
    ) -> Any:
        """Rank the links of one mention's text, the likeliest first.

        Without a `type`, all the types compete. `context` is a passage that has the text in it,
        and may define its abbreviation.

        Given a `bioc` collection or document, return a copy with its annotations linked.
        """
        if isinstance(text, str):
            return self._annotator().link([text], type, limit, context=context)[0]
        if (type or context) and hasattr(text, "infons"):
            raise CuralinkError("Annotations have their own types and context; leave those out.")
        return _linked(self._annotator(), text, None, None)

    @overload
    def annotate(
        self, text: str, type: _Types = None, *, nested: bool | None = None
    ) -> Mentions: ...

    @overload
    def annotate(
        self, text: _BioC, type: _Types = None, *, nested: bool | None = None
    ) -> _BioC: ...

    def annotate(self, text: Any, type: _Types = None, *, nested: bool | None = None) -> Any:
        """Find and link the mentions of one type, of several, or by default of all.

        `nested` says whether to find mentions inside others; by default, as the corpus does.

        Given a `bioc` collection or document, return a copy with the mentions added.
        """
        if isinstance(text, str):
            return self._annotator().annotate([text], _listed(type), nested)[0]
        return _linked(self._annotator(), text, _listed(type), nested)

    @overload
    def annotate_many(
        self, texts: Iterable[str | None], type: _Types = None, *, nested: bool | None = None
    ) -> Iterator[Mentions]: ...

    @overload
    def annotate_many(
        self,
        texts: "BioCCollection | Iterable[BioCDocument]",
        type: _Types = None,
        *,
        nested: bool | None = None,
    ) -> "Iterator[BioCDocument]": ...

    def annotate_many(
        self, texts: Any, type: _Types = None, *, nested: bool | None = None
    ) -> Iterator[Any]:
        """Annotate texts or `bioc` documents as they come, and yield a result for each, in order.

        It reads up to 100 ahead. A missing value, such as a pandas column has, counts as no text.
        """
        import pandas as pd

        from curalink import bioc_objects

        if isinstance(texts, str | bytes | pd.DataFrame) or not isinstance(
            texts := bioc_objects.documents_of(texts), Iterable
        ):
            raise CuralinkError("Give a list or a column of texts; for one text, use annotate.")
        annotator, types = self._annotator(), _listed(type)

        def results() -> Iterator[Any]:
            items = ("" if pd.isna(text) is True else text for text in texts)
            for is_text, run in groupby(items, lambda item: isinstance(item, str)):
                for batch in _batches(run):
                    if is_text:
                        yield from annotator.annotate(batch, types, nested)
                    else:
                        yield from bioc_objects.linked_documents(annotator, batch, types, nested)

        return results()

    def suggest(self, term: str, type: str | None = None, *, limit: int = 5) -> Suggestions:
        """Rank the concepts of which a term may be a synonym, as the Synonyms screen does."""
        return self._annotator().suggest([term], type, limit)[0]

    def code(
        self,
        table: "pd.DataFrame | pd.Series | Iterable[str | None]",
        column: Any = None,
        type: str | None = None,
        *,
        min_confidence: float = 0.6,
    ) -> "pd.DataFrame":
        """Code a column as `curalink code` does: `concept_ids`, `concept_names` and `confidence`.

        Given a DataFrame and a `column`, return a copy with those three added. Given a Series or a
        list, return the three alone, with its index. Below `min_confidence`, a row stays empty.
        """
        from workflows.annotation.data_frames import code_column

        targets = self._annotator().targets(type)
        return code_column(self._workspace, targets, table, column, min_confidence)

    def __repr__(self) -> str:
        return f"<curalink.Linker of {self._corpus.name}: {', '.join(self.types)}>"

    def __reduce__(self) -> Any:
        raise CuralinkError("A linker can't be sent to another process; load it there.")

    def _annotator(self) -> "Annotator":
        """Return one for the corpus as it is now, since another model may be active."""
        from workflows.annotation.annotator import Annotator
        from workflows.corpora.corpora import list_corpora
        from workflows.teams.policy import operator

        for corpus in list_corpora(self._workspace):
            if corpus.id == self._corpus.id:
                return Annotator(self._workspace, operator(), corpus)
        raise CuralinkError(f"The corpus {self._corpus.name} was deleted; open another.")


def _linked(
    annotator: "Annotator", given: Any, detect: Sequence[str] | None, nested: bool | None
) -> Any:
    from curalink import bioc_objects

    documents = bioc_objects.documents_of(given)
    if documents is given:
        return bioc_objects.linked_documents(annotator, [given], detect, nested)[0]
    linked = (
        document
        for batch in _batches(documents)
        for document in bioc_objects.linked_documents(annotator, batch, detect, nested)
    )
    return bioc_objects.with_documents(given, linked)


def _listed(types: _Types) -> list[str]:
    return [types] if isinstance(types, str) else list(types or ())


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    batch, characters = [], 0
    for item in items:
        batch.append(item)
        passages = getattr(item, "passages", ())
        characters += (
            len(item) if isinstance(item, str) else sum(len(p.text or "") for p in passages)
        )
        if len(batch) == _TEXTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
