"""Trains the encoder together with the classifier's layer."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

import torch

from core.mentions import AnnotatedText
from core.nen.encoder import Encoder
from core.nen.examples import Example
from core.nen.settings import NenSettings
from core.nen.vectors import MentionVectors, token_limit
from core.nen.windows import Windows
from core.neural.device import choose_accelerator
from core.progress import Progress
from trainers.nen_head import Fitted, HeadModule, run_epochs

_Window = tuple[tuple[int, ...], list[tuple[tuple[int, ...], int]]]
"""A window's tokens, and the positions and number of each example in it."""


def fine_tune(
    pretrained: Encoder,
    frozen: MentionVectors,
    labelled: Sequence[tuple[AnnotatedText, Example]],
    settings: NenSettings,
    progress: Progress,
) -> tuple[Encoder, Fitted]:
    """A trained copy of the encoder, and its layer. The frozen vectors set the layer's scaling."""
    torch.manual_seed(settings.seed)
    shuffler = random.Random(settings.seed)
    accelerator = choose_accelerator()
    encoder = pretrained.copy()
    start = frozen.of([(document, each.target) for document, each in labelled], settings.pooling)
    module = HeadModule(torch.from_numpy(start), [each.link for _, each in labelled], settings)
    together = torch.nn.ModuleList([encoder.model, module]).to(accelerator.device)
    groups = [
        {"params": encoder.model.parameters(), "lr": settings.encoder_learning_rate},
        {"params": module.parameters(), "lr": settings.learning_rate},
    ]
    optimizer = accelerator.prepare(torch.optim.Adam(groups, fused=True))
    windows = _windows(encoder, labelled, settings)
    limit = token_limit(accelerator.device)

    def accumulate(batch: list[_Window]) -> float:
        # Under a lower limit the batch goes through in more pieces, and its gradient is the same.
        optimizer.zero_grad()
        size, total = sum(len(own) for _, own in batch), 0.0
        for part in limit.batches(batch, lambda window: len(window[0])):
            numbers = torch.tensor(
                [n for _, own in part for _, n in own], device=accelerator.device
            )
            with accelerator.autocast():
                pooled = encoder.pool(
                    [(tokens, [places for places, _ in own]) for tokens, own in part]
                )
                loss = module(pooled[:, settings.pooling.position], numbers)
            accelerator.backward(loss / size)
            total += float(loss.detach())
        return total

    def epoch(progress: Progress) -> float:
        shuffler.shuffle(windows)
        done, total = 0, 0.0
        for batch in _batches(windows, settings.batch_size):
            progress(done / len(windows), "")
            total += limit.retrying(partial(accumulate, batch), len(batch[0][0]))
            accelerator.clip_grad_norm_(encoder.model.parameters(), 1.0)
            optimizer.step()
            done += len(batch)
        return total / len(labelled)

    together.train()
    losses = run_epochs(epoch, settings, progress)
    together.eval().zero_grad()
    return encoder, Fitted(module.classifier(), losses)


def _windows(
    encoder: Encoder, labelled: Sequence[tuple[AnnotatedText, Example]], settings: NenSettings
) -> list[_Window]:
    by_tokens: dict[tuple[int, ...], list[tuple[tuple[int, ...], int]]] = {}
    current, windows = None, None
    for number, (document, example) in enumerate(labelled):
        if windows is None or document is not current:
            current, windows = document, Windows(document.text, encoder.tokenize, encoder.capacity)
        for piece in windows.pieces(example.target, settings.context):
            by_tokens.setdefault(piece.window, []).append((piece.positions, number))
    return list(by_tokens.items())


def _batches(windows: list[_Window], size: int) -> Iterator[list[_Window]]:
    """Whole windows, longest first, until they hold a batch of examples."""
    batch: list[_Window] = []
    for position, window in enumerate(windows, 1):
        batch.append(window)
        if sum(len(own) for _, own in batch) >= size or position == len(windows):
            yield sorted(batch, key=lambda each: -len(each[0]))
            batch = []
