"""Makes a repeated write act once. Its answer is stored by the transaction that does the write."""

from dataclasses import dataclass
from typing import Any

from core.errors import CuralinkError
from db.api import answered_writes
from db.api.answered_writes import AnsweredWrite
from db.database import Connection


class AlreadyDoneError(Exception):
    """It ends the repeat's transaction, and carries the first answer."""

    def __init__(self, answer: dict[str, Any]) -> None:
        self.answer = answer


class ReusedKeyError(CuralinkError):
    pass


@dataclass(frozen=True, slots=True)
class WriteKey:
    curator: str
    key: str | None
    """Without one, every request acts."""
    fingerprint: str
    """Of the request."""

    def check(self, connection: Connection) -> None:
        """Raise if the key has been used."""
        first = answered_writes.find(connection, self.curator, self.key) if self.key else None
        if first is None:
            return
        if first.fingerprint != self.fingerprint:
            raise ReusedKeyError(
                "This Idempotency-Key was used for another request; give each write its own."
            )
        raise AlreadyDoneError(first.answer)

    def record(self, connection: Connection, **answer: int) -> None:
        """Store the answer, or raise if a request with this key has committed meanwhile."""
        if self.key:
            self.check(connection)
            write = AnsweredWrite(self.fingerprint, answer)
            answered_writes.add(connection, self.curator, self.key, write)


NO_KEY = WriteKey("", None, "")
