"""Limits on the starter span judge, so that its own corpora's habits can't harm another."""

import numpy as np

from core.detection.match_features import AS_CLOSE, EVERYDAY, EVERYDAY_DOUBT
from core.detection.name_matches import Variation
from core.detection.wording import Size
from core.linking.ranker import FeatureTable, Floats, Ranker
from core.text.stems import Ending

_JUST_KEPT, _DROPPED = -0.2, -1.0
"""Logits on either side of the detector's threshold."""


def span_logits(table: FeatureTable, judge: Ranker) -> Floats:
    column = dict(zip(table.names, table.features.T, strict=True))
    variation, is_phrase = column["variation"], column["words"] > 1
    is_meant = column["vocabulary_size"] < Size.HUGE
    ends_in_adjective = (column["last_ending"] == Ending.ADJECTIVE) | (column["is_past"] > 0)

    # A name may be doubted, but is dropped only as far as its first score says. The same holds
    # for a phrase with all of a name's stems, or one that is the name once it is written out.
    is_name = is_meant & (variation == Variation.NONE) & (is_phrase | ~ends_in_adjective)
    is_derived = is_meant & (variation == Variation.DERIVED) & is_phrase
    lowest = _JUST_KEPT + table.prior - np.select([is_name, is_derived], [1, 0], np.inf)
    is_written_out = is_meant & (variation == Variation.WRITTEN_OUT) & (column["letters"] > 0.9)
    lowest = np.where(is_written_out, _JUST_KEPT + 1, lowest)

    # A plain noun that heads several names is what the vocabulary is about, however common it is:
    # "brain" in an anatomy.
    is_noun = (column["as_verb"] < -0.9) & (column["as_adjective"] < -1.2)
    is_noun &= (column["last_ending"] <= Ending.NOUN) & (column["rarest"] < 5.3)
    is_head = (column["last_as_head"] > 0.25) & (column["last_in_names"] > -3.3)
    is_topic = is_name & ~is_phrase & is_noun & is_head & (column["short_form"] == 0)
    lowest += is_topic * EVERYDAY_DOUBT * np.maximum(column["rarest"] - EVERYDAY, 0)

    # Words that add nothing to the name inside them, and a variant cut off before its noun.
    is_padded = (variation <= Variation.SKIP) & (column["inner_same_concept"] > AS_CLOSE + 3)
    is_varied = ~np.isin(variation, [Variation.NONE, Variation.WRITTEN_OUT])
    highest = np.where(is_padded | (is_varied & is_phrase & ends_in_adjective), _DROPPED, np.inf)
    return np.asarray(np.minimum(np.maximum(judge.scores(table), lowest), highest))
