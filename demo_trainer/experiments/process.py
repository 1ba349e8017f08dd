"""Settings that affect the whole process. Only entry points call these; no import does."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers.utils import logging as transformers_logging

from ..terminal import show_messages

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def tune_process() -> None:
    """Use every core, stop the allocator from wasting them, and show this package's messages."""
    _use_all_cores()
    _keep_freed_memory()
    show_messages()


def hide_loading_bars() -> None:
    """transformers shows a bar whenever it reads or writes weights. Downloads keep theirs."""
    shows_downloads = not are_progress_bars_disabled()
    transformers_logging.disable_progress_bar()
    if shows_downloads:
        enable_progress_bars()


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """Hide the reports and progress bars that transformers shows whenever a model is loaded."""
    verbosity, bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()


def available_cores() -> int:
    """Physical cores that this process may run on."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


def _use_all_cores() -> None:
    """Launchers set OMP_NUM_THREADS=1 when it is unset, which leaves a process on one core."""
    is_launched = "ACCELERATE_MIXED_PRECISION" in os.environ or "LOCAL_WORLD_SIZE" in os.environ
    if is_launched and os.environ.get("OMP_NUM_THREADS") == "1" and not _user_chose_threads():
        processes = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
        torch.set_num_threads(max(1, available_cores() // processes))


def _user_chose_threads() -> bool:
    """The launcher is the parent process. What it was started with is the user's own choice."""
    launcher = psutil.Process().parent()
    if launcher is None:
        return True
    try:
        environment, flags = launcher.environ(), " ".join(launcher.cmdline())
    except psutil.Error:
        return True
    return "OMP_NUM_THREADS" in environment or "num_cpu_threads_per_process" in flags.replace("-", "_")


def _keep_freed_memory() -> None:
    """glibc returns large blocks to the kernel, and every step then pays page faults to get them back."""
    if platform.libc_ver()[0] == "glibc" and not any(name.startswith("MALLOC_") for name in os.environ):
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
