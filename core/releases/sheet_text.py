"""A data sheet in words: its paragraph and its tables, and the two as Markdown."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from core.releases.frozen import LinkStatus
from core.releases.sampling import Accuracy
from core.releases.sheet import MentionCounts, Sheet
from core.text.plurals import counted

NOT_COVERED = (
    "The estimate doesn't cover mentions that were missed or have no link, nor attributes and "
    "relations."
)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&#]")
_MOST_VALUES = 30
_MENTION_COLUMNS = ("Documents", "Mentions", "Concepts", "Composites", "With attributes")


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    text: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    names: int = 1
    """How many columns hold words. The others hold figures."""


@dataclass(frozen=True, slots=True)
class DataSheet:
    """What was frozen, and what the release's sample says by now."""

    sheet: Sheet
    checksums: Mapping[str, str]
    """By file name."""
    accuracy: Accuracy | None
    draws: Sequence[int]
    """The sizes that the sample has had."""

    @property
    def paragraph(self) -> str:
        return " ".join([*_description(self.sheet), *self._accuracy_sentences(in_full=False)])

    @property
    def accuracy_text(self) -> str:
        return " ".join(self._accuracy_sentences(in_full=True))

    def sections(self) -> Iterator[Section]:
        """Yield all but the paragraph and the guidelines."""
        yield from _count_sections(self.sheet)
        yield from _source_sections(self.sheet)
        found = self.accuracy.verdicts if self.accuracy and self.accuracy.checked else {}
        rows = [(verdict.words.capitalize(), f"{count:,}") for verdict, count in found.items()]
        yield Section("Accuracy", self.accuracy_text, ("Verdict", "Mentions"), rows)
        if self.sheet.left_out:
            yield Section("Left out", " ".join(self.sheet.left_out))
        yield Section("Files", "", ("File", "SHA-256"), list(self.checksums.items()), names=2)

    def markdown(self) -> str:
        sheet = self.sheet
        blocks = [f"# {_plain(sheet.corpus)}, release {_plain(sheet.release)}"]
        blocks.append(_plain(self.paragraph))
        for section in self.sections():
            blocks += filter(None, (f"## {section.title}", _plain(section.text), _table(section)))
        if sheet.guidelines:
            # Longer than any run of backticks inside, so that nothing in them ends the block.
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", sheet.guidelines))])
            blocks += ["## Guidelines", f"{fence}text\n{sheet.guidelines}\n{fence}"]
        return "\n\n".join(blocks) + "\n"

    def _accuracy_sentences(self, *, in_full: bool) -> Iterator[str]:
        accuracy = self.accuracy
        if accuracy is None or (estimate := accuracy.estimate) is None:
            yield "Its accuracy hasn't been estimated."
            return
        of_all = f"of the {counted(accuracy.population, 'linked mention')}"
        # Rounded outwards, so that the interval is never narrower than it is.
        low, high = math.floor(estimate.low * 1000 + 1e-9), math.ceil(estimate.high * 1000 - 1e-9)
        if accuracy.is_complete:
            yield f"A simple random sample of {accuracy.size:,} {of_all} was checked."
        else:
            yield (
                f"Of a simple random sample of {accuracy.size:,} {of_all}, only the first "
                f"{accuracy.checked:,} had been checked, so this estimate is provisional."
            )
        if len(self.draws) > 1:
            yield f"The sample was extended from {_listed([f'{n:,}' for n in self.draws[:-1]])}."
        right, wrong_link, wrong_mention, unknown = accuracy.verdicts.values()
        yield (
            f"Words, type and link were right in {right:,} of "
            f"{right + wrong_link + wrong_mention:,}: {estimate.value:.1%} (95% confidence "
            f"interval {low / 1000:.1%} to {high / 1000:.1%})."
        )
        if unknown:
            yield (
                f"Another {unknown:,} couldn't be judged, which the interval's lower end counts "
                "as wrong and its upper end as right."
            )
        yield NOT_COVERED
        if in_full:
            yield (
                "The checkers weren't shown how a link was made. The interval is exact "
                f"(hypergeometric), and the sample's seed is {self.sheet.seed}."
            )


def shares(statuses: Mapping[LinkStatus, int]) -> dict[LinkStatus, str]:
    total = sum(statuses.values())
    return {status: f"{count / total:.1%}" if total else "–" for status, count in statuses.items()}


def _description(sheet: Sheet) -> Iterator[str]:
    whole = sheet.whole
    splits = _listed([f"{sheet.counts[split].documents:,} {split}" for split in sheet.splits])
    types = _listed([f"{counts.mentions:,} {name}" for name, counts in whole.types.items()])
    types = types if len(whole.types) <= 6 else f"of {len(whole.types)} types"
    yield (
        f"Release {sheet.release} of {sheet.corpus} was frozen on {sheet.frozen} with Curalink "
        f"{sheet.curalink}. It has {counted(whole.documents, 'document')} ({splits}) with "
        f"{counted(whole.mentions, 'mention')}{f' ({types})' * bool(types)}."
    )
    if not whole.mentions:
        return
    vocabularies = _listed([vocabulary.name for vocabulary in sheet.vocabularies])
    noun = "vocabulary" if len(sheet.vocabularies) == 1 else "vocabularies"
    using = f", with the {noun} {vocabularies}" * bool(vocabularies)
    yield f"The mentions are linked to {counted(whole.concepts, 'distinct concept')}{using}."
    others = [
        counted(count, noun) + ending
        for count, noun, ending in (
            (whole.composites, "composite mention", ""),
            (whole.with_attributes, "mention", " with attributes"),
            (whole.relations, "relation", ""),
        )
        if count
    ]
    if others:
        yield f"The release holds {_listed(others)}."
    yield f"Of the mentions, {_listed(list(_origins(sheet)))}."
    overall = [pair for pair in sheet.agreement if pair.type is None]
    figures = [
        f"{name} {_spread(values)}"
        for name, values in (
            ("the F1 of their spans was", [pair.span_f1 for pair in overall]),
            ("Cohen's kappa of their links was", [pair.kappa for pair in overall]),
        )
        if any(value is not None for value in values)
    ]
    if figures and len(overall) == 1:
        shared = counted(overall[0].documents, "document")
        yield f"Two annotators worked blind on {shared}; {_listed(figures)}."
    elif figures:
        yield f"{len(overall)} pairs of annotators worked blind; {_listed(figures)}."


