"""Loading a token-classification model, and fitting its head to a label set."""

import logging
import os
from collections.abc import Sequence
from typing import Any

from torch import nn
from transformers import AutoModelForTokenClassification

from ..demonstrations.demonstration import DEFAULT_MAX_LENGTH
from ..errors import CheckpointError, DemoTrainerError
from .labels import are_placeholders, config_labels

logger = logging.getLogger(__name__)


def load_model(name_or_path: str | os.PathLike[str], needs_head: bool = False, **kwargs: Any) -> Any:
    """Load in fp32 unless told otherwise. With `needs_head`, refuse a model that would tag at random."""
    options = {"dtype": "float32", **{key: value for key, value in kwargs.items() if value is not None}}
    try:
        model, report = AutoModelForTokenClassification.from_pretrained(
            name_or_path, output_loading_info=True, **options
        )
    except Exception as error:  # Damaged weights raise safetensors' own error.
        raise CheckpointError(
            f"No model could be loaded from {name_or_path}. Check the path or Hub id, and that the files "
            f"are whole. {error}"
        ) from error
    if needs_head and report["missing_keys"]:
        missing = sorted(report["missing_keys"])[:4]
        raise CheckpointError(
            f"{name_or_path} is not a trained tagger: it lacks the weights {missing}. "
            "Train it with DemoTrainer first."
        )
    return model


def position_offset(model: Any) -> int:
    """The position id of an input's first token: 0 for BERT, 2 for RoBERTa."""
    for name, module in model.named_modules():
        if name.endswith("position_embeddings") and getattr(module, "padding_idx", None) is not None:
            return module.padding_idx + 1
    return 0


def length_limit(model: Any) -> int:
    """The most tokens that the model has positions for."""
    return getattr(model.config, "max_position_embeddings", DEFAULT_MAX_LENGTH) - position_offset(model)


def default_max_length(limit: int, tokenizer: Any) -> int:
    return min(limit, tokenizer.model_max_length, DEFAULT_MAX_LENGTH)


def fit_head(model: Any, labels: Sequence[str]) -> None:
    """Give the model these labels. A head that was trained for others is replaced."""
    present = config_labels(model.config)
    if present == list(labels):
        return
    if not are_placeholders(present) or len(present) != len(labels):
        old = getattr(model, "classifier", None)
        if not isinstance(old, nn.Linear):
            raise DemoTrainerError(
                f"{type(model).__name__} has no linear token classifier to resize. Build it with "
                f"AutoModelForTokenClassification and num_labels={len(labels)}."
            )
        if not are_placeholders(present):
            logger.warning(
                "The model's labels %s do not fit the data. It gets a new head for %s.", present, labels
            )
        head = nn.Linear(old.in_features, len(labels), device=old.weight.device, dtype=old.weight.dtype)
        nn.init.normal_(head.weight, std=getattr(model.config, "initializer_range", 0.02))
        nn.init.zeros_(head.bias)
        model.classifier = head
        model.num_labels = len(labels)
    model.config.id2label = dict(enumerate(labels))
    model.config.label2id = {label: index for index, label in enumerate(labels)}
