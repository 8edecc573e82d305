"""The two ways to get a linker: from a pack, and from a workspace."""

import os
from pathlib import Path

from core.errors import CuralinkError
from core.openmp import make_openmp_safe
from curalink.linker import Linker


def load(pack: str | os.PathLike[str]) -> Linker:
    """Load a model pack. The first time, it is unpacked into your cache folder."""
    make_openmp_safe()
    from workflows.packs.opening import open_pack

    return Linker(*open_pack(Path(pack).expanduser()))


def open(workspace: str | os.PathLike[str] | None = None, corpus: str | None = None) -> Linker:
    """Open a corpus's active model. It follows later decisions, and a change of model.

    By default, the workspace is the one that the commands use, and the corpus is its only one.
    """
    make_openmp_safe()
    from workflows.corpora.corpora import get_corpus, list_corpora
    from workflows.workspace.workspace import existing_workspace

    opened = existing_workspace(None if workspace is None else Path(workspace))
    if corpus is not None:
        return Linker(opened, get_corpus(opened, corpus))
    listed = list_corpora(opened)
    if len(listed) == 1:
        return Linker(opened, listed[0])
    if not listed:
        raise CuralinkError(
            f"{opened.root} has no corpus; import one with `curalink corpus import`."
        )
    names = ", ".join(found.name for found in listed)
    raise CuralinkError(f"{opened.root} has several corpora; name one of {names}, with corpus=.")
