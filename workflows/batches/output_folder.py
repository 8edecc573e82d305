"""A folder of outputs, with a record of what each was made from, so that a run can resume.

The records and the drafts lie in its hidden folder. An output gets its name only once it is whole.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from core.drafts import draft_folder, publish
from core.errors import CuralinkError
from workflows.batches.document_linker import Tally

_HIDDEN = ".curalink"


class Record(BaseModel, frozen=True):
    made_with: str
    """A digest of the model, the vocabularies, the decisions and the options."""
    input: str
    output: str
    tally: Tally
    warnings: list[str]
    source: str = ""
    """The input's path."""
    run: str = ""


@dataclass(frozen=True, slots=True)
class OutputFolder:
    root: Path
    drafts: Path
    """One run's. Once it is gone, a worker that outlived its run can't publish anything."""

    def standing_record(self, name: str, made_with: str, input_digest: str) -> Record | None:
        """Return the output's record, if the output is whole and would be made the same again."""
        with suppress(OSError, ValidationError):
            record = Record.model_validate_json((self._records / name).read_bytes())
            is_alike = (record.made_with, record.input) == (made_with, input_digest)
            if is_alike and record.output == digest([self.root / name]):
                return record
        return None

    def check_may_replace(self, name: str, source: Path, input_digest: str) -> None:
        """Refuse to replace the output of another file, such as one of this name elsewhere."""
        with suppress(OSError, ValidationError):
            record = Record.model_validate_json((self._records / name).read_bytes())
            is_another = record.source not in ("", str(source)) and record.input != input_digest
            if is_another and Path(record.source).exists() and (self.root / name).exists():
                raise CuralinkError(
                    f"{name} is the output of {record.source}; choose another folder for this one."
                )

    @contextmanager
    def draft(self) -> Iterator[Path]:
        with draft_folder(self.drafts) as folder:
            yield folder / "output"

    def publish(self, draft: Path, name: str, record: Record) -> None:
        # The record comes first. Alone it fits no output, and an output without one isn't ours.
        record_draft = draft.with_name("record")
        record_draft.write_text(record.model_dump_json(), encoding="utf-8")
        for written, target in ((record_draft, self._records / name), (draft, self.root / name)):
            target.parent.mkdir(parents=True, exist_ok=True)
            publish(written, target)

    def recorded(self) -> set[str]:
        """Name the outputs that any run has made, and that are still there."""
        names = (path.relative_to(self._records) for path in self._records.rglob("*"))
        return {name.as_posix() for name in names if (self.root / name).is_file()}

    @property
    def _records(self) -> Path:
        return self.root / _HIDDEN / "records"


@contextmanager
def claimed_folder(root: Path) -> Iterator[OutputFolder]:
    """Keep other runs out of the folder, and leave no drafts in it, whoever began them."""
    if root.exists() and not root.is_dir():
        raise CuralinkError(f"{root} is a file; name a folder for the outputs.")
    drafts = root / _HIDDEN / "drafts"
    drafts.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(drafts.with_name("lock"), timeout=0))
        except Timeout:
            raise CuralinkError(f"Another run is writing to {root}; wait, or stop it.") from None
        except (OSError, NotImplementedError):
            pass  # Some clusters' file systems have no locks.
        shutil.rmtree(drafts, ignore_errors=True)
        stack.callback(shutil.rmtree, drafts, ignore_errors=True)
        (own_drafts := drafts / os.urandom(8).hex()).mkdir(parents=True)
        yield OutputFolder(root, own_drafts)


def digest(paths: Iterable[Path]) -> str:
    digests = []
    for path in paths:
        with path.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return " ".join(digests)
