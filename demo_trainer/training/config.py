"""Settings that every trainer of this package has: run length, checkpoint selection and overwriting."""

import copy
import logging
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch
from accelerate.utils import str_to_bool
from transformers import IntervalStrategy, TrainingArguments
from transformers.trainer_utils import SaveStrategy

from ..checkpoints.push import Destination
from ..errors import DemoTrainerError, check_choice, setting

logger = logging.getLogger(__name__)


def option(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass
class RunConfig(TrainingArguments):
    """The base of this package's `TrainingArguments`."""

    num_train_epochs: float = option(
        -1.0, "Passes over the data. By default enough for 60 steps, and at least 3."
    )
    restore_callback_states_from_checkpoint: bool = option(True, "Resume early stopping where it was.")
    metric_for_best_model: str | None = option(None, "The validation score that picks the best checkpoint.")
    checkpoint_selection: str | None = option(
        None, "Keep the `last` weights, or those that score best on the `validation` set."
    )
    eval_every_epochs: int | None = option(None, "With a validation set, score it every so many epochs.")
    early_stopping_patience: int | None = option(
        None, "With checkpoint_selection=validation, stop after so many evaluations without a gain."
    )
    save_strategy: str | None = option(None, "When to write checkpoints: steps (default), epoch, best or no.")
    save_steps: float | None = option(None, "Write a checkpoint every so many steps; by default 500.")
    keep_checkpoints: bool | None = option(
        None,
        "Keep the checkpoint-N folders after the final model is saved. By default only if save_strategy, "
        "save_steps or save_total_limit is given.",
    )
    hub_private_repo: bool | None = option(None, "A new repository is private unless this is false.")
    overwrite_output_dir: bool = option(
        False, "Replace a model or checkpoints that output_dir holds already."
    )

    @property
    def selects_by_validation(self) -> bool:
        return self.checkpoint_selection == "validation" or self.load_best_model_at_end

    @property
    def main_metric(self) -> str:
        return "f1"

    def __post_init__(self) -> None:
        _check_whole_weights(self)
        self._fill_in_saving()
        if self.checkpoint_selection is not None:
            check_choice("checkpoint_selection", self.checkpoint_selection, ("last", "validation"))
        if self.checkpoint_selection == "last" and self.load_best_model_at_end:
            raise DemoTrainerError(
                f"{setting('checkpoint_selection', 'last')} contradicts "
                f"{setting('load_best_model_at_end')}. Drop one."
            )
        if self.checkpoint_selection == "validation" and not self.load_best_model_at_end:
            self._keep_best_checkpoint()
        if not torch.accelerator.is_available():
            self.dataloader_pin_memory = False
            # Otherwise each of several CPU processes would train alone, and all would write one folder.
            self.use_cpu: bool = self.use_cpu or int(os.environ.get("WORLD_SIZE", "1")) > 1
        super().__post_init__()

    def _fill_in_saving(self) -> None:
        """Who says when to write checkpoints wants them. Otherwise they only serve to resume."""
        if self.keep_checkpoints is None:
            asked = (self.save_strategy, self.save_steps, self.save_total_limit)
            self.keep_checkpoints = any(one is not None for one in asked)
        if self.save_strategy is None:
            self.save_strategy = TrainingArguments.save_strategy
        if self.save_steps is None:
            self.save_steps = TrainingArguments.save_steps

    def _keep_best_checkpoint(self) -> None:
        self.load_best_model_at_end = True
        if self.eval_strategy == "no":
            self.eval_strategy: IntervalStrategy | str = "steps" if self.eval_steps else "epoch"
        if self.save_strategy != "best":
            self.save_strategy = self.eval_strategy
            self.save_steps = self.eval_steps or self.logging_steps
        if self.save_total_limit is None:
            self.save_total_limit: int | None = 2  # The best one, and the last to resume from.

    def check_validation_set(self, eval_dataset: object) -> None:
        if self.load_best_model_at_end and eval_dataset is None:
            raise DemoTrainerError(
                "Choosing the checkpoint by validation needs a validation set. "
                "Give one, or keep the last checkpoint."
            )

    def _default_epochs(self, steps_per_epoch: int) -> int:
        return max(3, math.ceil(60 / steps_per_epoch))

    def steps_per_epoch(self, rows: int) -> int:
        batches = math.ceil(rows / (self.train_batch_size * self.world_size))
        return max(1, math.ceil(batches / self.gradient_accumulation_steps))

    def plan(self, rows: int, has_validation: bool, steps: int | None = None) -> dict[str, Any]:
        """The settings that depend on the number of training rows. `steps` replaces the default length."""
        steps_per_epoch = self.steps_per_epoch(rows)
        changes: dict[str, Any] = {}
        if self.num_train_epochs < 0:
            epochs = (
                max(1, round(steps / steps_per_epoch)) if steps else self._default_epochs(steps_per_epoch)
            )
            changes["num_train_epochs"] = epochs
        if self.eval_every_epochs and has_validation:
            steps = self.eval_every_epochs * steps_per_epoch
            changes.update(eval_strategy=IntervalStrategy.STEPS, eval_steps=steps)
            if self.load_best_model_at_end and self.save_strategy != "best":
                changes.update(save_strategy=SaveStrategy.STEPS, save_steps=steps)
        return changes

    def resume_request(self, given: str | bool | None) -> str | bool | None:
        return self.resume_from_checkpoint if given is None else given

    def destination(self, repo_id: str | None = None) -> Destination:
        repo_id = self.hub_model_id or repo_id or Path(self.output_dir).absolute().name
        return Destination(repo_id, self.hub_token, self.hub_private_repo, self.hub_revision)

    def autocast(self) -> torch.autocast:
        """The precision of training, for a model that the Trainer does not run."""
        dtype = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(self.mixed_precision)
        return torch.autocast(self.device.type, dtype, enabled=dtype is not None)

    def scoring_autocast(self) -> torch.autocast:
        """fp32, as a saved model runs, unless `bf16_full_eval` or `fp16_full_eval` asks for speed."""
        dtype = torch.float16 if self.fp16_full_eval else torch.bfloat16
        return torch.autocast(self.device.type, dtype, enabled=self.bf16_full_eval or self.fp16_full_eval)

    def changed(self, **changes: Any) -> Self:
        """A copy with other values, so that the caller's object can serve another run."""
        if not changes:
            return self
        duplicate = copy.copy(self)
        duplicate.__dict__.update(changes)
        return duplicate

    def for_scratch_run(self, folder: str) -> Self:
        """A copy for a training in `folder` that does not evaluate, save, resume, push or report."""
        return self.changed(
            output_dir=folder,
            eval_strategy=IntervalStrategy.NO,
            eval_on_start=False,
            save_strategy=SaveStrategy.NO,
            load_best_model_at_end=False,
            resume_from_checkpoint=None,
            push_to_hub=False,
            report_to=[],
        )

    @classmethod
    def from_arguments(cls, args: TrainingArguments | None) -> Self:
        """Take plain `TrainingArguments` too, with the default for each setting that they lack."""
        args = args or cls()
        _check_whole_weights(args)
        if args.n_gpu > 1:  # DataParallel would multiply the batch, and cannot divide a packed sequence.
            logger.warning(
                "Training on one of %d GPUs. To use all, start with `accelerate launch`.", args.n_gpu
            )
            args = copy.copy(args)
            args._n_gpu = 1
        if isinstance(args, cls):
            return args
        own = {
            name: spec.default for name, spec in cls.__dataclass_fields__.items() if not hasattr(args, name)
        }
        converted = cls.__new__(cls)
        converted.__dict__.update({**own, **vars(args)})
        converted._fill_in_saving()
        return converted


def _check_whole_weights(args: TrainingArguments) -> None:
    """Fitting a head, freezing layers and saving all need whole weights in each process."""
    launcher = (os.environ.get(f"ACCELERATE_USE_{name}", "false") for name in ("FSDP", "DEEPSPEED"))
    if args.fsdp or args.deepspeed or any(map(str_to_bool, launcher)):
        raise DemoTrainerError(
            "FSDP and DeepSpeed are not supported: each process needs the whole weights. Use plain DDP, "
            "in the settings and in the launcher's configuration."
        )
