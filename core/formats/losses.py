"""What an output format could not hold."""

from collections import Counter


class Losses:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add(self, what: str, count: int = 1) -> None:
        if count:
            self._counts[what] += count

    def warnings(self) -> list[str]:
        return [f"{what[0].upper()}{what[1:]} ({count:,})." for what, count in self._counts.items()]
