"""Letting a long prediction share its model with others.

A predictor runs each of its batches through `run_batch`. Normally that is a plain call. Inside
`taking_turns`, the server decides when the batch runs, or ends the prediction by raising an error.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

Batch = Callable[[], np.ndarray]

_runner: ContextVar[Callable[[Batch], np.ndarray] | None] = ContextVar("runner", default=None)


@contextmanager
def taking_turns(runner: Callable[[Batch], np.ndarray]) -> Iterator[None]:
    """Meanwhile, this thread's predictions hand each batch to `runner`."""
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)


def run_batch(batch: Batch) -> np.ndarray:
    runner = _runner.get()
    return batch() if runner is None else runner(batch)


def is_taking_turns() -> bool:
    return _runner.get() is not None
