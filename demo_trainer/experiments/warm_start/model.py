"""The encoder of a warm start, with its adapter and the heads that it learns through."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from ...errors import DemoTrainerError
from ...modeling.loading import position_offset
from ...modeling.names import NAME_SCALE
from ...modeling.shared_attention import enable_sharing, packed_outputs
from ...tagging.encoding import IGNORE

_CLOSED = -1e4


class WarmStartModel(nn.Module):
    """Three heads read each token: its corpus's own types, where mentions are, and which name fits.

    A corpus's softmax covers only its own types. So a date that one corpus leaves unlabelled is not pushed
    towards a common O, and stays learnable.

    The name head maps a token to the logit of "none of these", and to a vector that is multiplied with
    those of the names. A few hundred kinds cover little of the names' space. So with `wording_weight` the
    head also learns to pick out each mention's own wording, which puts "aspirin" near "drug".
    """

    def __init__(
        self,
        encoder: PreTrainedModel,
        types: int,
        name_size: int,
        rank: int,
        frozen_layers: int,
        wording_weight: float,
    ) -> None:
        super().__init__()
        try:
            from peft import LoraConfig, get_peft_model
        except ImportError as error:
            raise DemoTrainerError("This needs peft. Run: pip install 'demo-trainer[warm-start]'") from error
        enable_sharing(encoder)
        self._offset = position_offset(encoder)
        self._wording_weight = wording_weight
        layers = "|".join(map(str, range(frozen_layers, encoder.config.num_hidden_layers)))
        targets = rf".*\.layer\.({layers})\..*(query|key|value|dense|_lin|lin\d)"
        self.encoder = get_peft_model(encoder, LoraConfig(r=rank, lora_alpha=rank, target_modules=targets))
        size = encoder.config.hidden_size
        self.types = nn.Linear(size, types)
        self.heads = nn.ModuleDict({"mention": nn.Linear(size, 3), "name": nn.Linear(size, 1 + name_size)})
        for weight in (*self.types.parameters(), *self.heads.parameters()):
            nn.init.zeros_(weight)  # Random heads would first teach the adapter noise.

    def train(self, mode: bool = True) -> Self:
        return super().train(False)  # No sentence is seen often enough for dropout to be worth its time.

    def forward(self, prefix: Tensor, input_ids: Tensor, **labels: Tensor) -> dict[str, Tensor]:
        """The arguments are an item of `Batches`."""
        states = packed_outputs(self.encoder, prefix, input_ids, input_ids != IGNORE, self._offset)
        states = states[labels["is_text"]].float()
        text_of = labels["text_of"]

        type_logits = self.types(states).float().masked_fill(~labels["own_types"][text_of], _CLOSED)
        loss = _mean_loss(type_logits, labels["types"])
        loss = loss + _mean_loss(self.heads["mention"](states), labels["mentions"])

        outputs = self.heads["name"](states).float()
        none, meanings = outputs[:, :1], NAME_SCALE * outputs[:, 1:]
        to_all_names = torch.einsum("td,xqnd->txqn", meanings, labels["name_vectors"])
        to_names = to_all_names[torch.arange(len(states), device=states.device), text_of]
        name_logits = torch.cat([none[:, None].expand(-1, to_names.shape[1], -1), to_names], dim=-1)
        name_logits = name_logits.masked_fill(~labels["open_names"], _CLOSED)
        loss = loss + 2 * _mean_loss(name_logits.flatten(0, 1), labels["answers"].flatten())

        if self._wording_weight and len(labels["mention_vectors"]):
            wording_loss = _mean_loss(meanings @ labels["mention_vectors"].T, labels["owners"])
            loss = loss + self._wording_weight * wording_loss
        return {"loss": loss}


def _mean_loss(logits: Tensor, labels: Tensor) -> Tensor:
    count = (labels != IGNORE).sum().clamp(min=1)
    return functional.cross_entropy(logits.float(), labels, reduction="sum") / count
