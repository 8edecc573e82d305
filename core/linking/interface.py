"""What every linker offers, whatever model is behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from core.corpus.mentions import AnnotatedText, Part
from core.vocabulary.identifiers import Link

ALTERNATIVES = 5


@dataclass(frozen=True, slots=True)
class Candidate:
    link: Link
    confidence: float
    reason: str
    parts: tuple[Part, ...] = ()
    decided: bool = False
    """A curator chose it over the model's answer, so its confidence is not an estimate."""


Prediction = tuple[Candidate, ...]
"""The answer, then its alternatives. Empty where the linker has nothing to go on."""


class Linker(Protocol):
    def predict(
        self,
        documents: Sequence[AnnotatedText],
        *,
        out_of_fold: bool = False,
        alternatives: bool = True,
    ) -> list[list[Prediction]]:
        """Return one prediction for each mention of each document. Labels are never read.

        With `out_of_fold`, a document that the model trained on is predicted without the help of
        its own labels. Without `alternatives` the answers are the same, but a linker may save time
        by leaving out the alternatives that have one concept or none.
        """


def predicted_link(prediction: Prediction) -> Link:
    return prediction[0].link if prediction else ()
