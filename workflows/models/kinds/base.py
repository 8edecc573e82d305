"""The base class of every kind of model."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from core.corpus.mentions import AnnotatedText
from core.linking.imported import ImportedPredictions
from core.linking.index.lexicon import Lexicon
from core.linking.interface import Linker
from core.linking.memory import Memory
from core.model_folders import checksums, fit_records, model_cards
from core.model_folders.model_cards import ModelCard
from core.model_folders.rewriting import rewrite, without_paths
from core.model_folders.shared_files import link_or_copy
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.detection.detector import TypeModel
    from core.relations.model import RelationModel

BASE_FOLDER = "base"
"""In a version that went on from a pack: what it keeps of the pack's model, for the next one."""


class Model(ABC):
    """An opened model folder. A subclass is a kind of model.

    It reads a file, and imports a learning library, only when that part is asked for.
    """

    kind: ClassVar[str]
    """The name in its model card."""
    links_mentions: ClassVar[bool] = True
    """A corpus can use it. Otherwise it is a vocabulary's synonymy model."""
    is_trained: ClassVar[bool] = True
    """Otherwise it only holds `imported` predictions, and can't be made again."""
    has_detector: ClassVar[bool] = False
    learns_relations: ClassVar[bool] = False
    retrieves_candidates: ClassVar[bool] = False
    """Its linker ranks what it retrieves. Otherwise it considers each concept that it learned."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        checksums.verify(folder)
        self.folder, self._vectors = folder, workspace.vectors

    @abstractmethod
    def load_all(self) -> None:
        """Read every file without the network, to see that none is damaged."""

    def linker(self, lexicon: Lexicon) -> Linker:
        raise NotImplementedError(f"a {self.kind} model links no mentions")

    def taught_linker(self, lexicon: Lexicon, lessons: Sequence[AnnotatedText]) -> Linker:
        """Return a linker that remembers these decisions on tables, if this kind has a memory."""
        return self.linker(lexicon)

    def detector(self) -> "dict[str, TypeModel]":
        """Load what it learned about finding the mentions of each entity type."""
        return {}

    @property
    def relation_model(self) -> "RelationModel | None":
        """Return what it learned about relations, if it had enough of them."""
        return None

    @property
    def memory(self) -> Memory | None:
        """Return the labels that it trained on, if it keeps them."""
        return None

    @property
    def imported(self) -> ImportedPredictions | None:
        """Return another system's mentions and links, if that is what it holds."""
        return None

    def copy_for_a_pack(self, target: Path) -> None:
        """Fill a new folder with all that it needs elsewhere, and nothing about its documents."""
        own = shutil.ignore_patterns(
            checksums.FILE, model_cards.FILE, BASE_FOLDER, *fit_records.FILES
        )
        shutil.copytree(self.folder, target, ignore=own, copy_function=link_or_copy)
        for config in target.rglob("*config.json"):
            rewrite(config, without_paths)

    @classmethod
    def needed_encoders(cls, card: ModelCard) -> Iterable[str]:
        """List the encoders that it runs with but that its folder doesn't hold."""
        return ()
