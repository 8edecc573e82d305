"""Sorts the files that were given, and those in folders and archives, into sets to import."""

import posixpath
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from operator import itemgetter

from core.corpus.batches import freeing_parsers
from core.corpus.documents import Collection, Document, Split
from core.corpus.file_labels import file_labels
from core.corpus.mentions import read_mentions
from core.corpus.offsets import has_extent
from core.corpus.provenance import is_predicted
from core.errors import CuralinkError
from core.formats.archives import InputFile
from core.formats.corpora import plain_text
from core.formats.corpora.companions import source_of, with_companions
from core.formats.corpora.document_files import (
    DOCUMENT_SUFFIXES,
    CorpusFormat,
    is_prose,
    read_documents,
    recognise,
)
from core.formats.corpora.inception_projects import Copy, unread_files
from core.formats.corpora.split_names import guess_split, named_split
from core.formats.source import ForeignFileError, Source
from core.formats.tables.columns import Layout, Layouts, layout_of
from core.text.plurals import counted

_MOST_LISTED = 10
_SAMPLED_DOCUMENTS = 5
_MOST_UNANNOTATED_SKIPPED = 50
_ANNOTATED = {
    CorpusFormat.BIOC_XML,
    CorpusFormat.BIOC_JSON,
    CorpusFormat.PUBTATOR,
    CorpusFormat.BRAT,
    CorpusFormat.XMI,
}
_README = re.compile(
    r".*(read.?me|licen[cs]e|change.?log|guidelines).*|about|authors|changes|citation|copying"
    r"|copyright|description|disclaimer|info|install|manifest|notes|notice|terms|version",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class DocumentSet:
    """One file, or many files of one kind, imported, reported and given a split together."""

    name: str
    files: tuple[InputFile, ...]
    format: CorpusFormat | None
    split: Split
    guessed: bool
    problem: CuralinkError | None = None
    """Why it can't be read, where its very start shows that."""
    repeats: str | None = None
    """A richer set in the same folder or archive that starts with the same document."""
    predicted: bool = False
    """It starts with predictions alone, as the output of `link` does."""
    layout: Layout = field(default_factory=Layout)


@dataclass(slots=True)
class SortedFiles:
    sets: list[DocumentSet] = field(default_factory=list)
    """In the order of import."""
    left_out: list[str] = field(default_factory=list)
    """For each folder or archive, a sentence on the files in it that hold no documents."""

    def short_name(self, document_set: DocumentSet) -> str:
        """Return a set's name without its folders, unless another set has the same."""
        short = posixpath.basename(document_set.name)
        namesakes = sum(posixpath.basename(other.name) == short for other in self.sets)
        return short if namesakes == len(document_set.files) == 1 else document_set.name


class SetReader:
    def __init__(self, document_set: DocumentSet) -> None:
        self._set = document_set
        self.collection = Collection()
        self.warnings: list[str] = []
        self.share_read = 0.0

    def documents(self) -> Iterator[Document]:
        if self._set.problem:
            raise self._set.problem
        for done, file in enumerate(freeing_parsers(self._set.files)):
            source, collection = source_of(file), Collection()
            for document in read_documents(source, collection, self._set.layout):
                self.share_read = (done + source.share_read) / len(self._set.files)
                yield document
            self.collection.fill_from(collection)
            self.warnings += source.warnings


def sort_files(
    files: Sequence[tuple[InputFile, Split | None]], layouts: Layouts | None = None
) -> SortedFiles:
    """Group files into sets. A file without a split gets the one that its name suggests."""
    result = SortedFiles()
    joined = with_companions([file for file, _ in files])
    unread, result.left_out = unread_files(list(joined))
    files = [(joined[f], split) for f, split in files if f in joined and f not in unread]
    for container, group in groupby(files, key=lambda pair: pair[0].container):
        sets = [
            _set_of_file(file, split, _layout(file, layouts, len(files)))
            for file, split in freeing_parsers(group)
        ]
        if container:
            others = [single for single in sets if not _holds_documents(single)]
            sets = _without_stray_tables(sets, others, result)
            left_out = {single.name for single in others}
            names = ", ".join(posixpath.basename(single.name) for single in others[:_MOST_LISTED])
            names += ", …" * (len(others) > _MOST_LISTED)
            if len(others) == len(sets):
                raise CuralinkError(
                    f"{container} holds no documents, only {names}; "
                    "give one of these alone to see why it isn't taken."
                )
            if others:
                result.left_out.append(
                    f"{container}: left out {counted(len(others), 'file')} without documents: "
                    f"{names}."
                )
            sets = [single for single in sets if single.name not in left_out]
        result.sets += _richest_first(_joined(sets)) if container else _joined(sets)
    # The first copy of a document is the one that is kept.
    result.sets.sort(key=lambda document_set: document_set.predicted)
    return result


def _layout(file: InputFile, layouts: Layouts | None, file_count: int) -> Layout:
    layout = layout_of(layouts, file.name)
    return layout_among_files(file, layout) if layout is layouts and file_count > 1 else layout


def _without_stray_tables(
    sets: list[DocumentSet], others: list[DocumentSet], result: SortedFiles
) -> list[DocumentSet]:
    """Leave out the tables beside annotated documents, since they describe those."""
    unread = {single.name for single in others}
    read = [single for single in sets if single.name not in unread]
    tables = [single for single in read if single.format is CorpusFormat.TABLE]
    if not tables or _ANNOTATED.isdisjoint(single.format for single in read):
        return sets
    names = ", ".join(posixpath.basename(single.name) for single in tables[:_MOST_LISTED])
    result.left_out.append(
        f"{tables[0].files[0].container}: left out {counted(len(tables), 'table')} beside its "
        f"annotated documents: {names}. To import a table's rows, give it alone."
    )
    left_out = {single.name for single in tables}
    return [single for single in sets if single.name not in left_out]


def _set_of_file(file: InputFile, split: Split | None, layout: Layout) -> DocumentSet:
    file_format = problem = None
    predicted = False
    try:
        source = source_of(file)
        file_format = recognise(source, layout)
        documents = read_documents(source, Collection(), layout)
        predicted = _starts_with_predictions(chain([next(documents)], documents))
    except CuralinkError as raised:
        problem = raised
    # A text's name is its title or id, in which "test" says nothing.
    is_titled = file_format and file_format.is_one_document
    hint = posixpath.dirname(file.name) if is_titled else file.name
    if file_format is CorpusFormat.XMI and (copy := Copy.named(file.name)):
        hint = copy.project
    file_split = split or guess_split(hint, None if file.container else file.path)
    return DocumentSet(
        file.name, (file,), file_format, file_split, not split, problem, None, predicted, layout
    )


def _starts_with_predictions(documents: Iterator[Document]) -> bool:
    # Whoever reads the whole file reports any damage past its first document.
    with suppress(CuralinkError):
        for document in islice(documents, _MOST_UNANNOTATED_SKIPPED):
            if placed := [a for _, a in document.all_annotations() if has_extent(a)]:
                return all(map(is_predicted, placed))
    return False


def holds_documents(file: InputFile, layout: Layout) -> bool:
    """Say whether a folder's file holds documents or should, unlike a README or a checksum."""
    return _holds_documents(_set_of_file(file, None, layout))


def layout_among_files(file: InputFile, layout: Layout) -> Layout:
    """Columns that were chosen for several files at once are meant for the tables among them."""
    # Whoever reads the file reports what is wrong with it.
    with suppress(CuralinkError):
        return Layout() if layout.columns and is_prose(source_of(file), layout) else layout
    return layout


def _holds_documents(single: DocumentSet) -> bool:
    """Return whether a file holds documents, or should.

    A damaged file stops the import, where a README or a DTD doesn't.
    """
    source = Source(single.files[0].path, single.name)
    name = plain_text.file_name(source)
    suffix, is_readme = name.suffix.lower(), _README.fullmatch(name.stem)
    if isinstance(single.problem, ForeignFileError):
        # An empty file or an error page under such a name is a download that failed.
        companion = single.files[0].companion
        has_annotations = bool(companion and companion.path.stat().st_size)
        return has_annotations or (single.format is None and suffix in DOCUMENT_SUFFIXES)
    if single.problem:
        is_table = single.format is CorpusFormat.TABLE
        is_named_so = suffix in (*DOCUMENT_SUFFIXES, *plain_text.SUFFIXES, "")
        return (is_table or is_named_so) and not is_readme
    if single.format is CorpusFormat.JSON_LINES and suffix != ".jsonl":
        # One object with a title is more likely to describe the corpus than to be in it.
        return source.head().startswith("[") or bool(re.search(r"\}\s*\{", source.head()))
    if single.format is CorpusFormat.PLAIN_TEXT:
        is_list_of_ids = all(len(line.split()) <= 1 for line in source.head().splitlines())
        return not is_list_of_ids and not is_readme
    return True


def _joined(singles: list[DocumentSet]) -> list[DocumentSet]:
    """Join many files of one kind into one set.

    One file an article would otherwise give thousands of reports, and of splits to choose.
    """

    def kind(single: DocumentSet) -> Hashable:
        return single.format, single.split, single.problem, single.predicted, single.layout

    groups = _grouped(singles, lambda single: (kind(single), posixpath.dirname(single.name)))
    if len(groups) > _MOST_LISTED:
        groups = _grouped(singles, kind)
    sets: dict[int, DocumentSet] = {}
    for group in groups:
        if len(group) <= _MOST_LISTED:
            sets |= {position: singles[position] for position in group}
            continue
        files = tuple(singles[position].files[0] for position in group)
        folder = posixpath.commonpath([posixpath.dirname(file.name) for file in files])
        name = f"{counted(len(files), 'file')} in {folder}"
        if not folder:
            name = f"{files[0].name} and {len(files) - 1:,} more files"
        sets[group[0]] = replace(singles[group[0]], name=name, files=files)
    return [sets[position] for position in sorted(sets)]


def _grouped(sets: list[DocumentSet], key: Callable[[DocumentSet], Hashable]) -> list[list[int]]:
    positions: dict[Hashable, list[int]] = {}
    for position, document_set in enumerate(sets):
        positions.setdefault(key(document_set), []).append(position)
    return list(positions.values())


def _richest_first(sets: list[DocumentSet]) -> list[DocumentSet]:
    """Order the sets so that the richest copy of a document is read first, and so kept.

    A corpus often ships in two formats, or beside a system's output.
    """
    starts = [(document_set, *_start(document_set)) for document_set in sets]
    richest: dict[str, DocumentSet] = {}
    for document_set, identity, _ in sorted(starts, key=itemgetter(2)):
        richest.setdefault(identity, document_set)
    marked = [
        copy if copy is richest[identity] else replace(copy, repeats=richest[identity].name)
        for copy, identity, _ in starts
    ]
    return sorted(marked, key=lambda copy: (bool(copy.repeats), _format_rank(copy)))


def _start(document_set: DocumentSet) -> tuple[str, tuple[int, ...]]:
    """Return what identifies the first document, and a rank that is lower for richer sets."""
    try:
        first = islice(SetReader(document_set).documents(), _SAMPLED_DOCUMENTS)
        sample = [read_mentions(file_labels(document).document) for document in first]
    except CuralinkError:
        return document_set.name, ()
    mentions = [mention for annotated in sample for mention in annotated.mentions]
    linked_types = {mention.type for mention in mentions if mention.label.link is not None}
    richness = -len(linked_types), not mentions, not named_split(document_set.name)
    rank = document_set.predicted, *richness, _format_rank(document_set)
    return f"{sample[0].id} {sample[0].text.fingerprint}", rank


def _format_rank(document_set: DocumentSet) -> int:
    return list(CorpusFormat).index(document_set.format) if document_set.format else -1
