"""Loading an encoder's weights, and reading off how long its inputs may be."""

from __future__ import annotations

import json
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from transformers.utils import logging as transformers_logging

from ..demonstrations.demonstration import DEFAULT_MAX_LENGTH
from ..demonstrations.record import find_file, given_options
from ..demonstrations.tokenization import FILE_NAME
from ..errors import CheckpointError

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerFast
    from transformers.models.auto.auto_factory import _BaseAutoModelClass

logger = logging.getLogger(__name__)

DEFAULT_MODEL = "FacebookAI/roberta-base"
MULTILINGUAL_MODEL = "FacebookAI/xlm-roberta-base"
ModelSource: TypeAlias = Union["PreTrainedModel", str, os.PathLike[str]]  # A model, its folder or its Hub id.

HUB_OPTIONS = ("revision", "token", "subfolder", "cache_dir", "local_files_only")
_ADAPTER = "adapter_config.json"


def load_weights(
    auto_class: type[_BaseAutoModelClass], name_or_path: str | os.PathLike[str], **kwargs: Any
) -> tuple[PreTrainedModel, list[str]]:
    """The model, in fp32 unless told otherwise, and the names of the weights that the files lack."""
    # With `use_kernels`, a model on a GPU would download code from the Hub, and fail offline.
    options = {"dtype": "float32", "use_kernels": False, **given_options(kwargs)}
    hub = {key: kwargs.get(key) for key in HUB_OPTIONS}
    if not find_file(name_or_path, "config.json", **hub) and find_file(name_or_path, _ADAPTER, **hub):
        return _with_adapter(auto_class, name_or_path, options, given_options(hub)), []
    # Its table of missing and unexpected weights reads like a fault whenever a model gets a new head.
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        model, report = auto_class.from_pretrained(name_or_path, output_loading_info=True, **options)
    except Exception as error:  # Damaged weights raise safetensors' own error.
        raise CheckpointError(
            f"No model could be loaded from {name_or_path}. Check the path or Hub id, and that the files "
            f"are whole. {error}"
        ) from error
    finally:
        transformers_logging.set_verbosity(verbosity)
    missing = sorted(report["missing_keys"])
    prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
    if untrained := [name for name in missing if name.startswith(prefix) and "pooler" not in name]:
        logger.warning(
            "%s lacks %d weights of the encoder, such as %s. They start at random.",
            name_or_path,
            len(untrained),
            untrained[0],
        )
    return model, missing


def _with_adapter(
    auto_class: type[_BaseAutoModelClass],
    source: str | os.PathLike[str],
    options: dict[str, Any],
    hub: dict[str, Any],
) -> PreTrainedModel:
    """A checkpoint of peft holds no base model and no labels. The adapter is merged."""
    try:
        from peft import PeftConfig, PeftModel
    except ImportError as error:
        raise CheckpointError(f"{source} is an adapter, which needs peft. Run: pip install peft") from error
    adapter = PeftConfig.from_pretrained(os.fspath(source), **hub)
    record = find_file(source, FILE_NAME, **hub)
    own = {**options, "revision": adapter.revision, "subfolder": None}
    if record and "MaskedLM" not in auto_class.__name__:
        labels = json.loads(record.read_bytes())["labels"]
        own.update(id2label=dict(enumerate(labels)), num_labels=len(labels), ignore_mismatched_sizes=True)
    base, _ = load_weights(auto_class, str(adapter.base_model_name_or_path), **own)
    model: PreTrainedModel = PeftModel.from_pretrained(base, source, **hub).merge_and_unload()
    model.config.name_or_path = os.fspath(source)
    return model.requires_grad_(True)


def hub_id(model: PreTrainedModel) -> str | None:
    """Where the model was loaded from, unless that is a local path, which the Hub rejects in a card."""
    source = model.config.name_or_path
    return source if source and not Path(source).exists() and not Path(source).is_absolute() else None


def position_offset(model: PreTrainedModel) -> int:
    """The position id of an input's first token: 0 for BERT, 2 for RoBERTa."""
    for name, module in model.named_modules():
        if name.endswith("position_embeddings") and getattr(module, "padding_idx", None) is not None:
            return module.padding_idx + 1
    return 0


def length_limit(model: PreTrainedModel) -> int:
    """The most tokens that the model has positions for."""
    return getattr(model.config, "max_position_embeddings", DEFAULT_MAX_LENGTH) - position_offset(model)


def default_max_length(limit: int, tokenizer: PreTrainedTokenizerFast) -> int:
    return min(limit, tokenizer.model_max_length, DEFAULT_MAX_LENGTH)
