"""Comments on a mention, which make a thread."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from core.curation.viewer import Viewer

LONGEST_COMMENT = 2000


@dataclass(frozen=True, slots=True)
class Comment:
    action: int
    document: int
    mention: int
    curator: str
    client: str | None
    created_at: datetime
    text: str
    resolves: bool
    """It closes the thread, until someone writes in it again."""
    private: bool = False
    is_adjudicated: bool = False
    published_on: int | None = None
    """The mention that an adjudication put in the place of the one that its annotator added."""


@dataclass(frozen=True, slots=True)
class Thread:
    comments: tuple[Comment, ...]

    @property
    def is_open(self) -> bool:
        return not self.comments[-1].resolves

    @property
    def lines(self) -> list[str]:
        """Say each comment on a line, for an export."""
        return [
            f"{comment.curator}{' (resolved)' * comment.resolves}: {' '.join(comment.text.split())}"
            for comment in self.comments
            if comment.text
        ]


def seen_by(viewer: Viewer, comments: Iterable[Comment]) -> Iterator[Comment]:
    """What an annotator wrote blind is everyone's once the document is adjudicated."""
    for comment in comments:
        if comment.is_adjudicated and comment.document not in viewer.blind:
            yield replace(comment, mention=comment.published_on or comment.mention)
        elif viewer.sees(comment.document, comment.curator, comment.private, comment.action):
            yield comment


def threads(comments: Iterable[Comment]) -> dict[int, Thread]:
    """Group comments, given oldest first, by mention."""
    by_mention: dict[int, list[Comment]] = {}
    for comment in comments:
        by_mention.setdefault(comment.mention, []).append(comment)
    return {mention: Thread(tuple(listed)) for mention, listed in by_mention.items()}
