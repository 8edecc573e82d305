"""Lets a version take no space for the files that it has unchanged from its parent."""

import filecmp
import os
import shutil
from contextlib import suppress
from pathlib import Path


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """Hard-link a file, or else copy it. Nothing may write to either afterwards."""
    with suppress(OSError):
        os.link(source, target)
        return
    shutil.copyfile(source, target)


def share_unchanged(folder: Path, parent: Path) -> None:
    """Make hard links of them. Nothing may write to the folder's files afterwards."""
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        original, link = parent / path.relative_to(folder), path.with_name(f"{path.name}.link")
        # The parent may lack the file, and the file system may lack hard links.
        with suppress(OSError):
            if filecmp.cmp(original, path, shallow=False):
                os.link(original, link)
                link.replace(path)
        link.unlink(missing_ok=True)
