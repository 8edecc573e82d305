"""A public corpus whose vocabularies are in a workspace."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from core.corpus.mentions import AnnotatedText, Mention, Role
from core.linking.index.retrieval import Encoders
from core.vocabulary.branches import Branch
from tools.testbed.public_data import PublicCorpus
from workflows.teams.policy import operator
from workflows.training.linking_encoders import linking_encoders
from workflows.vocabularies.vocabularies import (
    find_vocabulary,
    get_vocabulary,
    import_vocabulary,
    open_lexicon,
)
from workflows.workspace.workspace import Workspace


class LoadedCorpus:
    def __init__(self, folder: Path, corpus: PublicCorpus) -> None:
        self.corpus, self.workspace = corpus, Workspace(folder)
        self.vocabularies = []
        for entity_type, path in corpus.vocabularies.items():
            name, branches = corpus.vocabulary(entity_type), list(map(Branch, corpus.branches))
            if not find_vocabulary(self.workspace, name):
                import_vocabulary(
                    self.workspace, operator(), [path], name, [entity_type], branches=branches
                )
            self.vocabularies.append(get_vocabulary(self.workspace, name))
        self.lexicon = open_lexicon(self.workspace, self.vocabularies)

    @cached_property
    def encoders(self) -> dict[str, Encoders]:
        return linking_encoders(self.workspace, self.vocabularies)

    def read(self, *splits: str) -> list[AnnotatedText]:
        """Read the splits, keeping only whole mentions of the scored types."""
        types = frozenset(self.corpus.vocabularies)

        def is_scored(mention: Mention) -> bool:
            return mention.label.role is not Role.INDIVIDUAL and mention.type in types

        return [
            self.lexicon.resolve_document(
                replace(text, mentions=tuple(filter(is_scored, text.mentions)), complete_for=types)
            )
            for text in self.corpus.read(*splits)
        ]
