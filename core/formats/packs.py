"""A model pack's file. docs/packs.md describes it. Every later release must read each format."""

import json
import re
import shutil
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    PositiveInt,
    StringConstraints,
    TypeAdapter,
    ValidationError,
)

from core.errors import CuralinkError
from core.formats.archives import PACK_SUFFIX
from core.formats.limits import size_text
from core.formats.listed_zip import ListedZip, write_listed_zip
from core.model_folders.model_cards import ModelCard
from core.progress import Progress
from core.synonymy.additions import TermRelation
from core.vocabulary.branches import BranchChoice
from core.vocabulary.concepts import Concept
from core.vocabulary.identifiers import Link

FORMAT = 1
SUFFIX = PACK_SUFFIX
MANIFEST = "curalink-pack.json"
LINKER, SYNONYMY, CONCEPTS, INDEXES = "linker", "synonymy", "concepts", "indexes"
"""Its folders. The files in the second and third are numbered as the vocabularies are."""

# Only kinds of file that are read as data: no pickle, and no code for an encoder to run.
_DATA = r"json|jsonl|json\.gz|txt|npy|safetensors|faiss|crc|model|codes|spm|jinja"
_MEMBER = re.compile(rf"({LINKER}|{SYNONYMY}|{CONCEPTS}|{INDEXES})(/[\w.-]+)+\.({_DATA})")
_CONCEPT_FIELDS = [field.name for field in fields(Concept)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class PackedVerdict(_Record):
    """An editor's verdict on a term, without the editor."""

    term: str
    term_concept: str | None
    concept: str | None
    relation: TermRelation


class LabelledString(_Record):
    type: str
    text: str
    link: Link


class PackedVocabulary(_Record):
    name: str
    types: tuple[str, ...]
    release: Annotated[str, StringConstraints(pattern="^[0-9a-f]{16}$")]
    branches: BranchChoice
    verdicts: list[PackedVerdict]
    """Oldest first."""
    synonymy: ModelCard | None


class CorpusUse(_Record):
    """What linking takes from a corpus, apart from its model and its vocabularies."""

    types: list[str]
    nested: bool
    usual_ids: list[str]
    """The alternate ids that its files use in place of their concepts' own."""
    decided_words: list[LabelledString]
    """Each text is the `repeat_key` of a decided mention."""


class PackContents(_Record):
    notice: str
    version: PositiveInt | None = None
    """The linker's number where it was exported."""
    linker: ModelCard | None
    """None for the untrained model."""
    vocabularies: list[PackedVocabulary]
    table_decisions: list[LabelledString]
    corpus: CorpusUse


def is_pack(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def holds_a_pack(path: Path) -> bool:
    """Recognise one by its name, or else by its content."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist() or is_pack(path)
    return is_pack(path)


def belongs_in_a_pack(name: str) -> bool:
    return bool(_MEMBER.fullmatch(name))


def write_pack(
    path: Path, contents: PackContents, files: dict[str, Path], progress: Progress
) -> None:
    """Write the `files`, each under its key."""
    done, total = 0, sum(file.stat().st_size for file in files.values())
    header = {"format": FORMAT, **contents.model_dump(mode="json")}
    with write_listed_zip(path, MANIFEST, header) as writer:
        for name, file in files.items():
            progress(done / total, "Writing the pack")
            with file.open("rb") as source:
                # An index's own arrays hold text and small numbers, unlike the vectors below it.
                writer.add(name, source, deflate=name.count("/") == 2 and name.startswith(INDEXES))
                done += file.stat().st_size


class PackReader:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise CuralinkError(f"{path} is no file; give one that `curalink model export` wrote.")
        self.damaged = partial(_damaged, path.name)
        self._zip = ListedZip(path, MANIFEST, self.damaged)
        if self._zip.format > FORMAT:
            raise CuralinkError(
                f"{path.name} is a pack from a newer Curalink; upgrade Curalink to use it."
            )
        self._zip.check_listing(belongs_in_a_pack, "a pack")
        try:
            self.contents = PackContents.model_validate(self._zip.fields)
        except ValidationError as problem:
            place = ".".join(map(str, problem.errors()[0]["loc"]))
            raise self.damaged(f"its manifest has no valid {place}") from problem

    def unpack(self, folder: Path, progress: Progress) -> None:
        if self._zip.size > (free := shutil.disk_usage(folder).free):
            raise CuralinkError(
                f"The pack needs {size_text(self._zip.size)} to unpack, and the disk that holds "
                f"{folder.parent.parent} has {size_text(free)} free; free some space there."
            )
        self._zip.unpack(folder, lambda share: progress(share, "Unpacking and checking the pack"))


def concepts_file(folder: Path, number: int) -> Path:
    return folder / CONCEPTS / f"{number}.jsonl"


def write_concepts(path: Path, concepts: Iterable[Concept]) -> None:
    """Write an object a line, without the lists and the definition where those are empty."""
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as stream:
        for concept in concepts:
            values: dict[str, Any] = {name: getattr(concept, name) for name in _CONCEPT_FIELDS}
            kept = {name: value for name, value in values.items() if value or name == "name"}
            stream.write(json.dumps(kept) + "\n")


def read_concepts(path: Path) -> list[Concept]:
    parse = TypeAdapter(Concept).validate_json
    with path.open("rb") as lines:
        return [parse(line) for line in lines]


def _damaged(name: str, cause: str) -> CuralinkError:
    return CuralinkError(
        f"{name} is damaged, or no model pack ({cause}); copy it again, or export it again."
    )
