"""What a run takes from its hardware: the precision, and a description for the record."""

import os
import platform
import timeit
from typing import Any

import torch
from transformers import AutoConfig

from ..modeling.loading import DEFAULT_MODEL


def choose_precision(values: dict[str, Any], model: str | None, revision: str | None) -> None:
    """Turn the setting `precision` in `values` into those that `TrainingArguments` takes."""
    precision = values.pop("precision", "auto")
    launcher = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
    if precision == "auto" and not (values.get("bf16") or values.get("fp16") or launcher != "no"):
        try:
            config = AutoConfig.from_pretrained(
                model or DEFAULT_MODEL, revision=revision, token=values.get("hub_token")
            )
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


def describe_hardware(device: torch.device | str) -> str:
    if torch.device(device).type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
