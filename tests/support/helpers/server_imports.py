"""What a server imports on its way to the first screens. `forked_server` loads this once."""

import gc
import pkgutil
from importlib import import_module

from pages import widgets

_IMPORTED_ON_USE = (
    "streamlit.web.cli",
    "uvicorn",
    "workflows.curation.warm_up",
    "workflows.synonymy.prepared_judge",
    "workflows.training.linking_encoders",
    "trainers.linker",
    "trainers.prepared_judge",
)

for module in pkgutil.walk_packages(widgets.__path__, f"{widgets.__name__}."):
    import_module(module.name)
for name in _IMPORTED_ON_USE:
    import_module(name)
gc.freeze()
