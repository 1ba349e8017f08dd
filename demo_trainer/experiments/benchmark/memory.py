"""Peak memory of tagging. Each figure comes from a fresh process."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil
import torch
from tqdm.auto import tqdm

from ...tagging.tagger import Tagger
from ..process import quiet_libraries, tune_process
from .contenders import load_contender

_SAMPLE_SECONDS = 0.005


def measure_memory(
    names: Sequence[str], checkpoint: Path, device: str, texts: Sequence[str], batch_sizes: Mapping[str, int]
) -> dict[str, dict[str, int]]:
    """Peak bytes of each contender while it loads its model and tags the texts."""
    return {
        name: _in_new_process(_tag, name, checkpoint, device, batch_sizes.get(name, 1), texts)
        for name in tqdm(names, desc="Memory", disable=None)
    }


def measure_stream(
    checkpoint: Path, device: str, texts: Sequence[str], count: int
) -> dict[str, dict[str, int]]:
    """Peak bytes for a stream of `count` of the texts, and for ten times as many."""
    return {str(n): _in_new_process(_stream, checkpoint, device, texts, n) for n in (count, 10 * count)}


def _tag(name: str, checkpoint: Path, device: str, batch_size: int, texts: Sequence[str]) -> None:
    load_contender(name, checkpoint, device, batch_size)(texts)


def _stream(checkpoint: Path, device: str, texts: Sequence[str], count: int) -> None:
    deque(Tagger.from_pretrained(checkpoint, device=device).stream(islice(cycle(texts), count)), maxlen=0)


def _in_new_process(job: Callable[..., None], *arguments: Any) -> dict[str, int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_peak, job, *arguments).result()


def _peak(job: Callable[..., None], *arguments: Any) -> dict[str, int]:
    # The kernel's own figure, ru_maxrss, starts at the peak of the parent process.
    tune_process()
    process, done = psutil.Process(), threading.Event()
    peaks = {"host": process.memory_info().rss}

    def watch() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            peaks["host"] = max(peaks["host"], process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        with quiet_libraries():
            job(*arguments)
    finally:
        done.set()
        watcher.join()
    if torch.cuda.is_initialized():
        peaks["gpu"] = torch.cuda.max_memory_allocated()
    return peaks
