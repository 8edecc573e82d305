"""What training takes over from an imported pack, whose documents it doesn't have."""

import fnmatch
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from core.detection.detector import TypeModel
from core.detection.storage import load_detector
from core.linking.index.index_files import checksum
from core.linking.index.lexicon import Lexicon
from core.linking.index.retrieval import TRANSFORMER
from core.linking.memory import LabelledExample, Memory
from core.linking.model import FoldModel, RankingModel
from core.linking.ranker import Ranker
from core.model_folders.shared_files import link_or_copy
from core.relations.storage import RELATION_FILES
from core.starter.models import Starter, shipped_starter
from core.text.words import repeat_key
from core.vocabulary.identifiers import Link
from db.corpora.corpora import Corpus
from workflows.models.kinds.base import BASE_FOLDER
from workflows.models.models import model_with_a_pack, open_model
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class PackBase:
    """Each retrain starts from the pack again, so a decision that was undone leaves no trace."""

    files: Mapping[str, Path]
    """By their paths in a version's base folder."""
    examples: Sequence[LabelledExample]
    trees: FoldModel
    detector: Mapping[str, TypeModel]

    @cached_property
    def digest(self) -> list[int]:
        return [checksum(file) for _, file in sorted(self.files.items())]

    def save(self, folder: Path) -> None:
        """Keep it in a new version's folder, which then outlives the imported one."""
        for name, file in self.files.items():
            (folder / BASE_FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
            link_or_copy(file, folder / BASE_FOLDER / name)

    def save_relation_model(self, folder: Path) -> bool:
        """Make the pack's relation model a new version's own, and say whether it has one."""
        names = fnmatch.filter(self.files, RELATION_FILES)
        for name in names:
            link_or_copy(self.files[name], folder / name)
        return bool(names)

    def joined_with(self, own: Memory, scored: Collection[str]) -> Memory:
        """Add the pack's labels, but for those that `own` overrules and those of `scored` texts."""
        left_out = {*scored, *(example.document for example in own.examples)}
        links: dict[tuple[str, str], set[Link]] = defaultdict(set)
        for example in own.examples:
            links[example.type, repeat_key(example.text)].add(example.link)
        inherited = (
            example
            for example in self.examples
            if example.document not in left_out
            if example.link in links.get((example.type, repeat_key(example.text)), [example.link])
        )
        return Memory((*own.examples, *inherited))

    @property
    def starter(self) -> Starter:
        shipped = shipped_starter()
        return replace(
            shipped,
            ranker=self.trees.ranker.in_place_of(shipped.ranker),
            splitter=self.trees.splitter.in_place_of(shipped.splitter),
        )

    def completing(self, model: RankingModel) -> RankingModel:
        """Give the pack's trees to a model that had too few labels to fit any."""
        fold_models = [
            replace(
                own,
                ranker=own.ranker.otherwise(self.trees.ranker),
                splitter=own.splitter.otherwise(self.trees.splitter),
            )
            for own in model.fold_models
        ]
        return replace(model, fold_models=fold_models)


def pack_base(
    workspace: Workspace, corpora: Sequence[Corpus], lexicon: Lexicon, *, with_transformer: bool
) -> PackBase | None:
    """Read the pack behind the corpora's active model, for the types that the lexicon serves."""
    version = model_with_a_pack(workspace, corpora)
    if version is None:
        return None
    with open_model(workspace, version) as opened:
        folder = opened.folder if version.card.pack_digest else opened.folder / BASE_FOLDER
        last_fit = max(folder.glob("fit-*"), key=lambda fit: int(fit.name.removeprefix("fit-")))
        kept = [folder / "memory.json", *folder.glob("detector*"), last_fit / "splitter.txt"]
        kept += folder.glob(RELATION_FILES)
        examples = [
            replace(example, link=tuple(sorted(lexicon.resolve(example.type, example.link))))
            for example in Memory.load(folder / "memory.json").examples
            if lexicon.indexes(example.type)
        ]
        trees = FoldModel(splitter=Ranker.load(last_fit / "splitter.txt"))
        # A ranker's trees know the cosines of the encoder that they were fitted with.
        has_transformer = with_transformer or any(folder.glob(f"encoders-*/{TRANSFORMER}"))
        if (ranker := last_fit / "ranker.txt").exists() and not has_transformer:
            trees = replace(trees, ranker=Ranker.load(ranker))
            kept.append(ranker)
        detector = {name: m for name, m in load_detector(folder).items() if lexicon.indexes(name)}
    files = {file.relative_to(folder).as_posix(): file for file in kept}
    return PackBase(files, examples, trees, detector)
