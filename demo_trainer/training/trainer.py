"""The trainer that tagging and classification share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import torch
from huggingface_hub import CommitInfo, ModelCard
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader
from transformers import (
    EarlyStoppingCallback,
    PreTrainedModel,
    ProgressCallback,
    Trainer,
    TrainerState,
    enable_full_determinism,
    set_seed,
)
from transformers.modeling_outputs import TokenClassifierOutput
from transformers.trainer_utils import (
    BestRun,
    EvalLoopOutput,
    HubStrategy,
    TrainOutput,
    denumpify_detensorize,
)
from transformers.utils import ModelOutput

from ..checkpoints import checkpoints
from ..checkpoints.card_files import CARD_FILE, write_card
from ..checkpoints.ownership import TEMPORARY_FILE, check_room, remove_temporary_checkpoints
from ..checkpoints.push import UNTRAINED_ADVICE, Destination
from ..checkpoints.run_record import RUN_FILE, RunRecord, package_versions
from ..data.rows import memory_rows
from ..errors import DemoTrainerError
from ..modeling.predictor import Predictor
from .batches import Collate, global_loss, loader, train_loader
from .config import RunConfig
from .output import (
    OwnFolders,
    check_same_in_all_processes,
    check_same_optimizer,
    check_same_run,
    exclusive,
    optimizer_settings,
)
from .progress import Progress
from .publishing import PushCheckpoints
from .rows import Examples, ScoredRows
from .starting import ModelInit

# A checkpoint, True for the last one, or "auto" for it if there is one.
Resume: TypeAlias = str | bool | None
Trial: TypeAlias = Any  # What a backend of `hyperparameter_search` passes.


class FewShotTrainer(Trainer, ABC):
    """Its checkpoints are whole, resumable and safe to publish, and no score depends on the batching.

    A subclass sets `model`, `processing_class`, `data_collator` and the attributes below before it calls
    `__init__`. Its `train` takes its steps inside `training`.
    """

    args: RunConfig
    asked_args: RunConfig  # As the user gave them. `args` also has the length of training that was planned.
    run: RunRecord
    train_rows: Sized

    loaded_by: ClassVar[str]  # The class whose `from_pretrained` opens its checkpoints.
    loss_is_scaled_for_ga = True

    def __init__(
        self,
        train_dataset: Examples | None,
        eval_dataset: Examples | None,
        model_init: ModelInit | None,
        **kwargs: Any,
    ) -> None:
        self.resumed_from: Path | None = None
        self.resume_writers: list[Callable[[Path], None]] = []  # Each adds its own state to a checkpoint.
        self._folders = OwnFolders()
        self._resumed_after_stop = False
        self._has_finished = False
        self._support = train_dataset

        self.args.check_validation_set(eval_dataset)
        validation = self._as_rows(eval_dataset)
        self._set_names = list(validation) if isinstance(validation, Mapping) else []
        sets = validation.values() if isinstance(validation, Mapping) else [validation]
        self._validation = [one for one in sets if one is not None]
        self.encode_validation()  # Bad validation data fails now, not after the first epoch.
        self.run.validation_sentences = sum(rows.samples for rows in self.validation_rows)

        self.replan()
        args = self.args
        if self._set_names and args.metric_for_best_model:
            args = args.changed(metric_for_best_model=self._validation_key(args.metric_for_best_model))
        super().__init__(
            model=self.model,
            # The stock pushes during training upload all of output_dir and the pickled token.
            args=args.changed(hub_strategy=HubStrategy.END) if args.push_to_hub else args,
            data_collator=self.data_collator,
            train_dataset=train_dataset,
            eval_dataset=validation,
            processing_class=self.processing_class,
            **kwargs,
        )
        if model_init is not None and (self.optimizer or self.lr_scheduler):
            raise DemoTrainerError("Each model of model_init needs its own optimiser. Leave optimizers out.")
        self.model_init = model_init
        if args.bf16_full_eval or args.fp16_full_eval:  # The Trainer would move it when it casts it.
            self.model.to(args.device)
        self.model_accepts_loss_kwargs = True  # Makes the Trainer count the global batch's labels.

        if args.push_to_hub and args.hub_strategy != HubStrategy.END:
            self.add_callback(PushCheckpoints(self._push_folder, args.hub_strategy))
        self.progress = Progress()
        if self.pop_callback(ProgressCallback):
            self.add_callback(self.progress)
        if args.early_stopping_patience and args.load_best_model_at_end:
            self.add_callback(EarlyStoppingCallback(args.early_stopping_patience))

    # What differs between tagging and classification.

    @abstractmethod
    def default_steps(self) -> int | None:
        """The length of training, where the number of rows should not decide it."""

    @abstractmethod
    def prepare_model(self, model: PreTrainedModel) -> None:
        """Make a model from `model_init` as the first one was made."""

    @abstractmethod
    def resume_from(self, checkpoint: Path) -> None:
        """Take over how that run was trained."""

    @abstractmethod
    def freezing(self) -> AbstractContextManager[None]:
        """Freeze the weights that are not trained."""

    @staticmethod
    @abstractmethod
    def is_columns(dataset: Mapping[str, Any], /) -> bool:
        """Whether this is one dataset as a dict of columns, and not a dict of datasets."""

    @abstractmethod
    def logits(self, model: nn.Module, inputs: Mapping[str, Tensor]) -> Tensor: ...

    @abstractmethod
    def scored_rows(self, dataset: Examples) -> ScoredRows: ...

    @abstractmethod
    def predictor(self) -> Predictor: ...

    @abstractmethod
    def model_card(self, run: RunRecord, model_id: str | None) -> ModelCard: ...

    def train_collator(self) -> Collate:
        return self.data_collator

    @staticmethod
    def scored_outputs(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The part of a batch's outputs that evaluation keeps."""
        return logits, labels

    # Training.

    @property
    def demonstration(self) -> Any:
        """The frozen record, which decides how an input is encoded. The tokenizer carries it."""
        return self.processing_class.demonstration

    @property
    def can_train(self) -> bool:
        return len(self.train_rows) > 0

    @contextmanager
    def training(self, resume: Resume = None, trial: Trial = None) -> Iterator[None]:
        """The frame of one training: `output_dir` is locked and claimed, and untrained weights are frozen."""
        if not self.can_train:
            raise DemoTrainerError("There is nothing to train on. Pass the support set as train_dataset.")
        self._has_finished = False
        with exclusive(self.args):
            self.claim_output(self.args.resume_request(resume))
            if self.model_init is not None:
                self._renew_model(trial)
            with self.freezing():
                yield
        self._has_finished = True

    def train_layers(self, trial: Trial = None, *args: Any, **kwargs: Any) -> TrainOutput:
        """Run the loop of `Trainer.train` on the weights that are not frozen.

        If a fitted head is all there is, it makes one pass, so that callbacks and checkpoints work as ever.
        """
        model_init, self.model_init = self.model_init, None  # `training` has made the model already.
        try:
            output = super().train(self.resumed_from and str(self.resumed_from), trial, *args, **kwargs)
        finally:
            self.model_init = model_init
        best = self.best_checkpoint()
        if best and (best / RUN_FILE).is_file():
            self.run.scores = RunRecord.load(best / RUN_FILE).scores
        return output

    def best_checkpoint(self) -> Path | None:
        """The one whose weights the loop has ended with, if validation chose it."""
        best = self.args.load_best_model_at_end and self.state.best_model_checkpoint
        return Path(best) if best else None

    def _renew_model(self, trial: Trial) -> None:
        seed = enable_full_determinism if self.args.full_determinism else set_seed
        seed(self.args.seed)
        model = self.call_model_init(trial)
        self.prepare_model(model)
        self.model = self.model_wrapped = model.to(self.args.device)
        self.optimizer, self.lr_scheduler = None, None

    def replan(self) -> None:
        """Fit the length of training to the rows."""
        plan = self.asked_args.plan(len(self.train_rows), bool(self.validation_rows), self.default_steps())
        self.args = self.args.changed(**plan)

    def claim_output(self, request: Resume) -> None:
        """Find the checkpoint to resume from, and make sure that training destroys nobody's work."""
        check_same_in_all_processes(self.run, self.demonstration)
        checkpoint = checkpoints.resolve_checkpoint(request, Path(self.args.output_dir))
        self.resumed_from, self._resumed_after_stop = checkpoint, False
        if checkpoint is not None:
            self.check_same_run(checkpoint)
            check_same_optimizer(checkpoint, self.args)
            steps = self.default_steps()
            self.resume_from(checkpoint)
            if self.default_steps() != steps:
                self.replan()
            state = TrainerState.load_from_json(str(checkpoint / checkpoints.STATE_FILE))
            stopped = state.stateful_callbacks["TrainerControl"]["args"]["should_training_stop"]
            self._resumed_after_stop = stopped and state.global_step < state.max_steps
        self._folders.claim_for_training(self.args, checkpoint)
        if self.args.should_save:
            check_room(Path(self.args.output_dir), sum(one.nbytes for one in self.model.parameters()))

    def check_same_run(self, checkpoint: Path) -> None:
        check_same_run(checkpoint, self.run, self.demonstration)

    def hyperparameter_search(
        self,
        hp_space: Callable[[Trial], dict[str, Any]] | None = None,
        compute_objective: Callable[[dict[str, float]], float] | None = None,
        n_trials: int = 20,
        direction: str | list[str] | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> BestRun | list[BestRun]:
        """As `Trainer.hyperparameter_search`, but by default it maximises the main validation score.

        Args:
            hp_space: Gives the settings of a trial.
            compute_objective: Gives the objective from the validation scores.
            n_trials: How many trainings to run.
            direction: `maximize` or `minimize`. The default objective is then the score, or 1 less the score.
            *args: Passed to `Trainer.hyperparameter_search`.
            **kwargs: Likewise.
        """
        if compute_objective is None:
            direction = direction or "maximize"
            compute_objective = partial(_objective, self._validation_key(self.args.main_metric), direction)
        return super().hyperparameter_search(
            hp_space, compute_objective, n_trials, direction or "minimize", *args, **kwargs
        )

    def _validation_key(self, metric: str) -> str:
        """Of several validation sets the first decides, unless the metric names one."""
        metric = metric.removeprefix("eval_")
        is_named = not self._set_names or metric.startswith(tuple(f"{name}_" for name in self._set_names))
        return f"eval_{metric}" if is_named else f"eval_{self._set_names[0]}_{metric}"

    def get_train_dataloader(self) -> DataLoader[Any]:
        if self.train_dataset is not self._support:
            raise DemoTrainerError(
                "The demonstration is frozen from the first train_dataset. Make a new trainer."
            )
        return train_loader(self, self.train_rows, self._train_batch_size, self.train_collator())

    def get_batch_samples(
        self, epoch_iterator: Iterator[dict[str, Tensor]], num_batches: int, device: torch.device
    ) -> tuple[list[dict[str, Tensor]], Tensor | int | None]:
        # Resumed at its very end, the stock loop would take one more step before it noticed.
        if self._resumed_after_stop or self.state.global_step >= self.state.max_steps:
            self.control.should_training_stop = True
            return [], None
        self.run.scores = {}  # They belong to the weights before this step.
        return super().get_batch_samples(epoch_iterator, num_batches, device)

    def compute_loss(
        self,
        model: nn.Module,
        inputs: dict[str, Tensor],
        return_outputs: bool = False,
        num_items_in_batch: Tensor | int | None = None,
    ) -> Tensor | tuple[Tensor, ModelOutput]:
        outputs = TokenClassifierOutput(logits=self.logits(model, inputs))
        loss = global_loss(self, outputs, inputs["labels"], num_items_in_batch, self.summed_loss)
        return (loss, outputs) if return_outputs else loss

    def summed_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Of a row of logits for each label."""
        smoothing = self.args.label_smoothing_factor
        return nn.functional.cross_entropy(logits, labels, reduction="sum", label_smoothing=smoothing)

    # Evaluation.

    def encode_validation(self) -> None:
        self.validation_rows: list[Any] = [self.scored_rows(one) for one in self._validation]

    def _as_rows(self, dataset: Examples | None) -> Examples | None:
        """Turn a dict of columns into rows: the Trainer would take it for a dict of datasets."""
        is_columns = isinstance(dataset, Mapping) and self.is_columns(dict(dataset))
        return [row.fields for row in memory_rows(dataset)] if is_columns else dataset

    def evaluate(self, eval_dataset: Examples | None = None, *args: Any, **kwargs: Any) -> dict[str, float]:
        return super().evaluate(self._as_rows(eval_dataset), *args, **kwargs)

    def get_eval_dataloader(self, eval_dataset: Examples | None = None) -> DataLoader[Any]:
        if isinstance(eval_dataset, str):
            eval_dataset = self.eval_dataset[eval_dataset]
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        if dataset is None:
            raise DemoTrainerError("There is nothing to evaluate on. Pass an eval_dataset.")
        return self.get_test_dataloader(dataset)

    def get_test_dataloader(self, test_dataset: Examples) -> DataLoader[Any]:
        known = zip(self._validation, self.validation_rows, strict=True)
        encoded = next((rows for one, rows in known if one is test_dataset), None)
        rows = encoded or self.scored_rows(test_dataset)
        return loader(self, rows, self.args.eval_batch_size, rows.collate)

    def prediction_step(
        self, *args: Any, **kwargs: Any
    ) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
        loss, logits, labels = super().prediction_step(*args, **kwargs)
        return (loss, None, None) if logits is None else (loss, *self.scored_outputs(logits, labels))

    def _stock_evaluation_loop(self, *args: Any) -> EvalLoopOutput:
        """For `bf16_full_eval`, the Trainer would round the weights for good. Autocast leaves them whole."""
        asked = self.args
        if self.is_in_train or not (asked.bf16_full_eval or asked.fp16_full_eval):
            return super().evaluation_loop(*args)
        self.args = asked.changed(bf16_full_eval=False, fp16_full_eval=False)
        try:
            with asked.scoring_autocast():
                return super().evaluation_loop(*args)
        finally:
            self.args = asked

    def evaluation_loop(
        self,
        dataloader: DataLoader[Any],
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> EvalLoopOutput:
        rows, args, prefix = dataloader.dataset, self.args, f"{metric_key_prefix}_"
        loop = partial(self._stock_evaluation_loop, dataloader, description)
        if not isinstance(rows, ScoredRows) or args.prediction_loss_only or args.batch_eval_metrics:
            return loop(prediction_loss_only, ignore_keys, metric_key_prefix)
        compute_metrics, self.compute_metrics = self.compute_metrics, None  # type: ignore[has-type]
        try:
            output = loop(False, ignore_keys, metric_key_prefix)
        finally:
            self.compute_metrics = compute_metrics
        predicted, scores = rows.score(output.predictions, output.label_ids)
        predictions, label_ids = predicted.predictions, predicted.label_ids
        if not scores:
            return EvalLoopOutput(predictions, None, {}, len(predictions))
        self.run.scores["validation" if metric_key_prefix == "eval" else metric_key_prefix] = dict(scores)
        if predictions.ndim > label_ids.ndim and self.compute_loss_func is None:
            # The Trainer's figure is a mean of batch means, which depends on the batching.
            logits, labels = torch.from_numpy(predictions).flatten(0, -2), torch.from_numpy(label_ids)
            scores["loss"] = functional.cross_entropy(logits.float(), labels.flatten()).nan_to_num().item()
        if compute_metrics is not None:
            scores.update(denumpify_detensorize(compute_metrics(predicted)))
        metrics = {prefix + key.removeprefix(prefix): value for key, value in scores.items()}
        return EvalLoopOutput(predictions, label_ids, {**output.metrics, **metrics}, len(predictions))

    # Saving and publishing.

    def unwrapped_model(self) -> PreTrainedModel:
        """The model without DDP and mixed precision."""
        return self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False)

    def current_run(self) -> RunRecord:
        """The run's record, as of the present weights."""
        args = self.args
        selected = args.load_best_model_at_end and not self.is_in_train and self.state.best_global_step
        return replace(
            self.run,
            seed=args.seed,
            steps=selected or self.state.global_step,
            planned_steps=self.state.max_steps,
            learning_rate=args.learning_rate,
            optimizer=optimizer_settings(args),
            batch_size=args.train_batch_size * args.gradient_accumulation_steps * args.world_size,
            processes=args.world_size,
            precision=self.accelerator.mixed_precision.replace("no", "fp32"),
            checkpoint_selection="validation" if args.load_best_model_at_end else "last",
            versions=dict(package_versions()),
        )

    def save_model(
        self, output_dir: str | os.PathLike[str] | None = None, _internal_call: bool = False
    ) -> None:
        """Save weights, tokenizer, demonstration and card. With `args.push_to_hub`, push them too.

        Args:
            output_dir: The folder; by default `args.output_dir`.
        """
        folder = Path(output_dir or self.args.output_dir)
        self.save_local(folder, is_checkpoint=_internal_call and self.is_in_train)
        self._drop_checkpoints(folder)
        if self.args.push_to_hub and not _internal_call:
            self._push_folder(folder, "Model save")

    def save_local(self, folder: Path | None = None, is_checkpoint: bool = False) -> None:
        """Save without pushing, by default into `output_dir`."""
        folder = folder or Path(self.args.output_dir)
        self._folders.claim_for_saving(folder, is_checkpoint or self.args.overwrite_output_dir)
        # The Trainer pickles its arguments, token included.
        token, self.args.hub_token = self.args.hub_token, None
        try:
            if not self.args.should_save:
                super().save_model(str(folder), _internal_call=True)
            else:
                if is_checkpoint:  # That file marks a checkpoint as whole.
                    (folder / checkpoints.STATE_FILE).unlink(missing_ok=True)
                with checkpoints.staged(folder) as staging:
                    super().save_model(str(staging), _internal_call=True)
                    (staging / CARD_FILE).unlink(missing_ok=True)  # peft writes one of its own.
                    self.current_run().save(staging)
                    for write in self.resume_writers if is_checkpoint else ():
                        write(staging)
                    if is_checkpoint and not self.args.keep_checkpoints:
                        (staging / TEMPORARY_FILE).touch()
                self._write_card(folder)
        finally:
            self.args.hub_token = token
        self.accelerator.wait_for_everyone()
        self._folders.note(folder)

    def finish(self) -> None:
        """Bring a saved model's record and card up to its scores; with `args.push_to_hub`, push it."""
        folder = Path(self.args.output_dir)
        if self.args.should_save:
            self.current_run().save(folder)
            self._write_card(folder)
        self._drop_checkpoints(folder)
        if self.args.push_to_hub:
            self._push_folder(folder, "Model save")
        self.accelerator.wait_for_everyone()

    def _drop_checkpoints(self, saved_in: Path) -> None:
        """Once the final model is in `output_dir`, there is nothing left to resume."""
        is_final = self._has_finished and saved_in.resolve() == Path(self.args.output_dir).resolve()
        if is_final and self.args.should_save and not self.args.keep_checkpoints:
            remove_temporary_checkpoints(saved_in)

    def _write_card(self, folder: Path) -> None:
        card = self.model_card(self.current_run(), self.hub_model_id or self.args.hub_model_id)
        write_card(folder, str(card))

    def _destination(self, **overrides: Any) -> Destination:
        given = {key: value for key, value in overrides.items() if value is not None}
        return replace(self.args.destination(self.hub_model_id), **given)

    def _push_folder(
        self, folder: Path, message: str, resume_folder: str | None = None, **overrides: Any
    ) -> CommitInfo | None:
        if not self.is_world_process_zero():
            return None
        self.callback_handler.on_push_begin(self.args, self.state, self.control)
        destination = self._destination(**overrides)
        advice = destination.retry_advice(self.loaded_by, folder)
        destination.create(advice)
        self.hub_model_id = destination.repo_id
        self._write_card(folder)  # Only now is the repository's full name known.
        return destination.upload(folder, message, advice, resume_folder)

    def create_model_card(self, **metadata: Any) -> None:
        """Write the card into `output_dir`. `metadata`, such as `license`, goes into its header."""
        self.run.add_card_metadata(metadata)
        if self.args.should_save:
            self._write_card(Path(self.args.output_dir))

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        """Create the repository before training, so that a refused token costs no training time."""
        if self.is_world_process_zero():
            destination = self._destination(token=token, private=private)
            destination.create(UNTRAINED_ADVICE)
            self.hub_model_id = destination.repo_id

    def push_to_hub(
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **metadata: Any,
    ) -> CommitInfo | Future[CommitInfo | None] | None:
        """Save the model in `output_dir` and publish it in one commit. Other files there stay private.

        The demonstration is published with it, and holds training sentences.

        Args:
            commit_message: The title of the commit.
            blocking: If false, it returns a future while the upload goes on.
            token: The Hub token; by default `args.hub_token`, or that of your login.
            revision: The branch; by default `args.hub_revision`.
            private: By default `args.hub_private_repo`. A new repository is private unless it is false.
            **metadata: For the card's header, such as `license`.
        """
        self.run.add_card_metadata(metadata)
        self.save_local()
        folder, message = Path(self.args.output_dir), commit_message or "End of training"
        self._drop_checkpoints(folder)
        push = partial(self._push_folder, folder, message, token=token, revision=revision, private=private)
        return push() if blocking else ThreadPoolExecutor(1).submit(push)


def _objective(key: str, direction: str | list[str], metrics: dict[str, float]) -> float:
    return metrics[key] if direction == "maximize" else 1 - metrics[key]
