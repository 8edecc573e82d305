"""Trees that were trained across public corpora. `python -m tools.starter` rebuilds them."""

from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path

from core.linking.ranker import Ranker

SHIPPED = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Starter:
    """Their features name no word, concept or type, so they suit any vocabulary."""

    ranker: Ranker = field(default_factory=Ranker)
    splitter: Ranker = field(default_factory=Ranker)
    span_judge: Ranker = field(default_factory=Ranker)

    def save(self, folder: Path) -> None:
        for part in fields(self):
            getattr(self, part.name).save(folder / f"{part.name}.txt")

    @classmethod
    def load(cls, folder: Path) -> "Starter":
        return cls(*(Ranker.load(folder / f"{part.name}.txt") for part in fields(cls)))


@cache
def shipped_starter() -> Starter:
    return Starter.load(SHIPPED)
