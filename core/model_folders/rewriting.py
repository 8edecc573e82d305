"""Changes the labels, names and ids in a copy of a model's folder, whatever its kind."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from core.linking.memory import LabelledExample, Memory
from core.text.words import repeat_key
from core.vocabulary.identifiers import Link


def replace_ids(folder: Path, new_id: Callable[[str], str]) -> None:
    """Change the ids in a default linker's labels, or among a classifier's concepts."""

    def in_memory(rows: list[list[Any]]) -> list[list[Any]]:
        return [[*row[:3], sorted(set(map(new_id, row[3]))), *row[4:]] for row in rows]

    rewrite(folder / "memory.json", in_memory)
    rewrite(folder / "concepts.json", lambda concepts: list(map(new_id, concepts)))


def teach(folder: Path, decided: Iterable[tuple[str, str, Link]]) -> None:
    """Make each type and `repeat_key` mean that link alone, if the model keeps its labels."""
    links = {(entity_type, key): tuple(sorted(link)) for entity_type, key, link in decided}
    if not (links and (file := folder / "memory.json").exists()):
        return
    kept, texts = [], dict[tuple[str, str], str]()
    for example in Memory.load(file).examples:
        string = example.type, repeat_key(example.text)
        texts.setdefault(string, example.text)
        if links.get(string, example.link) == example.link:
            kept.append(example)
    for (entity_type, key), link in links.items():
        text = texts.get((entity_type, key), key)
        kept.append(LabelledExample("decided", entity_type, text, link, True, short_form=False))
    file.unlink()
    Memory(kept).save(file)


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
