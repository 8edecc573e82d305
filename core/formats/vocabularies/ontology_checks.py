"""What is said about an ontology as a whole, whatever its format."""

from core.formats.source import Source
from core.text.plurals import counted

CUT_SHORT = "The file is cut short; download it again."

_SURE_TERMS, _SURE_PARENTS = 20, 3


def check_parents(source: Source, ids: list[str], parents: set[str]) -> None:
    """Refuse or report a file that lacks parents that it names.

    OBO and Turtle have no end mark, so that is how a cut shows.
    """
    prefixes = {concept.partition(":")[0] for concept in ids}
    absent = sorted(
        parent for parent in parents.difference(ids) if parent.partition(":")[0] in prefixes
    )
    if not absent:
        return
    problem = f"it names {counted(len(absent), 'parent')} that it lacks, such as {absent[0]}"
    is_enough = len(ids) >= _SURE_TERMS and len(absent) >= _SURE_PARENTS
    # Whole addresses share their "prefix" with those of any other ontology.
    if is_enough and absent[0] > ids[-1] and ids == sorted(ids) and "://" not in absent[0]:
        raise source.error(None, f"{problem}, all past its last term, {ids[-1]}. {CUT_SHORT}")
    source.warn(None, f"{problem}; check that it is the whole file.")


def report_obsolete(source: Source, count: int) -> None:
    if count:
        source.warn(
            None,
            f"{counted(count, 'obsolete term')} won't be linked against; "
            "an id with one replacement resolves to it.",
        )


def report_bare(source: Source, count: int) -> None:
    """Report the ids without a name that nothing refers to. They would pass for obsolete ones."""
    if count:
        source.warn(None, f"left out {counted(count, 'term')} without a name or a parent.")
