"""Links texts that stand alone, as typed into a cell."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from core.coding.left_over import is_the_opposite, other_short_forms
from core.coding.lessons import as_document
from core.coding.names_inside import concepts_named
from core.coding.spelling import Speller
from core.linking.index.lexicon import Lexicon
from core.linking.index.name_keys import name_keys, word_key
from core.linking.interface import Candidate, Linker, Prediction
from core.linking.memory import Memory
from core.text.english import commonness
from core.text.qualifiers import blanked, denials, is_placeholder, qualifiers
from core.text.words import fold, repeat_key
from core.vocabulary.identifiers import Link, canonical_id, distinct

_IS_A_SLIP = 0.8
"""How likely it is that an unknown word stands for the one known word that is a slip away."""
_EVERYDAY_WORD = 3.5
_MEANS_NO_MORE = 0.6
"""How likely it is that a rare word which no name has leaves the concept as it is."""
_MEANS_THE_SAME = 0.2
"""How likely it is that a word means what it does without "a" or "non" before it."""
_SEVERAL_WORDS = re.compile(r"\w[\s-]+\w")
_LIKELY = 0.5
_READINGS_TRIED = 5


def link_strings(linker: Linker, entity_type: str, texts: Sequence[str]) -> list[Prediction]:
    """Leave out the answer "no concept": for a cell, only a curator can say that."""
    predicted = linker.predict([as_document(text, entity_type) for text in texts])
    return [tuple(replace(c, parts=()) for c in answer if c.link) for (answer,) in predicted]


class CellLinker:
    def __init__(self, linker: Linker, lexicon: Lexicon, entity_type: str, labels: Memory) -> None:
        """`labels` are what the linker has learned. Their words are no typing errors."""
        self._linker, self._lexicon, self._type = linker, lexicon, entity_type
        self._indexes = lexicon.indexes(entity_type)
        self._speller = Speller(self._indexes, (example.text for example in labels.examples))
        self._labelled = {repeat_key(example.text) for example in labels.examples}
        self._alone = cache(lambda short: link_strings(linker, entity_type, [short])[0])

    def is_name(self, text: str) -> bool:
        """Say whether it is a name, but for typing errors and qualifiers such as a dose."""
        keys = self._keys(text)
        return any(index.keyed(keys) for index in self._indexes)

    def is_own_name(self, text: str) -> bool:
        """Say the same, but not of an everyday word that only has the letters of an acronym."""
        keys = self._keys(text)
        names = [name for index in self._indexes for _, name in index.with_keys(keys)]
        is_a_word = not text.isupper() and commonness(text) >= _EVERYDAY_WORD
        return any(not (is_a_word and name.isupper()) for name in names)

    def _keys(self, text: str) -> set[int]:
        spelled = self._speller.mended(text)
        return name_keys(fold(spelled)) | name_keys(fold(blanked(spelled, qualifiers(spelled))))

    def is_stock_word(self, text: str) -> bool:
        """Say whether it is one word that many names have, such as "infection"."""
        return any(index.is_common_word(word_key(fold(text))) for index in self._indexes)

    def link(self, texts: Sequence[str]) -> list[Prediction]:
        answers = {text: self._without_a_model(text) for text in texts}
        mended = {t: self._speller.mended(t) for t, answer in answers.items() if answer is None}
        predicted = link_strings(self._linker, self._type, list(mended.values()))
        for (text, spelled), prediction in zip(mended.items(), predicted, strict=True):
            whole = self._leaving_none_out(spelled, prediction)
            if self._speller.has_a_foreign_word(spelled):
                whole = _doubted(whole, _MEANS_NO_MORE)
            if self._is_likely(spelled, whole) and is_the_opposite(spelled, self._stems(whole)):
                whole = _doubted(whole, _MEANS_THE_SAME)
            answers[text] = whole if spelled == text else tuple(map(_as_mistyped, whole))
        return [answers[text] or () for text in texts]

    def _is_likely(self, text: str, prediction: Prediction) -> bool:
        """Say whether an answer that no label backs is sure enough to be worth a check."""
        is_sure = bool(prediction) and prediction[0].confidence >= _LIKELY
        return is_sure and repeat_key(text) not in self._labelled

    def _stems(self, prediction: Prediction) -> set[str]:
        entries = (i.entry(c) for c in prediction[0].link for i in self._indexes if c in i)
        return {stem for entry in entries for stem in entry.all_stems}

    def _leaving_none_out(self, text: str, prediction: Prediction) -> Prediction:
        """Doubt an answer such as Asthma for "asthma gout", and offer all that is named."""
        if not prediction or not _SEVERAL_WORDS.search(text):
            return prediction
        best = prediction[0]
        named = () if denials(text) or " " not in text else concepts_named(text, self._indexes)
        if not set(best.link) < set(named):
            if not (others := self._other_readings(text, prediction)):
                return prediction
            likely = (c for other in others for c in other[:1] if c.confidence >= _LIKELY)
            named = distinct((*best.link, *(concept for c in likely for concept in c.link)))
        joint = Candidate(named, best.confidence / 2, "The text may name several concepts.")
        return (joint, *(c for c in _doubted(prediction, 1 / 2) if set(c.link) != set(named)))

    def _other_readings(self, text: str, prediction: Prediction) -> list[Prediction]:
        """Link each short form that can't stand for the answer, as "HTN" in "asthma HTN"."""
        if not self._is_likely(text, prediction):
            return []
        readings = map(self._alone, other_short_forms(text, self._stems(prediction)))
        return [
            reading
            for reading in readings
            if not any(self._are_kin(c.link, prediction[0].link) for c in reading[:_READINGS_TRIED])
        ]

    def _are_kin(self, some: Link, others: Link) -> bool:
        return any(
            one == other or one in index.ancestors(other) or other in index.ancestors(one)
            for one, other in product(some, others)
            for index in self._indexes
            if one in index and other in index
        )

    def _without_a_model(self, text: str) -> Prediction | None:
        if is_placeholder(text) or not any(map(str.isalpha, text)):
            return ()
        written = canonical_id(text)
        concept = self._lexicon.find(self._type, written) if ":" in written else None
        return (Candidate((concept,), 1.0, "It is the concept's id."),) if concept else None


def _doubted(prediction: Prediction, factor: float) -> Prediction:
    return tuple(replace(c, confidence=factor * c.confidence) for c in prediction)


def _as_mistyped(candidate: Candidate) -> Candidate:
    reason = f"Taken as a typing error. {candidate.reason}"
    return Candidate(candidate.link, _IS_A_SLIP * candidate.confidence, reason)
