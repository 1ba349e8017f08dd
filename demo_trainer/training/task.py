"""What the trainer is given, and what it needs to know about a task."""

import inspect
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from huggingface_hub import ModelCard
from torch import Tensor
from transformers import EvalPrediction, PreTrainedModel, PreTrainedTokenizerFast, set_seed

from ..checkpoints.run_record import RunRecord
from ..modeling.loading import DEFAULT_MODEL, HUB_OPTIONS, ModelSource
from ..modeling.predictor import Predictor
from .config import RunConfig


@dataclass
class Setup:
    """The arguments that every trainer takes, in the order of `Trainer`'s."""

    model: ModelSource | None
    args: RunConfig
    data_collator: Any = None
    train_dataset: Any = None
    eval_dataset: Any = None
    processing_class: Any = None
    model_init: Callable[..., PreTrainedModel] | None = None
    model_init_kwargs: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        self.args.check_validation_set(self.eval_dataset)
        self._options = {"token": self.args.hub_token, **(self.model_init_kwargs or {})}
        self.hub_kwargs = {key: self._options.get(key) for key in HUB_OPTIONS}

    def first_model(self, load: Callable[..., PreTrainedModel]) -> PreTrainedModel:
        """The model itself, what `model_init` gives outside a search, or what `load` makes of its name."""
        set_seed(self.args.seed)  # A new head must not depend on what ran before.
        if self.model is None and self.model_init is not None:
            return self.model_init(*[None] * len(inspect.signature(self.model_init).parameters))
        if self.model is None or isinstance(self.model, str | os.PathLike):
            self.model = load(self.model or DEFAULT_MODEL, **self._options)
        return self.model


@runtime_checkable
class ScoredRows(Protocol):
    """A dataset, encoded for evaluation."""

    samples: int

    def collate(self, rows: list[Any]) -> dict[str, Tensor]: ...

    def score(self, logits: np.ndarray, labels: np.ndarray) -> tuple[EvalPrediction, dict[str, float]]:
        """The predictions in the dataset's order, and their scores if it has gold labels."""


class Task(Protocol):
    """Tagging or classification, prepared for one support set."""

    loaded_by: str  # The class whose `from_pretrained` opens its checkpoints.
    demonstration: Any  # The frozen record, which decides how an input is encoded.
    run: RunRecord
    tokenizer: PreTrainedTokenizerFast
    collator: Any
    train_rows: Any

    @property
    def default_steps(self) -> int | None:
        """The length of training, where the number of rows should not decide it."""

    def fit_model(self, model: PreTrainedModel) -> PreTrainedModel: ...

    def resume(self, checkpoint: Path) -> bool:
        """Take over how that run was trained. Return whether this changes the default length of training."""

    def training(self) -> AbstractContextManager[None]:
        """What holds while the model is trained."""

    def is_columns(self, dataset: dict[str, Any]) -> bool:
        """Whether this is one dataset as a dict of columns, and not a dict of datasets."""

    @property
    def train_batch(self) -> Callable[[list[Any]], dict[str, Tensor]]: ...

    def logits(self, model: PreTrainedModel, inputs: dict[str, Tensor]) -> Tensor: ...

    def scored_outputs(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The part of a batch's outputs that evaluation keeps."""

    def scored_rows(self, dataset: Any) -> ScoredRows: ...

    def predictor(self, model: PreTrainedModel) -> Predictor: ...

    def card(self, run: RunRecord, model_id: str | None) -> ModelCard: ...
