"""Shared attention: the demonstration attends only to itself, so one copy serves every input.

Inputs still attend to it. It stands before them, so all positions are those that stock transformers
would give. The model's own layers run unchanged; only the attention function is ours.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedConfig, PreTrainedModel

# Models with absolute positions and the same attention in every layer.
ARCHITECTURES = ("bert", "roberta", "distilbert", "xlm-roberta", "camembert", "electra")

_IMPLEMENTATION = "demo_trainer_shared"

Attend = Callable[[nn.Module, Tensor, Tensor, Tensor, float, float], Tensor]


def supports_sharing(config: PreTrainedConfig) -> bool:
    return config.model_type in ARCHITECTURES and not getattr(config, "is_decoder", False)


def enable_sharing(model: PreTrainedModel) -> None:
    """Route the model's attention through this module. An ordinary call still gets plain SDPA."""
    model.set_attn_implementation(_IMPLEMENTATION)


def packed_outputs(
    model: PreTrainedModel,
    prefix_ids: Tensor,
    input_ids: Tensor,
    real: Tensor,
    offset: int,
    whole: bool = False,
) -> Tensor:
    """Run the prefix and then the `real` tokens of all rows as one sequence, without padding.

    The output loses its axis of rows, unless it is wanted `whole`.
    """
    prefix, (rows, columns) = len(prefix_ids), real.nonzero(as_tuple=True)
    attend_own = _packed_attention(real)

    def attend(
        _: nn.Module, query: Tensor, key: Tensor, value: Tensor, scale: float, dropout: float
    ) -> Tensor:
        shared, own = zip(*(x.split([prefix, len(rows)], dim=2) for x in (query, key, value)), strict=True)
        q, k, v = shared
        first = (
            functional.scaled_dot_product_attention(q, k, v, dropout_p=dropout, scale=scale) if prefix else q
        )
        rest = attend_own(own, k[0], v[0], scale, dropout)
        return torch.cat([first[0], rest], dim=1).transpose(0, 1)[None]

    ids = torch.cat([prefix_ids, input_ids[rows, columns]])
    positions = torch.cat([torch.arange(prefix, device=ids.device), columns + prefix]) + offset
    outputs = _forward(model, ids[None], positions[None], attend)
    return outputs if whole else outputs[0]


def packed_logits(
    model: PreTrainedModel,
    input_ids: Tensor,
    attention_mask: Tensor,
    prefix: int,
    offset: int,
    run: Callable[..., Tensor] = packed_outputs,
) -> Tensor:
    """Logits for rows that all start with the same `prefix` tokens, with gradients through those.

    The result has the shape of `input_ids`, and is zero at the prefix and the padding.
    """
    real = attention_mask[:, prefix:].bool()
    rows, columns = real.nonzero(as_tuple=True)
    packed = run(model, input_ids[0, :prefix], input_ids[:, prefix:], real, offset)[prefix:]
    logits = packed.new_zeros(*input_ids.shape, packed.shape[-1])
    return logits.index_put((rows, columns + prefix), packed)


