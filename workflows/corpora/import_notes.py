"""What a curator should know about an imported file's annotations."""

from collections import Counter

from core.corpus.file_labels import FileLabels
from core.corpus.mentions import AnnotatedText, Mention, Part, find_id_infon
from core.corpus.offsets import Convention
from core.linking.index.lexicon import Lexicon
from core.text.plurals import counted

_MOST_LISTED = 200


class ImportNotes:
    def __init__(self, lexicon: Lexicon, id_infon: str | None) -> None:
        self._lexicon = lexicon
        self._id_infon = id_infon
        self._conventions: Counter[Convention] = Counter()
        self._unknown_ids: Counter[str] = Counter()
        self._outside_ids: Counter[str] = Counter()
        self._predicted = 0
        self._detected = 0
        self._predicted_relations = 0
        self.infon_keys: set[str] = set()
        self._keys_with_digits: set[str] = set()
        self.found_ids = False
        self.misplaced: list[str] = []
        self.other_split = 0
        """Documents that are marked with another split than the one that was chosen."""
        self.unlisted = 0
        """Misplaced annotations beyond those that are listed."""

    def add_document(self, labels: FileLabels, annotated: AnnotatedText) -> None:
        document = labels.document
        self._predicted += labels.predicted_links
        self._detected += len(labels.detected)
        self._predicted_relations += labels.predicted_relations
        self._conventions[annotated.convention] += 1
        for _, annotation in document.all_annotations():
            self.infon_keys.update(annotation.infons)
            self.found_ids = self.found_ids or bool(find_id_infon(annotation, self._id_infon))
            for key, value in () if self.found_ids else annotation.infons.items():
                if any(map(str.isdigit, str(value))):
                    self._keys_with_digits.add(key)
            if any(location.length < 0 for location in annotation.locations):
                self.misplaced.append(
                    f"Document {document.id}: the annotation {annotation.text[:80]!r} ends before "
                    "it starts; it is kept for export."
                )
        for mention in annotated.mentions:
            placed: list[Mention | Part] = [mention, *mention.label.parts]
            self.misplaced += [
                f"Document {document.id}: the annotation {span.text[:80]!r} at offset "
                f"{span.fragments[0][0]} lies on {annotated.text.words(span.fragments)[:80]!r}; "
                "it is kept and flagged."
                for span in placed
                if span.misplaced
            ]
            if self._lexicon.indexes(mention.type):
                self._count_ids(mention)
        self.unlisted += len(self.misplaced[_MOST_LISTED:])
        del self.misplaced[_MOST_LISTED:]

    def _count_ids(self, mention: Mention) -> None:
        for written in mention.label.link or ():
            if (concept := self._lexicon.find(mention.type, written)) is None:
                self._unknown_ids[written] += 1
            elif not self._lexicon.index_of(mention.type, concept):
                self._outside_ids[written] += 1

    def summary(self) -> list[str]:
        notes = [
            f"In {counted(number, 'document')} the offsets count {convention.description}."
            for convention, number in self._conventions.items()
            if convention is not Convention.CODE_POINTS
        ]
        if not self.found_ids and (others := sorted(self._keys_with_digits - {"type"})):
            notes.append(
                "No ids were found. If they are in one of the infons "
                f"{', '.join(others[:8])}, delete the corpus and import it again, naming that "
                "infon (--id-infon)."
            )
        if self.other_split:
            notes.append(
                f"The file gives {counted(self.other_split, 'document')} another split than the "
                "one that you chose. Yours was taken."
            )
        if self._predicted:
            detected = f", and {self._detected:,} of them count as detected" * bool(self._detected)
            notes.append(
                f"The file marks {counted(self._predicted, 'link')} as predicted. Predictions are "
                f"no labels, so their mentions aren't linked yet{detected}. To review those links, "
                "import the file as predictions too (`curalink model import`)."
            )
        if self._predicted_relations:
            notes.append(
                f"The file marks {counted(self._predicted_relations, 'relation')} as predicted. "
                "Predictions are no labels, so they were left out."
            )
        if self._unknown_ids:
            notes.append(f"The vocabularies lack {_uses(self._unknown_ids)}; kept and flagged.")
        if self._outside_ids:
            notes.append(f"The chosen branches leave out {_uses(self._outside_ids)}; kept.")
        return notes


def _uses(ids: Counter[str]) -> str:
    commonest = ", ".join(concept for concept, _ in ids.most_common(3))
    times = counted(ids.total(), "time")
    return f"{counted(len(ids), 'id')}, used {times} (most often {commonest})"
