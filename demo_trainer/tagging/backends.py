"""Running a trained model on padded batches."""

from contextlib import nullcontext
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from ..demonstrations.demonstration import Demonstration
from ..errors import CheckpointError
from .shared_attention import CachedPrefix, supports_sharing


class Backend(Protocol):
    """Logits for a batch. A shared demonstration is inside the backend, and not in the batch."""

    @property
    def tokens_per_batch(self) -> int: ...

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray: ...


class _Logits(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask)["logits"]


def inference_module(model: Any, demonstration: Demonstration) -> nn.Module:
    """A module from `input_ids` and `attention_mask` to logits, in evaluation mode."""
    model.eval()
    if demonstration.attention == "full":
        return _Logits(model).eval()
    if not supports_sharing(model.config):
        raise CheckpointError(
            f"The demonstration asks for shared attention, which {model.config.model_type} models lack. "
            "Use the demonstration that was saved with this model."
        )
    return CachedPrefix(model, demonstration.prefix_ids, demonstration.position_offset).eval()


class _NativeGelu(TorchFunctionMode):
    """Keeps GELU away from oneDNN, in this thread only.

    oneDNN caches a kernel for every shape of batch. Those small, lasting allocations fragment the heap,
    and a stream's memory then grows by hundreds of megabytes. It takes only contiguous tensors.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is functional.gelu and args[0].ndim > 1:
            return func(args[0].mT, *args[1:], **(kwargs or {})).mT
        return func(*args, **(kwargs or {}))


class TorchBackend:
    """Follows the model: if it is moved or trained further, the cached demonstration is computed again."""

    def __init__(self, model: Any, demonstration: Demonstration) -> None:
        self._model = model
        self._demonstration = demonstration
        self._module = inference_module(model, demonstration)
        self._witness = self._sample_weights().clone()

    @property
    def tokens_per_batch(self) -> int:
        # A CPU is fastest while the activations fit in its cache; an accelerator needs more work at once.
        return 1024 if self._model.device.type == "cpu" else 32768

    def _sample_weights(self) -> Tensor:
        # Fused optimisers change weights without raising their version counters, so compare values.
        return torch.cat([weight.detach().flatten()[:16] for weight in list(self._model.parameters())[-8:]])

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        now, before = self._sample_weights(), self._witness
        if (
            self._model.training
            or (now.device, now.dtype) != (before.device, before.dtype)
            or not now.equal(before)
        ):
            self._module, self._witness = inference_module(self._model, self._demonstration), now
        with torch.inference_mode(), _NativeGelu() if now.device.type == "cpu" else nullcontext():
            inputs = (torch.from_numpy(array).to(now.device) for array in (input_ids, attention_mask))
            return self._module(*inputs).float().cpu().numpy()
