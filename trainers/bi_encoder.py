"""Trains a transformer bi-encoder on a vocabulary's synonyms, with an in-batch contrastive loss."""

import time
from collections.abc import Sequence
from functools import partial

import torch

from core.concepts import Concept
from core.errors import CuralinkError
from core.neural.bi_encoder import BiEncoder
from core.neural.device import BatchLimit, choose_accelerator
from core.progress import Progress, silent
from trainers.name_pairs import PairSampler

_PAIRS_PER_BATCH = {"cpu": 96}
_PAIRS_PER_GPU_BATCH = 512
_NAMES_PADDED_TOGETHER = {"cpu": 48}
_SHARPNESS = 20
_EPOCHS = 3
_FEWEST_STEPS = 30
_WARM_UP_SHARE = 0.05
# Wider networks need smaller steps: this gives 1e-4 for MiniLM and 2.5e-5 for BERT-base.
_LEARNING_RATE_TIMES_WIDTH_SQUARED = 15


def train_bi_encoder(
    network: BiEncoder,
    concepts: Sequence[Concept],
    seconds: float,
    seed: int,
    progress: Progress = silent,
) -> None:
    """In place, for the seconds or a few passes over the names, whichever ends first."""
    torch.manual_seed(seed)
    accelerator = choose_accelerator()
    wanted = _PAIRS_PER_BATCH.get(accelerator.device.type, _PAIRS_PER_GPU_BATCH)
    sampler = PairSampler(concepts, wanted, 0, seed)
    if not seconds or sampler.batch_size < 2:
        return
    names = [name for each in concepts for name in each.names]
    steps = max(_EPOCHS * len(names) // sampler.batch_size, _FEWEST_STEPS)
    highest_rate = min(_LEARNING_RATE_TIMES_WIDTH_SQUARED / network.width**2, 1e-3)
    # Dropout stays off: it only slows a run that sees few pairs twice.
    network.to(accelerator.device).eval()
    adam = torch.optim.AdamW(network.parameters(), fused=True)
    optimizer = accelerator.prepare(adam)
    limit = BatchLimit(sampler.batch_size)

    def backward(pairs: list[tuple[int, int]]) -> None:
        optimizer.zero_grad()
        texts = [names[each] for pair in pairs[: limit.most] for each in pair]
        with accelerator.autocast():
            vectors = _vectors(network, texts)
        accelerator.backward(_loss(vectors[::2], vectors[1::2]))

    began = time.monotonic()
    for step in range(steps):
        done = max(step / steps, (time.monotonic() - began) / seconds)
        if done >= 1:
            break
        progress(done, "Training the transformer on synonyms")
        adam.param_groups[0]["lr"] = highest_rate * min(0.1 + done / _WARM_UP_SHARE, 1 - done)
        limit.retrying(partial(backward, sampler.batch()), 2)
        accelerator.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    if not all(each.isfinite().all() for each in network.parameters()):
        raise CuralinkError("The encoder's weights diverged; choose another, or give it 0 minutes.")


def _vectors(network: BiEncoder, texts: list[str]) -> torch.Tensor:
    """Names of like length go through together, which on a CPU halves the work."""
    order = sorted(range(len(texts)), key=lambda each: len(texts[each]))
    size = _NAMES_PADDED_TOGETHER.get(network.body.device.type, len(texts))
    chunks = [
        network([texts[n] for n in order[at : at + size]]) for at in range(0, len(order), size)
    ]
    return torch.cat(chunks)[torch.tensor(order).argsort()]


def _loss(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    logits = _SHARPNESS * left @ right.T  # pair by pair
    own = torch.arange(len(left), device=left.device)
    entropy = torch.nn.functional.cross_entropy
    return entropy(logits, own) + entropy(logits.T, own)
