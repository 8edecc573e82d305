"""Why a candidate is offered, in a curator's words."""

from core.linking.candidates import EXACT, Evidence, Query
from core.linking.memory import Recollection


def reason(query: Query, evidence: Evidence) -> str:
    grounds = _grounds(evidence)
    if query.expanded != query.text and evidence.link:
        return f"Short for “{query.expanded}”. {grounds}"
    return grounds


def _grounds(evidence: Evidence) -> str:
    name, relative = evidence.name, evidence.relative
    if evidence.remembered and evidence.remembered.reviewed:
        return f"{_source(evidence.remembered)}."
    if name and name.score >= EXACT:
        return f"Matches the name “{name.name}”."
    if evidence.remembered:
        return f"{_source(evidence.remembered)}."
    if evidence.split and len(evidence.link) > 1:
        return f"Splits into {' + '.join(f'“{text}”' for text in evidence.split.texts)}."
    if relative and (relative.spells or (relative.overlap == 1 and not name)):
        return f"May stand for “{relative.text}” in this document."
    if evidence.neighbour and evidence.neighbour.similarity > (name.score if name else 0):
        return f"{_source(evidence.neighbour)}, which is similar."
    if name:
        return f"Resembles the name “{name.name}”."
    if evidence.short_form_remembered:
        return f"{_source(evidence.short_form_remembered)}."
    if evidence.short_form_name:
        return f"The short form resembles the name “{evidence.short_form_name.name}”."
    if evidence.split:
        return f"Each of {' + '.join(f'“{text}”' for text in evidence.split.texts)} points to it."
    if relative:
        return f"Also meant by “{relative.text}” in this document."
    if evidence.from_children:
        return "Broader than concepts with similar names."
    return "The vocabulary may have no concept for this."


def _source(recalled: Recollection) -> str:
    source = "An earlier decision on" if recalled.reviewed else "The imported label of"
    return f"{source} “{recalled.text}”"
