"""What happens around a tagger's training steps: its head starts, and its scores are calibrated."""

import math
from typing import Any

import torch
from accelerate.utils import broadcast, broadcast_object_list
from transformers import PreTrainedModel, TrainerCallback

from ..data.batching import length_batches
from .calibration import support_temperature
from .encoding import IGNORE
from .frozen import without_dropout
from .head import fit_to_states, prior_bias
from .loaders import Rows
from .task import TaggingTask

_CALIBRATION_SENTENCES = 32
_TOKENS_PER_BATCH = 4096


class TaggingSteps(TrainerCallback):
    def __init__(self, task: TaggingTask) -> None:
        self._task = task

    def on_train_begin(self, args: Any, state: Any, control: Any, model: Any = None, **kwargs: Any) -> None:
        """Start a head that has learned nothing yet. A resumed or trained one has a bias."""
        task, head = self._task, getattr(model, "classifier", None)
        reads_every_row = state.max_steps >= args.steps_per_epoch(len(task.train_rows))
        if reads_every_row and not task.trains_head_only:
            task.compute_frozen()
        if head is None or getattr(head, "bias", None) is None or head.bias.any():
            return
        if task.trains_head_only:
            states, labels = self._read(task.model.base_model, task.train_rows.sentences)
            head.load_state_dict(broadcast(fit_to_states(states, labels, len(head.bias))))
        elif args.start_at_priors:
            learned = [label for piece in task.train_rows.pieces for label in piece.labels if label != IGNORE]
            head.bias.data.copy_(prior_bias(torch.tensor(learned), len(head.bias)))

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        task = self._task
        sentences = [one for one in task.support or task.train_rows.sentences if one.spans]
        if sentences and task.demonstration.decoding.decoder == "spans":
            logits, labels = self._read(
                task.model, sentences[:: math.ceil(len(sentences) / _CALIBRATION_SENTENCES)]
            )
            is_entity = task.labels.columns().any(axis=1)[labels.cpu().numpy()]
            temperature = support_temperature(logits[is_entity]) if is_entity.any() else 1.0
            task.set_decoding(temperature=broadcast_object_list([temperature])[0])

    @torch.no_grad()
    def _read(self, model: PreTrainedModel, sentences: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """The model's output and the label at each word's first token, which is the one that is decoded."""
        task, outputs, labels = self._task, [], []
        pieces, shown = Rows(sentences, task.encoder, task.labels).pieces, task.demonstration
        frame = 2 + len(shown.input_ids) * (shown.attention == "full")
        with without_dropout(task.model):
            for rows in length_batches([len(one.ids) + frame for one in pieces], _TOKENS_PER_BATCH):
                arrays = task.encoder.frame([pieces[at] for at in rows])
                batch = {key: torch.from_numpy(value).to(model.device) for key, value in arrays.items()}
                is_word = batch["labels"] != IGNORE
                outputs.append(task.logits(model, batch, cached=True)[is_word].float())
                labels.append(batch["labels"][is_word])
        return torch.cat(outputs), torch.cat(labels)