def _origins(sheet: Sheet) -> Iterator[str]:
    endings = {
        LinkStatus.REVIEWED: ("were", "was", "reviewed by a curator"),
        LinkStatus.BULK: ("were", "was", "accepted or changed in bulk"),
        LinkStatus.IMPORTED: ("have", "has", "an imported link"),
        LinkStatus.PREDICTED: ("have", "has", f"an unreviewed prediction of the {sheet.model}"),
        LinkStatus.UNLINKED: ("have", "has", "no link"),
    }
    statuses = sheet.whole.statuses
    for status, share in shares(statuses).items():
        if count := statuses[status]:
            plural, singular, ending = endings[status]
            yield f"{count:,} ({share}) {singular if count == 1 else plural} {ending}"


def _count_sections(sheet: Sheet) -> Iterator[Section]:
    rows = []
    for part, counts in sheet.counts.items():
        rows.append([part, "All types", *_mention_cells(counts), f"{counts.relations:,}"])
        rows += [[part, name, *_mention_cells(typed), ""] for name, typed in counts.types.items()]
    header = ("Split", "Type", *_MENTION_COLUMNS, "Relations")
    note = "A composite counts as one mention. Concepts are distinct, so they don't add up."
    yield Section("Counts", note, header, rows, names=2)
    parts, whole = [part.capitalize() for part in sheet.counts], sheet.whole
    percents = [(counts.statuses, shares(counts.statuses)) for counts in sheet.counts.values()]
    rows = [
        [status.words.capitalize(), *(f"{n[status]:,} ({share[status]})" for n, share in percents)]
        for status in LinkStatus
    ]
    note = (
        f"Among them are {counted(whole.no_concept, 'mention')} whose link is “no concept”, and "
        f"{whole.unsure:,} that a curator was unsure of."
    )
    yield Section("Where the links came from", note, ("Mentions", *parts), rows)
    for title, noun, field in (
        ("Attributes", "Value", "attributes"),
        ("Relations", "Type", "relation_types"),
    ):
        by_part = [getattr(counts, field) for counts in sheet.counts.values()]
        if names := list(by_part[0]):
            rows = [[name, *(f"{of.get(name, 0):,}" for of in by_part)] for name in names]
            note = f"The {_MOST_VALUES} commonest of {len(names):,}." * (len(names) > _MOST_VALUES)
            yield Section(title, note, (noun, *parts), rows[:_MOST_VALUES])


def _mention_cells(counts: MentionCounts) -> list[str]:
    return [f"{getattr(counts, name.lower().replace(' ', '_')):,}" for name in _MENTION_COLUMNS]


def _source_sections(sheet: Sheet) -> Iterator[Section]:
    rows = [
        [
            v.name,
            ", ".join(v.types) or "any",
            ", ".join(v.files),
            v.fingerprint,
            str(v.imported),
            f"{v.concepts:,}",
        ]
        for v in sheet.vocabularies
    ]
    header = ("Vocabulary", "Types", "Files", "Release", "Imported", "Concepts")
    yield Section("Vocabularies", "The corpus had none." * (not rows), header, rows, names=5)
    if model := sheet.model:
        text = f"Mentions without a link were given the prediction of the {model}."
        if model.data_fingerprint:
            text += f" {model.description}; training data {model.data_fingerprint}."
        yield Section("Model", text)
    rows = [
        [
            " and ".join(pair.annotators),
            pair.type or "All",
            f"{pair.documents:,}",
            _figure(pair.span_f1),
            f"{pair.linked:,}",
            _figure(pair.same_link),
            _figure(pair.kappa),
        ]
        for pair in sheet.agreement
    ]
    figures = ("Documents", "Span F1", "Linked by both", "Same link", "Cohen's kappa")
    note = (
        "Over the documents that both annotated blind and finished, before adjudication."
        if rows
        else "No document was annotated blind by two people."
    )
    yield Section("Agreement", note, ("Annotators", "Type", *figures), rows, names=2)


def _figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _spread(values: Sequence[float | None]) -> str:
    known = [value for value in values if value is not None]
    return " to ".join(dict.fromkeys(map(_figure, (min(known), max(known)))))


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _plain(text: str) -> str:
    """Keep Markdown from reading users' text, such as `HLA-B*57:01`."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _table(section: Section) -> str:
    if not section.rows:
        return ""
    rule = ["---" if n < section.names else "---:" for n in range(len(section.header))]
    rows = [section.header, rule, *(list(map(_plain, row)) for row in section.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
