"""`PromptTrainer`: the Trainer for few-shot classification with prompts."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCard
from torch.utils.data import DataLoader
from transformers import EvalPrediction, TrainerCallback, TrainingArguments, set_seed
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.trainer_utils import EvalLoopOutput

from ..data.sentences import memory_rows
from ..data.texts import holds_texts, label_order, read_texts
from ..errors import DataError, DemoTrainerError
from ..hub.run_record import RunRecord
from ..modeling.loading import DEFAULT_MODEL, HUB_OPTIONS, first_model
from ..training.trainer import TaskTrainer
from .card import classifier_card
from .collator import PromptDataCollator
from .config import PromptConfig
from .contrastive import ContrastiveUpdate
from .metrics import score_labels
from .models import class_logits, fit_model, load_model
from .preparation import build_collator, check_settings, describe_run
from .rows import ScoredRows, TrainingRows


def _without_columns(dataset: Any) -> Any:
    """Turn a dict of columns into rows: the Trainer would take it for a dict of datasets."""
    if isinstance(dataset, Mapping) and holds_texts(dataset):
        return [row.fields for row in memory_rows(dataset)]
    return dataset


class PromptTrainer(TaskTrainer):
    """Trains a classifier on a support set, by the `method` of its `PromptConfig`.

    Args:
        model: A Hub id, a folder or a masked language model; for `finetune`, a sequence classifier.
        args: A `PromptConfig`.
        data_collator: A `PromptDataCollator`, to use instead of building one from `args`.
        train_dataset: The support set, with `text` (or `text_a` and `text_b`) and `label`.
        eval_dataset: A validation set, or a dict of them.
        processing_class: The tokenizer; by default the model's own.
        model_init_kwargs: For loading `model` by name: `revision`, `subfolder`, `cache_dir` and so on.
        **kwargs: Passed to `Trainer`. `compute_metrics` gets a logit for each of `prompt.labels`.

    Example:
        >>> trainer = PromptTrainer(model, PromptConfig(output_dir="out", task="sst2"), train_dataset=reviews)
        >>> trainer.prompt.label_words
        ('terrible', 'great')
    """

    loaded_by = "Classifier"
    scored_rows = ScoredRows

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        data_collator: PromptDataCollator | None = None,
        train_dataset: Any = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        model_init: Callable[..., Any] | None = None,
        *,
        model_init_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        config = PromptConfig.from_arguments(args)
        support = [] if train_dataset is None else read_texts(train_dataset)
        if not support:
            raise DataError("There is nothing to train on. Pass the support set as train_dataset.")
        if not isinstance(data_collator, PromptDataCollator | None):
            raise DemoTrainerError("data_collator must be a PromptDataCollator. Pass one, or leave it out.")
        config.check_validation_set(eval_dataset)
        options = {"token": config.hub_token, **(model_init_kwargs or {})}
        self._label_names = label_order(train_dataset)

        set_seed(config.seed)  # A new head must not depend on what ran before.
        if model_init is not None and model is None:
            first = first_model(model_init)
        elif model is None or isinstance(model, str | os.PathLike):
            has_mask = data_collator.prompt.has_mask if data_collator else config.method != "finetune"
            if not has_mask:
                labels = {*(self._label_names or ()), *(one.label for one in support)}
                options.update(num_labels=len(labels), ignore_mismatched_sizes=True)
            first = model = load_model(model or DEFAULT_MODEL, has_mask, **options)
        else:
            first = model
        hub_kwargs = {key: options.get(key) for key in HUB_OPTIONS}
        collator = data_collator or build_collator(first, processing_class, train_dataset, config, hub_kwargs)
        self.prompt, self._collator = collator.prompt, collator
        self.positive_label = config.positive_label or config.preset(self.prompt.texts).positive_label
        check_settings(self.prompt, first, self.positive_label)
        fit_model(first, self.prompt)

        self._train_rows = TrainingRows(support)
        self._contrastive: ContrastiveUpdate | None = None
        self._step_batches: list[dict[str, torch.Tensor]] = []
        self._encoded: dict[int, tuple[Any, ScoredRows]] = {}
        run = describe_run(support, first)
        if eval_dataset is not None:
            eval_dataset = _without_columns(eval_dataset)
            for dataset in eval_dataset.values() if isinstance(eval_dataset, Mapping) else [eval_dataset]:
                rows = self._scored_rows(dataset)  # Bad validation data fails now, not after the first epoch.
                self._encoded[id(dataset)] = dataset, rows
                run.validation_sentences += len(rows)
        super().__init__(
            model=model,
            model_init=model_init,
            args=config.for_rows(len(support), has_validation=eval_dataset is not None),
            run=run,
            demonstration=self.prompt,
            data_collator=collator,
            train_dataset=train_dataset,
            eval_dataset=eval_dataset,
            processing_class=collator.tokenizer,
            **kwargs,
        )
        self.add_callback(collator.callback)
        if collator.second_view:
            if self.is_deepspeed_enabled or self.is_fsdp_enabled:
                raise DemoTrainerError(
                    "The contrastive step needs whole weights in each process. Use plain DDP."
                )
            self.add_callback(_ContrastiveCallback(self))

    def call_model_init(self, trial: Any = None) -> Any:
        return fit_model(super().call_model_init(trial), self.prompt)

    def model_card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        return classifier_card([self.prompt], run, model_id)

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """The cross-entropy over the label words' logits at the mask."""
        logits = class_logits(model, inputs, self.prompt, self.processing_class.mask_token_id)
        outputs = SequenceClassifierOutput(logits=logits)
        loss = self._global_loss(outputs, inputs["labels"], num_items_in_batch)
        return (loss, outputs) if return_outputs else loss

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> tuple[list[Any], Any]:
        self._step_batches, count = super().get_batch_samples(epoch_iterator, num_batches, device)
        return self._step_batches, count

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        if self._contrastive and "loss" in logs:
            logs = {**logs, **self._contrastive.take_log()}
        super().log(logs, *args, **kwargs)

    def _save_resume_state(self, folder: Path) -> None:
        if self._contrastive:
            self._contrastive.save(folder)

    def get_train_dataloader(self) -> DataLoader[Any]:
        return self._train_loader(self._train_rows, self._collator.class_batch)

    def evaluate(self, eval_dataset: Any = None, *args: Any, **kwargs: Any) -> dict[str, float]:
        return super().evaluate(_without_columns(eval_dataset), *args, **kwargs)

    def get_test_dataloader(self, test_dataset: Any) -> DataLoader[Any]:
        known = self._encoded.get(id(test_dataset))
        rows = known[1] if known else self._scored_rows(test_dataset)
        return self._loader(rows, self.args.eval_batch_size, rows.collate)

    def _scored_rows(self, dataset: Any) -> ScoredRows:
        examples = read_texts(dataset, self._label_names, needs_labels=False)
        return ScoredRows(examples, self.prompt, self._collator.tokenizer)

    def _score(self, rows: ScoredRows, output: EvalLoopOutput) -> tuple[EvalPrediction, dict[str, float]]:
        """Predictions have a logit for each of `prompt.labels`: the mean over the frozen sets."""
        logits = rows.in_given_order(output.predictions)
        if len(rows.gold) < len(rows):
            return EvalPrediction(logits, None), {}
        best = logits.argmax(-1) if logits.ndim == 2 else logits
        scores = score_labels(rows.gold, [self.prompt.labels[at] for at in best], self.positive_label)
        return EvalPrediction(logits, rows.label_ids), {**scores, "cut_inputs": rows.cut}


class _ContrastiveCallback(TrainerCallback):
    """Takes the contrastive step before or after the Trainer's own, on the same batches."""

    def __init__(self, trainer: PromptTrainer) -> None:
        self._trainer = trainer

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        trainer = self._trainer
        trainer._contrastive = ContrastiveUpdate(trainer, trainer.processing_class.mask_token_id)
        if trainer._resumed_from:
            trainer._contrastive.load(trainer._resumed_from)

    def on_step_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._step_if(args.step_order == "contrastive_first")

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._step_if(args.step_order == "mask_first")

    def _step_if(self, is_due: bool) -> None:
        if is_due and self._trainer._contrastive:
            self._trainer._contrastive.step(self._trainer._step_batches)
