"""What a model folder says about itself, in its model.json."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from core.errors import CuralinkError

FORMAT = 1
FILE = "model.json"
NEWER_MODEL = "A model is from a newer Curalink; upgrade Curalink to use it."


class HeldOutScore(BaseModel):
    """A new model and the one it would replace, on the same held-out mentions."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    mentions: int
    accuracy: float
    strict_f1: float
    baseline: int | None = Field(validation_alias="rival", serialization_alias="rival")
    """The version that was active; None for the untrained linker."""
    baseline_accuracy: float = Field(
        validation_alias="rival_accuracy", serialization_alias="rival_accuracy"
    )
    clearly_lower: bool


class DetectionScore(BaseModel):
    """Mention F1 from raw text, of a new model and its baseline on the same complete documents."""

    model_config = ConfigDict(frozen=True)

    documents: int
    mentions: int
    f1: float
    baseline: int | None
    """None for the untrained model, also where the active one had learned from these documents."""
    baseline_f1: float
    clearly_lower: bool
    cross_validated: bool
    """They are training documents, each found by a detector that was trained without it."""
    untrained_types: list[str] = []
    """These keep the untrained detector, which did better in cross-validation."""


class ModelCard(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    kind: str
    description: str
    settings: dict[str, Any]
    """Its seed is among them."""
    corpora: list[str] = []
    vocabularies: dict[str, str] = {}
    """The fingerprint of each vocabulary's release, by name."""
    data_fingerprint: str
    documents: int = 0
    mentions: int = 0
    decisions: int = 0
    metrics: dict[str, int | float] = {}
    held_out: dict[str, HeldOutScore] = {}
    """By corpus. Empty for an unscored model, which held nothing out."""
    detection: dict[str, DetectionScore] = {}
    """By corpus, where it has complete documents to score on."""
    pack: str = ""
    """The name of the pack that it was imported from, or that its training went on from."""
    pack_digest: str = ""
    """Only an imported version has one."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_format(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if fields.get("format", FORMAT) > FORMAT:
            raise CuralinkError(NEWER_MODEL)
        return fields
