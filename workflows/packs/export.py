"""Writes a model version, with its vocabularies, as a pack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.curation.teams import Person
from core.drafts import draft_folder
from core.errors import CuralinkError
from core.formats import packs
from core.formats.limits import size_text
from core.formats.output_files import output_file
from core.formats.packs import PackContents, PackedVerdict, PackedVocabulary
from core.linking.index import name_index
from core.model_folders.model_cards import ModelCard
from core.model_folders.rewriting import replace_ids, without_paths
from core.progress import Progress, silent, stage
from db.corpora.corpora import Corpus
from db.models.models import ModelVersion
from db.vocabularies.concept_streams import whole_release
from db.vocabularies.vocabularies import Vocabulary
from workflows.corpora.corpora import corpus_vocabularies, list_corpora
from workflows.models.kinds.registry import kind_of
from workflows.models.models import model_name, open_model, suitable_models, version_of
from workflows.models.renamed_types import check_knows_the_names
from workflows.packs.corpus_use import corpus_use, retired_ids, table_decisions
from workflows.synonymy.models import active_synonymy_model
from workflows.synonymy.prepared_judge import JUDGE_FOLDER
from workflows.synonymy.verdicts import additions_to
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.preparation import prepare_linking
from workflows.training.run_inputs import unchanged_inputs
from workflows.vocabularies.index_folders import index_folders
from workflows.vocabularies.vocabularies import list_vocabularies, open_index
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ExportReport:
    model: str
    file: str
    bytes: int
    vocabularies: list[str]
    notice: str

    @property
    def summary(self) -> str:
        return f"Wrote {self.model} to {self.file} ({size_text(self.bytes)}). {self.notice}"


@dataclass(frozen=True, slots=True)
class PackPlan:
    """What a pack of a version would hold."""

    version: ModelVersion | None
    corpus: Corpus | None
    vocabularies: Sequence[Vocabulary]

    @property
    def linker(self) -> ModelVersion | None:
        return self.version if self.version and kind_of(self.version).links_mentions else None

    @property
    def notice(self) -> str:
        names = " and ".join(vocabulary.name for vocabulary in self.vocabularies)
        if not names:
            return "The pack holds labelled strings, but no documents and no curators' names."
        noun = "vocabulary" if len(self.vocabularies) == 1 else "vocabularies"
        return (
            f"The pack holds labelled strings and the {noun} {names}, whose licence may forbid "
            "sharing; check both before you pass it on. It holds no documents and no curators' "
            "names."
        )


def plan_pack(
    workspace: Workspace, person: Person, version: ModelVersion | None, corpus: Corpus | None
) -> PackPlan:
    """Choose the vocabularies, and by default the corpus that uses the version or trained it."""
    policy.require(person, Permission.TRAIN)
    if version is None:
        if corpus is None:
            raise CuralinkError("Name the corpus whose vocabularies to pack, with --corpus.")
    elif not kind_of(version).is_trained:
        raise CuralinkError(
            f"{model_name(version.id)} is another system's predictions for your documents, so it "
            "can't link others; export a trained version."
        )
    elif corpus is None:
        corpus = _usual_corpus(workspace, person, version)
    elif version not in suitable_models(workspace, person, corpus):
        raise CuralinkError(
            f"{model_name(version.id)} isn't a linker for {corpus.name}; leave --corpus out."
        )
    if corpus:
        chosen = corpus_vocabularies(workspace, corpus)
    else:
        names = version.card.vocabularies if version else {}
        chosen = [v for v in list_vocabularies(workspace) if v.name in names]
        if missing := sorted(names.keys() - {vocabulary.name for vocabulary in chosen}):
            raise CuralinkError(f"The vocabulary {missing[0]} was deleted; import it again first.")
    if corpus and not (chosen or version):
        raise CuralinkError(f"{corpus.name} has no vocabulary and no model, so nothing to pack.")
    if corpus and version:
        check_knows_the_names(workspace, corpus, version)
    return PackPlan(version, corpus, chosen)


def export_pack(
    workspace: Workspace, person: Person, plan: PackPlan, out: Path, progress: Progress = silent
) -> ExportReport:
    policy.require(person, Permission.TRAIN)
    if not packs.is_pack(out):
        raise CuralinkError(f"A pack's name ends in {packs.SUFFIX}, and {out.name} doesn't.")
    check_output(workspace, out)
    # On the models' disk, so that their files can be linked and not copied.
    workspace.packs.mkdir(parents=True, exist_ok=True)
    with (
        draft_folder(workspace.packs, private=True) as staged,
        unchanged_inputs(workspace, vocabularies=plan.vocabularies) as inputs,
    ):
        prepare_linking(workspace, plan.vocabularies, stage(progress, 0, 0.1))
        progress(0.1, "Collecting the model and its vocabularies")
        contents = PackContents(
            notice=plan.notice,
            version=version_of(plan.linker),
            linker=_stage_linker(workspace, plan, staged / packs.LINKER),
            vocabularies=[
                _stage_vocabulary(workspace, plan, number, staged)
                for number in range(len(plan.vocabularies))
            ],
            table_decisions=table_decisions(workspace, plan.corpus, plan.vocabularies),
            corpus=corpus_use(workspace, plan.corpus, plan.vocabularies, plan.linker),
        )
        files = {path.relative_to(staged).as_posix(): path for path in _files_in(staged)}
        if stray := [name for name in files if not packs.belongs_in_a_pack(name)]:
            raise CuralinkError(f"The model has a file that a pack can't hold: {stray[0]}.")
        for path in _index_files(workspace, plan.vocabularies):
            files[f"{packs.INDEXES}/{path.relative_to(workspace.indexes).as_posix()}"] = path
        with output_file(out) as draft:
            packs.write_pack(draft, contents, files, inputs.watching(stage(progress, 0.4, 1)))
            inputs.check()
    name, names = model_name(version_of(plan.version)), [v.name for v in plan.vocabularies]
    return ExportReport(name, str(out), out.stat().st_size, names, plan.notice)


def _usual_corpus(workspace: Workspace, person: Person, version: ModelVersion) -> Corpus | None:
    def rank(corpus: Corpus) -> tuple[bool, bool]:
        return version.was_trained_on(corpus), corpus.active_model == version.id

    users = (corpus for corpus in list_corpora(workspace) if any(rank(corpus)))
    return max(users, key=rank, default=None)


def _stage_linker(workspace: Workspace, plan: PackPlan, folder: Path) -> ModelCard | None:
    if plan.linker is None:
        return None
    card = _stage_model(workspace, plan.linker, folder)
    if plan.corpus:
        replace_ids(folder, retired_ids(workspace, plan.corpus, plan.vocabularies))
    return card


def _stage_model(workspace: Workspace, version: ModelVersion, folder: Path) -> ModelCard:
    with open_model(workspace, version) as opened:
        opened.copy_for_a_pack(folder)
    changes = {"settings": without_paths(version.card.settings), "pack": "", "pack_digest": ""}
    return version.card.model_copy(update=changes)


def _stage_vocabulary(
    workspace: Workspace, plan: PackPlan, number: int, staged: Path
) -> PackedVocabulary:
    vocabulary = plan.vocabularies[number]
    concepts = whole_release(workspace.database, vocabulary)
    packs.write_concepts(packs.concepts_file(staged, number), concepts)
    synonymy = active_synonymy_model(workspace, vocabulary)
    if plan.version and not plan.linker:
        synonymy = plan.version
    additions, folder = additions_to(workspace, vocabulary), staged / packs.SYNONYMY / str(number)
    return PackedVocabulary(
        name=vocabulary.name,
        types=vocabulary.types,
        release=vocabulary.release,
        branches=vocabulary.branches,
        verdicts=[
            PackedVerdict.model_validate(verdict, from_attributes=True)
            for verdict in additions.given
            if not additions.is_gone(verdict.concept or "")
        ],
        synonymy=_stage_model(workspace, synonymy, folder) if synonymy else None,
    )


def _index_files(workspace: Workspace, vocabularies: Sequence[Vocabulary]) -> Iterator[Path]:
    """Yield the indexes, and what was prepared beside them. Whatever is missing gets rebuilt."""
    for vocabulary in vocabularies:
        for selection in (vocabulary.branches.in_use, *vocabulary.branches.by_type):
            # Opening it mends any damage.
            open_index(workspace, vocabulary, selection)
        for folder in index_folders(workspace, vocabulary).values():
            yield from (folder / name for name in (*name_index.FILES, "checksums.txt"))
            for part in ("encoders/ngrams", "linking", JUDGE_FOLDER):
                yield from (path for path in _files_in(folder / part) if path.suffix != ".lock")


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())
