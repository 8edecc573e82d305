"""The default linker, with its mention detector and its relation model."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from core.coding.lessons import with_lessons
from core.corpus.mentions import AnnotatedText
from core.linking.index.lexicon import Lexicon
from core.linking.interface import Linker
from core.linking.memory import Memory
from workflows.models.kinds.base import Model
from workflows.training.preparation import ready_encoders
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.detection.detector import TypeModel
    from core.linking.model import RankingModel
    from core.relations.model import RelationModel


class _RankingKind(Model):
    has_detector = True
    retrieves_candidates = True

    @abstractmethod
    def ranking_model(self, lexicon: Lexicon) -> "RankingModel": ...

    def linker(self, lexicon: Lexicon) -> Linker:
        from core.linking.ranking_linker import RankingLinker

        return RankingLinker(lexicon, self.ranking_model(lexicon))

    def taught_linker(self, lexicon: Lexicon, lessons: Sequence[AnnotatedText]) -> Linker:
        from core.linking.ranking_linker import RankingLinker

        model = self.ranking_model(lexicon)
        return RankingLinker(lexicon, replace(model, memory=with_lessons(model.memory, lessons)))


class DefaultLinkerModel(_RankingKind):
    kind = "linker"
    learns_relations = True

    def load_all(self) -> None:
        self.linker(Lexicon([]))
        self.detector()
        _ = self.relation_model

    def ranking_model(self, lexicon: Lexicon) -> "RankingModel":
        return self._ranking_model

    def detector(self) -> "dict[str, TypeModel]":
        from core.detection.storage import load_detector

        return load_detector(self.folder)

    @cached_property
    def relation_model(self) -> "RelationModel | None":
        from core.relations.storage import load_relation_model

        return load_relation_model(self.folder)

    @cached_property
    def memory(self) -> Memory:
        return Memory.load(self.folder / "memory.json")

    @cached_property
    def _ranking_model(self) -> "RankingModel":
        from core.linking.model import RankingModel

        return RankingModel.load(self.folder)


class UntrainedModel(_RankingKind):
    """The default linker and detector with only what the vocabularies teach. It has no folder."""

    kind = "untrained"

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace

    def load_all(self) -> None:
        """Read nothing, since the encoders are derived data."""

    def ranking_model(self, lexicon: Lexicon) -> "RankingModel":
        from core.linking.model import RankingModel

        return RankingModel(encoders=ready_encoders(self._workspace, lexicon))

    @property
    def memory(self) -> Memory:
        return Memory()
