"""The same global batches, and the same update, on any number of processes and accumulation steps."""

from collections.abc import Callable, Iterator, Sized
from typing import Any, TypeAlias, cast

import torch
from torch.utils.data import DataLoader, Dataset, Sampler
from transformers import Trainer
from transformers.modeling_outputs import TokenClassifierOutput

from ..errors import DemoTrainerError

FILLER = -1

Collate: TypeAlias = Callable[[list[Any]], dict[str, torch.Tensor]]


class EpochSampler(Sampler[int]):
    """An order that depends only on the seed and the epoch, filled up to a multiple of `multiple`.

    Accelerate would fill the last global batch by repeating rows, which then count twice in the
    loss. The filler here has no labels.
    """

    def __init__(self, size: int, multiple: int, seed: int | None, epoch: Callable[[], int]) -> None:
        self._size = size
        self._fillers = -size % multiple
        self._seed = seed
        self._epoch = epoch

    def __len__(self) -> int:
        return self._size + self._fillers

    def __iter__(self) -> Iterator[int]:
        order = list(range(self._size))
        if self._seed is not None:
            generator = torch.Generator().manual_seed(self._seed + self._epoch())
            order = torch.randperm(self._size, generator=generator).tolist()
        return iter([*order, *[FILLER] * self._fillers])


def loader(trainer: Trainer, rows: Sized, size: int, collate: Collate, **kwargs: Any) -> DataLoader[Any]:
    plain = DataLoader(
        cast("Dataset[Any]", rows),
        batch_size=size,
        collate_fn=collate,
        num_workers=trainer.args.dataloader_num_workers,
        pin_memory=trainer.args.dataloader_pin_memory,
        persistent_workers=trainer.args.dataloader_persistent_workers,
        prefetch_factor=trainer.args.dataloader_prefetch_factor,
        multiprocessing_context=trainer.args.dataloader_multiprocessing_context,
        generator=torch.Generator(),  # Else each pass draws from the generator that dropout uses.
        **kwargs,
    )
    return trainer.accelerator.prepare(plain)


def train_loader(trainer: Trainer, rows: Sized, size: int, collate: Collate) -> DataLoader[Any]:
    args = trainer.args
    if args.train_sampling_strategy not in ("random", "sequential"):
        raise DemoTrainerError("Set train_sampling_strategy to 'random' or 'sequential'.")
    seed = args.seed if args.data_seed is None else args.data_seed
    drop_last = args.dataloader_drop_last and len(rows) >= size * args.world_size
    sampler = EpochSampler(
        len(rows),
        multiple=size * args.world_size if args.world_size > 1 and not drop_last else 1,
        seed=seed if args.train_sampling_strategy == "random" else None,
        epoch=lambda: int(trainer.state.epoch or 0),
    )
    return loader(trainer, rows, size, collate, sampler=sampler, drop_last=drop_last)


def global_loss(
    trainer: Trainer,
    outputs: TokenClassifierOutput,
    labels: torch.Tensor,
    items: torch.Tensor | int | None,
    summed_loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
) -> torch.Tensor:
    """This batch's share of the mean over the `items` labels of all processes and accumulation steps."""
    args, count, processes = trainer.args, (labels != -100).sum(), 1
    logits = outputs["logits"]
    if items is not None:
        count = torch.as_tensor(items).flatten()[0]
        processes = args.world_size if args.average_tokens_across_devices else 1
    if trainer.compute_loss_func is not None:
        # An index beyond the labels stands for several of them, which the user's function cannot know.
        known = labels.masked_fill(labels >= logits.shape[-1], -100)
        loss = trainer.compute_loss_func(outputs, known, num_items_in_batch=count)
    else:
        loss = summed_loss(logits.flatten(0, -2).float(), labels.flatten())
        loss = loss / count.clamp(min=1)
    return loss * processes  # DDP averages the gradients, and these shares must add up.
