"""Loading a token-classification model, and giving its head a label set."""

import logging
import os
from collections.abc import Sequence
from typing import Any

from torch import nn
from transformers import AutoModelForTokenClassification, PreTrainedModel

from ..errors import CheckpointError, DemoTrainerError
from ..modeling.loading import load_weights
from .labels import are_placeholders, config_labels

logger = logging.getLogger(__name__)


def load_model(
    name_or_path: str | os.PathLike[str], needs_head: bool = False, **kwargs: Any
) -> PreTrainedModel:
    """Load in fp32 unless told otherwise. With `needs_head`, refuse a model that would tag at random."""
    model, missing = load_weights(AutoModelForTokenClassification, name_or_path, **kwargs)
    if needs_head and missing:
        raise CheckpointError(
            f"{name_or_path} is not a trained tagger: it lacks the weights {missing[:4]}. "
            "Train it with DemoTrainer first."
        )
    return model


def has_trained_head(model: PreTrainedModel) -> bool:
    """A new head has no bias yet."""
    bias = getattr(getattr(model, "classifier", None), "bias", None)
    return bias is not None and bool(bias.any())


def new_head(model: PreTrainedModel) -> nn.Linear | None:
    """The model's linear head, if it has learned nothing yet."""
    head = getattr(model, "classifier", None)
    return None if getattr(head, "bias", None) is None or has_trained_head(model) else head


def set_labels(model: PreTrainedModel, labels: Sequence[str]) -> None:
    """Give the model these labels. A head that was trained for others is replaced."""
    present = config_labels(model.config)
    if present == list(labels):
        return
    if not are_placeholders(present) or len(present) != len(labels):
        old = getattr(model, "classifier", None)
        heads = [one for one in (old.modules() if old else ()) if isinstance(one, nn.Linear)]
        if len(heads) != 1 and not hasattr(old, "modules_to_save"):  # peft keeps a copy to train.
            raise DemoTrainerError(
                f"{type(model).__name__} has no linear token classifier to resize. Build it with "
                f"AutoModelForTokenClassification and num_labels={len(labels)}."
            )
        if not are_placeholders(present):
            message = "The model's labels %s do not fit the data. It gets a new head for %s."
            logger.warning(message, present, labels)
        for head in heads:
            new = nn.Linear(head.in_features, len(labels), device=head.weight.device, dtype=head.weight.dtype)
            nn.init.normal_(new.weight, std=getattr(model.config, "initializer_range", 0.02))
            nn.init.zeros_(new.bias)
            new.requires_grad_(head.weight.requires_grad)
            head.weight, head.bias, head.out_features = new.weight, new.bias, len(labels)
        getattr(model, "get_base_model", lambda: model)().num_labels = len(labels)
    model.config.id2label = dict(enumerate(labels))
    model.config.label2id = {label: index for index, label in enumerate(labels)}
