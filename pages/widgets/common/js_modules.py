"""Joins JavaScript modules into the one script that a component takes."""

import re
from functools import cache
from pathlib import Path


@cache
def joined_modules(folder: Path, *names: str) -> str:
    """Each module is named after those that it imports, and has each import on one line."""
    script = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return re.sub(r"^import .*$|^export (?!default)", "", script, flags=re.MULTILINE)
