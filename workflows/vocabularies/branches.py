"""Lists a vocabulary's branches, and changes which are in use, without its files."""

from collections.abc import Sequence

from core.curation.teams import Person
from core.errors import CuralinkError
from core.progress import Progress, silent
from core.vocabulary.branches import Branch
from core.vocabulary.outline import SizedBranch
from db.vocabularies.concept_streams import stored_outline
from db.vocabularies.vocabularies import Vocabulary
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import VocabularyReport, rearrange_vocabulary
from workflows.workspace.workspace import Workspace


def set_vocabulary_branches(
    workspace: Workspace,
    person: Person,
    name: str,
    branches: Sequence[Branch],
    progress: Progress = silent,
) -> VocabularyReport:
    """Use these branches in place of the present ones. The types that they name are served too."""
    policy.require(person, Permission.IMPORT)
    if not branches:
        raise CuralinkError(
            f"Name a branch of {name}, or 'all'; `curalink vocab branches` lists them."
        )
    return rearrange_vocabulary(workspace, name, None, branches, progress)


def list_branches(
    workspace: Workspace, vocabulary: Vocabulary, under: str | None = None
) -> list[SizedBranch]:
    """List the top branches and the semantic types, or the branches under one concept."""
    if under is not None:
        return stored_outline(workspace.database, vocabulary).branches_under(under)
    cache = workspace.caches.named("top branches", 16)
    listed: list[SizedBranch] | None = cache.get(vocabulary.release)
    if listed is None:
        listed = stored_outline(workspace.database, vocabulary).overview()
        cache.put(vocabulary.release, listed)
    return listed
