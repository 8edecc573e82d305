"""The infons with which Curalink says where an annotation came from."""

from core.corpus.documents import Annotation, Infons, Relation, infon_text, without_keys

STATUS_INFON = "status"
PREDICTED = "predicted"
BULK = "bulk"
REVIEWED = "reviewed"
DETECTED_INFON = "detected"
"""On a predicted annotation whose words a model found too."""
UNSEEN_INFON = "unseen"
"""On a prediction that was accepted in bulk. It is trained on, and never scored against."""
ANNOTATOR_INFON = "annotator"
UNSURE_INFON = "unsure"

_STATUSES = (REVIEWED, BULK, PREDICTED)
_OF_A_PREDICTION = ("model", "confidence", DETECTED_INFON)


def is_predicted(marked: Annotation | Relation) -> bool:
    return infon_text(marked.infons, STATUS_INFON).strip().lower() == PREDICTED


def is_detected(annotation: Annotation) -> bool:
    return is_predicted(annotation) and DETECTED_INFON in annotation.infons


def is_unseen(annotation: Annotation) -> bool:
    return UNSEEN_INFON in annotation.infons and annotation.infons.get(STATUS_INFON) == BULK


def has_provenance(annotation: Annotation) -> bool:
    return annotation.infons.get(STATUS_INFON) in _STATUSES or UNSURE_INFON in annotation.infons


def without_status(annotation: Annotation) -> Infons:
    """Return the infons without Curalink's status. Another tool's, such as `negated`, stays."""
    if is_predicted(annotation):
        return without_keys(annotation.infons, STATUS_INFON, *_OF_A_PREDICTION)
    is_curalinks = annotation.infons.get(STATUS_INFON) in _STATUSES
    stale = (STATUS_INFON, UNSEEN_INFON) if is_curalinks else ()
    return without_keys(annotation.infons, *stale)
