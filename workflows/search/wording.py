"""Says in words what a change does: for its preview, and for History."""

from collections import Counter
from collections.abc import Sequence
from typing import assert_never

from core.corpus.attributes import describe
from core.search.changes import (
    Change,
    Mark,
    MergeConcepts,
    Relink,
    Remove,
    RenameType,
    Retype,
    SetValues,
)
from core.search.steps import Step
from core.text.plurals import counted
from core.vocabulary.concepts import Concept
from core.vocabulary.identifiers import Link
from workflows.project.guidelines import shortened
from workflows.vocabularies.concepts import describe_link

_TEXTS_NAMED = 3


def offer_and_outcome(
    change: Change, steps: Sequence[Step], concepts: dict[str, Concept]
) -> tuple[str, str]:
    verb, past, rest = _sentence(change, steps, concepts)
    return f"{verb} {rest}", f"{past} {rest}"


def summary(change: Change, steps: Sequence[Step]) -> str:
    """Word it with bare ids, which History names."""
    _, verb, rest = _sentence(change, steps, None)
    if isinstance(change, RenameType | MergeConcepts):
        return f"{verb} {rest}"
    texts = Counter(step.words.text for step in steps).most_common(_TEXTS_NAMED + 1)
    named = ", ".join(f"“{shortened(text, 40)}”" for text, _ in texts[:_TEXTS_NAMED])
    return f"{verb} {rest} ({named}{', …' * (len(texts) > _TEXTS_NAMED)})"


def _sentence(
    change: Change, steps: Sequence[Step], concepts: dict[str, Concept] | None
) -> tuple[str, str, str]:
    def named(link: Link) -> str:
        if not link:
            return "no concept"
        return " + ".join(link) if concepts is None else describe_link(link, concepts)

    places = counted(len({step.document for step in steps}), "document")
    many = f"{counted(len(steps), 'mention')} in {places}"
    match change:
        case Mark(type=name, link=link):
            linked = "" if link is None else f", linked to {named(link)}"
            return "Mark", "Marked", f"{many} as {name}{linked}"
        case Relink(link=link):
            return "Relink", "Relinked", f"{many} to {named(link)}"
        case Retype(type=name):
            return "Retype", "Retyped", f"{many} as {name}"
        case SetValues(values=values):
            return "Mark", "Marked", f"{many} as {', '.join(describe(*v) for v in values.items())}"
        case Remove():
            return "Mark", "Marked", f"{many} as not an entity"
        case RenameType(old=old, new=new, merges=False):
            return "Rename", "Renamed", f"the type {old} to {new}"
        case RenameType(old=old, new=new):
            twins = f", without {counted(len(steps), 'duplicate')}" * bool(steps)
            return "Merge", "Merged", f"the type {old} into {new}{twins}"
        case MergeConcepts(old=old, new=new):
            return "Merge", "Merged", f"{named((old,))} into {named((new,))}: {many}"
        case _:
            assert_never(change)
