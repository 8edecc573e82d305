"""The headings of a full text."""

import re
from dataclasses import dataclass
from itertools import groupby

from core.documents import Document, infon_text
from core.offsets import DocumentText

_HEADING_TYPE = re.compile(r"title|^front$|^heading$|^$", re.IGNORECASE)
_LONGEST_HEADING = 120
_MOST_WORDS = 14
_MOST_HEADINGS_IN_A_ROW = 4


@dataclass(frozen=True, slots=True)
class Section:
    passage: int
    title: str
    is_heading: bool
    """False where the passage is the section's first paragraph."""


def sections(document: Document, text: DocumentText) -> list[Section]:
    """PubTator calls every passage of a full text a title, so a heading must look like one too."""
    found = []
    part = ""
    words: dict[int, str] = {}
    for block in text.blocks:
        words[block.passage] = f"{words.get(block.passage, '')} {block.text}".strip()
    for position, own in words.items():
        infons = document.passages[position].infons
        kind, before, part = infon_text(infons, "type"), part, infon_text(infons, "section_type")
        is_short = len(own) <= _LONGEST_HEADING and len(own.split()) <= _MOST_WORDS
        looks_like_one = is_short and not own.endswith((".", ";", ","))
        if own and _HEADING_TYPE.search(kind) and (looks_like_one or (kind and not position)):
            found.append(Section(position, own[:_LONGEST_HEADING], is_heading=True))
        elif own and part != before and part:
            found.append(Section(position, part.replace("_", " ").capitalize(), is_heading=False))
    return _without_lists(found)


def _without_lists(found: list[Section]) -> list[Section]:
    """Many short lines in a row are a list, such as of abbreviations, under their first."""
    runs = groupby(enumerate(found), lambda pair: pair[1].passage - pair[0])
    kept: list[Section] = []
    for _, numbered in runs:
        run = [each for _, each in numbered]
        is_list = sum(each.is_heading for each in run) > _MOST_HEADINGS_IN_A_ROW
        kept += run[:1] if is_list else run
    return kept
