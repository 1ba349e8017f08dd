"""What a benchmark run measures, and on what."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import DemoTrainerError

PARTS = ("tagging", "training", "types", "memory", "stream")

# Zhang et al. 2022 pad every input to this width, and train on batches of this size.
PAPER_WIDTH = 300
PAPER_BATCH = 4


@dataclass(frozen=True)
class Settings:
    test_file: str
    train_file: str | None = None
    model_name_or_path: str = "google-bert/bert-base-cased"
    k_shot: int = 5
    split_seed: int = 42
    sentences: int = 200
    repeats: int = 3
    device: str | None = None
    types: Sequence[int] = (4, 11, 18)
    parts: Sequence[str] = PARTS

    def __post_init__(self) -> None:
        if min(self.sentences, self.repeats, *self.types) < 1:
            raise DemoTrainerError("sentences, repeats and types must all be 1 or more.")
