"""Trees that were trained across public corpora. `python -m tools.starter` rebuilds them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path

from core.linking.index.retrieval import Encoders
from core.linking.ranker import Ranker

SHIPPED = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Starter:
    """Their features name no word, concept or type, so they suit any vocabulary."""

    ranker: Ranker = field(default_factory=Ranker)
    splitter: Ranker = field(default_factory=Ranker)
    span_judge: Ranker = field(default_factory=Ranker)

    def suited_to(self, encoders: Iterable[Encoders]) -> "Starter":
        """Leave the ranker out for a transformer, whose cosines it never saw."""
        is_known = all(pair.names is pair.words for pair in encoders)
        return self if is_known else replace(self, ranker=Ranker())

    def save(self, folder: Path) -> None:
        for part in fields(self):
            getattr(self, part.name).save(folder / f"{part.name}.txt")

    @classmethod
    def load(cls, folder: Path) -> "Starter":
        return cls(*(Ranker.load(folder / f"{part.name}.txt") for part in fields(cls)))


@cache
def shipped_starter() -> Starter:
    return Starter.load(SHIPPED)
