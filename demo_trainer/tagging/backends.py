"""Running a trained model on padded batches."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from ..data.batching import length_batches
from ..demonstrations.demonstration import Demonstration
from ..errors import CheckpointError, DemoTrainerError
from ..modeling.inference import Logits, inference, tokens_per_batch
from ..modeling.shared_attention import CachedPrefix, supports_sharing
from .encoding import IGNORE, Encoder


class Backend(Protocol):
    """Logits for a batch. A shared demonstration is inside the backend, and not in the batch."""

    @property
    def tokens_per_batch(self) -> int: ...

    def __call__(self, input_ids: np.ndarray, attention_mask: np.ndarray) -> np.ndarray: ...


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
            return self._module(*inputs).float().cpu().numpy()


def read_words(
    backend: Backend,
    encoder: Encoder,
    sentences: Sequence[Sequence[str]],
    width: int,
    batch_size: int | None = None,
) -> np.ndarray:
    """The backend's output at the first token of each word, for all sentences in one array."""
    # Each word is "labelled" with its row of the result, so windows and batches can come in any order.
    ends = np.cumsum([len(words) for words in sentences])
    pieces = [
        piece
        for tokenized, end in zip(encoder.tokenize(sentences), ends, strict=True)
        if tokenized.ids
        for piece in encoder.pieces(tokenized, range(end - len(tokenized.word_starts), end))
    ]
    demonstration = encoder.demonstration
    cached = len(demonstration.prefix_ids) if demonstration.attention == "shared" else 0
    frame = len(demonstration.input_ids) + 2 - cached
    lengths = [len(piece.ids) + frame for piece in pieces]
    outputs = np.empty((ends[-1], width), dtype=np.float32)
    for indices in length_batches(lengths, backend.tokens_per_batch, batch_size):
        batch = encoder.frame([pieces[index] for index in indices])
        input_ids, mask, rows = (
            np.ascontiguousarray(batch[key][:, cached:]) for key in ("input_ids", "attention_mask", "labels")
        )
        outputs[rows[rows != IGNORE]] = backend(input_ids, mask)[rows != IGNORE]
    return outputs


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
