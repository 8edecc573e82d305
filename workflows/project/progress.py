"""A corpus's progress, by day and curator."""

from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from core.curation.teams import Person
from core.errors import CuralinkError
from db.corpora.corpora import Corpus
from db.curation import actions, daily_work
from db.curation.daily_work import Work
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class DayOfWork:
    day: date
    curator: str
    individual: int
    """Mentions and relations that they decided on with each before them."""
    bulk: int
    documents: int
    """Those that they marked done."""


def daily_progress(
    workspace: Workspace, person: Person, corpus: Corpus, zone: tzinfo | None
) -> list[DayOfWork]:
    """Count the work that stands, blind work too, oldest day first. No zone means the machine's."""
    policy.require(person, Permission.VIEW)
    totals: dict[tuple[date, str], list[int]] = {}
    for curator, time, individual, bulk, documents in _standing_work(workspace, corpus.id):
        day = time.replace(tzinfo=UTC).astimezone(zone).date()
        counts = totals.setdefault((day, curator), [0, 0, 0])
        counts[:] = counts[0] + individual, counts[1] + bulk, counts[2] + documents
    return [DayOfWork(*key, *counts) for key, counts in sorted(totals.items())]


def named_zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as problem:
        raise CuralinkError(
            f"There is no time zone named {name[:80]!r}; give one such as Europe/Berlin."
        ) from problem


def _last_action(workspace: Workspace, corpus: int) -> int:
    return workspace.database.query(actions.last_id, corpus)


@cached(size=8, stamp=_last_action)
def _standing_work(workspace: Workspace, corpus: int) -> list[Work]:
    return workspace.database.query(daily_work.standing_work, corpus)
