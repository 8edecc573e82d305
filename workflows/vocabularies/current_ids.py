"""Finds what has replaced the ids that a corpus merged, or that its vocabularies lack."""

from collections.abc import Sequence

from core.linking.index.lexicon import Lexicon
from core.vocabulary.current_ids import CurrentIds
from db.corpora.corpora import Corpus
from db.vocabularies import retired
from db.vocabularies.vocabularies import Vocabulary
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.workspace import Workspace


def current_ids(workspace: Workspace, corpus: Corpus, chosen: Sequence[Vocabulary]) -> CurrentIds:
    """Map retired ids to a curator's replacement, else to the release's only successor."""
    with workspace.database.read() as connection:
        retired_ids = retired.names(connection, [vocabulary.name for vocabulary in chosen])
        successors = {
            old: new[0]
            for vocabulary in chosen
            for old, new in retired.successors(connection, vocabulary.id, retired_ids).items()
            if len(new) == 1
        }
        successors |= retired.replacements(connection, corpus.id)
        merged = retired.merges(connection, corpus.id)
    lexicon = open_lexicon(workspace, chosen) if retired_ids or successors else Lexicon([])
    return CurrentIds(lexicon, successors, merged)
