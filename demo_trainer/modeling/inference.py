"""Running a trained model on a stream of batches."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode


class Logits(torch.nn.Module):
    """A model as a function from `input_ids` and `attention_mask` to logits; without a head, to states."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask)[0]


def tokens_per_batch(device: torch.device) -> int:
    # A CPU is fastest while the activations fit in its cache; an accelerator needs more work at once.
    return 1024 if device.type == "cpu" else 32768


@contextmanager
def inference(device: torch.device) -> Iterator[None]:
    with torch.inference_mode(), _NativeGelu() if device.type == "cpu" else nullcontext():
        yield


class _NativeGelu(TorchFunctionMode):
    """Keeps GELU away from oneDNN, in this thread only.

    oneDNN caches a kernel for every shape of batch. Those small, lasting allocations fragment the heap,
    and a stream's memory then grows by hundreds of megabytes. It takes only contiguous tensors.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is functional.gelu and args[0].ndim > 1:
            return func(args[0].mT, *args[1:], **(kwargs or {})).mT
        return func(*args, **(kwargs or {}))
