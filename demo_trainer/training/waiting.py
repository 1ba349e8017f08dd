"""Waiting for long work that the main process does alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Protocol, TypeVar

from torch import distributed

_PATIENCE = timedelta(days=7)  # If the main process fails, its launcher ends the others.

Value = TypeVar("Value")


class Broadcast(Protocol):
    def __call__(self, value: Value) -> Value: ...


@contextmanager
def patient_broadcast() -> Iterator[Broadcast]:
    """Yield a function that gives each process the main one's value. Enter it in all processes.

    An ordinary broadcast gives up after `ddp_timeout`, half an hour, and a teacher may take longer.
    """
    if not (distributed.is_available() and distributed.is_initialized()):
        yield lambda value: value
        return
    group = distributed.new_group(timeout=_PATIENCE)

    def from_main(value: Value) -> Value:
        held = [value]
        distributed.broadcast_object_list(held, src=0, group=group)
        return held[0]

    yield from_main
    distributed.destroy_process_group(group)
