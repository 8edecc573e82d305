"""HTML for notebooks. Every piece of text is escaped, and the colours suit light and dark."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from core.annotation.type_styles import with_styles

_LABEL = "font-size:0.75em;margin:0 0.3em 0 0.2em"


class Highlight(NamedTuple):
    start: int
    end: int
    type: str
    label: str


def highlighted(text: str, highlights: Sequence[Highlight]) -> str:
    """Mark each span, with its type and label behind it. Spans may lie inside each other."""
    styles = with_styles({}, (highlight.type for highlight in highlights))
    edges = sorted({0, len(text), *(edge for span in highlights for edge in span[:2])})
    waiting, pieces = sorted(highlights, reverse=True), []
    around: list[Highlight] = []
    for start, end in pairwise(edges):
        while waiting and waiting[-1].start <= start:
            around.append(waiting.pop())
        around.sort(key=lambda span: span.end - span.start)
        piece = _plain(text[start:end])
        for span in around:
            colour = f"{styles[span.type].colour}40"
            if span.end == end:
                piece += f'<b style="{_LABEL}">[{_plain(f"{span.type}: {span.label}")}]</b>'
            piece = f'<mark style="background:{colour};color:inherit">{piece}</mark>'
        around = [span for span in around if span.end > end]
        pieces.append(piece)
    return _block(f'<div style="white-space:pre-wrap;line-height:1.9">{"".join(pieces)}</div>')


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "".join(f'<{tag} style="text-align:left">{_plain(cell)}</{tag}>' for cell in cells)

    lines = [line("th", headers), *(line("td", row) for row in rows)]
    return _block(f"<table>{''.join(f'<tr>{cells}</tr>' for cells in lines)}</table>")


def _block(content: str) -> str:
    # Jupyter would set the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def _plain(text: str) -> str:
    return escape(text, quote=False)
