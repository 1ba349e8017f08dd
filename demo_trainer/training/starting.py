"""What every training starts with: the model, its tokenizer, and the record of the run."""

import inspect
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from torch import nn
from transformers import PreTrainedModel, PreTrainedTokenizerFast, set_seed

from ..checkpoints.run_record import RunRecord, digest
from ..demonstrations.tokenizer import load_stock_tokenizer
from ..errors import DemoTrainerError
from ..modeling.loading import DEFAULT_MODEL, HUB_OPTIONS, ModelSource, hub_id
from .config import RunConfig

ModelInit = Callable[..., PreTrainedModel]
TokenizerSource: TypeAlias = PreTrainedTokenizerFast | str | os.PathLike[str]


def hub_options(args: RunConfig, model_init_kwargs: Mapping[str, Any] | None) -> dict[str, Any]:
    """Where the model's files are, and the token that opens them."""
    given = {"token": args.hub_token, **(model_init_kwargs or {})}
    return {key: given.get(key) for key in HUB_OPTIONS}


def first_model(
    model: ModelSource | None,
    load: Callable[..., PreTrainedModel],
    args: RunConfig,
    model_init: ModelInit | None,
    model_init_kwargs: Mapping[str, Any] | None,
    default: str = DEFAULT_MODEL,
) -> PreTrainedModel:
    """The model itself, what `model_init` gives outside a search, or what `load` makes of its name."""
    if model is not None and model_init is not None:
        raise DemoTrainerError("There is both a model and a model_init. Leave one out.")
    set_seed(args.seed)  # A new head must not depend on what ran before.
    if model_init is not None:
        no_trial = [None] * len(inspect.signature(model_init).parameters)
        return model_init(*no_trial)
    if model is None or isinstance(model, str | os.PathLike):
        options = {"token": args.hub_token, **(model_init_kwargs or {})}
        return load(model or default, **options)
    return model


def find_tokenizer(
    model: PreTrainedModel,
    given: TokenizerSource | None,
    hub_kwargs: Mapping[str, Any],
    load: Callable[..., PreTrainedTokenizerFast] = load_stock_tokenizer,
) -> PreTrainedTokenizerFast:
    """The tokenizer that was given or named, or else the model's own."""
    if given is not None and not isinstance(given, str | os.PathLike):
        return given
    source = given or model.config.name_or_path
    if not source:
        raise DemoTrainerError("The model was not loaded by name, so pass its tokenizer as processing_class.")
    return load(source, **hub_kwargs)


def new_run(rows: Sequence[object], labels: Iterable[str], model: PreTrainedModel) -> RunRecord:
    """`rows` are the support set as JSON values. `labels` has the label of each mention or example."""
    counts = dict(sorted(Counter(labels).items()))
    return RunRecord(
        data_sha256=digest(*rows), sentences=len(rows), mentions=counts, base_model=hub_id(model)
    )


@contextmanager
def frozen_except(module: nn.Module, trained: nn.Module) -> Iterator[None]:
    """Weights are frozen only meanwhile: the caller may go on to train the same model another way."""
    kept = set(trained.parameters())
    frozen = [weight for weight in module.parameters() if weight.requires_grad and weight not in kept]
    for weight in frozen:
        weight.requires_grad_(False)
    try:
        yield
    finally:
        for weight in frozen:
            weight.requires_grad_(True)
