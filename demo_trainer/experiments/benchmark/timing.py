"""Timing several jobs fairly on a machine whose speed drifts."""

import time
from collections.abc import Callable, Mapping

import torch
from tqdm.auto import tqdm


def clock() -> float:
    """The time, once the GPU has finished what it was given."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


def seconds(job: Callable[[], object]) -> float:
    start = clock()
    job()
    return clock() - start


def interleaved(jobs: Mapping[str, Callable[[], float]], repeats: int, title: str) -> dict[str, list[float]]:
    """Each job's figure in every round. Every second round runs backwards."""
    names = list(jobs)
    order = [name for round_ in range(repeats) for name in (names[::-1] if round_ % 2 else names)]
    figures: dict[str, list[float]] = {name: [] for name in names}
    for name in tqdm(order, desc=title, disable=None):
        figures[name].append(jobs[name]())
    return figures
