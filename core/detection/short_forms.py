"""Where documents define their abbreviations, and where they use them."""

from typing import NamedTuple

import numpy as np

from core.detection.tokens import Tokens, TokenSpan, form_key
from core.linking.index.name_keys import places
from core.text.abbreviations import defined_in, is_short_form, singular_of


class ShortFormUse(NamedTuple):
    span: TokenSpan
    long_form: TokenSpan
    """If its letters spell none of the words before its brackets, the empty span at their end."""
    is_definition: bool


def short_form_uses(tokens: Tokens) -> list[ShortFormUse]:
    """List each use, singular or plural, of a short form that its document defines."""
    pairs = [
        (tokens.covering(document, short), tokens.covering(document, long))
        for document, text in enumerate(tokens.texts)
        for short, long in defined_in(text)
    ]
    for bracket in np.flatnonzero(tokens.among("(") & ~tokens.glued).tolist():
        end = next((at for at in range(bracket + 2, bracket + 6) if tokens.at(at) == ")"), None)
        is_closed = end and tokens.document[end] == tokens.document[bracket]
        short = tokens.text(bracket + 1, end) if end and is_closed else ""
        if end and is_short_form(short) and " " not in short and short != short.lower():
            pairs.append(((bracket + 1, end), (bracket, bracket)))
    if not pairs:
        return []
    defined: dict[tuple[int, int], TokenSpan] = {}
    for form, (_, long) in zip(tokens.forms([short for short, _ in pairs]), pairs, strict=True):
        defined.setdefault(form, long)
    for span, long in pairs:
        short, document = tokens.text(*span), int(tokens.document[span[0]])
        if other_number := singular_of(short) or (short[-1].isupper() and f"{short}s"):
            defined.setdefault((form_key(other_number), document), long)
    spans, definitions = tokens.spans, {short for short, _ in pairs}
    hits = places(np.array(sorted(key for key, _ in defined), np.uint64), spans.form_keys) >= 0
    return [
        ShortFormUse((first, end), long_form, (first, end) in definitions)
        for first, end, key in spans.where(hits, spans.form_keys)
        if (long_form := defined.get((key, int(tokens.document[first]))))
    ]
