"""What training the default linker learns, and its files."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.linking.adapter import MentionAdapter
from core.linking.index.retrieval import Encoders
from core.linking.memory import Memory
from core.linking.ranker import Ranker
from core.model_folders.shared_files import link_or_copy


@dataclass(frozen=True, eq=False)
class FoldModel:
    """The parts that are fitted to labels, and so must not have seen the document they predict."""

    adapters: Mapping[str, MentionAdapter] = field(default_factory=dict)
    """By vocabulary."""
    ranker: Ranker = field(default_factory=Ranker)
    splitter: Ranker = field(default_factory=Ranker)

    def save(self, folder: Path, vocabularies: Sequence[str]) -> None:
        folder.mkdir()
        self.ranker.save(folder / "ranker.txt")
        self.splitter.save(folder / "splitter.txt")
        for name, adapter in self.adapters.items():
            adapter.save(folder / f"adapter-{vocabularies.index(name)}.safetensors")

    @classmethod
    def load(cls, folder: Path, vocabularies: Sequence[str]) -> "FoldModel":
        paths = {name: folder / f"adapter-{n}.safetensors" for n, name in enumerate(vocabularies)}
        adapters = {name: MentionAdapter.load(p) for name, p in paths.items() if p.exists()}
        return cls(
            adapters, Ranker.load(folder / "ranker.txt"), Ranker.load(folder / "splitter.txt")
        )


@dataclass(frozen=True, eq=False)
class RankingModel:
    """A trained default linker. Made without arguments, it has learned no label."""

    memory: Memory = field(default_factory=Memory)
    encoders: Mapping[str, Encoders] = field(default_factory=dict)
    """By vocabulary."""
    fold_models: Sequence[FoldModel] = (FoldModel(),)
    """One trained without each fold of the documents, and last the one trained on them all."""
    folds: Mapping[str, int] = field(default_factory=dict)
    """For each training document's fingerprint, the fold model that never saw it."""

    def save(self, folder: Path) -> None:
        self.memory.save(folder / "memory.json")
        names = list(self.encoders)
        for number, encoders in enumerate(self.encoders.values()):
            shutil.copytree(
                encoders.folder, folder / f"encoders-{number}", copy_function=link_or_copy
            )
        for number, fold_model in enumerate(self.fold_models):
            fold_model.save(folder / f"fit-{number}", names)
        stored = {"vocabularies": names, "fits": len(self.fold_models), "folds": self.folds}
        (folder / "linker.json").write_text(json.dumps(stored))

    @classmethod
    def load(cls, folder: Path) -> "RankingModel":
        stored = json.loads((folder / "linker.json").read_bytes())
        names = stored["vocabularies"]
        return cls(
            Memory.load(folder / "memory.json"),
            {name: Encoders.load(folder / f"encoders-{n}") for n, name in enumerate(names)},
            [FoldModel.load(folder / f"fit-{n}", names) for n in range(stored["fits"])],
            stored["folds"],
        )
