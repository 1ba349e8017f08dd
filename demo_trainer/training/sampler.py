"""The same global batches on any number of processes."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils.data import Sampler

FILLER = -1


class EpochSampler(Sampler[int]):
    """An order that depends only on the seed and the epoch, filled up to a multiple of `multiple`.

    Accelerate would fill the last global batch by repeating rows, which then count twice in the
    loss. The filler here has no labels.
    """

    def __init__(self, size: int, multiple: int, seed: int | None, epoch: Callable[[], int]) -> None:
        self._size = size
        self._fillers = -size % multiple
        self._seed = seed
        self._epoch = epoch

    def __len__(self) -> int:
        return self._size + self._fillers

    def __iter__(self) -> Iterator[int]:
        order: Any = range(self._size)
        if self._seed is not None:
            generator = torch.Generator().manual_seed(self._seed + self._epoch())
            order = torch.randperm(self._size, generator=generator).tolist()
        return iter([*order, *[FILLER] * self._fillers])
