"""Finds mentions by the vocabularies' names, and by what was learned from marked spans."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from scipy.special import expit

from core.corpus.batches import batches, collection_paused
from core.corpus.mentions import AnnotatedText, Mention
from core.detection.features import SpanBeliefs, span_features
from core.detection.habits import Habits
from core.detection.mention_counts import MentionCounts
from core.detection.naming import NameMatchLevel
from core.detection.proposals import propose
from core.detection.scan import DocumentScan, JudgedMatches
from core.detection.selection import THRESHOLD, Found, inner_mentions, outermost, with_whole_names
from core.detection.tagger import LEAST_PROBABILITY, Tagger, sentence_batches
from core.detection.token_features import TokenFeatures
from core.detection.tokens import TokenSpan
from core.linking.index.lexicon import Lexicon
from core.linking.index.retrieval import Encoders
from core.linking.ranker import Floats, Ranker
from core.starter.models import Starter, shipped_starter

_LEADING_WEIGHT = 0.4
"""A tagger has this weight once it has learned from 4,000 mentions."""
_POSSIBLE = 0.002
"""Such a tagger rules out the spans that it finds less likely than this."""
_SENTENCES_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class TypeModel:
    """The detector's model for one entity type. Made without arguments, it is untrained."""

    mention_counts: MentionCounts = field(default_factory=MentionCounts)
    tagger: Tagger | None = None
    judge: Ranker = field(default_factory=Ranker)
    habits: Habits = field(default_factory=Habits)
    tagger_weight: float = 0.5
    """The tagger's share in a span's first probability. The names have the rest."""
    nested: bool = False
    """The documents that it learned from have mentions inside mentions."""

    @property
    def has_learned(self) -> bool:
        """Say whether a complete document has taught it what isn't marked."""
        return self.judge.is_trained or len(self.habits.buckets) > 0

    @property
    def tagger_leads(self) -> bool:
        """Say whether the tagger knows enough to rule most of a text out, which is much quicker."""
        return self.judge.is_trained and self.tagger_weight >= _LEADING_WEIGHT


def span_beliefs(
    scan: DocumentScan,
    entity_type: str,
    judged: JudgedMatches,
    shifts: Floats | float,
    model: TypeModel,
    tagged: Iterable[tuple[TokenSpan, float]],
) -> SpanBeliefs:
    """Propose the type's spans. `shifts` is what the habits add to the matches' logits."""
    ratings = zip(judged.matches, expit(judged.logits + shifts).tolist(), strict=True)
    named = {span: (judged.matches[span], judged.namings[span], p) for span, p in ratings}
    indexes, counts = scan.lexicon.indexes(entity_type), model.mention_counts
    proposals = propose(scan.tokens, indexes, named, scan.short_forms, counts, tagged)
    return SpanBeliefs(scan.tokens, proposals, counts, model.tagger_weight if model.tagger else 0)


def _clear_phrases(namings: Mapping[TokenSpan, NameMatchLevel]) -> set[TokenSpan]:
    """Return the names of several tokens, whose words a tagger may never have met."""
    doubtful = NameMatchLevel.DOUBTFUL
    return {span for span, level in namings.items() if level > doubtful and span[1] - span[0] > 1}


class Detector:
    """Threads may share one."""

    def __init__(
        self,
        lexicon: Lexicon,
        models: Mapping[str, TypeModel],
        encoders: Mapping[str, Encoders] | None = None,
        *,
        nested: bool = False,
        starter: Starter | None = None,
    ) -> None:
        self._lexicon, self._models, self._encoders = lexicon, models, encoders or {}
        self._span_judge = (starter or shipped_starter()).span_judge
        self.types, self.nested = list(models), nested

    def detect(self, documents: Sequence[AnnotatedText]) -> list[list[Mention]]:
        """Return each document's mentions in order, ignoring those it has. None crosses another."""
        mentions = []
        for batch in batches(documents):
            with collection_paused():
                mentions += self._detect(batch)
        return mentions

    def _detect(self, documents: Sequence[AnnotatedText]) -> list[list[Mention]]:
        scan = DocumentScan(documents, self._lexicon, self._encoders)
        tokens = scan.tokens
        mentions: list[list[Mention]] = [[] for _ in documents]
        if not len(tokens):
            return mentions
        beliefs = self._beliefs(scan)
        likely = []
        for entity_type, model in self._models.items():
            if spans := beliefs[entity_type].spans:
                table = span_features(tokens, entity_type, beliefs)
                scored = zip(model.judge.probabilities(table), spans, strict=True)
                found = [Found(p, span, entity_type) for (p,), span in scored if p > THRESHOLD]
                if model.judge.is_trained:
                    found = with_whole_names(found, entity_type, beliefs[entity_type])
                likely += found
        chosen = outermost(likely, len(tokens))
        if self.nested:
            chosen += [inner for outer in chosen for inner in inner_mentions(outer, beliefs)]
        for confidence, span, entity_type in chosen:
            offsets, text = tokens.offsets(*span), tokens.text(*span)
            mention = Mention((offsets,), text, entity_type, span_confidence=confidence)
            mentions[tokens.document[span[0]]].append(mention)
        return [sorted(group, key=lambda m: (m.start, -m.end)) for group in mentions]

    def _beliefs(self, scan: DocumentScan) -> dict[str, SpanBeliefs]:
        judged = {
            name: scan.judged(name, self._span_judge)
            for name, model in self._models.items()
            if not model.tagger_leads
        }
        namings = {n: judged[n].namings if n in judged else scan.namings(n) for n in self.types}
        beliefs, sentences = {}, sentence_batches(scan.tokens, size=_SENTENCES_AT_ONCE)
        shared = None
        for name, model in self._models.items():
            possible: dict[TokenSpan, float] = {}
            if model.tagger:
                shared = shared or TokenFeatures(scan.tokens)
                features = scan.token_features(name, namings, shared)
                possible.update(model.tagger.spans(features, sentences, _POSSIBLE))
            if name not in judged:
                wanted = possible.keys() | _clear_phrases(namings[name])
                judged[name] = scan.judged(name, self._span_judge, wanted)
            tagged = (pair for pair in possible.items() if pair[1] > LEAST_PROBABILITY)
            has_habits = len(model.habits.buckets) and judged[name].matches
            shifts = model.habits.shifts(judged[name].cues) if has_habits else 0.0
            beliefs[name] = span_beliefs(scan, name, judged[name], shifts, model, tagged)
        return beliefs
