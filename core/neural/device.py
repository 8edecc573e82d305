"""Where neural models run, and what happens when it runs out of memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils.memory import clear_device_cache, should_reduce_batch_size

from core.errors import CuralinkError

T = TypeVar("T")
R = TypeVar("R")


def choose_accelerator() -> Accelerator:
    """A GPU if there is one, with mixed precision on CUDA."""
    precision = "no"
    if torch.cuda.is_available():
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return Accelerator(mixed_precision=precision)


class BatchLimit:
    """The most that a batch may cost. It halves whenever the device runs out of memory."""

    def __init__(self, most: int) -> None:
        self.most = most

    def batches(self, items: Sequence[T], cost: Callable[[T], int]) -> Iterator[Sequence[T]]:
        """The items must come costliest first: a batch is padded to its first."""
        done = 0
        while done < len(items):
            batch = items[done : done + max(self.most // cost(items[done]), 1)]
            yield batch
            done += len(batch)

    def retrying(self, work: Callable[[], R], smallest: int) -> R:
        """Run the work again under a lower limit for as long as it runs out of memory."""
        while True:
            try:
                return work()
            except RuntimeError as problem:
                if not (
                    isinstance(problem, torch.OutOfMemoryError) or should_reduce_batch_size(problem)
                ):
                    raise
                if self.most <= smallest:
                    raise CuralinkError(
                        "Even the smallest batch doesn't fit in memory; choose a smaller encoder "
                        "or context, or free the device."
                    ) from None
            self.most //= 2
            clear_device_cache(garbage_collection=True)
