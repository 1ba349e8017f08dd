"""Training only the upper layers, with the output of the lower ones computed once for each sentence."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ..modeling.shared_attention import enable_sharing, packed_outputs

_MOST_CACHED_TOKENS = 200_000  # 600 MB for a base-size model. Further sentences are computed every time.


class FrozenLayers:
    """Caches the output of the lowest `count` layers of a model that supports shared attention."""

    def __init__(self, model: PreTrainedModel, count: int) -> None:
        enable_sharing(model)
        self._encoder, self._count = model.base_model, count
        self._stack = next(one for one in self._encoder.children() if hasattr(one, "layer"))
        self.upper_layers = self._stack.layer[count:]
        self._states: dict[tuple[int, ...], Tensor] = {}
        self._prefix_states, self._tokens = torch.empty(0), 0

    @property
    def is_empty(self) -> bool:
        return not self._tokens

    @property
    def is_full(self) -> bool:
        return self._tokens > _MOST_CACHED_TOKENS

    def states(self, prefix_ids: Tensor, input_ids: Tensor, real: Tensor, offset: int) -> Tensor:
        """The packed output of the frozen layers. The prefix must always be the same."""
        keys = [tuple(row[own].tolist()) for row, own in zip(input_ids, real, strict=True)]
        states = {key: self._states[key] for key in keys if key in self._states}
        if new := [keys.index(key) for key in dict.fromkeys(keys) if key not in states]:
            with torch.no_grad(), self._only(slice(self._count)), without_dropout(self._encoder):
                packed = packed_outputs(self._encoder, prefix_ids, input_ids[new], real[new], offset)
            self._prefix_states, *rows = packed.split([len(prefix_ids), *(len(keys[at]) for at in new)])
            for at, row in zip(new, rows, strict=True):
                states[keys[at]], self._tokens = row, self._tokens + len(row)
                if not self.is_full:
                    self._states[keys[at]] = row.clone()
        return torch.cat([self._prefix_states, *(states[key] for key in keys)])

    def outputs(
        self, model: nn.Module, prefix_ids: Tensor, input_ids: Tensor, real: Tensor, offset: int
    ) -> Tensor:
        """What `packed_outputs` gives. `model` may be wrapped."""
        lower = self.states(prefix_ids, input_ids, real, offset)[None]

        def substitute(_: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return ((lower, *args[1:]), kwargs) if args else (args, {**kwargs, "hidden_states": lower})

        with (
            self._only(slice(self._count, None)),
            self._stack.register_forward_pre_hook(substitute, with_kwargs=True),
        ):
            return packed_outputs(model, prefix_ids, input_ids, real, offset)

    @contextmanager
    def _only(self, part: slice) -> Iterator[None]:
        """Leave the other layers out of the model's own `forward`, which DDP and mixed precision wrap."""
        layers = self._stack.layer
        self._stack.layer = layers[part]
        try:
            yield
        finally:
            self._stack.layer = layers


@contextmanager
def without_dropout(module: nn.Module) -> Iterator[None]:
    was_training = module.training
    module.eval()
    try:
        yield
    finally:
        module.train(was_training)
