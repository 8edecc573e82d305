"""The NEN paper's classifier."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from core.linking.index.lexicon import Lexicon
from core.linking.interface import Linker
from core.model_folders.model_cards import ModelCard
from core.model_folders.rewriting import rewrite, without_paths
from workflows.models.kinds.base import Model

if TYPE_CHECKING:
    from core.nen.linker import NenLinker


class NenClassifierModel(Model):
    kind = "nen"

    def load_all(self) -> None:
        self._classifier.load_encoder(offline=True)

    def linker(self, lexicon: Lexicon) -> Linker:
        return self._classifier

    def copy_for_a_pack(self, target: Path) -> None:
        target.mkdir(parents=True)
        self._classifier.save_alone(target)
        for config in (target / "nen.json", *target.rglob("*config.json")):
            rewrite(config, without_paths)

    @classmethod
    def needed_encoders(cls, card: ModelCard) -> Iterable[str]:
        has_its_own = card.settings["fine_tune"] or card.pack_digest
        return () if has_its_own else (card.settings["encoder"],)

    @cached_property
    def _classifier(self) -> "NenLinker":
        from core.nen.linker import NenLinker

        return NenLinker(self.folder, self._vectors)
