"""Settings that affect the whole process. Only entry points call these; no import does."""

import ctypes
import os
import platform
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import torch
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers import AutoConfig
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
    # Launchers set OMP_NUM_THREADS=1 when it is unset, so under one that value is nobody's choice.
    launched = "ACCELERATE_MIXED_PRECISION" in os.environ or "LOCAL_WORLD_SIZE" in os.environ
    if launched and os.environ.get("OMP_NUM_THREADS") == "1":
        torch.set_num_threads(max(1, available_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))))


def _keep_freed_memory() -> None:
    """glibc returns large blocks to the kernel, and every step then pays page faults to get them back."""
    if platform.libc_ver()[0] == "glibc" and not any(name.startswith("MALLOC_") for name in os.environ):
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def choose_precision(values: dict[str, Any], model: str, revision: str | None) -> None:
    """Turn the setting `precision` in `values` into those that `TrainingArguments` takes."""
    precision = values.pop("precision", "auto")
    launcher = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
    if precision == "auto" and not (values.get("bf16") or values.get("fp16") or launcher != "no"):
        try:
            config = AutoConfig.from_pretrained(model, revision=revision, token=values.get("hub_token"))
        except (OSError, ValueError):
            return  # Loading the model will explain what is wrong.
        precision = "bf16" if bf16_is_faster(values.get("use_cpu", False), config.hidden_size) else "fp32"
    if precision in ("bf16", "fp16"):
        values[precision] = True
    if values.get("bf16") and not torch.accelerator.is_available():
        values["use_cpu"] = True  # The Trainer allows bf16 without a GPU only when told this.


def bf16_is_faster(use_cpu: bool, hidden_size: int) -> bool:
    """Whether this hardware multiplies a model's matrices clearly faster in bf16 than in fp32."""
    if hidden_size < 512:  # Casting would cost more than it saves.
        return False
    if not use_cpu and torch.accelerator.is_available():
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    if not any(map(torch.cpu.get_capabilities().get, ("amx_bf16", "avx512_bf16"))):
        return False
    return 1.5 * _product_seconds(torch.bfloat16, hidden_size) < _product_seconds(torch.float32, hidden_size)


def _product_seconds(dtype: torch.dtype, size: int) -> float:
    left, right = torch.ones(256, size, dtype=dtype), torch.ones(size, 4 * size, dtype=dtype)
    return min(timeit.repeat(lambda: torch.mm(left, right), repeat=7, number=1))


def scoring_precision(args: Any) -> torch.autocast:
    """fp32, as a saved model runs by default, unless `bf16_full_eval` asks for speed."""
    return torch.autocast(args.device.type, torch.bfloat16, enabled=args.bf16_full_eval)


def describe_hardware(device: torch.device | str) -> str:
    if torch.device(device).type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
