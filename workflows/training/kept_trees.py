"""Finds the version whose trees a retrain can keep, since few labels have changed."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from core.detection.detector import TypeModel
from core.errors import CuralinkError
from core.linking.index.index_files import checksum
from core.linking.index.retrieval import Encoders
from core.linking.memory import Memory
from core.linking.model import RankingModel
from core.model_folders.fit_records import LINKS, SPANS, FitRecord
from core.model_folders.model_cards import ModelCard
from core.starter.models import SHIPPED
from trainers import updates
from trainers.detector import DetectorSettings
from trainers.linker import LinkerSettings
from workflows.models.kinds.base import Model
from workflows.models.kinds.linker import DefaultLinkerModel
from workflows.models.models import list_models, open_model
from workflows.training.pack_base import PackBase
from workflows.training.training_data import TrainingData
from workflows.workspace.workspace import Workspace

T = TypeVar("T")

_FEWEST_LABELS = 2000
"""With fewer, fitting is quick, and each label counts."""


class KeptTrees:
    """Writes into a new model's folder which labels its trees were fitted to.

    Kept trees keep their record, so that many small retrains add up to a new fit.
    """

    def __init__(
        self,
        workspace: Workspace,
        data: TrainingData,
        encoders: Mapping[str, Encoders],
        folder: Path,
        *,
        refit: bool,
        base: PackBase | None,
    ) -> None:
        self._workspace, self._data, self._folder = workspace, data, folder
        self._versions = [] if refit else list_models(workspace)
        circumstances = (
            sorted(corpus.name for corpus in data.corpora),
            [(used.fingerprint, used.types) for used in data.vocabularies],
            [(name, e.words.fingerprint, e.names.fingerprint) for name, e in encoders.items()],
            (LinkerSettings(), DetectorSettings()),
            # A release with other features has another starter.
            [checksum(path) for path in sorted(SHIPPED.glob("*.txt"))],
            *([base.digest] if base else []),
        )
        self._circumstances = hashlib.sha256(ascii(circumstances).encode()).hexdigest()[:16]

    def linker(self, memory: Memory) -> RankingModel | None:
        def load(model: Model) -> RankingModel:
            assert isinstance(model, DefaultLinkerModel)
            return model.ranking_model(self._data.lexicon)

        return self._keep(LINKS, updates.link_record(memory), load)

    def detector(self) -> dict[str, TypeModel] | None:
        def load(model: Model) -> dict[str, TypeModel] | None:
            by_type = model.detector()
            # A type that lost to the untrained detector has no counts, and gets another try.
            return by_type if all(m.mention_counts.counts for m in by_type.values()) else None

        now = updates.span_record(self._data.train)
        return self._keep(SPANS, now, load)

    def record_detector(self) -> None:
        """Record that the detector is a fit to the spans as they are now."""
        updates.span_record(self._data.train).save(self._folder / SPANS, self._circumstances)

    def _keep(self, file: str, now: FitRecord, load: Callable[[Model], T | None]) -> T | None:
        """Consider the newest version that was trained in the same circumstances."""
        kept, record = None, now
        for version in (
            self._versions if sum(map(len, now.labels.values())) >= _FEWEST_LABELS else ()
        ):
            path = self._workspace.models / version.folder / file
            if fitted := FitRecord.load(path, self._circumstances):
                if fitted.is_near(now, updates.most_changed) and not _scored_lower(version.card):
                    # Training again is how a damaged model gets replaced.
                    with suppress(CuralinkError), open_model(self._workspace, version) as opened:
                        kept = load(opened)
                    record = fitted if kept else now
                break
        record.save(self._folder / file, self._circumstances)
        return kept


def _scored_lower(card: ModelCard) -> bool:
    links_worse = any(score.clearly_lower for score in card.held_out.values())
    return links_worse or any(score.clearly_lower for score in card.detection.values())
