"""The infons with which Curalink says where an annotation came from."""

from core.documents import Annotation, Infons, infon_text

STATUS_INFON = "status"
PREDICTED = "predicted"
DETECTED_INFON = "detected"
"""On a predicted annotation whose words a model found too."""
ANNOTATOR_INFON = "annotator"
UNSURE_INFON = "unsure"

_STATUSES = ("reviewed", "bulk", PREDICTED)
_OF_A_PREDICTION = ("model", "confidence", DETECTED_INFON)


def is_predicted(annotation: Annotation) -> bool:
    return infon_text(annotation.infons, STATUS_INFON).strip().lower() == PREDICTED


def is_detected(annotation: Annotation) -> bool:
    return is_predicted(annotation) and DETECTED_INFON in annotation.infons


def has_provenance(annotation: Annotation) -> bool:
    return annotation.infons.get(STATUS_INFON) in _STATUSES or UNSURE_INFON in annotation.infons


def without_status(annotation: Annotation) -> Infons:
    """Give the infons without Curalink's status. Another tool's, such as `negated`, stays."""
    if is_predicted(annotation):
        stale: tuple[str, ...] = (STATUS_INFON, *_OF_A_PREDICTION)
    else:
        stale = (STATUS_INFON,) if annotation.infons.get(STATUS_INFON) in _STATUSES else ()
    return {key: value for key, value in annotation.infons.items() if key not in stale}
