"""A warm start: a low-rank adapter, trained on other people's entity types and merged into an encoder."""

import hashlib
import json
import logging
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers import PreTrainedModel

from ..demonstrations.record import find_file
from ..errors import CheckpointError

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
PACKAGED = Path(__file__).with_name("entity_adapter")
CONFIG_FILE = "adapter_config.json"
WEIGHTS_FILE = "adapter_model.safetensors"
HEADS_FILE = "heads.safetensors"
RECORD_FILE = "warm_start.json"

_PEFT_PREFIX, _DOWN, _UP = "base_model.model.", ".lora_A.weight", ".lora_B.weight"


def encoder_fingerprint(model: PreTrainedModel) -> str:
    """A hash of the encoder's weights, whatever head is on it."""
    digest = hashlib.sha256()
    for name, weight in sorted(model.base_model.named_parameters()):
        if not name.startswith("pooler"):
            digest.update(weight.detach().to("cpu", torch.float32).contiguous().numpy())
    return digest.hexdigest()


@dataclass(frozen=True)
class WarmStart:
    """The files of `recipes/warm_start.py`. `name` is for the card, and so is never a local path."""

    name: str
    base_model: str | None
    encoder_sha256: str
    scale: float
    updates: dict[str, torch.Tensor] = field(repr=False)
    heads: dict[str, torch.Tensor] = field(repr=False)

    @classmethod
    def from_pretrained(cls, source: str | Path, **hub_kwargs: Any) -> Self:
        names = (RECORD_FILE, CONFIG_FILE, WEIGHTS_FILE, HEADS_FILE)
        paths: list[Any] = [find_file(source, name, **hub_kwargs) for name in names]
        if None in paths:
            raise CheckpointError(
                f"{source} is no warm start: it lacks {names[paths.index(None)]}. "
                "Set warm_start to auto, none, or the output of recipes/warm_start.py."
            )
        try:
            record, config = (json.loads(path.read_bytes()) for path in paths[:2])
            is_newer = record["format_version"] > FORMAT_VERSION
            scale = config["lora_alpha"] / (
                math.sqrt(config["r"]) if config.get("use_rslora") else config["r"]
            )
            name = "packaged" if source == PACKAGED else "local" if Path(source).is_dir() else str(source)
            loaded = cls(
                name, record["base_model"], record["encoder_sha256"], scale, *map(load_file, paths[2:])
            )
        except (ValueError, KeyError, TypeError, SafetensorError) as error:
            raise CheckpointError(
                f"The warm start in {source} is damaged ({error!r}). Copy it again."
            ) from error
        if is_newer:
            raise CheckpointError(f"The warm start in {source} has a newer format. Upgrade demo-trainer.")
        return loaded

    def fits(self, model: PreTrainedModel) -> bool:
        """Whether these are the very weights that it was made for."""
        is_as_wide = getattr(model.config, "hidden_size", None) == self.heads["mention.weight"].shape[1]
        return is_as_wide and encoder_fingerprint(model) == self.encoder_sha256

    @torch.no_grad()
    def merge(self, model: PreTrainedModel) -> None:
        """Add the updates to the weights, so that the model stays an ordinary one."""
        for name in (key.removesuffix(_DOWN) for key in self.updates if key.endswith(_DOWN)):
            weight = model.base_model.get_submodule(name.removeprefix(_PEFT_PREFIX)).weight
            weight.addmm_(*(self.updates[name + end].to(weight) for end in (_UP, _DOWN)), alpha=self.scale)


def choose_warm_start(
    setting: str, model: PreTrainedModel, is_trained: bool, token: Any = None
) -> WarmStart | None:
    """The warm start that `setting` means for this model. One that was named must fit."""
    if setting == "none" or (setting == "auto" and is_trained):
        return None
    found = WarmStart.from_pretrained(PACKAGED if setting == "auto" else setting, token=token)
    base = found.base_model or "another encoder"
    if not is_trained and found.fits(model):
        logger.info(
            "Warm start: merging the %s entity adapter into %s.", found.name, found.base_model or "the model"
        )
        return found
    if setting != "auto":
        raise CheckpointError(
            f"The warm start {setting} was made for the untrained float32 weights of {base}, and this model "
            "has others. Start from that model, or set warm_start to none."
        )
    logger.info("No warm start: the packaged one is for the untrained float32 weights of %s.", base)
    return None
