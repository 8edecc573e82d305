"""A relation model's files, inside its linker's model folder."""

from dataclasses import fields
from pathlib import Path

import lightgbm
from pydantic import BaseModel, ConfigDict, Field
from safetensors.numpy import load_file, save_file

from core.corpus.schema import RelationType, Schema
from core.relations.cues import KeyedTable
from core.relations.features import CueWeights
from core.relations.model import FamilyModel, Reading, RelationModel
from core.relations.pairs import Scope
from core.relations.statements import Level, Style

RELATION_FILES = "relations*"
_FILE = "relations.json"
_CUE_TABLES = [field.name for field in fields(CueWeights)]
_READINGS = "readings"


class _Family(BaseModel):
    level: Level
    reach: int
    readings: list[Reading] = Field(min_length=1)
    trees: int = Field(gt=0)
    folds: dict[str, int]
    threshold: float


class _Contents(BaseModel):
    model_config = ConfigDict(defer_build=True)

    families: list[_Family]
    types: list[RelationType]
    styles: list[tuple[str, Level, Style]]


def save_relation_model(model: RelationModel, folder: Path) -> None:
    for number, family in enumerate(model.families):
        tables = {name: getattr(family.cue_weights, name) for name in _CUE_TABLES}
        tables[_READINGS] = family.reading_weights
        arrays = {f"{name}.keys": table.keys for name, table in tables.items()}
        arrays |= {f"{name}.values": table.values for name, table in tables.items()}
        save_file(arrays, folder / f"relations-{number}.safetensors")
        for fold, trees in enumerate(family.trees):
            (folder / f"relations-{number}-{fold}.txt").write_text(trees.model_to_string())
    families = [
        _Family(
            level=family.scope.level,
            reach=family.scope.reach,
            readings=list(family.readings),
            trees=len(family.trees),
            folds=dict(family.folds),
            threshold=family.threshold,
        )
        for family in model.families
    ]
    styles = [(*key, style) for key, style in model.schema.styles.items()]
    types = list(model.schema.relations.values())
    contents = _Contents(families=families, types=types, styles=styles)
    (folder / _FILE).write_bytes(contents.model_dump_json().encode())


def load_relation_model(folder: Path) -> RelationModel | None:
    """Return None for a version that learned no relations."""
    if not (folder / _FILE).exists():
        return None
    contents = _Contents.model_validate_json((folder / _FILE).read_bytes())
    schema = Schema(
        relations={relation.name: relation for relation in contents.types},
        styles={(name, level): style for name, level, style in contents.styles},
    )
    families = [_load_family(folder, n, family) for n, family in enumerate(contents.families)]
    return RelationModel(families, schema)


def _load_family(folder: Path, number: int, stored: _Family) -> FamilyModel:
    arrays = load_file(folder / f"relations-{number}.safetensors")
    *cue_tables, reading_weights = (
        KeyedTable(arrays[f"{name}.keys"], arrays[f"{name}.values"])
        for name in (*_CUE_TABLES, _READINGS)
    )
    texts = (folder / f"relations-{number}-{fold}.txt" for fold in range(stored.trees))
    types = {both for reading in stored.readings for both in reading.pairs}
    return FamilyModel(
        Scope(stored.level, types, stored.reach),
        stored.readings,
        CueWeights(*cue_tables),
        reading_weights,
        [lightgbm.Booster(model_str=path.read_text()) for path in texts],
        stored.folds,
        stored.threshold,
    )
