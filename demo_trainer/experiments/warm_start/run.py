"""Training a warm start, and writing the folder that `warm_start` takes."""

import copy
import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import AutoModel, Trainer, TrainingArguments, set_seed
from transformers.trainer_utils import get_last_checkpoint

from ...demonstrations.tokenizer import load_stock_tokenizer
from ...errors import DemoTrainerError
from ...modeling.loading import DEFAULT_MODEL, hub_id, load_weights
from ...modeling.names import NameEncoder
from ...modeling.shared_attention import ARCHITECTURES, supports_sharing
from ...modeling.warm_start import FORMAT_VERSION, HEADS_FILE, RECORD_FILE, WEIGHTS_FILE, encoder_fingerprint
from ...training.config import option
from .batches import Batches
from .kinds import Kinds
from .mix import read_mix
from .model import WarmStartModel
from .questions import Questioner
from .typist import Typist


@dataclass
class WarmStartConfig(TrainingArguments):
    """The settings of `recipes/warm_start.py`."""

    max_steps: int = option(3000, "The length of training.")
    learning_rate: float = option(1e-3, "The peak learning rate.")
    warmup_steps: float = option(30, "Warm-up steps, or below 1 their share of all steps.")
    save_steps: float = option(500, "Save a checkpoint every so many steps.")
    save_total_limit: int | None = option(1, "How many checkpoints to keep.")
    logging_steps: float = option(50, "Log the loss every so many steps.")

    corpora_dir: str = option("data/open_ner", "A folder of tagged corpora, one file each.")
    mix: str | None = option(None, "A YAML file that chooses and weighs the corpora; by default all count.")
    kinds: str | None = option(None, "A YAML file with more names for the types, and which includes which.")
    model_name_or_path: str = option(DEFAULT_MODEL, "The encoder.")
    name_encoder: str = option(
        "sentence-transformers/all-MiniLM-L6-v2", "Turns the types' names into vectors."
    )
    foreign_names: bool = option(False, "Also ask for types by their names in other languages.")
    rank: int = option(32, "The adapter's rank.")
    frozen_layers: int = option(4, "How many of the lowest layers get no adapter.")
    strength: float = option(0.625, "The saved adapter is scaled by this, which suits new types better.")
    tokens_per_step: int = option(500, "For each process.")
    head_learning_rate: float = option(2e-3, "The peak learning rate of the heads.")
    wording_weight: float = option(0.2, "The weight of the loss that ties a mention to its own wording.")

    def __post_init__(self) -> None:
        if self.max_steps < 1 or self.per_device_train_batch_size not in (1, 8):
            raise DemoTrainerError("Set the length with max_steps, and the batch size with tokens_per_step.")
        self.per_device_train_batch_size: int = 1  # An item of the dataset is a whole batch.
        self.train_sampling_strategy = "sequential"
        self.remove_unused_columns = False
        if not torch.accelerator.is_available():
            self.use_cpu = True
            self.dataloader_pin_memory = False
        super().__post_init__()


def train_warm_start(args: WarmStartConfig) -> Path:
    """Train, going on from the last checkpoint if there is one, and return the warm start's folder."""
    kinds = Kinds.read(Path(args.kinds) if args.kinds else None)
    corpora = read_mix(Path(args.corpora_dir), Path(args.mix) if args.mix else None, kinds)
    set_seed(args.seed)
    encoder, _ = load_weights(AutoModel, args.model_name_or_path)
    if not supports_sharing(encoder.config):
        raise DemoTrainerError(f"A warm start needs one of these architectures: {', '.join(ARCHITECTURES)}.")
    encoder.pooler = None
    batches_per_step = args.world_size * args.gradient_accumulation_steps
    total_share = sum(one.share for one in corpora)
    record = {
        "format_version": FORMAT_VERSION,
        "base_model": hub_id(encoder),
        "encoder_sha256": encoder_fingerprint(encoder),
        "name_encoder": args.name_encoder,
        "steps": args.max_steps,
        "tokens_per_step": args.tokens_per_step * batches_per_step,
        "learning_rate": args.learning_rate,
        "strength": args.strength,
        "corpora": {one.name: round(one.share / total_share, 4) for one in corpora},
    }

    tokenizer = load_stock_tokenizer(args.model_name_or_path)
    names = NameEncoder(args.name_encoder)
    typist = Typist(tokenizer, kinds)
    questioner = Questioner(corpora, kinds, names, args.foreign_names)
    count = args.max_steps * batches_per_step
    batches = Batches(corpora, tokenizer, typist, questioner, names, count, args.tokens_per_step, args.seed)
    model = WarmStartModel(
        encoder, len(batches.columns), names.size, args.rank, args.frozen_layers, args.wording_weight
    )
    if args.bf16:
        _round_frozen_layers(model.encoder)

    folder = Path(args.output_dir)
    trainer = Trainer(model, args, itemgetter(0), batches, optimizers=(_optimizer(model, args), None))
    with _without_input_casting(model.encoder):
        trainer.train(get_last_checkpoint(folder) if folder.is_dir() else None)
    if args.should_save:
        _export(model, record, folder)
    return folder


def _round_frozen_layers(encoder: torch.nn.Module) -> None:
    """Autocast would round these weights again at every step."""
    for layer in encoder.modules():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            layer.bfloat16()


def _without_input_casting(encoder: torch.nn.Module) -> AbstractContextManager[None]:
    """peft would widen every input of the adapter to float32, only for autocast to round it again."""
    from peft.helpers import disable_input_dtype_casting

    return disable_input_dtype_casting(encoder)


def _optimizer(model: WarmStartModel, args: WarmStartConfig) -> torch.optim.Optimizer:
    adapter = [weight for weight in model.encoder.parameters() if weight.requires_grad]
    heads = [*model.types.parameters(), *model.heads.parameters()]
    groups: list[dict[str, Any]] = [{"params": adapter}, {"params": heads, "lr": args.head_learning_rate}]
    betas = (args.adam_beta1, args.adam_beta2)
    return torch.optim.AdamW(groups, args.learning_rate, betas, weight_decay=args.weight_decay, fused=True)


def _export(model: WarmStartModel, record: dict[str, Any], folder: Path) -> None:
    """peft's own two files, in half precision, and ours beside them."""
    from peft import get_peft_model_state_dict

    config: Any = copy.copy(model.encoder.peft_config["default"])
    config.base_model_name_or_path = record["base_model"]
    config.lora_alpha *= record["strength"]
    config.save_pretrained(str(folder))
    files = {WEIGHTS_FILE: get_peft_model_state_dict(model.encoder), HEADS_FILE: model.heads.state_dict()}
    for name, weights in files.items():
        save_file({key: value.half().cpu().contiguous() for key, value in weights.items()}, folder / name)
    (folder / RECORD_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
