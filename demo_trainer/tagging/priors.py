"""Starting a new head at the frequencies of the labels."""

from typing import Any

import torch
from transformers import PreTrainedModel, TrainerCallback

from .encoding import IGNORE
from .task import TaggingTask


class StartAtPriors(TrainerCallback):
    """Sets the bias of a head that has none yet.

    Otherwise the encoder has to learn that most words are O. On text with few entities it may do so by
    giving all words one state, and then finds no entity for the rest of a short training.
    """

    def __init__(self, task: TaggingTask) -> None:
        self._task = task

    @torch.no_grad()
    def on_train_begin(
        self, args: Any, state: Any, control: Any, model: PreTrainedModel = None, **kwargs: Any
    ) -> None:
        bias = getattr(getattr(model, "classifier", None), "bias", None)
        if not args.start_at_priors or bias is None or bias.any():
            return
        labels = [
            label for piece in self._task.train_rows.pieces for label in piece.labels if label != IGNORE
        ]
        priors = torch.bincount(torch.tensor(labels), minlength=len(bias)).add(1).log()
        bias.copy_(priors - priors.mean())
