"""The settings that a version was trained with, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from core.model_folders.model_cards import ModelCard
from pages.widgets.common.text_table import TextCell
from workflows.models.kinds.linker import DefaultLinkerModel

_MAIN = ("file", "minutes", "epochs", "learning_rate", "batch_size", "seed")


def model_cell(card: ModelCard) -> TextCell:
    """Describe the model with its main settings, and all of them on a click."""
    settings = card.settings | (card.settings.get("transformer") or {})
    if settings.get("until_stopped"):
        settings |= {"minutes": "until stopped", "epochs": None}
    main = list(_lines({name: settings.get(name) for name in _MAIN}))
    if card.metrics.get("kept_trees"):
        main.insert(0, "quick retrain, with earlier trees")
    if card.kind == DefaultLinkerModel.kind:
        main.insert(0, "candidates by " + ("meaning" if "encoder" in settings else "spelling"))
    every = list(_lines(card.settings))
    folded = ("All settings", every) if every else None
    return TextCell(card.description, " · ".join(main), folded=folded)


def _lines(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        name = prefix + key.replace("_", " ")
        if isinstance(value, Mapping):
            yield from _lines(value, f"{name}, ")
        elif value is not None:
            yield f"{name}: {_in_words(value)}"


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_in_words, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
