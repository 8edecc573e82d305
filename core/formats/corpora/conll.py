"""Writes CoNLL's four columns: the token, its place, its concepts and its BIO tag."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO

from core.corpus.documents import Document
from core.corpus.mentions import Role, claims_all_mentions, role_of
from core.corpus.offsets import Span
from core.corpus.provenance import is_predicted
from core.formats.corpora.flat_text import FlatSpan, FlatText
from core.formats.corpora.losses import Losses
from core.formats.corpora.split_marks import marked_split
from core.text.sentences import sentence_spans

_TOKEN = re.compile(r"(?:\w[\u0300-\u036f]*)+|\S")
_NOTHING = "_"


def write(documents: Iterable[Document], out: IO[str]) -> Losses:
    losses, splits = Losses(), set()
    for document in documents:
        flat = FlatText(document, losses)
        spans = _without_overlaps(flat, losses)
        splits.add(marked_split(document))
        losses.add("relations were left out", len(list(document.all_relations())))
        infons = flat.infons + sum(len(span.other_infons) for span in spans)
        losses.add("infons were left out", infons)
        predicted = sum(is_predicted(span.annotation) for span in spans)
        losses.add("predictions were written as labels are", predicted)
        losses.add(
            "documents aren't fully annotated, so a token tagged O may be a mention",
            not claims_all_mentions(document),
            document=document.id,
        )
        out.write("-DOCSTART- -X- O O\n\n")
        out.writelines(_lines(_one_word(document.id), flat, spans))
    losses.add(
        "splits were written together; export one at a time", len(splits) * (len(splits) > 1)
    )
    return losses


def _without_overlaps(flat: FlatText, losses: Losses) -> list[FlatSpan]:
    """Keep the first and longest of the mentions that overlap, since a token has one tag."""
    kept: list[FlatSpan] = []
    for span in sorted(
        flat.spans, key=lambda s: (s.start, -s.end, role_of(s.annotation) is Role.INDIVIDUAL)
    ):
        if kept and span.start < kept[-1].end:
            is_part = role_of(span.annotation) is Role.INDIVIDUAL
            losses.add("composites' parts were left out", is_part)
            losses.add("nested or overlapping mentions were left out", not is_part)
        else:
            is_broken = len(span.fragments) > 1
            losses.add("discontinuous mentions were tagged with their gaps", is_broken)
            kept.append(span)
    return kept


def _lines(document: str, flat: FlatText, spans: list[FlatSpan]) -> Iterator[str]:
    sentences = (
        start + at for start, end in flat.blocks for at, _ in sentence_spans(flat.text[start:end])
    )
    openings, later, previous = set(sentences), iter(spans), None
    span, is_first = next(later, None), True
    edges = sorted(edge for each in spans for edge in (each.start, each.end))
    for start, end in _tokens(flat.text, edges):
        while span and span.end <= start:
            span = next(later, None)
        within = span if span and span.start <= start else None
        goes_on = within is not None and within is previous
        if start in openings and not (goes_on or is_first):
            yield "\n"
        ids, tag = _NOTHING, "O"
        if within:
            spelled = "|".join(map(within.spelled, within.link or ()))
            ids = _NOTHING if within.link is None else _one_word(spelled or "-1")
            tag = f"{'I' if goes_on else 'B'}-{_one_word(within.written_type)}"
        yield f"{flat.text[start:end]} {document}:{start}-{end} {ids} {tag}\n"
        previous, is_first = within, False
    yield "\n" * (not is_first)


def _tokens(text: str, edges: list[int]) -> Iterator[Span]:
    """Cut words wherever a mention starts or ends inside one."""
    for match in _TOKEN.finditer(text):
        inner = edges[bisect_left(edges, match.start() + 1) : bisect_left(edges, match.end())]
        yield from pairwise(dict.fromkeys([match.start(), *inner, match.end()]))


def _one_word(text: str) -> str:
    return "_".join(text.split())