class CachedPrefix(nn.Module):
    """A model with the keys and values of its demonstration, computed once for every layer.

    `forward` takes the inputs without the prefix. Build a new one after the weights change.
    """

    def __init__(self, model: PreTrainedModel, prefix_ids: tuple[int, ...], offset: int) -> None:
        super().__init__()
        enable_sharing(model)
        self.model = model
        self._first_position = offset + len(prefix_ids)
        self._layers: dict[nn.Module, int] = {}

        def record(
            layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, scale: float, _: float
        ) -> Tensor:
            index = self._layers.setdefault(layer, len(self._layers))
            self.register_buffer(f"keys_{index}", key[0].contiguous())
            self.register_buffer(f"values_{index}", value[0].contiguous())
            return functional.scaled_dot_product_attention(query, key, value, scale=scale).transpose(1, 2)

        ids = torch.tensor([prefix_ids], device=model.device)
        with torch.no_grad():
            _forward(
                model, ids, torch.arange(offset, self._first_position, device=model.device)[None], record
            )

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        real = attention_mask.bool()

        def attend(
            layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, scale: float, _: float
        ) -> Tensor:
            q, k, v = (x.transpose(0, 1) for x in (query, key, value))
            return _attend(q, k, v, *self._cached(layer), real, scale, 0.0).permute(1, 2, 0, 3)

        positions = torch.arange(input_ids.shape[1], device=input_ids.device) + self._first_position
        return _forward(self.model, input_ids, positions[None], attend)

    def without_padding(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """`forward`, with zeros in place of the padding's logits. Its shapes depend on the mask's values."""
        real = attention_mask.bool()
        (rows, columns), attend_own = real.nonzero(as_tuple=True), _packed_attention(real)

        def attend(
            layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, scale: float, _: float
        ) -> Tensor:
            return attend_own((query, key, value), *self._cached(layer), scale, 0.0).transpose(0, 1)[None]

        (packed,) = _forward(self.model, input_ids[real][None], columns[None] + self._first_position, attend)
        return packed.new_zeros(*real.shape, packed.shape[-1]).index_put((rows, columns), packed)

    def _cached(self, layer: nn.Module) -> tuple[Tensor, Tensor]:
        index = self._layers[layer]
        return getattr(self, f"keys_{index}"), getattr(self, f"values_{index}")


def _packed_attention(real: Tensor) -> Callable[[Sequence[Tensor], Tensor, Tensor, float, float], Tensor]:
    """`_attend` for a query, key and value of (1, heads, tokens, size), which hold only the `real` tokens."""
    slots = (real.flatten().cumsum(0) - 1).view_as(real)  # Where each padded position is in the pack.
    places = real.flatten().nonzero()[:, 0]

    def attend(own: Sequence[Tensor], keys: Tensor, values: Tensor, scale: float, dropout: float) -> Tensor:
        q, k, v = (x[0].index_select(1, slots.flatten()).unflatten(1, slots.shape) for x in own)
        return _attend(q, k, v, keys, values, real, scale, dropout).flatten(1, 2).index_select(1, places)

    return attend


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    prefix_key: Tensor,
    prefix_value: Tensor,
    real: Tensor,
    scale: float,
    dropout: float,
) -> Tensor:
    """Attend to the prefix and to the row's own tokens, without copying the prefix for each row.

    `query`, `key`, `value` and the result are (heads, rows, length, size); the prefix is
    (heads, prefix, size); `real` (rows, length) is false at padding.
    """
    query = query.contiguous() * scale
    heads, rows, length, size = query.shape
    prefix = prefix_key.shape[1]
    to_prefix = (query.view(heads, -1, size) @ prefix_key.mT).view(heads, rows, length, prefix)
    to_own = query @ key.mT
    to_own = to_own.masked_fill(~real[None, :, None, :], torch.finfo(to_own.dtype).min)
    weights = torch.cat([to_prefix, to_own], dim=-1).softmax(dim=-1)
    if dropout:
        weights = functional.dropout(weights, dropout)
    from_prefix = weights[..., :prefix].reshape(heads, rows * length, prefix) @ prefix_value
    return from_prefix.view(heads, rows, length, size) + weights[..., prefix:] @ value


def _forward(model: PreTrainedModel, input_ids: Tensor, position_ids: Tensor, attend: Attend) -> Tensor:
    # transformers passes a 4D mask on untouched, instead of building a dense one that nobody would read.
    unused_mask = torch.zeros(1, 1, 1, 1, device=input_ids.device)
    outputs = model(
        input_ids=input_ids, position_ids=position_ids, attention_mask=unused_mask, demo_attend=attend
    )
    return outputs[0]  # The logits, or the states of a model without a head.


def _dispatch(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    demo_attend: Attend | None = None,
    **kwargs: Any,
) -> tuple[Tensor, None]:
    if demo_attend is None:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **kwargs)
    scale = kwargs.get("scaling") or query.shape[-1] ** -0.5
    return demo_attend(module, query, key, value, scale, kwargs.get("dropout", 0.0)), None


# On import, so that an unpickled model finds them.
AttentionInterface.register(_IMPLEMENTATION, _dispatch)
AttentionMaskInterface.register(_IMPLEMENTATION, AttentionMaskInterface()["sdpa"])
