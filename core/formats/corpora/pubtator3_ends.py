"""The ends of PubTator3's relations: objects in its JSON, and `Gene|7431` in its XML."""

import json
import re
from contextlib import suppress

from core.corpus.documents import Infons

_KEYS = ("role1", "role2")
_TYPE_AND_ID = re.compile(r"([A-Za-z]+)\|(.+)")


def ends_as_objects(infons: Infons) -> Infons:
    return infons | {key: _as_object(infons[key]) for key in _KEYS if key in infons}


def ends_as_text(infons: Infons) -> Infons:
    """An end that says more than its type and id is left to be written as JSON text."""
    texts = {
        key: f"{end['type']}|{end['identifier']}"
        for key in _KEYS
        if isinstance(end := infons.get(key), dict) and end.keys() == {"type", "identifier"}
    }
    return infons | {key: text for key, text in texts.items() if _TYPE_AND_ID.fullmatch(text)}


def _as_object(end: object) -> object:
    if isinstance(end, str) and (match := _TYPE_AND_ID.fullmatch(end)):
        return {"identifier": match[2], "type": match[1]}
    if isinstance(end, str) and end.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(end)
    return end
