"""What the tagger sees of each token and its neighbours, as hashed features."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from core.detection.tagger import BUCKETS
from core.detection.tokens import Integers, Tokens, fold_token
from core.linking.index.name_index import NameIndex

_STEPS = (-2, -1, 1, 2)


class TokenFeatures:
    """Most features are the same for every type, and are computed once."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        sentence = np.cumsum(tokens.opens_sentence)
        self._beside_at = np.arange(len(tokens)) + np.array(_STEPS)[:, None]
        padded = np.concatenate([[0, 0], sentence, [0, 0]])
        self._is_elsewhere = padded[self._beside_at + 2] != sentence
        of_words = np.array([_word_features(token) for token in tokens.words], dtype=np.int64)
        self._own = of_words.T.take(tokens.word, axis=1)
        self._words, self._shapes, self._endings = map(self._beside, self._own[:3])
        spacing = tokens.glued + 2 * np.roll(tokens.glued, -1) + 4 * tokens.opens_sentence
        self._spaced_shape = _both(self._own[1], spacing)

    def of_type(
        self, indexes: Sequence[NameIndex], named: NDArray[np.int8], others: NDArray[np.int8]
    ) -> NDArray[np.int32]:
        """Return token by feature. `named` tags this type's names, and `others` other types'.

        Stored taggers count on the features' order, which is part of their hashes.
        """
        tokens, (word, shape), words = self._tokens, self._own[:2], self._words
        nothing = np.zeros(len(tokens.words))
        counts = sum((index.word_counts(tokens.word_keys) for index in indexes), nothing)
        usual = np.ceil(np.log2(1 + counts) / 1.5).astype(np.int64)[tokens.word]
        rarity = np.min([index.rarity(tokens.folded) for index in indexes] or [nothing], axis=0)
        strange = np.round(rarity * 1.5).astype(np.int64)[tokens.word]
        name = named.astype(np.int64)
        usuals, names = self._beside(usual), self._beside(name)
        columns = [*self._own, usual, _both(strange, np.minimum(usual, 1)), self._spaced_shape]
        columns += [*_both(name, np.array([others, shape, word, usual])), words[-2], words[2]]
        for step in (-1, 1):
            next_word = words[step]
            columns += [next_word, self._shapes[step], self._endings[step], usuals[step]]
            columns += [_both(word, next_word), _both(name, names[step]), _both(name, next_word)]
            columns += [_both(shape, next_word), _both(next_word, words[2 * step])]
        hashes = np.array(columns).view(np.uint64)
        hashes += np.arange(len(columns), dtype=np.uint64)[:, None] * np.uint64(0xD1B54A32D192ED03)
        # Fibonacci hashing: the product's top bits depend on all of the value's.
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes >>= np.uint64(64 - (BUCKETS - 1).bit_length())
        return hashes.astype(np.int32).T

    def _beside(self, values: Integers) -> dict[int, Integers]:
        """Return, for each step, the value of the token that far away, or -1 past the sentence."""
        moved = values.take(self._beside_at, mode="clip")
        moved[self._is_elsewhere] = -1
        return dict(zip(_STEPS, moved, strict=True))


def _both(first: Integers, second: Integers) -> Integers:
    return first * 1_000_003 + second


@lru_cache(maxsize=1 << 16)
def _word_features(token: str) -> tuple[int, ...]:
    lower = token.lower()
    features = [fold_token(token), _shape(token), lower[-3:], token]
    features += [lower[-n:] for n in (2, 4, 5, 6)] + [lower[:n] for n in (3, 4, 5, 7)]
    features += [str(min(len(token) // 2, 8)), lower[-6:-2], lower[-8:-4], lower[2:6]]
    return tuple([zlib.crc32(feature.encode("utf-8", "replace")) for feature in features])


def _shape(token: str) -> str:
    if token.isascii() and token.isalpha() and token.islower():
        return "a" * min(len(token), 4)
    kinds = "".join(
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in token
    )
    return re.sub(r"(.)\1{3,}", r"\1\1\1\1", kinds)
