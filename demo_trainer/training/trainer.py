"""What the trainers of both tasks do alike: batches, losses and scores that do not depend on the set-up."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional
from torch.utils.data import DataLoader
from transformers import EvalPrediction
from transformers.trainer_utils import EvalLoopOutput, denumpify_detensorize

from ..errors import DemoTrainerError
from .publishing import PublishingTrainer
from .sampler import EpochSampler


class TaskTrainer(PublishingTrainer):
    """Any number of processes and accumulation steps gives the update of one large batch."""

    loss_is_scaled_for_ga = True
    scored_rows: type  # The kind of dataset that `_score` takes.

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.model_accepts_loss_kwargs = True  # Makes the Trainer count the global batch's labels.

    def _global_loss(self, outputs: Any, labels: torch.Tensor, num_items_in_batch: Any) -> torch.Tensor:
        """This batch's share of the mean over the labels of all processes and accumulation steps."""
        if num_items_in_batch is None:
            count, processes = (labels != -100).sum(), 1
        else:
            count = torch.as_tensor(num_items_in_batch).flatten()[0]
            processes = self.args.world_size if self.args.average_tokens_across_devices else 1
        if self.compute_loss_func is not None:
            loss = self.compute_loss_func(outputs, labels, num_items_in_batch=count)
        else:
            smoothing = self.args.label_smoothing_factor
            loss = functional.cross_entropy(
                outputs.logits.flatten(0, -2).float(),
                labels.flatten(),
                reduction="sum",
                label_smoothing=smoothing,
            ) / count.clamp(min=1)
        return loss * processes  # DDP averages the gradients, and these shares must add up.

    def _train_loader(self, train_rows: Any, collate: Callable[..., Any]) -> DataLoader[Any]:
        args, size = self.args, self._train_batch_size
        if args.train_sampling_strategy not in ("random", "sequential"):
            raise DemoTrainerError("Set train_sampling_strategy to 'random' or 'sequential'.")
        seed = args.seed if args.data_seed is None else args.data_seed
        rows = len(train_rows)
        drop_last = args.dataloader_drop_last and rows >= size * args.world_size
        sampler = EpochSampler(
            rows,
            multiple=size * args.world_size if args.world_size > 1 and not drop_last else 1,
            seed=seed if args.train_sampling_strategy == "random" else None,
            epoch=lambda: int(self.state.epoch or 0),
        )
        return self._loader(train_rows, size, collate, sampler=sampler, drop_last=drop_last)

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader[Any]:
        if isinstance(eval_dataset, str):
            eval_dataset = self.eval_dataset[eval_dataset]
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        if dataset is None:
            raise DemoTrainerError("There is nothing to evaluate on. Pass an eval_dataset.")
        return self.get_test_dataloader(dataset)

    def _loader(
        self, rows: Any, batch_size: int, collate: Callable[..., Any], **kwargs: Any
    ) -> DataLoader[Any]:
        loader = DataLoader(
            rows,
            batch_size=batch_size,
            collate_fn=collate,
            num_workers=self.args.dataloader_num_workers,
            pin_memory=self.args.dataloader_pin_memory,
            generator=torch.Generator(),  # Else each pass draws from the generator that dropout uses.
            **kwargs,
        )
        return self.accelerator.prepare(loader)

    def _score(self, rows: Any, output: EvalLoopOutput) -> tuple[EvalPrediction, dict[str, float]]:
        """The predictions in the dataset's order, and their scores if it has gold labels."""
        raise NotImplementedError

    def evaluation_loop(
        self,
        dataloader: DataLoader[Any],
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> EvalLoopOutput:
        rows, args = dataloader.dataset, self.args
        if not isinstance(rows, self.scored_rows) or args.prediction_loss_only or args.batch_eval_metrics:
            return super().evaluation_loop(
                dataloader, description, prediction_loss_only, ignore_keys, metric_key_prefix
            )
        compute_metrics, self.compute_metrics = self.compute_metrics, None  # type: ignore[has-type]
        try:
            output = super().evaluation_loop(dataloader, description, False, ignore_keys, metric_key_prefix)
        finally:
            self.compute_metrics = compute_metrics
        predicted, scores = self._score(rows, output)
        predictions, label_ids = predicted.predictions, predicted.label_ids
        if not scores:
            return EvalLoopOutput(predictions, None, {}, len(predictions))
        self.run.scores["validation" if metric_key_prefix == "eval" else metric_key_prefix] = dict(scores)
        if predictions.ndim > label_ids.ndim and self.compute_loss_func is None:
            # The Trainer's figure is a mean of batch means, which depends on the batching.
            logits, labels = (
                torch.from_numpy(predictions).flatten(0, -2),
                torch.from_numpy(label_ids).flatten(),
            )
            scores["loss"] = functional.cross_entropy(logits.float(), labels).nan_to_num().item()
        if compute_metrics is not None:
            scores.update(denumpify_detensorize(compute_metrics(predicted)))
        prefix = f"{metric_key_prefix}_"
        metrics = {
            **output.metrics,
            **{prefix + key.removeprefix(prefix): value for key, value in scores.items()},
        }
        return EvalLoopOutput(predictions, label_ids, metrics, len(predictions))
