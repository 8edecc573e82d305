"""Finds and arranges corpora, and reads their curated state."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from core.corpus.documents import Split
from core.corpus.mentions import AnnotatedText
from core.corpus.offsets import DocumentText
from core.curation.renamed import renamed_scope
from core.curation.stored_mention import StoredMention
from core.curation.teams import Person
from core.curation.type_names import TypeNames
from core.curation.viewer import EVERYONE, Viewer
from core.errors import CuralinkError
from core.linking.index.lexicon import Lexicon
from core.vocabulary.concepts import serves
from db.corpora import corpora, documents, mentions
from db.corpora.corpora import Corpus, ImportedFile
from db.corpora.documents import DocumentEntry, StoredDocument
from db.curation import type_names
from db.database import Connection
from db.rows import chunked
from db.vocabularies.vocabularies import Vocabulary
from workflows.evaluation.analysis_files import delete_corpus_analyses
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import get_vocabulary, list_vocabularies, open_lexicon
from workflows.workspace.caches import cached
from workflows.workspace.change_feed import documents_revision
from workflows.workspace.workspace import Workspace

_DOCUMENTS_PER_READ = 100


@dataclass(frozen=True)
class CuratedDocument:
    stored: StoredDocument
    mentions: list[StoredMention]

    @property
    def entry(self) -> DocumentEntry:
        return self.stored.entry

    @cached_property
    def annotated(self) -> AnnotatedText:
        curated = tuple(mention.curated for mention in self.mentions)
        return AnnotatedText(self.entry.name, DocumentText.of(self.stored.content), curated)

    @property
    def gold(self) -> AnnotatedText:
        return replace(self.annotated, mentions=tuple(mention.gold for mention in self.mentions))


def list_corpora(workspace: Workspace) -> list[Corpus]:
    return workspace.database.query(corpora.listed)


def find_corpus(workspace: Workspace, name: str) -> Corpus | None:
    return next((corpus for corpus in list_corpora(workspace) if corpus.name == name), None)


def get_corpus(workspace: Workspace, name: str) -> Corpus:
    if corpus := find_corpus(workspace, name):
        return corpus
    names = ", ".join(corpus.name for corpus in list_corpora(workspace))
    advice = f"choose from {names}" if names else "import one with `curalink corpus import`"
    raise CuralinkError(f"There is no corpus named {name!r}; {advice}.")


def corpora_holding(workspace: Workspace, identities: Sequence[tuple[str, str]]) -> list[str]:
    """Name the corpora that have one of these documents, each an id with its text's fingerprint."""
    with workspace.database.read() as connection:
        return [
            corpus.name
            for corpus in corpora.listed(connection)
            if any(
                (entry := documents.find(connection, corpus.id, name))
                and entry.text_fingerprint == text
                for name, text in identities
            )
        ]


def corpus_types(
    workspace: Workspace, corpus: Corpus, annotator: str | None = None, *, all_blind: bool = False
) -> list[str]:
    """List its entity types. One that was given in blind work is listed for its annotator alone."""
    given = workspace.database.query(documents.types_given_by_curators, corpus.id)
    visible = {name for name, giver in given if all_blind or giver in (None, annotator)}
    return sorted(visible | _imported_types(workspace, corpus.id))


def corpus_stamp(workspace: Workspace, corpus: Corpus, *_: object) -> object:
    """Return the stamp of a result that depends on the corpus's documents and vocabularies."""
    return documents_revision(workspace, corpus.id), corpus_vocabularies(workspace, corpus)


@cached(size=32, stamp=documents_revision)
def _imported_types(workspace: Workspace, corpus: int) -> set[str]:
    return workspace.database.query(documents.imported_types, corpus)


