"""Grouping inputs so that little time goes into padding, and little memory into waiting."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import TypeVar

Item = TypeVar("Item", bound=Sized)

_CHUNK_ITEMS = 4096
_CHUNK_SIZE = 1_000_000


def chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Read a stream in parts that are large enough to sort by length, and no larger."""
    chunk: list[Item] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += len(item)
        if len(chunk) >= _CHUNK_ITEMS or size >= _CHUNK_SIZE:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def length_batches(lengths: Sequence[int], tokens: int, rows: int | None = None) -> Iterator[list[int]]:
    """Indices of rows of similar length, at most `tokens` after padding and at most `rows` at a time.

    A batch also ends once its padding would cost more than another call of the model.
    """
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        width = lengths[batch[0]] if batch else lengths[index]
        padding += width - lengths[index]
        if batch and (width * (len(batch) + 1) > tokens or len(batch) == rows or padding > tokens // 16):
            yield batch
            batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch
