"""How stored links appear in answers: with their names, and spelled as an export spells them."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from core.annotation import records
from core.corpus.mentions import Part
from core.vocabulary.concepts import Concept
from core.vocabulary.identifiers import Link
from workflows.vocabularies.concepts import spelling


class Linked(BaseModel):
    ids: list[str] | None = Field(description="Empty for “no concept”, and null for no link.")
    names: list[str] = Field(description="One for each id; empty where the id is unknown.")
    parts: list[records.Part]

    @classmethod
    def of(
        cls, link: Link | None, parts: tuple[Part, ...], concepts: Mapping[str, Concept]
    ) -> "Linked":
        ids, names = _named(link, concepts)
        named = [records.Part(p.text, list(p.fragments), *_named(p.link, concepts)) for p in parts]
        return Linked(ids=None if link is None else ids, names=names, parts=named)


def _named(link: Link | None, concepts: Mapping[str, Concept]) -> tuple[list[str], list[str]]:
    ids = [spelling(key, concepts) for key in link or ()]
    return ids, [concepts[key].name if key in concepts else "" for key in link or ()]
