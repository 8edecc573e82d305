"""A detector's files, inside its linker's model folder."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from lightgbm.basic import LightGBMError
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save, save_file

from core.detection.detector import TypeModel
from core.detection.habits import Habits
from core.detection.mention_counts import MentionCounts
from core.detection.tagger import Tagger
from core.linking.ranker import Ranker
from core.vocabulary.semantic_types import split_type

_FILE = "detector.json"


def save_detector(models: Mapping[str, TypeModel], learned_from: str, folder: Path) -> None:
    for number, model in enumerate(models.values()):
        save_file(_arrays(model), folder / f"detector-{number}.safetensors")
        model.judge.save(folder / f"detector-{number}.txt")
    (folder / _FILE).write_text(json.dumps({"types": list(models), "learned_from": learned_from}))


def detector_fingerprint(models: Mapping[str, TypeModel]) -> str:
    digest = hashlib.sha256()
    for name, model in models.items():
        trees = model.judge.trees.model_to_string() if model.judge.trees else ""
        digest.update(ascii((name, trees)).encode() + save(_arrays(model)))
    return digest.hexdigest()


def _arrays(model: TypeModel) -> dict[str, NDArray[np.generic]]:
    arrays: dict[str, NDArray[np.generic]] = {"sightings": model.mention_counts.as_table()}
    arrays |= {"habit_buckets": model.habits.buckets, "habit_weights": model.habits.weights}
    arrays |= {"tagger_weight": np.array([model.tagger_weight])}
    arrays |= {"nested": np.array([model.nested])}
    if tagger := model.tagger:
        arrays |= {"buckets": tagger.buckets, "weights": tagger.weights}
        arrays["transitions"] = tagger.transitions
    return arrays


def load_detector(folder: Path) -> dict[str, TypeModel]:
    models = {}
    for number, entity_type in enumerate(json.loads((folder / _FILE).read_bytes())["types"]):
        if split_type(entity_type)[1]:
            continue  # Format 0003 took each semantic type for an entity type.
        arrays = load_file(folder / f"detector-{number}.safetensors")
        mention_counts = MentionCounts.from_table(arrays.pop("sightings"))
        judge = Ranker.load(folder / f"detector-{number}.txt")
        model = TypeModel(mention_counts, None, judge)
        # Format 0003's detectors have no habits.
        if "habit_buckets" in arrays:
            habits = Habits(arrays.pop("habit_buckets"), arrays.pop("habit_weights"))
            weight, nested = (arrays.pop(name).item() for name in ("tagger_weight", "nested"))
            model = TypeModel(mention_counts, None, judge, habits, weight, nested)
        models[entity_type] = replace(model, tagger=Tagger(**arrays) if arrays else None)
    return models


def find_detector(folders: Iterable[Path], learned_from: str) -> dict[str, TypeModel] | None:
    """Load the first intact detector that was learned from the same data, if there is one."""
    for folder in folders:
        with suppress(OSError, ValueError, KeyError, TypeError, LightGBMError, SafetensorError):
            if json.loads((folder / _FILE).read_bytes())["learned_from"] == learned_from:
                return load_detector(folder)
    return None
