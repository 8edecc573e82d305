"""Starts Curalink's own commands as child processes."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from workflows.workspace.workspace import APP_FOLDER, Workspace


def start_process(
    workspace: Workspace, arguments: list[str], output: Path
) -> subprocess.Popen[bytes]:
    """Run a command in a process group of its own, which outlives the server."""
    command = [sys.executable, "-P", "-m", "curalink", "--workspace", str(workspace.root)]
    with output.open("ab") as stream:
        return start_detached(
            [*command, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            env=child_environment(workspace),
        )


def child_environment(workspace: Workspace) -> dict[str, str]:
    """Return an environment in which `python -P -m` finds Curalink and the workspace."""
    environment = workspace.environment()
    if (APP_FOLDER / "curalink").is_dir():
        # A checkout, which may not be installed.
        paths = filter(None, (str(APP_FOLDER), environment.get("PYTHONPATH")))
        environment["PYTHONPATH"] = os.pathsep.join(paths)
    return environment


def start_detached(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process that neither Ctrl+C nor the closing of this terminal reaches."""
    if sys.platform == "win32":
        # It gets a hidden console. With none at all, each of its children would open a window.
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        return subprocess.Popen(command, creationflags=flags, **options)
    return subprocess.Popen(command, start_new_session=True, **options)
