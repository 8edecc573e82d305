"""Finds which of a concept's ids a corpus's files use."""

from core.vocabulary.corpus_ids import CorpusIds
from db.corpora import mentions
from db.corpora.corpora import Corpus
from db.vocabularies import retired, vocabularies
from workflows.corpora.corpora import corpus_stamp, corpus_vocabularies
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace


@cached(size=16, stamp=corpus_stamp, once=True)
def corpus_ids(workspace: Workspace, corpus: Corpus) -> CorpusIds:
    chosen = corpus_vocabularies(workspace, corpus)
    with workspace.database.read() as connection:
        uses = mentions.imported_ids(connection, corpus.id)
        # An id that a release has retired must not spread to new links.
        live = uses.keys() - retired.names(connection, [vocabulary.name for vocabulary in chosen])
        concepts: dict[str, str] = {}
        for vocabulary in chosen:
            for used, concept in vocabularies.current_ids(connection, vocabulary.id, live).items():
                if used == concept or used not in concepts:
                    concepts[used] = concept
    return CorpusIds.of(uses, concepts)
