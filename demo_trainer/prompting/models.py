"""Loading a classifier's model, and running it for the label words alone."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForMaskedLM, AutoModelForSequenceClassification, PreTrainedModel
from transformers.utils import ModelOutput

from ..errors import CheckpointError, DemoTrainerError, setting
from ..modeling.loading import load_weights, position_offset
from ..modeling.shared_attention import enable_sharing, packed_outputs, supports_sharing
from .prompt import Prompt

logger = logging.getLogger(__name__)

_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def load_model(
    name_or_path: str | os.PathLike[str], has_mask: bool, needs_head: bool = False, **kwargs: Any
) -> PreTrainedModel:
    """A masked language model or a sequence classifier. With `needs_head`, refuse an untrained one."""
    auto_class = AutoModelForMaskedLM if has_mask else AutoModelForSequenceClassification
    model, missing = load_weights(auto_class, name_or_path, **kwargs)
    if missing and needs_head:
        raise CheckpointError(f"{name_or_path} lacks the weights {missing[:4]}. Copy the checkpoint again.")
    if missing and has_mask:
        message = "%s has no language-model head, so the label words mean nothing to it yet."
        logger.warning(message, name_or_path)
    return model


def fit_model(model: PreTrainedModel, prompt: Prompt) -> PreTrainedModel:
    """Check that the model suits the method, and name its labels."""
    if prompt.has_mask:
        if not isinstance(model.get_output_embeddings(), nn.Linear):
            raise DemoTrainerError(
                f"The method {prompt.method} needs a masked language model, not a {type(model).__name__}. "
                "Load it with AutoModelForMaskedLM, or give its name."
            )
        if prompt.attention == "shared":
            if not supports_sharing(model.config):
                raise DemoTrainerError(
                    f"{model.config.model_type} lacks shared attention. Drop {setting('demo_attention')}."
                )
            enable_sharing(model)
        return model
    if model.get_output_embeddings() is not None or model.config.num_labels != len(prompt.labels):
        raise DemoTrainerError(
            f"The method {prompt.method} needs AutoModelForSequenceClassification with "
            f"num_labels={len(prompt.labels)}. Load the model so, or give its name."
        )
    if prompt.method == "contrastive":
        model.config.problem_type = f"{'multi' if prompt.multi_label else 'single'}_label_classification"
    model.config.id2label = dict(enumerate(prompt.labels))
    model.config.label2id = {label: index for index, label in enumerate(prompt.labels)}
    return model


def _bare(model: nn.Module) -> PreTrainedModel:
    """Without the wrappers of DDP and peft."""
    inner: PreTrainedModel = getattr(model, "module", model)
    return inner.get_base_model() if hasattr(inner, "get_base_model") else inner


def mask_states(model: PreTrainedModel, input_ids: Tensor, attention_mask: Tensor, mask_id: int) -> Tensor:
    """The encoder's last state at each row's mask."""
    states = _bare(model).base_model(input_ids=input_ids, attention_mask=attention_mask)[0]
    return states[input_ids == mask_id]


def class_logits(model: PreTrainedModel, batch: Mapping[str, Tensor], prompt: Prompt, mask_id: int) -> Tensor:
    """One logit per class. Inputs shaped (queries, rows, tokens) give the mean over each query's rows."""
    inputs = {name: batch[name] for name in _INPUTS if name in batch}
    if inputs["input_ids"].ndim == 3:
        mean_logits = _shared_logits if prompt.attention == "shared" else _mean_logits
        return mean_logits(model, inputs, prompt, mask_id)
    if not prompt.has_mask:
        return model(**inputs)["logits"].float()
    return word_logits(model, inputs, prompt.label_word_ids, mask_id)


def _mean_logits(
    model: PreTrainedModel, inputs: Mapping[str, Tensor], prompt: Prompt, mask_id: int
) -> Tensor:
    """One row of every query at a time, so that memory does not grow with their number."""
    lengths = inputs["attention_mask"].sum(dim=2)
    total = torch.zeros(len(lengths), len(prompt.labels), device=lengths.device)
    for at, width in enumerate(lengths.amax(dim=0).tolist()):
        has_row = lengths[:, at] > 0
        rows = {name: values[has_row, at, :width] for name, values in inputs.items()}
        total[has_row] += class_logits(model, rows, prompt, mask_id)
    return total / (lengths > 0).sum(dim=1, keepdim=True)


def _shared_logits(
    model: PreTrainedModel, inputs: Mapping[str, Tensor], prompt: Prompt, mask_id: int
) -> Tensor:
    model = _bare(model)
    ids = inputs["input_ids"][:, 0, 1:]
    real = inputs["attention_mask"][:, 0, 1:].bool()
    logits = []
    for one in prompt.demonstrations:
        prefix = ids.new_tensor([prompt.start_token_id, *one.input_ids])
        is_mask = functional.pad(ids[real] == mask_id, (len(prefix), 0))[None]
        with _label_words_only(model, is_mask, prompt.label_word_ids):
            logits.append(packed_outputs(model, prefix, ids, real, position_offset(model), whole=True)[:, 0])
    return torch.stack(logits).float().mean(dim=0)


def word_logits(
    model: PreTrainedModel, inputs: Mapping[str, Tensor], words: Sequence[Sequence[int]], mask_id: int
) -> Tensor:
    """The logit of each word at each row's mask. A word of several tokens gets their mean."""
    with _label_words_only(_bare(model), inputs["input_ids"] == mask_id, words):
        logits = model(**inputs)["logits"][:, 0].float()
    if logits.shape[-1] != len(words):  # The head uses the decoder's weights without calling it.
        return torch.stack([logits[:, list(ids)].mean(dim=1) for ids in words], dim=1)
    return logits


@contextmanager
def _label_words_only(
    model: PreTrainedModel, is_mask: Tensor, words: Sequence[Sequence[int]]
) -> Iterator[None]:
    """Hand the model's own head only the masks' states, and let it score only the label words.

    Hooks keep the call an ordinary `forward`, which DDP and mixed precision wrap, for any architecture.
    """
    held: list[Tensor] = []

    def keep_masks(module: nn.Module, args: tuple[Tensor, ...], output: ModelOutput) -> ModelOutput:
        output["last_hidden_state"] = output["last_hidden_state"][is_mask].unsqueeze(1)
        return output

    def skip_vocabulary(module: nn.Linear, args: tuple[Tensor, ...]) -> tuple[Tensor]:
        held.append(args[0])
        return (args[0][:0].detach(),)

    def score_words(module: nn.Linear, args: tuple[Tensor, ...], output: Tensor) -> Tensor:
        ids = torch.tensor([id_ for word in words for id_ in word], device=module.weight.device)
        bias = None if module.bias is None else module.bias[ids]
        pieces = functional.linear(held.pop(), module.weight[ids], bias)
        by_word = pieces.split([len(word) for word in words], dim=-1)
        return torch.stack([word.mean(dim=-1) for word in by_word], dim=-1)

    decoder = model.get_output_embeddings()
    with (
        model.base_model.register_forward_hook(keep_masks),
        decoder.register_forward_pre_hook(skip_vocabulary),
        decoder.register_forward_hook(score_words),
    ):
        yield
