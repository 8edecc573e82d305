"""Changes the names and ids in a copy of a model's folder, whatever its kind."""

import json
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any


def replace_ids(folder: Path, new_id: Callable[[str], str]) -> None:
    """Change the ids in a default linker's labels, or among a classifier's concepts."""

    def in_memory(rows: list[list[Any]]) -> list[list[Any]]:
        return [[*row[:3], sorted(set(map(new_id, row[3]))), *row[4:]] for row in rows]

    rewrite(folder / "memory.json", in_memory)
    rewrite(folder / "concepts.json", lambda concepts: list(map(new_id, concepts)))


def rename_indexes(folder: Path, new_name: Callable[[str], str]) -> None:
    """Give a default linker's encoders to vocabularies of other names."""
    rewrite(
        folder / "linker.json",
        lambda stored: stored | {"vocabularies": list(map(new_name, stored["vocabularies"]))},
    )


def without_paths(value: Any) -> Any:
    """Cut each absolute path in some JSON down to its last name, since it may name its user."""
    if isinstance(value, dict):
        return {key: without_paths(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(without_paths, value))
    if isinstance(value, str) and len(value) > 2:
        for path in (PurePosixPath(value), PureWindowsPath(value)):
            if path.is_absolute():
                return path.name
    return value


def rewrite(file: Path, change: Callable[[Any], Any]) -> None:
    """Change a JSON file, if it is there. It is replaced, since it may be a hard link."""
    if file.exists():
        before = json.loads(file.read_bytes())
        if (after := change(before)) != before:
            file.unlink()
            file.write_text(json.dumps(after))
