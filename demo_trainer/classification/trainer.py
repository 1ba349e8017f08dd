"""`PromptTrainer`: the Trainer for few-shot classification with prompts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from torch.nn import functional
from transformers import PreTrainedModel, PreTrainedTokenizerFast, TrainerCallback, TrainingArguments
from transformers.modeling_outputs import SequenceClassifierOutput

from ..errors import DemoTrainerError
from ..modeling.loading import ModelSource
from ..prompting.collator import EpochCallback, PromptDataCollator
from ..prompting.config import PromptConfig
from ..prompting.contrastive import ContrastiveUpdate
from ..prompting.prompt import Prompt
from ..training.task import Setup
from ..training.trainer import FewShotTrainer
from .embedding import MAX_UNLABELED_TEXTS, ContrastiveTask, HeadFitting
from .task import PromptTask


class PromptTrainer(FewShotTrainer):
    """Trains a classifier on a support set, by the `method` of its `PromptConfig`.

    Args:
        model: A Hub id, a folder or a masked language model; for `finetune`, a sequence classifier.
            For `contrastive`, a sentence encoder: by default all-mpnet-base-v2.
        args: A `PromptConfig`.
        data_collator: A `PromptDataCollator`, to use instead of building one from `args`.
        train_dataset: The support set, with `text` (or `text_a` and `text_b`) and `label`.
        eval_dataset: A validation set, or a dict of them.
        processing_class: The tokenizer; by default the model's own.
        model_init_kwargs: For loading `model` by name: `revision`, `subfolder`, `cache_dir` and so on.
        unlabeled: For `contrastive`, texts to learn from too: a file, a dataset or a list.
        max_unlabeled_samples: The size of a fixed random sample of those, or None for all.
        held_out: Texts to leave out of them, such as those of a test set.
        **kwargs: Passed to `Trainer`. `compute_metrics` gets a logit for each of `prompt.labels`.

    Example:
        >>> trainer = PromptTrainer(model, PromptConfig(output_dir="out", task="sst2"), train_dataset=reviews)
        >>> trainer.prompt.label_words
        ('terrible', 'great')
    """

    def __init__(
        self,
        model: ModelSource | None = None,
        args: TrainingArguments | None = None,
        data_collator: PromptDataCollator | None = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: PreTrainedTokenizerFast | str | None = None,
        model_init: Callable[..., PreTrainedModel] | None = None,
        *,
        model_init_kwargs: dict[str, Any] | None = None,
        unlabeled: Any = None,
        max_unlabeled_samples: int | None = MAX_UNLABELED_TEXTS,
        held_out: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        config, data = PromptConfig.from_arguments(args), (data_collator, train_dataset, eval_dataset)
        setup = Setup(model, config, *data, processing_class, model_init, model_init_kwargs)
        task: PromptTask | ContrastiveTask
        if config.method == "contrastive":
            task = ContrastiveTask(setup, unlabeled, max_unlabeled_samples, held_out)
            setup = replace(setup, train_dataset=[] if train_dataset is None else train_dataset)
        elif unlabeled is not None:
            raise DemoTrainerError("Only the method contrastive learns from unlabelled text. Choose that.")
        else:
            task = PromptTask(setup)
        super().__init__(setup, task, **kwargs)
        self.positive_label = task.positive_label
        self.contrastive: ContrastiveUpdate | None = None
        self.step_batches: list[Any] = []
        self.add_callback(EpochCallback(task.collator.set_epoch))
        has_second_step = isinstance(task, PromptTask) and task.collator.second_view
        if (has_second_step or config.method == "contrastive") and (
            self.is_deepspeed_enabled or self.is_fsdp_enabled
        ):
            raise DemoTrainerError("The contrastive step needs whole weights in each process. Use plain DDP.")
        if has_second_step:
            self.add_callback(_ContrastiveCallback(self))
        if isinstance(task, ContrastiveTask):
            task.fit_head(is_start=True)
            self.add_callback(HeadFitting(task))

    @property
    def prompt(self) -> Prompt:
        return self.demonstration

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        if isinstance(self.task, ContrastiveTask) and "names" in inputs:
            return self.task.loss(model, inputs, self.accelerator) / max(1, len(self.step_batches))
        if not self.prompt.multi_label:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        outputs = SequenceClassifierOutput(logits=self.task.logits(model, inputs))
        loss = functional.binary_cross_entropy_with_logits(outputs.logits, inputs["labels"])
        return (loss, outputs) if return_outputs else loss

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> tuple[list[Any], Any]:
        self.step_batches, count = super().get_batch_samples(epoch_iterator, num_batches, device)
        return self.step_batches, count

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        if self.contrastive and "loss" in logs:
            logs = {**logs, **self.contrastive.take_log()}
        super().log(logs, *args, **kwargs)


class _ContrastiveCallback(TrainerCallback):
    """Takes the contrastive step before or after the Trainer's own, on the same batches."""

    def __init__(self, trainer: PromptTrainer) -> None:
        self._trainer = trainer

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        trainer = self._trainer
        trainer.contrastive = ContrastiveUpdate(trainer, trainer.processing_class.mask_token_id)
        trainer.resume_writers = [trainer.contrastive.save]
        if trainer.resumed_from:
            trainer.contrastive.load(trainer.resumed_from)

    def on_step_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._step_if(args.step_order == "contrastive_first")

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._step_if(args.step_order == "mask_first")

    def _step_if(self, is_due: bool) -> None:
        if is_due and self._trainer.contrastive:
            self._trainer.contrastive.step(self._trainer.step_batches)
