"""A simple random sample in a fixed order, and what its verdicts say about the whole."""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import takewhile

_TAIL = 0.025


class SampleVerdict(StrEnum):
    RIGHT = "right"
    WRONG_LINK = "wrong_link"
    WRONG_MENTION = "wrong_mention"
    """Its words or its type."""
    CANT_TELL = "cant_tell"

    @property
    def words(self) -> str:
        other = {self.WRONG_MENTION: "wrong words or type", self.CANT_TELL: "can't tell"}
        return other.get(self, self.replace("_", " "))


@dataclass(frozen=True, slots=True)
class RightShare:
    value: float
    low: float
    high: float
    """With `low`, the 95% interval."""


@dataclass(frozen=True, slots=True)
class Accuracy:
    population: int
    """The release's linked mentions."""
    size: int
    checked: int
    """The mentions before the first that has no verdict. Only these count."""
    waiting: int
    """Verdicts after that gap."""
    verdicts: dict[SampleVerdict, int]
    estimate: RightShare | None
    """None until a mention was found right or wrong."""

    @property
    def is_complete(self) -> bool:
        return self.checked == self.size


def random_order(population: int, seed: int) -> Iterator[int]:
    """Shuffle the numbers below `population` lazily, so that a larger sample extends a smaller.

    Python's and numpy's generators may change between versions, and SHA-256 doesn't.
    """
    swapped: dict[int, int] = {}
    for position in range(population):
        chance = int.from_bytes(hashlib.sha256(f"{seed} {position}".encode()).digest())
        chosen = position + chance % (population - position)
        yield swapped.get(chosen, chosen)
        swapped[chosen] = swapped.get(position, position)


def estimate_accuracy(verdicts: Sequence[SampleVerdict | None], population: int) -> Accuracy:
    """Estimate from the sample's verdicts, in its order. None is a mention without one.

    Skipping the hard mentions, or calling them undecidable, must not flatter the release. So
    verdicts count only up to the first gap, and the interval's lower end takes each "can't tell"
    for wrong, and its upper end for right.
    """
    found = Counter(takewhile(bool, verdicts))
    checked, right = found.total(), found[SampleVerdict.RIGHT]
    unknown, estimate = found[SampleVerdict.CANT_TELL], None
    if checked > unknown:
        value = right / (checked - unknown)
        low = _fewest(right, checked, population) / population
        high = 1 - _fewest(checked - right - unknown, checked, population) / population
        estimate = RightShare(value, min(low, value), max(high, value))
    counts = {verdict: found[verdict] for verdict in SampleVerdict}
    waiting = sum(map(bool, verdicts)) - checked
    return Accuracy(population, len(verdicts), checked, waiting, counts, estimate)


@lru_cache(maxsize=1024)
def _fewest(hits: int, drawn: int, population: int) -> int:
    """Give the exact lower limit for the hits in a population, drawn without replacement."""
    from scipy.stats import hypergeom  # It takes a while to import.

    def is_plausible(in_all: int) -> bool:
        return bool(hypergeom.sf(hits - 1, population, in_all, drawn) > _TAIL)

    possible = range(hits, population - (drawn - hits) + 1)
    return possible[bisect_left(possible, True, key=is_plausible)]