def corpus_vocabularies(
    workspace: Workspace, corpus: Corpus, types: Iterable[str] | None = None
) -> list[Vocabulary]:
    """Return the corpus's chosen vocabularies, else those that serve its types, or `types`."""
    named = [vocabulary for vocabulary in list_vocabularies(workspace) if vocabulary.name_count]
    if (renamed := workspace.database.query(type_names.of_corpus, corpus.id)).former:
        types = corpus_types(workspace, corpus, all_blind=True) if types is None else list(types)
        named = [_for_renamed_types(vocabulary, renamed, types) for vocabulary in named]
    names = corpus.vocabularies or ()
    if chosen := [vocabulary for vocabulary in named if vocabulary.name in names]:
        return chosen
    types = corpus_types(workspace, corpus, all_blind=True) if types is None else list(types)
    shared = [vocabulary for vocabulary in named if not vocabulary.on_request]
    return _select_for_types(shared, types) if types else shared


def _for_renamed_types(vocabulary: Vocabulary, names: TypeNames, types: list[str]) -> Vocabulary:
    """Let a vocabulary serve its types under the names that a corpus has given them."""
    by_type = tuple(
        replace(selection, types=renamed_scope(selection.types, names, types))
        for selection in vocabulary.branches.by_type
    )
    return replace(
        vocabulary,
        types=renamed_scope(vocabulary.types, names, types),
        branches=replace(vocabulary.branches, by_type=by_type),
    )


def corpus_lexicon(workspace: Workspace, corpus: Corpus) -> Lexicon:
    return open_lexicon(workspace, corpus_vocabularies(workspace, corpus))


def _select_for_types(offered: Sequence[Vocabulary], types: Sequence[str]) -> list[Vocabulary]:
    """Pick the vocabularies for the types. An untyped one gets those that no other serves."""
    typed = [v for v in offered if v.types and any(serves(v.types, name) for name in types)]
    if not typed:
        return [vocabulary for vocabulary in offered if not vocabulary.types]
    unserved = tuple(unserved_types(types, typed))
    return [
        vocabulary if vocabulary.types else replace(vocabulary, types=unserved)
        for vocabulary in offered
        if vocabulary in typed or (unserved and not vocabulary.types)
    ]


def unserved_types(types: Iterable[str], vocabularies: Sequence[Vocabulary]) -> list[str]:
    return sorted({name for name in types if not any(serves(v.types, name) for v in vocabularies)})


def choose_vocabularies(
    workspace: Workspace, person: Person, corpus: Corpus, names: Sequence[str]
) -> None:
    """Set the corpus's vocabularies. With no names, it uses those that serve its types."""
    policy.require(person, Permission.IMPORT)
    for name in names:
        get_vocabulary(workspace, name)
    workspace.database.apply(corpora.set_vocabularies, corpus.id, names or None)


def imported_files(workspace: Workspace, person: Person, corpus: Corpus) -> list[ImportedFile]:
    policy.require(person, Permission.VIEW)
    return workspace.database.query(corpora.imported_files, corpus.id)


def move_to_split(workspace: Workspace, person: Person, file: ImportedFile, split: Split) -> None:
    policy.require(person, Permission.IMPORT)
    workspace.database.apply(corpora.set_split, file.id, split)


def delete_corpus(workspace: Workspace, person: Person, corpus: Corpus) -> None:
    """Delete a corpus with its decisions. Models that were trained on it stay."""
    policy.require(person, Permission.DELETE)
    with workspace.exclusive("corpus import"):
        workspace.database.apply(corpora.discard, corpus.id)
        corpora.purge(workspace.database)
    delete_corpus_analyses(workspace, corpus.id)


def curated_documents(
    connection: Connection,
    entries: Iterable[DocumentEntry],
    viewer: Viewer = EVERYONE,
    *,
    with_removed: bool = False,
) -> Iterator[list[CuratedDocument]]:
    """Yield documents in batches, so that a large corpus is never in memory at once.

    `with_removed` keeps the mentions that were marked as not an entity.
    """
    for ids in chunked((entry.id for entry in entries), _DOCUMENTS_PER_READ):
        by_document = defaultdict(list)
        for mention in mentions.all_of_documents(connection, ids, viewer):
            if mention.exists if with_removed else mention.is_entity:
                by_document[mention.document].append(mention)
        batch = documents.load(connection, ids)
        yield [CuratedDocument(stored, by_document[stored.entry.id]) for stored in batch]


@cached(size=2048)
def document_text(workspace: Workspace, document: int) -> DocumentText:
    return DocumentText.of(workspace.database.query(documents.load, [document])[0].content)
