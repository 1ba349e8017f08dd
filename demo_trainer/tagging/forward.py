"""Running a tagger's model while it is trained: with its demonstration, and its frozen layers cached."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ..data.batching import length_batches
from ..demonstrations.demonstration import Demonstration
from ..modeling.shared_attention import packed_logits, packed_outputs
from .encoding import IGNORE, Encoder, Piece, Tokenized
from .frozen import FrozenLayers, without_dropout

_TOKENS_PER_READ = 4096
_TOKENS_PER_CACHED_BATCH = 2048


def token_outputs(
    model: nn.Module, batch: Mapping[str, Tensor], demonstration: Demonstration, frozen: FrozenLayers | None
) -> Tensor:
    """A row per token: the logits of a tagger, or the states of a bare encoder."""
    input_ids, mask = batch["input_ids"], batch["attention_mask"]
    is_shared = demonstration.attention == "shared"
    if not (is_shared or frozen):
        return model(input_ids=input_ids, attention_mask=mask)[0]
    prefix = len(demonstration.prefix_ids) if is_shared else 0
    run = frozen.outputs if frozen else packed_outputs
    return packed_logits(model, input_ids, mask, prefix, demonstration.position_offset, run)


@torch.no_grad()
def unit_outputs(
    model: PreTrainedModel, inputs: Sequence[Tokenized], encoder: Encoder, frozen: FrozenLayers | None
) -> Tensor:
    """The model's output for each unit of the inputs, in order."""
    demonstration, pieces = encoder.demonstration, encoder.numbered_pieces(inputs)
    frame = 2 + (len(demonstration.input_ids) if demonstration.attention == "full" else 0)
    lengths = [len(piece.ids) + frame for piece in pieces]
    outputs, numbers = [], []
    with without_dropout(model):
        for rows in length_batches(lengths, _TOKENS_PER_READ):
            batch = _batch([pieces[at] for at in rows], encoder, model.device)
            is_unit = batch["labels"] != IGNORE
            outputs.append(token_outputs(model, batch, demonstration, frozen)[is_unit].float())
            numbers.append(batch["labels"][is_unit])
    return torch.cat(outputs)[torch.cat(numbers).argsort()]


def fill_cache(frozen: FrozenLayers, pieces: list[Piece], encoder: Encoder, device: torch.device) -> None:
    """Run the frozen layers in large batches, which is twice as fast as in those of the steps."""
    demonstration = encoder.demonstration
    prefix = len(demonstration.shared_ids)
    frame = 2 + len(demonstration.input_ids) - prefix
    lengths = [len(piece.ids) + frame for piece in pieces]
    for rows in length_batches(lengths, _TOKENS_PER_CACHED_BATCH):
        if frozen.is_full:
            return
        batch = _batch([pieces[at] for at in rows], encoder, device)
        input_ids = batch["input_ids"]
        real = batch["attention_mask"][:, prefix:].bool()
        frozen.states(input_ids[0, :prefix], input_ids[:, prefix:], real, demonstration.position_offset)


def _batch(pieces: list[Piece], encoder: Encoder, device: torch.device) -> dict[str, Tensor]:
    return {key: torch.from_numpy(array).to(device) for key, array in encoder.frame(pieces).items()}
