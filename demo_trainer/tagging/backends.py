"""Running a trained model in torch, on padded batches."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..demonstrations.demonstration import Demonstration
from ..errors import CheckpointError, DemoTrainerError
from ..modeling.inference import Logits, inference, tokens_per_batch
from ..modeling.shared_attention import CachedPrefix, supports_sharing
from .encoding import Encoder
from .reading import read_words


def inference_module(model: PreTrainedModel, demonstration: Demonstration) -> nn.Module:
    """A module from `input_ids` and `attention_mask` to logits, in evaluation mode."""
    model.eval()
    if demonstration.attention == "full":
        return Logits(model).eval()
    if not supports_sharing(model.config):
        raise CheckpointError(
            f"The demonstration asks for shared attention, which {model.config.model_type} models lack. "
            "Use the demonstration that was saved with this model."
        )
    return CachedPrefix(model, demonstration.prefix_ids, demonstration.position_offset).eval()


class TorchBackend:
    """Follows the model: if it is moved or trained further, the cached demonstration is computed again."""

    def __init__(self, model: PreTrainedModel, demonstration: Demonstration) -> None:
        self._model = model
        self._demonstration = demonstration
        self._module = inference_module(model, demonstration)
        self._witness = self._sample_weights()
        self.computes_padding = not isinstance(self._module, CachedPrefix)

    @property
    def tokens_per_batch(self) -> int:
        return tokens_per_batch(self._model.device)

    def _sample_weights(self) -> Tensor:
        # Fused optimisers change weights without raising their version counters, so compare values.
        return torch.cat([weight.detach().flatten()[:16] for weight in list(self._model.parameters())[-8:]])

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray:
        now, before = self._sample_weights(), self._witness
        was_moved = (now.device, now.dtype) != (before.device, before.dtype)
        if self._model.training or was_moved or not now.equal(before):
            self._module, self._witness = inference_module(self._model, self._demonstration), now
        with inference(now.device):
            inputs = (torch.from_numpy(array).to(now.device) for array in (input_ids, attention_mask))
            run = self._module.without_padding if isinstance(self._module, CachedPrefix) else self._module
            return run(*inputs).float().cpu().numpy()


def word_states(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerFast,
    demonstration: Demonstration,
    sentences: Sequence[Sequence[str]],
) -> list[np.ndarray]:
    """For each sentence, what the model's head is given: a row per word."""
    if not isinstance(head := getattr(model, "classifier", None), nn.Linear):
        raise DemoTrainerError(
            f"{type(model).__name__} has no linear token classifier. Use an encoder such as RoBERTa."
        )
    with head.register_forward_hook(lambda _, inputs, output: inputs[0]):
        backend, encoder = TorchBackend(model, demonstration), Encoder(tokenizer, demonstration)
        states = read_words(backend, encoder, sentences, head.in_features)
    return np.split(states, np.cumsum([*map(len, sentences)])[:-1])
