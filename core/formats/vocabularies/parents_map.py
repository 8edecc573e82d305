"""The BioCreative VII scorer's hierarchy: `{id: [parents]}`."""

from collections.abc import Iterator

from core.concepts import Concept
from core.formats.bioc_json import json_values
from core.formats.source import Source
from core.identifiers import canonical_id, distinct


def read(source: Source) -> Iterator[Concept]:
    for _, value in json_values(source, "".join(source.chunks())):
        if not isinstance(value, dict) or not value or "documents" in value or "passages" in value:
            raise source.error(1, "this JSON is no map from ids to parents; is it a corpus?")
        for written, parents in value.items():
            if not isinstance(parents, list) or not all(isinstance(p, str) for p in parents):
                raise source.error(1, f"the parents of {written[:40]!r} must be a list of ids.")
            parent_ids = distinct(map(canonical_id, parents))
            yield Concept(canonical_id(written), written, "", parents=parent_ids)
