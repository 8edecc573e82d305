"""Which labels a model's trees were fitted to, so that a retrain can tell how many have changed."""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

LINKS, SPANS = FILES = "fitted-links.json", "fitted-spans.json"


@dataclass(frozen=True, slots=True)
class FitRecord:
    """It holds only checksums, and no words."""

    documents: frozenset[int]
    labels: Mapping[str, frozenset[int]]
    """By group. Each must stay nearly the same, or a rare kind of label could double unnoticed."""

    @classmethod
    def of(cls, documents: Iterable[str], labels: Iterable[tuple[str, object]]) -> "FitRecord":
        """Record documents' fingerprints, and pairs of a group and a label."""
        groups = defaultdict(set)
        for group, label in labels:
            groups[group].add(_checksum(label))
        by_group = {group: frozenset(checksums) for group, checksums in groups.items()}
        return cls(frozenset(map(_checksum, documents)), by_group)

    def is_near(self, now: "FitRecord", share: Callable[[str], float]) -> bool:
        """Say whether at most its `share` of each group has been added, removed or changed."""
        # A document that has left may now be in the test split, which no trees may have seen.
        if not self.documents <= now.documents or self.labels.keys() != now.labels.keys():
            return False
        return all(
            max(len(then - now.labels[group]), len(now.labels[group] - then))
            <= share(group) * len(then)
            for group, then in self.labels.items()
        )

    def save(self, path: Path, circumstances: str) -> None:
        labels = {group: sorted(checksums) for group, checksums in self.labels.items()}
        stored = {"circumstances": circumstances, "documents": sorted(self.documents)}
        path.write_text(json.dumps(stored | {"labels": labels}, separators=(",", ":")))

    @classmethod
    def load(cls, path: Path, circumstances: str) -> "FitRecord | None":
        """Return None if the file is missing or damaged, or the circumstances were others."""
        try:
            stored = json.loads(path.read_bytes())
            labels = {group: frozenset(listed) for group, listed in dict(stored["labels"]).items()}
            is_alike = stored["circumstances"] == circumstances
            return cls(frozenset(stored["documents"]), labels) if is_alike else None
        except (OSError, ValueError, KeyError, TypeError):
            return None


def _checksum(value: object) -> int:
    return zlib.crc32(ascii(value).encode())
