"""What a run takes from its hardware: the precision, and a description for the record."""

import os
import platform
from typing import Any

import torch
from transformers import AutoConfig

from ..modeling.loading import DEFAULT_MODEL
from ..modeling.precision import fastest_dtype


def choose_precision(values: dict[str, Any], model: str | None, revision: str | None) -> None:
    """Turn the setting `precision` in `values` into those that `TrainingArguments` takes."""
    precision = values.pop("precision", "auto")
    launcher = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
    is_chosen = precision != "auto" or values.get("bf16") or values.get("fp16") or launcher != "no"
    if not is_chosen:
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        device = accelerator if accelerator and not values.get("use_cpu") else "cpu"
        width = _width(model or DEFAULT_MODEL, revision, values.get("hub_token"))
        precision = "bf16" if fastest_dtype(device, width) == torch.bfloat16 else "fp32"
    if precision in ("bf16", "fp16"):
        values[precision] = True
    if values.get("bf16") and not torch.accelerator.is_available():
        values["use_cpu"] = True  # The Trainer allows bf16 without a GPU only when told this.


def _width(model: str, revision: str | None, token: str | None) -> int:
    try:
        return AutoConfig.from_pretrained(model, revision=revision, token=token).hidden_size
    except (OSError, ValueError):
        return 0  # Loading the model will explain what is wrong.


def describe_hardware(device: torch.device | str) -> str:
    if torch.device(device).type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
