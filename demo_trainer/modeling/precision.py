"""Which precision the hardware multiplies in fastest."""

import copy
from contextlib import AbstractContextManager, nullcontext

import torch
from transformers import PreTrainedModel

_BF16_INSTRUCTIONS = ("amx_bf16", "avx512_bf16")
_LEAST_BF16_WIDTH = 512  # In a narrower model, casting costs more than it saves.


def fastest_dtype(device: torch.device | str, hidden_size: int) -> torch.dtype:
    """bfloat16 where the device has instructions for it, and else float32.

    Nothing is timed, so a machine always makes the same choice. float16 is left out, since it can overflow.
    """
    kind = torch.device(device).type
    if kind == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif kind == "cpu":
        capabilities = torch.cpu.get_capabilities()
        is_native = any(capabilities.get(name) for name in _BF16_INSTRUCTIONS)
    else:
        is_native = False
    return torch.bfloat16 if is_native and hidden_size >= _LEAST_BF16_WIDTH else torch.float32


def _running_dtype(model: PreTrainedModel, precision: str) -> torch.dtype:
    """Under a record's `precision`. A model that was loaded in another one than float32 keeps that."""
    if precision == "fastest" and model.dtype == torch.float32:
        return fastest_dtype(model.device, model.config.hidden_size)
    return model.dtype


def in_precision(model: PreTrainedModel, precision: str) -> PreTrainedModel:
    """The model as it runs under a record's `precision`: itself, or a rounded copy."""
    dtype = _running_dtype(model, precision)
    if dtype == model.dtype:
        return model
    # Given these, deepcopy makes no second float32 copy on the way.
    rounded = {id(one): torch.nn.Parameter(one.detach().to(dtype), False) for one in model.parameters()}
    return copy.deepcopy(model, rounded)


def autocast(model: PreTrainedModel, precision: str) -> AbstractContextManager[object]:
    """The same for the products alone. A classifier's pooling needs the rest in float32."""
    dtype = _running_dtype(model, precision)
    return nullcontext() if dtype == model.dtype else torch.autocast(model.device.type, dtype)
