"""What an output format could not hold, and what an export changed."""

from collections import Counter, defaultdict

_DOCUMENTS_NAMED = 10


class Losses:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._documents: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, what: str, count: int = 1, *, document: str | None = None) -> None:
        if count:
            self._counts[what] += count
            if document and len(self._documents[what]) <= _DOCUMENTS_NAMED:
                self._documents[what][document] = None

    def warnings(self) -> list[str]:
        return [
            f"{what[0].upper()}{what[1:]} ({count:,}{self._where(what)})."
            for what, count in self._counts.items()
        ]

    def _where(self, what: str) -> str:
        names = list(self._documents[what])
        more = ", …" * (len(names) > _DOCUMENTS_NAMED)
        return f", in {', '.join(names[:_DOCUMENTS_NAMED])}{more}" if names else ""
