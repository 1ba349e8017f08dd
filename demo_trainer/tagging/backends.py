"""Running a trained model in torch, on padded batches."""

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ..demonstrations.demonstration import Demonstration
from ..errors import CheckpointError, DemoTrainerError
from ..modeling.inference import Logits, inference, tokens_per_batch
from ..modeling.precision import in_precision
from ..modeling.shared_attention import CachedPrefix, supports_sharing


def inference_module(model: PreTrainedModel, demonstration: Demonstration) -> nn.Module:
    """A module from `input_ids` and `attention_mask` to logits, in evaluation mode."""
    model.eval()
    if demonstration.attention == "full":
        return Logits(model).eval()
    return CachedPrefix(model, demonstration.prefix_ids, demonstration.position_offset).eval()


class TorchBackend:
    """Follows the model: if it is moved or trained further, the cached demonstration is computed again.

    With the `precision` "fastest", a rounded copy of the model runs where the hardware is faster so.
    """

    def __init__(self, model: PreTrainedModel, demonstration: Demonstration, precision: str) -> None:
        if demonstration.attention == "shared" and not supports_sharing(model.config):
            raise CheckpointError(
                f"The demonstration asks for shared attention, which {model.config.model_type} models lack. "
                "Use the demonstration that was saved with this model."
            )
        self._model = model.eval()
        self._demonstration = demonstration
        self._precision = precision
        self._module: nn.Module | None = None
        self._witness = self._sample_weights()
        self.computes_padding = demonstration.attention == "full"

    @property
    def tokens_per_batch(self) -> int:
        return tokens_per_batch(self._model.device)

    def _sample_weights(self) -> Tensor:
        # Fused optimisers change weights without raising their version counters, so compare values.
        return torch.cat([weight.detach().flatten()[:16] for weight in list(self._model.parameters())[-8:]])

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        now, before = self._sample_weights(), self._witness
        was_moved = (now.device, now.dtype) != (before.device, before.dtype)
        if self._module is None or self._model.training or was_moved or not now.equal(before):
            self._module = self._build()
            self._witness = now
        with inference(now.device):
            inputs = (torch.from_numpy(array).to(now.device) for array in (input_ids, attention_mask))
            run = self._module.without_padding if isinstance(self._module, CachedPrefix) else self._module
            return run(*inputs).float().cpu().numpy()

    def _build(self) -> nn.Module:
        return inference_module(in_precision(self._model.eval(), self._precision), self._demonstration)


class StatesBackend(TorchBackend):
    """It gives what the model's head is given. The head may change meanwhile."""

    def __init__(self, model: PreTrainedModel, demonstration: Demonstration, precision: str) -> None:
        if not isinstance(getattr(model, "classifier", None), nn.Linear):
            raise DemoTrainerError(
                f"{type(model).__name__} has no linear token classifier. Use an encoder such as RoBERTa."
            )
        super().__init__(model.base_model, demonstration, precision)
        self.width: int = model.classifier.in_features
