"""Builds the wheel with all the code under `curalink/`, so that it claims one top-level name.

Users' scripts have their own modules called `core`, `db` and `pages`. The checkout keeps those
names, which the type checker needs. This hook copies the folders and prefixes their imports.
"""

import ast
import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "curalink"
FOLDERS = ("api", "cli", "core", "db", "pages", "trainers", "workflows")
FILES = ("app.py", ".streamlit/config.toml")


def prefix_imports(source: str) -> str:
    """Turn `from core.x import y` into `from curalink.core.x import y`."""
    lines = source.split("\n")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            if any(_is_ours(alias.name) for alias in node.names):
                raise ValueError(f"Write `{ast.unparse(node)}` as `from … import …`.")
        elif isinstance(node, ast.ImportFrom) and not node.level and _is_ours(node.module or ""):
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = line.replace("from ", f"from {PACKAGE}.", 1)
    return "\n".join(lines)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in FOLDERS


# Its number of type parameters differs between hatchling's releases.
class PackageHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._staging = Path(mkdtemp())
        if version == "editable":
            return
        root, package = Path(self.root), self._staging / PACKAGE
        compiled = shutil.ignore_patterns("__pycache__")
        shutil.copytree(root / PACKAGE, package, ignore=compiled)
        for folder in (*FOLDERS, "sample"):
            shutil.copytree(root / folder, package / folder, ignore=compiled)
        for file in FILES:
            (package / file).parent.mkdir(exist_ok=True)
            shutil.copy(root / file, package / file)
        for path in package.rglob("*.py"):
            path.write_text(prefix_imports(path.read_text("utf-8")), "utf-8")
        build_data["force_include"][str(package)] = PACKAGE

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._staging)
