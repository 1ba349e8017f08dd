"""The contrastive update, which has an optimiser of its own beside the Trainer's."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from transformers import Trainer, get_scheduler

from ..checkpoints.checkpoints import CONTRASTIVE_FILE
from ..errors import CheckpointError
from .encoding import IGNORE
from .losses import contrastive_floor, supervised_contrastive_loss
from .models import mask_states


def projection_head(size: int, seed: int) -> nn.Linear:
    """The same in every process, and drawn without moving the generator that dropout uses."""
    with torch.random.fork_rng(devices=[]):
        head = nn.Linear(size, size)
    nn.init.normal_(head.weight, std=0.02, generator=torch.Generator().manual_seed(seed))
    nn.init.zeros_(head.bias)
    return head


class ContrastiveUpdate:
    """One step on the loss over the global batch: all processes and accumulation steps together."""

    def __init__(self, trainer: Trainer, mask_id: int) -> None:
        self._args, self._accelerator, self._model = trainer.args, trainer.accelerator, trainer.model
        self._mask_id = mask_id
        args = self._args
        self.head = projection_head(self._model.config.hidden_size, args.seed).to(args.device)
        decayed = set(trainer.get_decay_parameter_names(self._model))
        groups: dict[bool, list[Tensor]] = {True: [self.head.weight], False: [self.head.bias]}
        for name, weight in self._model.named_parameters():
            if weight.requires_grad:
                groups[name in decayed].append(weight)
        self._weights = groups[True] + groups[False]
        optimizer_class, options = trainer.get_optimizer_cls_and_kwargs(args, self._model)
        own_rate = args.contrastive_learning_rate
        rate = args.learning_rate if own_rate is None else own_rate
        parameters = [
            {"params": own, "weight_decay": args.weight_decay * decays} for decays, own in groups.items()
        ]
        self.optimizer = optimizer_class(parameters, **{**options, "lr": rate})
        steps = trainer.state.max_steps
        self.scheduler = get_scheduler(
            args.contrastive_lr_scheduler_type, self.optimizer, args.get_warmup_steps(steps), steps
        )
        self._unlogged: list[dict[str, float]] = []

    def step(self, batches: Sequence[dict[str, Tensor]]) -> None:
        self._model.train()
        loss, labels = self._loss(batches)
        rate, scaler = self.scheduler.get_last_lr()[0], self._accelerator.scaler
        (scaler.scale(loss) if scaler else loss).backward()
        if self._accelerator.num_processes > 1:
            # Each process has the whole loss's gradient through its own rows; their sum is all of it.
            for weight in self._weights:
                if weight.grad is not None:
                    weight.grad = self._accelerator.reduce(weight.grad, reduction="sum")
        if scaler:
            scaler.unscale_(self.optimizer)
        limit = self._args.max_grad_norm if self._args.max_grad_norm > 0 else float("inf")
        norm = nn.utils.clip_grad_norm_(self._weights, limit)
        if scaler:
            scaler.step(self.optimizer)
            scaler.update()
        else:
            self.optimizer.step()
        if not scaler or norm.isfinite():  # The scaler skips a step that overflowed.
            self.scheduler.step()
        self.optimizer.zero_grad()
        values = {"loss": loss, "floor": contrastive_floor(labels), "grad_norm": norm}
        numbers = {name: value.item() for name, value in values.items()}
        self._unlogged.append({**numbers, "learning_rate": rate})

    def _loss(self, batches: Sequence[dict[str, Tensor]]) -> tuple[Tensor, Tensor]:
        # With accumulation, the backward pass runs each part again, so only one is in memory at a time.
        run = partial(checkpoint, self._features, use_reentrant=False) if len(batches) > 1 else self._features
        device = self._args.device
        views = [(batch, prefix) for batch in batches for prefix in ("", "second_")]
        inputs = ((batch[f"{prefix}input_ids"], batch[f"{prefix}attention_mask"]) for batch, prefix in views)
        features = torch.cat([run(ids.to(device), mask.to(device)) for ids, mask in inputs])
        labels = self._accelerator.gather(torch.cat([batch["labels"].to(device) for batch, _ in views]))
        shares = list(self._accelerator.gather(features.detach()).split(len(features)))
        shares[self._accelerator.process_index] = features
        real = labels != IGNORE
        temperature = self._args.contrastive_temperature
        return supervised_contrastive_loss(torch.cat(shares)[real], labels[real], temperature), labels[real]

    def _features(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        with self._accelerator.autocast():
            states = mask_states(self._model, input_ids, attention_mask, self._mask_id)
        return functional.normalize(torch.tanh(self.head(states.float())), dim=-1)

    def take_log(self) -> dict[str, float]:
        """The mean loss and floor since the last call, and the last step's gradient norm and rate."""
        steps, self._unlogged = self._unlogged, []
        if not steps:
            return {}
        means = {name: fmean(step[name] for step in steps) for name in ("loss", "floor")}
        return {f"contrastive_{name}": value for name, value in {**steps[-1], **means}.items()}

    def _parts(self) -> dict[str, Any]:
        return {"head": self.head, "optimizer": self.optimizer, "scheduler": self.scheduler}

    def save(self, folder: Path) -> None:
        states = {name: part.state_dict() for name, part in self._parts().items()}
        torch.save(states, folder / CONTRASTIVE_FILE)

    def load(self, folder: Path) -> None:
        try:
            stored = torch.load(folder / CONTRASTIVE_FILE, map_location="cpu", weights_only=True)
        except Exception as error:  # A file that is cut short raises one of several kinds.
            raise CheckpointError(
                f"Cannot resume: {folder / CONTRASTIVE_FILE} is missing or damaged ({error}). "
                "Resume from an earlier checkpoint, or copy this one again."
            ) from error
        for name, part in self._parts().items():
            part.load_state_dict(stored[name])
