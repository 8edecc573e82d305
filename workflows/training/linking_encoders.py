"""The encoders for dense retrieval. Each is trained once for a release of a vocabulary."""

import hashlib
import math
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from safetensors import SafetensorError

from core.drafts import draft_folder, publish
from core.errors import CuralinkError
from core.linking.index.dense_index import is_built
from core.linking.index.name_index import NameIndex
from core.linking.index.retrieval import (
    NGRAMS,
    TRANSFORMER,
    Encoders,
    open_retriever,
    write_transformer_checksums,
)
from core.linking.index.retriever_choice import Transformer
from core.progress import Progress, silent, stage
from core.synonymy.dataset import is_sampled
from core.vocabulary.concepts import Concept
from db.vocabularies.vocabularies import Vocabulary
from trainers.ngram_encoder import LINKING, train_encoder
from workflows.vocabularies.vocabularies import open_lexicon
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

_SEED = 13
_CACHE = "encoders"
_DAMAGE = (OSError, ValueError, KeyError, SafetensorError, CuralinkError)
_MOST_NAMES_TRAINED_ON = 1_000_000
"""Training draws about 600,000 names, so more would only take memory."""


def linking_encoders(
    workspace: Workspace,
    vocabularies: Sequence[Vocabulary],
    transformer: Transformer | None = None,
    progress: Progress = silent,
) -> dict[str, Encoders]:
    """Return each name index's encoders by its name, training and indexing what is missing."""
    encoders, indexes = {}, open_lexicon(workspace, vocabularies).all_indexes
    total, done = max(sum(index.name_count for index in indexes), 1), 0
    for index in indexes:
        report = stage(progress, done / total, (done + index.name_count) / total)
        with workspace.exclusive("encoder training", report):
            encoders[index.name] = trained_encoders(index, transformer, stage(report, 0, 0.8))
            report(0.8, f"Indexing the vectors of {index.name}")
            open_retriever(index, encoders[index.name].names)
        done += index.name_count
    return encoders


def prepared_encoders(
    workspace: Workspace, vocabularies: Sequence[Vocabulary]
) -> dict[str, Encoders]:
    """Return the n-gram encoders that are ready with their vectors, by index. Train nothing."""
    encoders = {}
    for index in open_lexicon(workspace, vocabularies).all_indexes:
        with suppress(*_DAMAGE):
            ngrams = _load_cached(workspace, index.folder / _CACHE / "ngrams")
            if is_built(index, ngrams.names):
                encoders[index.name] = ngrams
    return encoders


@cached(size=8, stamp=lambda _, folder: (folder / NGRAMS).stat().st_mtime_ns)
def _load_cached(_: Workspace, folder: Path) -> Encoders:
    return Encoders.load(folder)


def trained_encoders(
    index: NameIndex, transformer: Transformer | None = None, progress: Progress = silent
) -> Encoders:
    cache = index.folder / _CACHE
    cache.mkdir(exist_ok=True)

    def concepts() -> list[Concept]:
        share = _MOST_NAMES_TRAINED_ON / max(index.name_count, 1)
        return list(index.concepts(partial(is_sampled, share=share)))

    def write_ngrams(progress: Progress, folder: Path) -> None:
        step = f"Training the encoder of {index.name}, once"
        progress(0.0, step)
        encoder = train_encoder(
            concepts(),
            LINKING,
            lambda *_: True,
            math.inf,
            _SEED,
            lambda share, _: progress(share, step),
        )
        encoder.save(folder / NGRAMS)

    def write_both(choice: Transformer, folder: Path) -> None:
        progress(0.0, f"Loading the encoder {choice.encoder}")
        from core.neural.bi_encoder import BiEncoder
        from trainers.bi_encoder import train_bi_encoder

        network = BiEncoder.pretrained(choice.encoder)
        ngrams = _load_or_write(cache / "ngrams", partial(write_ngrams, stage(progress, 0, 0.2)))
        shutil.copyfile(ngrams.folder / NGRAMS, folder / NGRAMS)
        train_bi_encoder(network, concepts(), 60 * choice.minutes, _SEED, stage(progress, 0.2, 1))
        network.save(folder / TRANSFORMER)
        write_transformer_checksums(folder)

    if transformer is None:
        return _load_or_write(cache / "ngrams", partial(write_ngrams, progress))
    return _load_or_write(cache / _folder_name(transformer), partial(write_both, transformer))


def _load_or_write(folder: Path, write: Callable[[Path], None]) -> Encoders:
    try:
        return Encoders.load(folder)
    except _DAMAGE:
        shutil.rmtree(folder, ignore_errors=True)
    with draft_folder(folder.parent) as draft:
        write(draft)
        publish(draft, folder)
    return Encoders.load(folder)


def _folder_name(transformer: Transformer) -> str:
    """Hash the choice with its files' times, since a folder's checkpoint may be replaced."""
    folder = Path(transformer.encoder)
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    changed = [path.stat().st_mtime_ns for path in files]
    identity = repr((transformer.encoder, float(transformer.minutes), changed))
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]
