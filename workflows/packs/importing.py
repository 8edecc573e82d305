"""Takes a pack's models and vocabularies into a workspace, where they can be trained further."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from core.curation.teams import Person
from core.drafts import draft_folder
from core.errors import CuralinkError
from core.formats import packs
from core.formats.packs import PackContents, PackReader
from core.model_folders.model_cards import NEWER_MODEL, ModelCard
from core.model_folders.rewriting import rename_indexes, replace_ids, teach
from core.progress import Progress, silent, stage
from db.corpora.corpora import Corpus
from db.models import models
from db.models.models import ModelVersion
from workflows.corpora.corpora import get_corpus
from workflows.models.kinds.linker import UntrainedModel
from workflows.models.kinds.registry import MODEL_KINDS
from workflows.models.models import (
    activate_model,
    list_models,
    model_name,
    naming_damage,
    suitable_models,
)
from workflows.models.predict import needs_predicting, predict_corpus
from workflows.packs.vocabularies import Placed, Placement, place_vocabularies
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.train import begin_version, building_version
from workflows.workspace.workspace import Workspace

_PLACES = {
    Placement.ADDED: "Added {} to the vocabularies.",
    Placement.ON_REQUEST: "Added {} to the vocabularies, for the corpora that choose it.",
    Placement.SAME_RELEASE: "It uses your {}.",
    Placement.OTHER_RELEASE: "It uses your {}, in place of the pack's other release.",
}


@dataclass(slots=True)
class PackReport:
    pack: str
    versions: list[ModelVersion]
    """The linker first, if the pack has one."""
    placed: list[Placed] = field(default_factory=list)
    contents: PackContents | None = None
    """None where the workspace had the pack already."""
    active_in: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def linker(self) -> ModelVersion | None:
        return next((v for v in self.versions if MODEL_KINDS[v.card.kind].links_mentions), None)

    @property
    def summary(self) -> str:
        names = " and ".join(model_name(version.id) for version in self.versions)
        if self.contents is None:
            sentences = [f"{self.pack} is here already, as {names}."]
        else:
            sentences = [f"Imported {self.pack}{f' as {names}' if names else ''}."]
        for kind, template in _PLACES.items():
            if listed := [place.vocabulary.name for place in self.placed if place.kind is kind]:
                sentences.append(template.format(" and ".join(listed)))
        if self.active_in:
            sentences.append(
                f"It is now active in {self.active_in[0]}, where training goes on from it."
            )
        elif self.linker:
            sentences.append("Make it active in a corpus, to link with it and train it further.")
        return " ".join(sentences)


def pack_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def import_pack(
    workspace: Workspace,
    person: Person,
    path: Path,
    corpus: Corpus | None = None,
    progress: Progress = silent,
) -> PackReport:
    """Import the pack, unless that was done, and make its linker the `corpus`'s."""
    policy.require(person, Permission.IMPORT)
    pack, digest = PackReader(path), pack_digest(path)
    with building_version(workspace, progress):
        earlier = [model for model in list_models(workspace) if model.card.pack_digest == digest]
        report = PackReport(path.name, earlier[::-1])
        if not earlier or (pack.contents.linker and not report.linker):
            report = store_pack(workspace, pack, path.name, digest, stage(progress, 0, 0.6))
    if corpus and report.linker:
        if report.linker.id not in (v.id for v in suitable_models(workspace, person, corpus)):
            needed = " and ".join(report.linker.card.vocabularies) or "no vocabulary"
            report.warnings.append(
                f"It was not made active in {corpus.name}, which uses other vocabularies. Choose "
                f"{needed} for that corpus on the Corpora screen, and then activate it."
            )
            return report
        activate_model(workspace, person, corpus, report.linker.id)
        report.active_in.append(corpus.name)
        corpus = get_corpus(workspace, corpus.name)
        if needs_predicting(workspace, person, corpus, report.linker):
            predict_corpus(workspace, person, corpus, report.linker, stage(progress, 0.6, 1))
    return report


def store_pack(
    workspace: Workspace,
    pack: PackReader,
    name: str,
    digest: str,
    progress: Progress,
    *,
    as_it_was: bool = False,
) -> PackReport:
    """Store it while the training lock is held. `as_it_was` is for the pack's own workspace.

    There the linker keeps its number, and the decided strings lie over it as they did.
    """
    contents = pack.contents
    with draft_folder(workspace.models) as unpacked:
        pack.unpack(unpacked, stage(progress, 0, 0.3))
        linker_folder = unpacked / packs.LINKER
        if contents.linker:
            _check_model(workspace, pack, contents.linker, linker_folder, links=True)
        folders = [unpacked / packs.SYNONYMY / str(n) for n in range(len(contents.vocabularies))]
        for packed, folder in zip(contents.vocabularies, folders, strict=True):
            if packed.synonymy:
                _check_model(workspace, pack, packed.synonymy, folder, links=False)
        placed, ids = place_vocabularies(workspace, pack, unpacked, name, stage(progress, 0.3, 0.9))
        progress(0.9, "Storing the model")
        new_names = {place.packed.name: place.vocabulary.name for place in placed}

        def begin(card: ModelCard, folder: Path, number: int | None = None) -> ModelVersion:
            used = {new_names[key]: v for key, v in card.vocabularies.items() if key in new_names}
            # Its corpora and its parent are another workspace's, whatever has their names here.
            metrics = card.metrics | ({"parent": 0} if "parent" in card.metrics else {})
            changes = {"corpora": [], "vocabularies": used, "metrics": metrics}
            card = card.model_copy(update=changes | {"pack": name, "pack_digest": digest})
            return begin_version(workspace, folder, card, 0, number)

        versions, to_activate = [], []
        if contents.linker:
            if not as_it_was:
                teach(
                    linker_folder, ((d.type, d.text, d.link) for d in contents.corpus.decided_words)
                )
            replace_ids(linker_folder, ids)
            rename_indexes(linker_folder, lambda index: _renamed(index, new_names))
            versions.append(
                begin(contents.linker, linker_folder, contents.version if as_it_was else None)
            )
        for place, folder in zip(placed, folders, strict=True):
            if place.packed.synonymy:
                versions.append(begin(place.packed.synonymy, folder))
                to_activate += [(place.vocabulary.name, versions[-1].id)] * place.is_new
    with workspace.database.write() as connection:
        for version in versions:
            models.publish(connection, version.id)
        for vocabulary, synonymy in to_activate:
            models.activate_for_vocabulary(connection, vocabulary, synonymy)
    return PackReport(name, versions, placed, contents)


def _check_model(
    workspace: Workspace, pack: PackReader, card: ModelCard, folder: Path, *, links: bool
) -> None:
    """Load it, before anything is stored."""
    if (kind := MODEL_KINDS.get(card.kind)) is None:
        raise CuralinkError(NEWER_MODEL)
    if kind.links_mentions != links or not kind.is_trained or kind is UntrainedModel:
        raise pack.damaged(f"a model of the kind {card.kind} has no place there")
    with naming_damage(lambda _: pack.damaged("its model can't be loaded")):
        kind(workspace, folder).load_all()


def _renamed(index: str, new_names: dict[str, str]) -> str:
    """Rename an index, which has its vocabulary's name and perhaps its types in brackets."""
    if index in new_names:
        return new_names[index]
    vocabulary, bracket, types = index.rpartition(" (")
    return new_names[vocabulary] + bracket + types if vocabulary in new_names else index
