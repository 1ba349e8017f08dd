"""The trainer of both tasks. A `Task` supplies what differs between them."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import CommitInfo, ModelCard
from torch.nn import functional
from torch.utils.data import DataLoader
from transformers import EarlyStoppingCallback, PreTrainedModel, ProgressCallback, Trainer, TrainerState
from transformers.modeling_outputs import TokenClassifierOutput
from transformers.trainer_utils import EvalLoopOutput, HubStrategy, denumpify_detensorize

from ..checkpoints import checkpoints
from ..checkpoints.card_files import CARD_FILE
from ..checkpoints.ownership import check_room
from ..checkpoints.push import UNTRAINED_ADVICE
from ..checkpoints.run_record import RunRecord, package_versions
from ..data.sentences import memory_rows
from ..errors import DemoTrainerError
from ..modeling.predictor import Predictor
from .batches import global_loss, loader, train_loader
from .output import (
    OwnFolders,
    check_same_in_all_processes,
    check_same_optimizer,
    check_same_run,
    exclusive,
    optimizer_settings,
)
from .progress import Progress
from .publishing import Publisher
from .task import ScoredRows, Setup, Task


class FewShotTrainer(Trainer):
    """Its checkpoints are whole, resumable and safe to publish, and no score depends on the batching."""

    loss_is_scaled_for_ga = True

    def __init__(self, setup: Setup, task: Task, **kwargs: Any) -> None:
        self.task, self.run = task, task.run
        self.resumed_from: Path | None = None
        self.resume_writers: list[Callable[[Path], None]] = []  # Each adds its own state to a checkpoint.
        self._asked, self._folders, self._resumed_after_stop = setup.args, OwnFolders(), False
        # Bad validation data fails now, not after the first epoch.
        validation = self._as_rows(setup.eval_dataset)
        self._validation = list(validation.values()) if isinstance(validation, Mapping) else [validation]
        self.validation_rows: list[Any] = [
            task.scored_rows(one) for one in self._validation if one is not None
        ]
        self.run.validation_sentences = sum(rows.samples for rows in self.validation_rows)
        args = setup.args.changed(**self._plan())
        self._set_names = list(validation) if isinstance(validation, Mapping) else []
        if self._set_names and args.metric_for_best_model:
            args = args.changed(metric_for_best_model=self._validation_key(args.metric_for_best_model))
        self.publisher = Publisher(self, args.hub_strategy if args.push_to_hub else HubStrategy.END)
        super().__init__(
            model=setup.model,
            # The stock pushes during training upload all of output_dir and the pickled token.
            args=args.changed(hub_strategy=HubStrategy.END) if args.push_to_hub else args,
            data_collator=task.collator,
            train_dataset=setup.train_dataset,
            eval_dataset=validation,
            processing_class=task.tokenizer,
            model_init=setup.model_init,
            **kwargs,
        )
        self._support = setup.train_dataset
        self.model_accepts_loss_kwargs = True  # Makes the Trainer count the global batch's labels.
        self.add_callback(self.publisher)
        self.progress = Progress()
        if self.pop_callback(ProgressCallback):
            self.add_callback(self.progress)
        if args.early_stopping_patience and args.load_best_model_at_end:
            self.add_callback(EarlyStoppingCallback(args.early_stopping_patience))

    @property
    def demonstration(self) -> Any:
        return self.task.demonstration

    def _plan(self) -> dict[str, Any]:
        return self._asked.plan(
            len(self.task.train_rows), bool(self.validation_rows), self.task.default_steps
        )

    def replan(self) -> None:
        """Fit the length of training to the task's rows, after those have changed."""
        self.args: Any = self.args.changed(**self._plan())

    def call_model_init(self, trial: Any = None) -> PreTrainedModel:
        return self.task.fit_model(super().call_model_init(trial))

    def claim_output(self, request: str | bool | None) -> None:
        """Find the checkpoint to resume from, and make sure that training destroys nobody's work."""
        check_same_in_all_processes(self.run, self.demonstration)
        checkpoint = checkpoints.resolve_checkpoint(request, Path(self.args.output_dir))
        self.resumed_from, self._resumed_after_stop = checkpoint, False
        if checkpoint is not None:
            self.check_same_run(checkpoint)
            check_same_optimizer(checkpoint, self.args)
            if self.task.resume(checkpoint):
                self.replan()
            state = TrainerState.load_from_json(str(checkpoint / checkpoints.STATE_FILE))
            stopped = state.stateful_callbacks["TrainerControl"]["args"]["should_training_stop"]
            self._resumed_after_stop = stopped and state.global_step < state.max_steps
        self._folders.claim_for_training(self.args, checkpoint)
        if self.args.should_save:
            check_room(Path(self.args.output_dir), sum(one.nbytes for one in self.model.parameters()))

    def check_same_run(self, checkpoint: Path) -> None:
        check_same_run(checkpoint, self.run, self.demonstration)

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> Any:
        """Train, as `Trainer.train`. `resume_from_checkpoint=True` finds the last whole checkpoint."""
        with exclusive(self.args):
            self.claim_output(self.args.resume_request(resume_from_checkpoint))
            with self.task.training():
                return super().train(self.resumed_from and str(self.resumed_from), *args, **kwargs)

    def hyperparameter_search(
        self,
        hp_space: Any = None,
        compute_objective: Any = None,
        n_trials: int = 20,
        direction: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        """By default it maximises the main validation score. Asked to minimise, it takes 1 less that."""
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
        if self.train_dataset is None:
            raise DemoTrainerError("There is nothing to train on. Pass the support set as train_dataset.")
        if self.train_dataset is not self._support:
            raise DemoTrainerError(
                "The demonstration is frozen from the first train_dataset. Make a new trainer."
            )
        self.task.collator = self.data_collator
        return train_loader(self, self.task.train_rows, self._train_batch_size, self.task.train_batch)

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> tuple[list[Any], Any]:
        # Resumed at its very end, the stock loop would take one more step before it noticed.
        if self._resumed_after_stop or self.state.global_step >= self.state.max_steps:
            self.control.should_training_stop = True
            return [], None
        return super().get_batch_samples(epoch_iterator, num_batches, device)

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs = TokenClassifierOutput(logits=self.task.logits(model, inputs))
        loss = global_loss(self, outputs, inputs["labels"], num_items_in_batch)
        return (loss, outputs) if return_outputs else loss

    def _as_rows(self, dataset: Any) -> Any:
        """Turn a dict of columns into rows: the Trainer would take it for a dict of datasets."""
        is_columns = isinstance(dataset, Mapping) and self.task.is_columns(dict(dataset))
        return [row.fields for row in memory_rows(dataset)] if is_columns else dataset

    def evaluate(self, eval_dataset: Any = None, *args: Any, **kwargs: Any) -> dict[str, float]:
        return super().evaluate(self._as_rows(eval_dataset), *args, **kwargs)

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader[Any]:
        if isinstance(eval_dataset, str):
            eval_dataset = self.eval_dataset[eval_dataset]
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        if dataset is None:
            raise DemoTrainerError("There is nothing to evaluate on. Pass an eval_dataset.")
        return self.get_test_dataloader(dataset)

    def get_test_dataloader(self, test_dataset: Any) -> DataLoader[Any]:
        known = zip(self._validation, self.validation_rows, strict=False)
        rows = next((rows for one, rows in known if one is test_dataset), None) or self.task.scored_rows(
            test_dataset
        )
        return loader(self, rows, self.args.eval_batch_size, rows.collate)

    def prediction_step(self, *args: Any, **kwargs: Any) -> tuple[Any, Any, Any]:
        loss, logits, labels = super().prediction_step(*args, **kwargs)
        return (loss, None, None) if logits is None else (loss, *self.task.scored_outputs(logits, labels))

    def evaluation_loop(
        self,
        dataloader: DataLoader[Any],
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> EvalLoopOutput:
        rows, args, prefix = dataloader.dataset, self.args, f"{metric_key_prefix}_"
        loop = partial(super().evaluation_loop, dataloader, description)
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

    def predictor(self) -> Predictor:
        """The trained model as a `Tagger` or a `Classifier`. From now on it runs in fp32, as a saved one."""
        predictor = self.task.predictor(self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False))
        predictor.run = self.current_run()
        return predictor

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
        """Save weights, tokenizer, demonstration and card. With `args.push_to_hub`, push them too."""
        folder = Path(output_dir or self.args.output_dir)
        self.save_local(folder, is_checkpoint=_internal_call and self.is_in_train)
        if self.args.push_to_hub and not _internal_call:
            self.publisher.push(folder, "Model save")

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
                self.publisher.write_card(folder)
        finally:
            self.args.hub_token = token
        self.accelerator.wait_for_everyone()
        self._folders.note(folder)

    def model_card(self, run: RunRecord, model_id: str | None) -> ModelCard:
        return self.task.card(run, model_id)

    def create_model_card(self, **metadata: Any) -> None:
        """Write the card into `output_dir`. `metadata`, such as `license`, goes into its header."""
        self.run.add_card_metadata(metadata)
        if self.args.should_save:
            self.publisher.write_card(Path(self.args.output_dir))

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        """Create the repository before training, so that a refused token costs no training time."""
        if self.is_world_process_zero():
            destination = self.publisher.destination(token=token, private=private)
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
        """
        self.run.add_card_metadata(metadata)
        self.save_local()
        folder, message = Path(self.args.output_dir), commit_message or "End of training"
        push = partial(self.publisher.push, folder, message, token=token, revision=revision, private=private)
        return push() if blocking else ThreadPoolExecutor(1).submit(push)


def _objective(key: str, direction: str, metrics: dict[str, float]) -> float:
    return metrics[key] if direction == "maximize" else 1 - metrics[key]
