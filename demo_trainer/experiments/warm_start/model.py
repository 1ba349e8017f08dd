"""The encoder of a warm start, with its adapter and the heads that it learns through."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from ...errors import DemoTrainerError
from ...modeling.loading import position_offset
from ...modeling.shared_attention import enable_sharing, packed_outputs
from ...tagging.encoding import IGNORE

READER_SIZE = 64
_READER_WEIGHT = 0.5


class WarmStartModel(nn.Module):
    """Three losses: each corpus's own types, type-free mentions, and the types that a demonstration defines.

    A corpus's softmax covers only its own types. So a date that one corpus leaves unlabelled is not pushed
    towards a common O, and stays learnable.
    """

    def __init__(
        self, encoder: PreTrainedModel, corpus_of: Sequence[int], rank: int, frozen_layers: int
    ) -> None:
        super().__init__()
        try:
            from peft import LoraConfig, get_peft_model
        except ImportError as error:
            raise DemoTrainerError("This needs peft. Run: pip install 'demo-trainer[warm-start]'") from error
        enable_sharing(encoder)
        size, self._offset = encoder.config.hidden_size, position_offset(encoder)
        layers = "|".join(map(str, range(frozen_layers, encoder.config.num_hidden_layers)))
        targets = rf".*\.layer\.({layers})\..*(query|key|value|dense|_lin|lin\d)"
        self.encoder = get_peft_model(encoder, LoraConfig(r=rank, lora_alpha=rank, target_modules=targets))
        self.heads = nn.ModuleDict(
            {
                "types": nn.Linear(size, len(corpus_of)),
                "mention": nn.Linear(size, 3),
                "word": nn.Linear(size, READER_SIZE),
                "definition": nn.Linear(size, READER_SIZE),
            }
        )
        self.register_buffer("corpus_of", torch.tensor(corpus_of))

    def train(self, mode: bool = True) -> "WarmStartModel":
        return super().train(False)  # No sentence is seen often enough for dropout to be worth its time.

    def forward(
        self, prefix: Tensor, input_ids: Tensor, types: Tensor, mentions: Tensor, defined: Tensor
    ) -> dict[str, Tensor]:
        real = input_ids != IGNORE
        states = packed_outputs(self.encoder, prefix, input_ids, real, self._offset).float()
        shown, states = states[: len(prefix)], states[len(prefix) :]
        types, mentions, defined = types[real], mentions[real], defined[real]
        corpus_of = self.get_buffer("corpus_of")
        foreign = corpus_of[types.clamp(min=0), None] != corpus_of
        loss = _mean_loss(self.heads["types"](states).float().masked_fill(foreign, -1e4), types)
        loss = loss + _mean_loss(self.heads["mention"](states), mentions)
        if len(prefix):
            definitions = self.heads["definition"](shown[definition_positions(prefix)])
            logits = self.heads["word"](states) @ definitions.T / READER_SIZE**0.5
            loss = loss + _READER_WEIGHT * _mean_loss(logits, defined)
        return {"loss": loss}


def definition_positions(prefix: Tensor) -> Tensor:
    """The start token stands for O, and the last token of TYPE in `entity is TYPE . [SEP]` for a type."""
    return torch.cat([prefix.new_zeros(1), (prefix == prefix[-1]).nonzero()[:, 0] - 2])


def _mean_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits.float(), labels, reduction="sum") / (labels != IGNORE).sum().clamp(
        min=1
    )
