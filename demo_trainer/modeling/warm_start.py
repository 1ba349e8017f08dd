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
from ..errors import CheckpointError, setting

logger = logging.getLogger(__name__)

FORMAT_VERSION = (
    2  # It adds the name head. Its mention head has learned every token, not only a word's first.
)
PACKAGED = Path(__file__).with_name("warm_starts")  # A folder for each encoder.
CONFIG_FILE = "adapter_config.json"
WEIGHTS_FILE = "adapter_model.safetensors"
HEADS_FILE = "heads.safetensors"
RECORD_FILE = "warm_start.json"

OUTSIDE, BEGIN, INSIDE = range(3)  # The rows of the mention head.

_PEFT_PREFIX, _DOWN, _UP = "base_model.model.", ".lora_A.weight", ".lora_B.weight"
# With one of these, an adapter is more than one scale times the products of its matrices.
_UNMERGEABLE = ("use_dora", "alpha_pattern", "rank_pattern", "fan_in_fan_out", "layer_replication")


def encoder_fingerprint(model: PreTrainedModel) -> str:
    """A hash of the encoder's weights, whatever head is on it."""
    digest = hashlib.sha256()
    for name, weight in sorted(model.base_model.named_parameters()):
        if not name.startswith("pooler"):
            digest.update(weight.detach().to("cpu", torch.float32).contiguous().numpy())
    return digest.hexdigest()


@dataclass(frozen=True)
class WarmStart:
    """The files of `recipes/warm_start.py`.

    Attributes:
        name: For the card, and so never a local path.
        base_model: The Hub id of the encoder that it was made for.
        encoder_sha256: The fingerprint of that encoder's weights.
        name_encoder: The model that turns names into the name head's vectors; None without a name head.
        scale: The factor on each update.
        updates: The adapter's matrices.
        heads: The weights of the mention head and of the name head.
    """

    name: str
    base_model: str | None
    encoder_sha256: str
    name_encoder: str | None
    scale: float
    updates: dict[str, torch.Tensor] = field(repr=False)
    heads: dict[str, torch.Tensor] = field(repr=False)

    @classmethod
    def from_pretrained(cls, source: str | Path, **hub_kwargs: Any) -> Self:
        record_path, config_path, updates_path, heads_path = (
            _find(source, name, hub_kwargs) for name in (RECORD_FILE, CONFIG_FILE, WEIGHTS_FILE, HEADS_FILE)
        )
        try:
            record, config = json.loads(record_path.read_bytes()), json.loads(config_path.read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                raise CheckpointError(f"The warm start in {source} has a newer format. Upgrade demo-trainer.")
            updates = load_file(updates_path)
            _check_plain(source, config, updates)
            rank = math.sqrt(config["r"]) if config.get("use_rslora") else config["r"]
            return cls(
                name=_public_name(source),
                base_model=record["base_model"],
                encoder_sha256=record["encoder_sha256"],
                name_encoder=record["name_encoder"] if record["format_version"] > 1 else None,
                scale=config["lora_alpha"] / rank,
                updates=updates,
                heads=load_file(heads_path),
            )
        except CheckpointError:
            raise
        except (ValueError, KeyError, TypeError, SafetensorError) as error:
            raise CheckpointError(
                f"The warm start in {source} is damaged ({error!r}). Copy it again."
            ) from error

    @property
    def knows_names(self) -> bool:
        return self.name_encoder is not None

    def fits(self, model: PreTrainedModel) -> bool:
        """Whether these are the very weights that it was made for."""
        is_as_wide = getattr(model.config, "hidden_size", None) == self.heads["mention.weight"].shape[1]
        return is_as_wide and encoder_fingerprint(model) == self.encoder_sha256

    @torch.no_grad()
    def merge(self, model: PreTrainedModel) -> None:
        """Add the updates to the weights, so that the model stays an ordinary one."""
        logger.info("Warm start: merging the %s adapter into %s.", self.name, self.base_model or "the model")
        for name in (key.removesuffix(_DOWN) for key in self.updates if key.endswith(_DOWN)):
            weight = model.base_model.get_submodule(name.removeprefix(_PEFT_PREFIX)).weight
            weight.addmm_(*(self.updates[name + end].to(weight) for end in (_UP, _DOWN)), alpha=self.scale)


def _find(source: str | Path, name: str, hub_kwargs: dict[str, Any]) -> Path:
    path = find_file(source, name, **hub_kwargs)
    if path is None:
        raise CheckpointError(
            f"{source} is no warm start: it lacks {name}. "
            f"Set {setting('warm_start')} to auto, none, or the output of recipes/warm_start.py."
        )
    return path


def _check_plain(source: str | Path, config: dict[str, Any], updates: dict[str, torch.Tensor]) -> None:
    others = [name for name in _UNMERGEABLE if config.get(name)]
    others += [name for name in updates if not name.endswith((_DOWN, _UP))]
    if others:
        raise CheckpointError(
            f"The adapter in {source} has {others[0]}, and a warm start must be a plain LoRA adapter with "
            "one rank and one alpha. Train it without that."
        )


def _public_name(source: str | Path) -> str:
    path = Path(source)
    if path.parent == PACKAGED:
        return f"packaged {path.name}"
    return "local" if path.is_dir() else str(source)


def choose_warm_start(
    wanted: str, model: PreTrainedModel, is_trained: bool, token: str | None = None
) -> WarmStart | None:
    """The warm start that the setting means for this model. One that was named must fit."""
    if wanted == "none" or (wanted == "auto" and is_trained):
        return None
    if wanted == "auto":
        return _packaged_for(model)
    found = WarmStart.from_pretrained(wanted, token=token)
    if is_trained or not found.fits(model):
        raise CheckpointError(
            f"The warm start {wanted} was made for the untrained float32 weights of "
            f"{found.base_model or 'another encoder'}, and this model has others. Start from that model, "
            f"or set {setting('warm_start')} to none."
        )
    return found


def _packaged_for(model: PreTrainedModel) -> WarmStart | None:
    records = {
        path.parent: json.loads(path.read_bytes()) for path in sorted(PACKAGED.glob(f"*/{RECORD_FILE}"))
    }
    fingerprint = encoder_fingerprint(model)
    for folder, record in records.items():
        if record["encoder_sha256"] == fingerprint:
            return WarmStart.from_pretrained(folder)
    bases = " and ".join(str(record["base_model"]) for record in records.values())
    logger.info("No warm start: the packaged ones are for the untrained float32 weights of %s.", bases)
    return None
