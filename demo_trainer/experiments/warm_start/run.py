"""Training a warm start, and writing the folder that `warm_start` takes."""

import json
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
import yaml
from safetensors.torch import save_file
from transformers import AutoModel, Trainer, TrainerCallback, TrainingArguments, set_seed
from transformers.trainer_utils import get_last_checkpoint

from ...data.files import read_text
from ...demonstrations.tokenizer import load_stock_tokenizer
from ...errors import DataError, DemoTrainerError
from ...modeling.loading import DEFAULT_MODEL, hub_id, load_weights
from ...modeling.shared_attention import ARCHITECTURES, supports_sharing
from ...modeling.warm_start import FORMAT_VERSION, HEADS_FILE, RECORD_FILE, WEIGHTS_FILE, encoder_fingerprint
from ...training.config import option
from .batches import Batches
from .mix import Corpus
from .model import WarmStartModel


@dataclass
class WarmStartConfig(TrainingArguments):
    """The defaults made the packaged warm start."""

    max_steps: int = option(700, "The length of training.")
    learning_rate: float = option(8e-4, "The peak learning rate.")
    warmup_steps: float = option(0.04, "Warm-up steps, or below 1 their share of all steps.")
    save_steps: float = option(100, "Save a checkpoint every so many steps.")
    save_total_limit: int | None = option(2, "How many checkpoints to keep.")
    logging_steps: float = option(20, "Log the loss every so many steps.")

    corpora_dir: str = option("data/open_ner", "A folder of tagged corpora, one file each.")
    mix: str | None = option(None, "A YAML file with each corpus's settings; by default all count alike.")
    model_name_or_path: str = option(DEFAULT_MODEL, "The encoder.")
    rank: int = option(32, "The adapter's rank.")
    frozen_layers: int = option(4, "How many of the lowest layers get no adapter.")
    sentences_per_step: int = option(16, "For each process.")
    episodes: float = option(1 / 3, "The share of steps that have a demonstration.")

    def __post_init__(self) -> None:
        if self.max_steps < 1 or self.per_device_train_batch_size not in (1, 8):
            raise DemoTrainerError(
                "Set the length with max_steps, and the batch size with sentences_per_step."
            )
        # An item of the dataset is a whole batch, and only episodes use the heads that read a demonstration.
        self.per_device_train_batch_size: int = 1
        self.train_sampling_strategy, self.remove_unused_columns = "sequential", False
        self.ddp_find_unused_parameters = True
        if not torch.accelerator.is_available():
            self.use_cpu, self.dataloader_pin_memory = True, False
        super().__post_init__()

    def corpora(self) -> list[Corpus]:
        files = {path.stem: path for path in sorted(Path(self.corpora_dir).glob("*")) if path.is_file()}
        mix = yaml.safe_load(read_text(Path(self.mix), None)) if self.mix else {name: {} for name in files}
        if missing := [name for name in mix if name not in files] if mix else ["any corpus"]:
            raise DataError(
                f"{self.corpora_dir} lacks {missing[0]}. Build it with `demo-trainer prepare-data`."
            )
        return [Corpus.read(files[name], settings) for name, settings in mix.items()]


def train_warm_start(args: WarmStartConfig) -> Path:
    """Train, going on from the last checkpoint if there is one. Each checkpoint is a warm start too."""
    corpora, folder = args.corpora(), Path(args.output_dir)
    set_seed(args.seed)
    encoder, _ = load_weights(AutoModel, args.model_name_or_path)
    if not supports_sharing(encoder.config):
        raise DemoTrainerError(f"A warm start needs one of these architectures: {', '.join(ARCHITECTURES)}.")
    encoder.pooler = None
    record = {
        "format_version": FORMAT_VERSION,
        "base_model": hub_id(encoder),
        "encoder_sha256": encoder_fingerprint(encoder),
        "corpora": {one.name: one.share for one in corpora},
        "sentences_per_step": args.sentences_per_step * args.world_size * args.gradient_accumulation_steps,
        "episodes": args.episodes,
        "learning_rate": args.learning_rate,
    }
    count = args.max_steps * args.world_size * args.gradient_accumulation_steps
    tokenizer = load_stock_tokenizer(args.model_name_or_path)
    batches = Batches(corpora, tokenizer, count, args.sentences_per_step, args.episodes, args.seed)
    model = WarmStartModel(encoder, [at for at, _ in batches.columns], args.rank, args.frozen_layers)

    class Export(TrainerCallback):
        def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
            if args.should_save:
                _export(
                    model,
                    {**record, "steps": state.global_step},
                    folder / f"checkpoint-{state.global_step}/adapter",
                )

    trainer = Trainer(model, args, itemgetter(0), batches, callbacks=[Export()])
    trainer.train(get_last_checkpoint(folder) if folder.is_dir() else None)
    if args.should_save:
        _export(model, {**record, "steps": trainer.state.global_step}, folder)
    return folder


def _export(model: WarmStartModel, record: dict[str, Any], folder: Path) -> None:
    """peft's own two files, in half precision, and ours beside them."""
    from peft import get_peft_model_state_dict

    config = replace(model.encoder.peft_config["default"], base_model_name_or_path=record["base_model"])
    config.save_pretrained(str(folder))
    files = {WEIGHTS_FILE: get_peft_model_state_dict(model.encoder), HEADS_FILE: model.heads.state_dict()}
    for name, weights in files.items():
        save_file({key: value.half().cpu().contiguous() for key, value in weights.items()}, folder / name)
    (folder / RECORD_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
