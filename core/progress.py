"""How long work tells a command, a job or nobody what it is doing."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done, from 0 to 1, and the current step."""


def silent(share: float, step: str) -> None:
    """Ignore progress."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Give a step its own 0 to 1, inside a stretch of the whole."""
    return lambda share, step: progress(start + (end - start) * share, step)
