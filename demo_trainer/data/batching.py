"""Grouping inputs so that little time goes into padding, and little memory into waiting."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")

_CHUNK_ITEMS = 4096
_CHUNK_SIZE = 1_000_000


def chunks(
    items: Iterable[Item], size: Callable[[Any], int] = len, limit: int = _CHUNK_SIZE
) -> Iterator[list[Item]]:
    """Read a stream in parts that are large enough to sort by length, and no larger."""
    chunk: list[Item] = []
    total = 0
    for item in items:
        chunk.append(item)
        total += size(item)
        if len(chunk) >= _CHUNK_ITEMS or total >= limit:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def evenly_spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: max(1, math.ceil(len(items) / most))]


def length_batches(
    lengths: Sequence[int], tokens: int, rows: int | None = None, computes_padding: bool = True
) -> Iterator[list[int]]:
    """Indices of rows of similar length, at most `tokens` after padding and at most `rows` at a time.

    If the model `computes_padding`, a batch also ends once that would cost more than another call.
    """
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        width = lengths[batch[0]] if batch else lengths[index]
        padding += (width - lengths[index]) * computes_padding
        if batch and (width * (len(batch) + 1) > tokens or len(batch) == rows or padding > tokens // 16):
            yield batch
            batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch
