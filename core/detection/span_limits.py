"""Limits on the starter span judge, so that its own corpora's habits can't harm another."""

from collections.abc import Mapping

import numpy as np

from core.detection.match_features import AS_CLOSE, EVERYDAY, EVERYDAY_DOUBT
from core.detection.name_matches import Variation
from core.detection.wording import Size
from core.linking.ranker import FeatureTable, Floats, Ranker
from core.text.stems import Ending

_JUST_KEPT, _DROPPED = -0.2, -1.0
"""Logits on either side of the detector's threshold."""
_CLEARLY_KEPT = 0.3
"""Enough for a phrase to win against a name inside it."""

Columns = Mapping[str, np.ndarray]


def span_logits(table: FeatureTable, judge: Ranker) -> Floats:
    column = dict(zip(table.names, table.features.T, strict=True))
    logits = np.maximum(judge.scores(table), _lowest(column, table.prior))
    return np.asarray(np.where(_misleads(column), np.minimum(logits, _DROPPED), logits))


def _lowest(column: Columns, first_score: Floats) -> Floats:
    variation, is_phrase = column["variation"], column["words"] > 1

    # A name may be doubted, but is dropped only as far as its first score says. The same holds
    # for a phrase with all of a name's stems, or with a swap that the encoder agrees with.
    is_name = (variation == Variation.NONE) & (is_phrase | ~_ends_in_adjective(column))
    is_swap = (variation == Variation.SWAP) & (column["agreement"] > 0.8)
    is_swap &= (column["same_head"] > 0) & (column["inner_same_concept"] <= AS_CLOSE)
    is_derived = variation == Variation.DERIVED
    usual = np.where(is_derived & is_phrase, 0, np.where(is_swap & is_phrase, -1, np.inf))
    usual[is_name] = 1
    lowest = (
        np.where(is_phrase & (column["same_head"] > 0), _CLEARLY_KEPT, _JUST_KEPT)
        + first_score
        - usual
    )
    is_written_out = (variation == Variation.WRITTEN_OUT) & (column["letters"] > 0.9)
    lowest = np.where(is_written_out, _JUST_KEPT + 1, lowest)

    # A plain noun that heads several names is what the vocabulary is about, however common it is:
    # "brain" in an anatomy.
    is_noun = (column["as_verb"] < -0.9) & (column["as_adjective"] < -1.2)
    is_noun &= (column["last_ending"] <= Ending.NOUN) & (column["rarest"] < 5.3)
    is_head = (column["last_as_head"] > 0.25) & (column["last_in_names"] > -3.3)
    is_topic = is_name & ~is_phrase & is_noun & is_head & (column["short_form"] == 0)
    lowest += is_topic * EVERYDAY_DOUBT * np.maximum(column["rarest"] - EVERYDAY, 0)
    return np.where(column["vocabulary_size"] < Size.HUGE, lowest, -np.inf)


def _misleads(column: Columns) -> np.ndarray:
    variation, is_phrase = column["variation"], column["words"] > 1
    is_varied = (variation != Variation.NONE) & (variation != Variation.WRITTEN_OUT)
    is_cut_before_its_noun = is_varied & is_phrase & _ends_in_adjective(column)
    is_padded = (variation <= Variation.SKIP) & (column["inner_same_concept"] > AS_CLOSE + 3)

    # A word that many names have and no synonym leaves out is what makes the concept:
    # "serum ferritin" isn't "Increased serum ferritin".
    lacks_qualifier = (variation == Variation.NEAR) & (column["same_head"] == 2)
    lacks_qualifier &= (column["name_only"] > 0) & (column["name_only_in_names"] > -2.3)
    lacks_qualifier &= column["name_only_interchangeable"] < 0.05

    # Some ontologies list remarks as loose synonyms. A phrase with a rare word is an eponym.
    is_remark = (column["loose"] > 0) & (column["agreement"] < 0.55)
    is_remark &= ~is_phrase | (column["rarest"] > 3.5)
    is_opposite = is_varied & (column["opposed"] > 0)
    # "9 ml" isn't the compound ML 9.
    is_amount = (column["doubtful"] > 0) & (column["has_digit"] > 0) & (column["same_folded"] == 0)
    faults = is_cut_before_its_noun, is_padded, lacks_qualifier, is_remark, is_opposite, is_amount
    return np.asarray(np.any(faults, axis=0))


def _ends_in_adjective(column: Columns) -> np.ndarray:
    return np.asarray((column["last_ending"] == Ending.ADJECTIVE) | (column["is_past"] > 0))
