"""Lets a model serve the types that were renamed after it was trained."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from core.curation.type_names import TypeNames
from core.errors import CuralinkError
from core.linking.index.lexicon import Lexicon
from core.linking.memory import Memory
from db.corpora.corpora import Corpus
from db.curation import type_names
from db.models.models import ModelVersion
from workflows.models.kinds.base import Model
from workflows.models.kinds.linker import DefaultLinkerModel
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

if TYPE_CHECKING:
    from core.detection.detector import TypeModel
    from core.linking.model import RankingModel


def with_renamed_types(workspace: Workspace, version: ModelVersion, opened: Model) -> Model:
    """Have a default linker remember its labels under every corpus's new names too.

    It keeps the old ones, since another corpus may use it.
    """
    if not isinstance(opened, DefaultLinkerModel):
        return opened
    renamings = tuple(workspace.database.query(type_names.by_corpus).values())
    return _aliased(workspace, opened, version.last_action, renamings) if renamings else opened


def renamed_detector(
    opened: Model, version: ModelVersion, names: TypeNames
) -> "dict[str, TypeModel]":
    """Load the detector under a corpus's names. Of merged types, the one that stayed counts."""
    learned = opened.detector()
    current = {name: names.current(name, version.last_action) for name in learned}
    return {
        now: learned[now if now in learned and current[now] == now else name]
        for name, now in current.items()
    }


def check_knows_the_names(workspace: Workspace, corpus: Corpus, version: ModelVersion) -> None:
    """Refuse a version whose files name a type as the corpus no longer does."""
    names = workspace.database.query(type_names.of_corpus, corpus.id)
    written = (name for renaming in names.renamings for name in (renaming.old, renaming.new))
    for name in written if corpus.name in version.card.corpora else ():
        now = names.current(name, version.last_action)
        if now != name and names.was_current(name, version.last_action):
            raise CuralinkError(
                f"v{version.id} was trained while {now} was named {name}; retrain {corpus.name} "
                "first."
            )


class _AliasedLinker(DefaultLinkerModel):
    def __init__(self, opened: DefaultLinkerModel, aliases: set[tuple[str, str]]) -> None:
        self.folder, self._opened, self._aliases = opened.folder, opened, sorted(aliases)

    def ranking_model(self, lexicon: Lexicon) -> "RankingModel":
        return replace(self._opened.ranking_model(lexicon), memory=self.memory)

    @cached_property
    def memory(self) -> Memory:
        examples = self._opened.memory.examples
        copies = (
            replace(e, type=new) for old, new in self._aliases for e in examples if e.type == old
        )
        return Memory([*examples, *copies])


@cached(size=8)
def _aliased(
    _: Workspace, opened: DefaultLinkerModel, trained_at: int, renamings: tuple[TypeNames, ...]
) -> Model:
    learned = {example.type for example in opened.memory.examples}
    pairs = {(name, names.current(name, trained_at)) for names in renamings for name in learned}
    aliases = {(old, new) for old, new in pairs if new not in learned}
    return _AliasedLinker(opened, aliases) if aliases else opened
