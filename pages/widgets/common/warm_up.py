"""Gets the server ready while the first browser is still loading. It imports nothing until then."""

import threading
from contextlib import suppress

from core.errors import CuralinkError

_importing = threading.Lock()


def start_warming_up() -> None:
    _importing.acquire()
    threading.Thread(target=_warm_up, daemon=True).start()


def wait_for_imports() -> None:
    """Plotly and Streamlit would take a pandas that another thread has only half imported."""
    with _importing:
        pass


def _warm_up() -> None:
    try:
        from pages.widgets import workbench  # noqa: F401
        from pages.widgets.common.screen import tune_interpreter
        from pages.widgets.common.visitor import open_workspace
        from pages.widgets.evaluation import dashboard  # noqa: F401
        from workflows.curation.warm_up import warm_up
    finally:
        _importing.release()
    tune_interpreter()
    # The first screen reports a workspace that can't be opened.
    with suppress(CuralinkError):
        warm_up(open_workspace())
