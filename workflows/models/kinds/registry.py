"""Every kind of model, by the name in its model card."""

from core.errors import CuralinkError
from core.model_folders.model_cards import NEWER_MODEL
from db.models.models import ModelVersion
from workflows.models.kinds.base import Model
from workflows.models.kinds.imported import ImportedModel
from workflows.models.kinds.linker import DefaultLinkerModel, UntrainedModel
from workflows.models.kinds.nen import NenClassifierModel
from workflows.models.kinds.ubert import UbertModel

_KINDS: list[type[Model]] = [
    DefaultLinkerModel,
    ImportedModel,
    NenClassifierModel,
    UbertModel,
    UntrainedModel,
]
MODEL_KINDS = {model.kind: model for model in _KINDS}


def kind_of(version: ModelVersion) -> type[Model]:
    if version.card.kind not in MODEL_KINDS:
        raise CuralinkError(NEWER_MODEL)
    return MODEL_KINDS[version.card.kind]
