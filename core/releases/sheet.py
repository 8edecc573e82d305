"""The figures of a release's data sheet. They are stored, so a new field needs a default."""

from collections import Counter, defaultdict
from datetime import date

from pydantic import BaseModel, ConfigDict

from core.corpus.attributes import describe
from core.corpus.documents import Split
from core.releases.frozen import FrozenDocument, FrozenMention, LinkStatus, linked_concepts

ALL = "all"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class MentionCounts(_Record):
    documents: int
    """For a type, those that mention it."""
    mentions: int
    concepts: int
    composites: int
    with_attributes: int
    statuses: dict[LinkStatus, int]
    """They add up to `mentions`."""
    no_concept: int
    unsure: int


class SplitCounts(MentionCounts):
    relations: int
    types: dict[str, MentionCounts]
    attributes: dict[str, int]
    """By value, in words."""
    relation_types: dict[str, int]


class VocabularyRelease(_Record):
    name: str
    types: list[str]
    files: list[str]
    fingerprint: str
    concepts: int
    imported: date


class PredictingModel(_Record):
    name: str
    description: str
    data_fingerprint: str | None
    """None for the untrained model."""

    def __str__(self) -> str:
        return f"model {self.name}" if self.data_fingerprint is not None else "untrained model"


class AnnotatorAgreement(_Record):
    annotators: tuple[str, str]
    type: str | None
    """None for all the types together."""
    documents: int
    span_f1: float | None
    linked: int
    same_link: float | None
    kappa: float | None


class Sheet(_Record):
    corpus: str
    release: str
    frozen: date
    """In UTC."""
    curalink: str
    counts: dict[str, SplitCounts]
    """Of `ALL`, and then of each split."""
    vocabularies: list[VocabularyRelease]
    model: PredictingModel | None
    """Only where predictions were asked for."""
    agreement: list[AnnotatorAgreement]
    guidelines: str | None
    left_out: list[str]
    seed: int
    """Of the sample. It comes from the files, so nobody can draw again until the sample suits."""

    @property
    def whole(self) -> SplitCounts:
        return self.counts[ALL]

    @property
    def splits(self) -> list[Split]:
        return [split for split in Split if split in self.counts]

    @property
    def linked(self) -> int:
        return self.whole.mentions - self.whole.statuses[LinkStatus.UNLINKED]


class _Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.concepts: set[str] = set()

    def add(self, mentions: list[FrozenMention]) -> None:
        """Count one document's mentions."""
        self.concepts |= linked_concepts(mentions)
        self.counts.update(frozen.status for frozen in mentions)
        self.counts.update(
            documents=1,
            mentions=len(mentions),
            composites=sum(frozen.is_composite for frozen in mentions),
            with_attributes=sum(bool(frozen.attributes) for frozen in mentions),
            no_concept=sum(frozen.mention.label.link == () for frozen in mentions),
            unsure=sum(frozen.is_unsure for frozen in mentions),
        )

    def result(self) -> MentionCounts:
        figures = {name: self.counts[name] for name in MentionCounts.model_fields}
        statuses = {status: self.counts[status] for status in LinkStatus}
        return MentionCounts.model_validate(
            figures | {"concepts": len(self.concepts), "statuses": statuses}
        )


class _SplitTally:
    def __init__(self) -> None:
        self._whole = _Tally()
        self._types: dict[str, _Tally] = defaultdict(_Tally)
        self._attributes: Counter[str] = Counter()
        self._relations: Counter[str] = Counter()

    def add(self, document: FrozenDocument) -> None:
        by_type = defaultdict(list)
        for frozen in document.mentions:
            by_type[frozen.mention.type].append(frozen)
            for name, value in frozen.attributes.items():
                self._attributes[describe(name, value)] += 1
        self._whole.add(list(document.mentions))
        for entity_type, mentions in by_type.items():
            self._types[entity_type].add(mentions)
        self._relations.update(relation.statement.type for relation in document.relations)

    def result(self) -> SplitCounts:
        return SplitCounts(
            **dict(self._whole.result()),
            relations=self._relations.total(),
            types={name: self._types[name].result() for name in sorted(self._types)},
            attributes=dict(self._attributes.most_common()),
            relation_types=dict(self._relations.most_common()),
        )


class ReleaseCounter:
    """Counts a release, one document at a time."""

    def __init__(self) -> None:
        self._tallies: dict[str, _SplitTally] = defaultdict(_SplitTally)

    def add(self, document: FrozenDocument) -> None:
        for part in (ALL, document.split):
            self._tallies[part].add(document)

    def result(self) -> dict[str, SplitCounts]:
        parts = (str(part) for part in (ALL, *Split) if part in self._tallies)
        return {part: self._tallies[part].result() for part in parts}
