"""A document as sentences of hashed words, in which each mention is one word: its type."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from core.corpus.mentions import AnnotatedText, Mention
from core.corpus.offsets import DocumentText, Span
from core.text.sentences import sentence_spans
from core.text.stems import derivation

_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_HEADING = re.compile(r"([A-Z][A-Za-z]{3,})(?:[ ,/][A-Za-z]+){0,3}: ")


def hashed(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def joined(first: int, second: int) -> int:
    """Hash two hashes, in their order."""
    return (first * 1_000_003 + second) & 0xFFFFFFFF


@lru_cache(maxsize=1 << 16)
def word_hash(word: str) -> int:
    word = word.lower()
    if word.isdigit():
        return hashed("0")
    is_plural = len(word) > 4 and word.endswith("s") and not word.endswith(("ss", "is", "us"))
    return hashed(derivation(word[:-1] if is_plural else word)[0])


def word_hashes(text: str) -> list[int]:
    return list(map(word_hash, _TOKEN.findall(text)))


class Place(NamedTuple):
    """Where a mention stands. Mentions that overlap have the same word."""

    word: int
    sentence: int
    mention: Mention


class Sentence(NamedTuple):
    span: Span
    words: range
    heading: int
    """The hash of the last heading, such as "RESULTS:"."""


class Wording:
    def __init__(self, document: AnnotatedText) -> None:
        self.words: list[int] = []
        self.sentences: list[Sentence] = []
        self.places: list[Place] = []
        text, spans = document.text, list(_sentences(document.text))
        starts = [start for (start, _), _ in spans]
        within: list[list[Mention]] = [[] for _ in spans]
        for mention in sorted(document.mentions, key=_reading_order) if spans else ():
            within[max(bisect_right(starts, mention.start) - 1, 0)].append(mention)
        for number, ((start, end), heading) in enumerate(spans):
            first, reached, sentence = len(self.words), start, text.slice(start, end)
            for mention in within[number]:
                if mention.start >= reached or len(self.words) == first:
                    self.words += word_hashes(sentence[reached - start : mention.start - start])
                    self.words.append(hashed(f"<{mention.type}>"))
                reached = max(reached, mention.end)
                self.places.append(Place(len(self.words) - 1, number, mention))
            self.words += word_hashes(sentence[reached - start :])
            self.sentences.append(Sentence((start, end), range(first, len(self.words)), heading))
        self.word_pairs = list(map(joined, self.words, self.words[1:]))
        title_end = text.blocks[0].end if len(text.blocks) > 1 else 0
        self.title_length = min(max(sum(start < title_end for start in starts), 1), 3)
        """In sentences."""


def _reading_order(mention: Mention) -> tuple[int, int, str]:
    return mention.start, -mention.end, mention.type


def _sentences(text: DocumentText) -> Iterator[tuple[Span, int]]:
    heading = hashed("")
    for block in text.blocks:
        for start, end in sentence_spans(block.text):
            if opening := _HEADING.match(block.text, start, end):
                heading = word_hash(opening[1])
            yield (block.start + start, block.start + end), heading
