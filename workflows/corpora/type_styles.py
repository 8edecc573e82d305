"""The colours and badges of a corpus's types. They are stored, so that a new type moves none."""

import json

from core.annotation.type_styles import FIXED_STYLES, TypeStyle, with_styles
from db.backend import StorageError
from db.database import Connection, read_setting, write_setting
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace


@cached(size=32)
def type_styles(workspace: Workspace, corpus: int, types: tuple[str, ...]) -> dict[str, TypeStyle]:
    """Return the styles of these types alone: the others may come from blind work."""
    styles = workspace.database.query(_stored, corpus)
    if not styles.keys() >= set(types):
        try:
            styles = workspace.database.apply(_extend, corpus, types)
        except StorageError:
            # A full disk mustn't keep anyone from reading.
            styles = with_styles(styles, types)
    return {name: styles[name] for name in types}


def _stored(connection: Connection, corpus: int) -> dict[str, TypeStyle]:
    stored = json.loads(read_setting(connection, _key(corpus)) or "{}")
    return FIXED_STYLES | {name: TypeStyle(*style) for name, style in stored.items()}


def _extend(connection: Connection, corpus: int, types: tuple[str, ...]) -> dict[str, TypeStyle]:
    styles = with_styles(_stored(connection, corpus), types)
    write_setting(connection, _key(corpus), json.dumps(styles))
    return styles


def _key(corpus: int) -> str:
    return f"type_styles_{corpus}"
