"""The time of a training step: forward, backward, clipping and the optimiser."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback

from ...demonstrations.tokenizer import DemoTokenizer, load_tokenizer
from ...tagging.config import DemoConfig
from ...tagging.trainer import DemoTrainer
from .contenders import paper_collator, variant
from .settings import PAPER_BATCH
from .timing import clock, interleaved

_CONTENDERS = ("shared", "none", "full", "paper")
_WARM_UP_STEPS = 2
_STEPS = {"cpu": 4, "cuda": 40}


class _StepClock(TrainerCallback):
    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.ends.append(clock())


def measure_training(checkpoint: Path, support: Dataset, device: str, repeats: int) -> dict[str, list[float]]:
    """Mean seconds per step in each round, with the same batches and optimiser for all contenders."""
    jobs = {name: partial(_step_seconds, name, checkpoint, support, device) for name in _CONTENDERS}
    return interleaved(jobs, repeats, "Training")


def _step_seconds(name: str, checkpoint: Path, support: Dataset, device: str) -> float:
    tokenizer = load_tokenizer(checkpoint)
    demonstration = variant(tokenizer.demonstration, name)
    steps = _StepClock()
    with TemporaryDirectory() as scratch:
        args = DemoConfig(
            output_dir=scratch,
            max_steps=_WARM_UP_STEPS + _STEPS[device],
            per_device_train_batch_size=PAPER_BATCH,
            dataloader_drop_last=True,
            use_cpu=device == "cpu",
            save_strategy="no",
            logging_strategy="no",
            disable_tqdm=True,
        )
        trainer = DemoTrainer(
            checkpoint,
            args,
            data_collator=paper_collator(tokenizer, demonstration) if name == "paper" else None,
            train_dataset=support,
            processing_class=DemoTokenizer.wrap(tokenizer, demonstration),
            callbacks=[steps],
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    timed = steps.ends[_WARM_UP_STEPS - 1 :]
    return (timed[-1] - timed[0]) / (len(timed) - 1)
