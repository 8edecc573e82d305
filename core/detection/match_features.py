"""What the starter span judge sees of a match: nothing that names a word, a concept or a type."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from core.detection.name_matches import NameMatch, Variation
from core.detection.tokens import Tokens, TokenSpan
from core.detection.wording import WORDING_FEATURES, Size, Wordings
from core.linking.index.name_index import NameIndex
from core.linking.index.ngram_encoder import NgramEncoder
from core.linking.ranker import FeatureTable, Floats
from core.linking.word_match import WordMatch, match_words

_FEATURES = (
    *WORDING_FEATURES,
    *WordMatch._fields,
    "agreement",
    *("repeats", "concept_spans", "concept_best"),
    *("inner_strength", "inner_same_concept", "inner_share"),
)
EVERYDAY, EVERYDAY_DOUBT = 4.2, 1.5
"""A word that is commoner than the first is doubted by the second for each step above it."""
AS_CLOSE = 7
"""Of `inner_same_concept`, which is 0 where no inner span has the concept."""
_FIRST_LOGITS = {
    Variation.NEAR: -3,
    Variation.SKIP: -1,
    Variation.SWAP: -1,
    Variation.WRITTEN_OUT: 0.5,
    Variation.DERIVED: 0,
    Variation.NONE: 1,
}


def match_features(
    tokens: Tokens, index: NameIndex, matches: Mapping[TokenSpan, NameMatch], encoder: NgramEncoder
) -> FeatureTable:
    """Tabulate an index's matches in their order, each as a group of its own."""
    rows: dict[tuple[str, NameMatch], int] = {}
    row_of = [rows.setdefault((tokens.text(*s), m), len(rows)) for s, m in matches.items()]
    known = index.memo(("wordings", encoder.fingerprint))
    if new := [wording for wording in rows if wording not in known]:
        known.update(zip(new, _out_of_context(index, new, encoder), strict=True))
    columns = [
        np.array([known[wording] for wording in rows])[row_of],
        np.array(_in_document(tokens, matches)),
        np.array([_inner(span, match, matches) for span, match in matches.items()]),
    ]
    table = np.hstack(columns, dtype=np.float32)
    start = _start(dict(zip(_FEATURES, table.T, strict=True)))
    return FeatureTable(table, start, np.ones(len(table), np.int64), _FEATURES)


def _out_of_context(
    index: NameIndex, wordings: Sequence[tuple[str, NameMatch]], encoder: NgramEncoder
) -> np.ndarray:
    matches = [match for _, match in wordings]
    describe = Wordings(index, matches).features
    columns = [
        np.array([describe(*wording) for wording in wordings], dtype=np.float32),
        match_words([(m.folded or "-", m.name.folded or "-") for m in matches], encoder),
        _agreements(index, matches, encoder)[:, None],
    ]
    return np.hstack(columns, dtype=np.float32)


def _start(column: Mapping[str, np.ndarray]) -> Floats:
    """Return the logit that the trees start from, which holds where their corpora say nothing."""
    start = np.array([_FIRST_LOGITS[kind] for kind in column["variation"].tolist()], float)
    # One word is a weak loose synonym if it is only a piece of an exact name, or unlike them all.
    is_weak = (column["words"] == 1) & ((column["covered"] > 0) | (column["agreement"] < 0.7))
    start -= 3 * column["doubtful"] + np.where(is_weak, 0.7, 0.1) * column["loose"]
    # A name for most of the vocabulary, as "disease" is, tells a curator nothing.
    start -= 8 * np.maximum(column["breadth"] - 0.3, 0)
    is_no_noun = (column["is_past"] > 0) | (column["as_adjective"] > column["as_noun"])
    everyday = np.maximum(column["rarest"] - EVERYDAY, 0) + is_no_noun * (column["rarest"] > 3.5)
    is_chance = (column["words"] == 1) & (column["vocabulary_size"] > Size.SHORT_LIST)
    return np.asarray(start - EVERYDAY_DOUBT * everyday * is_chance)


def _agreements(index: NameIndex, matches: Sequence[NameMatch], encoder: NgramEncoder) -> Floats:
    """Return each span's cosine with the nearest exact name of its concept."""
    cosines = np.array([m.strength if m.variation is Variation.NEAR else 1 for m in matches], float)
    varied = [
        row
        for row, match in enumerate(matches)
        if match.variation is not Variation.NEAR and match.folded not in _exact_names(index, match)
    ]
    if varied:
        names = [_exact_names(index, matches[row]) for row in varied]
        sizes = np.array(list(map(len, names)))
        spans = encoder.encode_apart([matches[row].folded for row in varied])
        products = np.repeat(spans, sizes, axis=0) * encoder.encode_apart(list(chain(*names)))
        cosines[varied] = np.maximum.reduceat(products.sum(axis=1), np.cumsum(sizes) - sizes)
    return cosines


def _exact_names(index: NameIndex, match: NameMatch) -> Sequence[str]:
    return index.entry(match.name.concept).folded


def _closeness(match: NameMatch) -> float:
    return match.variation + (match.strength - 1 if match.variation is Variation.NEAR else 0)


def _in_document(
    tokens: Tokens, matches: Mapping[TokenSpan, NameMatch]
) -> Sequence[tuple[float, ...]]:
    """Count each span's repeats, and its concept's other wordings, with the closest of those."""
    forms = tokens.forms(list(matches))
    repeats = Counter(forms)
    wordings: dict[tuple[str, int], dict[str, float]] = {}
    for (_, document), match in zip(forms, matches.values(), strict=True):
        wordings.setdefault((match.name.concept, document), {})[match.folded] = _closeness(match)
    best = {key: max(closeness.values()) for key, closeness in wordings.items()}
    return [
        (min(repeats[form], 5), min(len(wordings[key]), 4), best[key])
        for form, match in zip(forms, matches.values(), strict=True)
        if (key := (match.name.concept, form[1]))
    ]


def _inner(
    span: TokenSpan, match: NameMatch, matches: Mapping[TokenSpan, NameMatch]
) -> tuple[float, ...]:
    """Describe the matches of the span without its first words, or without its last."""
    first, end = span
    shorter = [(first, at) for at in range(first + 1, end)]
    shorter += [(at, end) for at in range(first + 1, end)]
    inner = [(other[1] - other[0], matches[other]) for other in shorter if other in matches]
    if not inner:
        return 0, 0, 0
    same = [_closeness(m) for _, m in inner if m.name.concept == match.name.concept]
    names = [size for size, other in inner if other.variation >= Variation.DERIVED]
    return (
        max(_closeness(other) for _, other in inner),
        max(same, default=0) and max(same) - _closeness(match) + AS_CLOSE,
        max(names, default=0) / (end - first),
    )
