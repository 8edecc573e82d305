"""Which decisions a file's author had before them. No format has a safe place to say so."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from core.curation.decisions import SIDE_EFFECTS, Verdict
from core.curation.stored_mention import StoredDecision


@dataclass(frozen=True, slots=True)
class Export:
    last_action: int
    """0 also stands for a file that was imported."""
    format: str


@dataclass(frozen=True, slots=True)
class ExportLog:
    exports: Sequence[Export]
    begins_after: int = 0
    """The last action of an older release, which kept no log."""

    def events(self, trail: Iterable[StoredDecision]) -> list[StoredDecision]:
        """Pick the decisions that stand, or that stood while an export was written."""
        return [
            stored
            for stored in trail
            if stored.decision.verdict not in (*SIDE_EFFECTS, Verdict.WITHHOLD, Verdict.ATTRIBUTE)
            if not stored.undone or self._may_have_exported(stored.action, stored.counts_since)
        ]

    def surely_seen(self, marked: Iterable[int]) -> int:
        """Return the last action that a document had seen, if it has these actions' marks."""
        times = [export.last_action for export in self.exports]
        # A status from after the last export was typed by hand.
        latest = max((a for a in marked if a <= max([self.begins_after, *times])), default=0)
        return latest if latest <= self.begins_after else min(t for t in times if t >= latest)

    def _may_have_exported(self, start: int, end: int) -> bool:
        return start <= self.begins_after or any(start <= e.last_action < end for e in self.exports)


@dataclass(slots=True)
class FileAge:
    """Counts by action the mentions that have its result, and those that have an older value."""

    shown: Counter[int] = field(default_factory=Counter)
    missed: Counter[int] = field(default_factory=Counter)

    def add(self, other: "FileAge") -> None:
        self.shown.update(other.shown)
        self.missed.update(other.missed)

    def probably_seen(self, exports: Collection[Export], file_format: str) -> int:
        """Return the last action of the export that fits best, and in doubt of the oldest."""

        def misfit(export: Export) -> tuple[int, bool, int]:
            time = export.last_action
            against = sum(count for action, count in self.shown.items() if action > time)
            against += sum(count for action, count in self.missed.items() if action <= time)
            return against, export.format != file_format, time

        return min([Export(0, ""), *exports], key=misfit).last_action
