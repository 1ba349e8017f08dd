"""`PromptTrainer`: the Trainer for few-shot classification with prompts."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCard
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel, TrainerCallback, TrainerControl, TrainerState, TrainingArguments
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.trainer_utils import TrainOutput
from transformers.utils import ModelOutput

from ..checkpoints.run_record import RUN_FILE, RunRecord
from ..data.texts import LabelledText, holds_texts, label_order, read_texts
from ..errors import DataError, DemoTrainerError
from ..modeling.languages import detect_language, model_for
from ..modeling.loading import DEFAULT_MODEL, MULTILINGUAL_MODEL, ModelSource
from ..prompting.collator import EpochCallback, PromptDataCollator
from ..prompting.config import PromptConfig
from ..prompting.contrastive import ContrastiveUpdate
from ..prompting.models import class_logits, fit_model
from ..prompting.prompt import Prompt
from ..training.rows import Examples
from ..training.starting import ModelInit, TokenizerSource, first_model, frozen_except, hub_options
from ..training.trainer import FewShotTrainer, Resume, Trial
from .card import classifier_card
from .classifier import Classifier
from .embedding import MAX_UNLABELED_TEXTS, SentenceEncoder, Unlabeled
from .pooling import trained_part
from .preparation import build_collator, check_settings, describe_run, load_for_training
from .rows import ScoredRows, TrainingRows

logger = logging.getLogger(__name__)

Batch = dict[str, Tensor]

_NEW_HEAD_STEPS = 200  # After a prompt's 40 steps, a new head still gives every text one label.


class PromptTrainer(FewShotTrainer):
    """Trains a classifier on a support set, by the `method` of its `PromptConfig`.

    Args:
        model: A Hub id, a folder or a masked language model; for `finetune`, a sequence classifier.
            For `contrastive`, a sentence encoder: by default all-mpnet-base-v2.
            Text that is not English gets a multilingual model by default.
        args: A `PromptConfig`.
        data_collator: A `PromptDataCollator`, to use instead of building one from `args`.
        train_dataset: The support set, with `text` (or `text_a` and `text_b`) and `label`.
        eval_dataset: A validation set, or a dict of them.
        processing_class: The tokenizer; by default the model's own.
        model_init: A function that makes a fresh model for each training, in place of `model`.
        model_init_kwargs: For loading `model` by name: `revision`, `subfolder`, `cache_dir` and so on.
        unlabeled: For `contrastive` with one label a text, more to learn from: a file, a dataset or a list.
        max_unlabeled_samples: The size of a fixed random sample of those, or None for all.
        held_out: Texts to leave out of them, such as those of a test set.
        **kwargs: Passed to `Trainer`. `compute_metrics` gets a logit for each of `prompt.labels`.

    Example:
        >>> trainer = PromptTrainer(model, PromptConfig(output_dir="out", task="sst2"), train_dataset=reviews)
        >>> trainer.prompt.label_words
        ('terrible', 'great')
    """

    args: PromptConfig
    data_collator: Any  # A `PromptDataCollator`, or a sentence encoder's `ViewCollator`.

    loaded_by = "Classifier"
    is_columns = staticmethod(holds_texts)

    def __init__(
        self,
        model: ModelSource | None = None,
        args: TrainingArguments | None = None,
        data_collator: PromptDataCollator | None = None,
        train_dataset: Examples | None = None,
        eval_dataset: Examples | None = None,
        processing_class: TokenizerSource | None = None,
        model_init: ModelInit | None = None,
        *,
        model_init_kwargs: dict[str, Any] | None = None,
        unlabeled: Unlabeled | None = None,
        max_unlabeled_samples: int | None = MAX_UNLABELED_TEXTS,
        held_out: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        self.args = self.asked_args = PromptConfig.from_arguments(args)
        self.encoder: SentenceEncoder | None = None
        self._label_names = label_order(train_dataset)
        loading = processing_class, model_init, model_init_kwargs
        if self.args.method == "contrastive":
            if data_collator is not None:
                raise DemoTrainerError(
                    "The method contrastive makes its own batches. Leave data_collator out."
                )
            pool = unlabeled, max_unlabeled_samples, held_out
            self._start_with_encoder(SentenceEncoder(model, self.args, train_dataset, *loading, *pool))
        elif unlabeled is not None:
            raise DemoTrainerError("Only the method contrastive learns from unlabelled text. Choose that.")
        else:
            self._start_with_prompt(model, train_dataset, data_collator, *loading)
        super().__init__(train_dataset, eval_dataset, model_init, **kwargs)

        self.contrastive: ContrastiveUpdate | None = None
        self.step_batches: list[Batch] = []
        self._head_is_behind = False  # Whether steps have changed the encoder since the head was fitted.
        self.add_callback(EpochCallback(self.data_collator.set_epoch))
        if self.encoder:
            self.encoder.start()
        elif self.data_collator.second_view:
            self.add_callback(_ContrastiveCallback(self))

    def _start_with_encoder(self, encoder: SentenceEncoder) -> None:
        self.encoder = encoder
        self.model = encoder.model
        self.processing_class = encoder.tokenizer
        self.data_collator = encoder.collator
        self.run, self.train_rows = encoder.run, encoder.train_rows
        self.run.head = "fitted"
        self.positive_label = encoder.positive_label
        self._default_steps = encoder.steps.length

    def _start_with_prompt(
        self,
        model: ModelSource | None,
        dataset: Examples | None,
        collator: PromptDataCollator | None,
        processing_class: TokenizerSource | None,
        model_init: ModelInit | None,
        model_init_kwargs: dict[str, Any] | None,
    ) -> None:
        args = self.args
        if dataset is None or not (support := read_texts(dataset)):
            raise DataError("There is nothing to train on. Pass the support set as train_dataset.")
        if not isinstance(collator, PromptDataCollator | None):
            raise DemoTrainerError("data_collator must be a PromptDataCollator. Pass one, or leave it out.")
        has_mask = collator.prompt.has_mask if collator else args.method != "finetune"
        labels = {*(self._label_names or ()), *(one.label for one in support)}
        load = partial(load_for_training, has_mask=has_mask, labels=len(labels))
        language = None
        if all(one is None for one in (model, model_init, processing_class, collator, args.task)):
            language = detect_language([text for one in support for text in one.texts])
            model = model_for(language, DEFAULT_MODEL, MULTILINGUAL_MODEL)
        self.model = first_model(model, load, args, model_init, model_init_kwargs)

        hub_kwargs = hub_options(args, model_init_kwargs)
        self.data_collator = collator or build_collator(
            self.model, processing_class, dataset, args, hub_kwargs
        )
        self.processing_class = self.data_collator.tokenizer
        self.positive_label = args.positive_label or args.preset(self.prompt.texts).positive_label
        check_settings(self.prompt, self.model, self.positive_label)
        self.prepare_model(self.model)
        self.run, self.train_rows = describe_run(support, self.model), TrainingRows(support)
        self.run.language = language
        self._default_steps = None if has_mask else _NEW_HEAD_STEPS

    @property
    def prompt(self) -> Prompt:
        return self.demonstration

    # The steps of a training.

    def train(
        self, resume_from_checkpoint: Resume = None, trial: Trial = None, *args: Any, **kwargs: Any
    ) -> TrainOutput:
        """Train, as `Trainer.train`.

        Args:
            resume_from_checkpoint: A checkpoint's folder, or True for the last whole one in `output_dir`.
            trial: The trial of a hyperparameter search.
            *args: Passed to `Trainer.train`.
            **kwargs: Likewise.
        """
        with self.training(resume_from_checkpoint, trial):
            output = self.train_layers(trial, *args, **kwargs)
            self.fit_head()
        return output

    def fit_head(self) -> None:
        """Fit a sentence encoder's head to its embeddings, unless that has been done since the last step."""
        if self.encoder is None:
            return
        if best := self.best_checkpoint():
            self.encoder.take_decoding(best)
            self._head_is_behind = False
        else:
            self._keep_head_up()
        logger.info("The head is fitted to the encoder's embeddings.")

    def _keep_head_up(self) -> None:
        if self.encoder and self._head_is_behind:
            self.encoder.fit_head()
            self._head_is_behind = False

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        if self.is_in_train:
            self._keep_head_up()
        return super().evaluate(*args, **kwargs)

    def save_local(self, folder: Path | None = None, is_checkpoint: bool = False) -> None:
        if self.is_in_train:
            self._keep_head_up()
        super().save_local(folder, is_checkpoint)

    # What `FewShotTrainer` asks for.

    def default_steps(self) -> int | None:
        return self._default_steps

    def prepare_model(self, model: PreTrainedModel) -> None:
        if self.encoder:
            self.encoder.use_model(model)
        else:
            fit_model(model, self.prompt)

    def check_same_run(self, checkpoint: Path) -> None:
        stored = Prompt.from_pretrained(checkpoint)
        if self.encoder and (stored.method, stored.long_texts) == ("contrastive", "cut"):
            self.encoder.go_on_cutting(stored)
            self._start_with_encoder(self.encoder)
            self.encode_validation()
            self.replan()
        super().check_same_run(checkpoint)

    def resume_from(self, checkpoint: Path) -> None:
        if self.encoder:
            self.encoder.take_decoding(checkpoint)
        else:
            self._default_steps = self._default_steps and RunRecord.load(checkpoint / RUN_FILE).planned_steps

    def freezing(self) -> AbstractContextManager[None]:
        return frozen_except(self.model, trained_part(self.model)) if self.encoder else nullcontext()

    def train_collator(self) -> Callable[[list[LabelledText]], Batch]:
        return self.data_collator if self.encoder else self.data_collator.class_batch

    def logits(self, model: nn.Module, inputs: Mapping[str, Tensor]) -> Tensor:
        return class_logits(model, inputs, self.prompt, self.processing_class.mask_token_id)

    def scored_rows(self, dataset: Examples) -> ScoredRows:
        multi_label = self.prompt.multi_label if self.encoder else None
        examples = read_texts(dataset, self._label_names, False, multi_label)
        return ScoredRows(examples, self.prompt, self.processing_class, self.positive_label)

    def predictor(self) -> Classifier:
        """The trained model as a `Classifier`. From now on it runs in fp32, as a saved one."""
        classifier = Classifier(self.unwrapped_model(), self.processing_class)
        classifier.run = self.current_run()
        return classifier

    def model_card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        return classifier_card([self.prompt], run, model_id)

    # The losses.

    def compute_loss(
        self,
        model: nn.Module,
        inputs: dict[str, Tensor],
        return_outputs: bool = False,
        num_items_in_batch: Tensor | int | None = None,
    ) -> Tensor | tuple[Tensor, ModelOutput]:
        if self.encoder and "names" in inputs:
            return self.encoder.loss(model, inputs, self.accelerator) / max(1, len(self.step_batches))
        if not self.prompt.multi_label:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        outputs = SequenceClassifierOutput(logits=self.logits(model, inputs))
        loss = functional.binary_cross_entropy_with_logits(outputs.logits, inputs["labels"])
        return (loss, outputs) if return_outputs else loss

    def get_batch_samples(
        self, epoch_iterator: Iterator[Batch], num_batches: int, device: torch.device
    ) -> tuple[list[Batch], Tensor | int | None]:
        self.step_batches, count = super().get_batch_samples(epoch_iterator, num_batches, device)
        self._head_is_behind |= bool(self.step_batches)
        return self.step_batches, count

    def log(self, logs: dict[str, float], *args: Any, **kwargs: Any) -> None:
        if self.contrastive and "loss" in logs:
            logs = {**logs, **self.contrastive.take_log()}
        super().log(logs, *args, **kwargs)


class _ContrastiveCallback(TrainerCallback):
    """Takes the contrastive step before or after the Trainer's own, on the same batches."""

    def __init__(self, trainer: PromptTrainer) -> None:
        self._trainer = trainer

    def on_train_begin(
        self, args: PromptConfig, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        trainer = self._trainer
        trainer.contrastive = ContrastiveUpdate(trainer, trainer.processing_class.mask_token_id)
        trainer.resume_writers = [trainer.contrastive.save]
        if trainer.resumed_from:
            trainer.contrastive.load(trainer.resumed_from)

    def on_step_begin(
        self, args: PromptConfig, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        self._step_if(args.step_order == "contrastive_first")

    def on_step_end(
        self, args: PromptConfig, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        self._step_if(args.step_order == "mask_first")

    def _step_if(self, is_due: bool) -> None:
        if is_due and self._trainer.contrastive:
            self._trainer.contrastive.step(self._trainer.step_batches)
