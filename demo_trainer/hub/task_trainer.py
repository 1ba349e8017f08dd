"""What the trainers of both tasks do alike: batches and losses that do not depend on the set-up."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional
from torch.utils.data import DataLoader

from ..errors import DemoTrainerError
from .sampler import EpochSampler
from .trainer import PublishingTrainer


class TaskTrainer(PublishingTrainer):
    """Any number of processes and accumulation steps gives the update of one large batch."""

    loss_is_scaled_for_ga = True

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
