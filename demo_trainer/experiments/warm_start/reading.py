"""Testing whether a warm start can read a demonstration: a tagger whose head comes from that alone."""

from typing import Any

import torch
from torch.nn import functional

from ...errors import DemoTrainerError
from ...tagging.config import DemoConfig
from ...tagging.trainer import DemoTrainer
from ...workflows.tagging_inputs import TaggingInputs
from .model import READER_SIZE, definition_positions


def score_reading(job: TaggingInputs, args: DemoConfig) -> dict[str, Any]:
    splits = job.splits(args)
    trainer = DemoTrainer(job.model_name_or_path, args.changed(tag_scheme="io"), train_dataset=splits.support)
    read_head(trainer)
    return {"f1": round(trainer.evaluate(splits.tests["test"])["eval_f1"], 5)}


@torch.no_grad()
def read_head(trainer: DemoTrainer) -> None:
    """Make each type's row of the head from the state of its name in the demonstration."""
    if trainer.warm is None:
        raise DemoTrainerError("Only a warm start has learned to read a demonstration. Set warm_start.")
    model = trainer.model.eval()
    heads = {name: weight.to(model.device, torch.float32) for name, weight in trainer.warm.heads.items()}
    prefix = torch.tensor(trainer.demonstration.prefix_ids, device=model.device)
    states = model.base_model(prefix[None])[0][0, definition_positions(prefix)]
    types = functional.linear(states, heads["definition.weight"], heads["definition.bias"]) / READER_SIZE**0.5
    model.classifier.load_state_dict({name: types @ heads[f"word.{name}"] for name in ("weight", "bias")})
