"""Previews of uploaded vocabularies and term lists, before a job reads them whole."""

from collections.abc import Sequence

from core.formats.tables.columns import Layouts
from core.formats.term_files import open_term_files
from core.formats.vocabularies.merging import merge_concepts
from core.formats.vocabularies.previews import Preview, preview_terms, preview_vocabulary
from core.formats.vocabularies.rrf import UmlsFilter
from core.formats.vocabularies.vocabulary_files import open_vocabulary_files, read_file_set
from core.vocabulary.outline import Outline, SizedBranch
from workflows.jobs.job_uploads import Upload, temporary_uploads


def vocabulary_previews(
    uploads: Sequence[Upload], layouts: Layouts, umls_filter: UmlsFilter
) -> list[Preview]:
    with temporary_uploads(uploads) as paths, open_vocabulary_files(paths) as files:
        return preview_vocabulary(files, umls_filter, layouts)


def preview_branches(
    uploads: Sequence[Upload], layouts: Layouts, umls_filter: UmlsFilter
) -> list[SizedBranch]:
    """List the semantic types and top branches. Unlike a preview, it reads the files whole."""
    with temporary_uploads(uploads) as paths, open_vocabulary_files(paths) as files:
        return Outline.of(merge_concepts(read_file_set(files, umls_filter, layouts))).overview()


def term_previews(uploads: Sequence[Upload], layouts: Layouts) -> list[Preview]:
    with temporary_uploads(uploads) as paths, open_term_files(paths) as files:
        return preview_terms(files, layouts)
