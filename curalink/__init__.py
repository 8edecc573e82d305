"""Link biomedical mentions to concepts with a model that was trained in Curalink.

    linker = curalink.load("diseases.curalink")
    linker.annotate("She had renal and hepatic failure.")

The learning libraries are imported when a model is opened, so importing this is quick.
"""

from core.annotation.records import (
    Candidate,
    Candidates,
    Mention,
    Mentions,
    Part,
    Suggestion,
    Suggestions,
)
from core.errors import CuralinkError
from curalink.linker import Linker
from curalink.opening import load, open

__all__ = [
    "Candidate",
    "Candidates",
    "CuralinkError",
    "Linker",
    "Mention",
    "Mentions",
    "Part",
    "Suggestion",
    "Suggestions",
    "load",
    "open",
]
