"""What a corpus's curators mark, as a correction to the starter span judge.

One marked or passed-over span says a little about every other with its concept, its branch, its
words or its kind of match. So this learns from the first document on.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core.detection.name_matches import NameMatch, Variation
from core.detection.tokens import Tokens, TokenSpan
from core.detection.wording import Case, case_of
from core.text.stems import derivation, stems

BUCKETS = 1 << 22
# How far a cue of each kind may move a logit: the deviation of its weight's prior.
_GENERAL, _NEIGHBOUR = 0.5, 0.4
_FORM, _STEM, _DIFFERENCE = 1.5, 0.5, 0.7
_CONCEPT, _BRANCH = 1.0, 0.4


@dataclass(frozen=True, eq=False)
class Habits:
    buckets: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    weights: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))

    def shifts(self, cues: sparse.csr_array) -> NDArray[np.float32]:
        """Return what to add to each span's logit."""
        return np.asarray(cues @ self._table)

    @cached_property
    def _table(self) -> NDArray[np.float32]:
        table = np.zeros(BUCKETS, dtype=np.float32)
        table[self.buckets] = self.weights
        return table

    def __add__(self, other: "Habits") -> "Habits":
        buckets, places = np.unique(np.append(self.buckets, other.buckets), return_inverse=True)
        weights = np.bincount(places, np.append(self.weights, other.weights), len(buckets))
        return Habits(buckets, weights.astype(np.float32))


def cues_of(tokens: Tokens, matches: Mapping[TokenSpan, NameMatch]) -> sparse.csr_array:
    """Return a matrix of span by hashed cue. A larger value lets a cue move the logit further."""
    memos = {index: index.memo("cues") for index in {m.vocabulary for m in matches.values()}}
    rows = []
    for (first, end), match in matches.items():
        of_wordings = memos[match.vocabulary]
        if (wording := (tokens.text(first, end), match)) not in of_wordings:
            of_wordings[wording] = _wording_cues(*wording)
        before, after = map(str.lower, tokens.around(first, end))
        beside = f"before {before}", f"after {after}", f"{match.folded} after {after}"
        rows.append(of_wordings[wording] + _cues(_NEIGHBOUR, *beside))
    buckets, values = zip(*chain.from_iterable(rows), strict=True) if rows else ((), ())
    ends = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((values, buckets, ends), (len(rows), BUCKETS), dtype=np.float32)


def _wording_cues(text: str, match: NameMatch) -> list[tuple[int, float]]:
    name, kind = match.name, match.variation
    of_span, of_name = stems(match.folded) or [""], stems(name.folded)
    ending, case = derivation(match.folded.rpartition(" ")[2])[1], case_of(text)
    shapes = (name.scope, ending.name, case.name, min(len(of_span), 3))
    ancestors = list(match.vocabulary.ancestors(name.concept))
    return [
        *_cues(_GENERAL, "", f"{kind}"),
        *_cues(_GENERAL, *(f"{kind} {shape}" for shape in shapes), f"scope {name.scope}"),
        *_cues(_FORM, f"form {match.folded} {case > Case.CAPITALISED}"),
        *_cues(_CONCEPT, f"concept {name.concept} {kind > Variation.SWAP}"),
        *_cues(
            _BRANCH * min(1, 2.5 / len(ancestors) ** 0.5),
            *(f"below {concept}" for concept in ancestors),
        ),
        *_cues(_STEM, f"head {of_span[-1]}", *(f"stem {stem}" for stem in of_span)),
        *_cues(_DIFFERENCE, *(f"added {stem}" for stem in set(of_span) - set(of_name))),
        *_cues(_DIFFERENCE, *(f"lacked {stem}" for stem in set(of_name) - set(of_span))),
    ]


def _cues(value: float, *names: str) -> list[tuple[int, float]]:
    return sorted([_cue(name, value) for name in names])


@lru_cache(maxsize=1 << 16)
def _cue(name: str, value: float) -> tuple[int, float]:
    return zlib.crc32(name.encode("utf-8", "replace")) % BUCKETS, value
