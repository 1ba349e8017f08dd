"""The facts of a training run, saved beside its weights for the card and for resuming."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from ..errors import CheckpointError

RUN_FILE = "training_run.json"


@dataclass
class RunRecord:
    """It holds no training text, no local path and no token."""

    data_sha256: str
    sentences: int
    mentions: dict[str, int]
    base_model: str | None = None
    dataset: str | None = None
    split_seed: int | None = None
    seed: int = 0
    steps: int = 0
    planned_steps: int = 0
    learning_rate: float = 0.0
    batch_size: int = 0
    processes: int = 1
    precision: str = "fp32"
    validation_sentences: int = 0
    checkpoint_selection: str = "last"
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    card_metadata: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    distillation: dict[str, Any] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        (folder / RUN_FILE).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            return cls(**{one.name: stored[one.name] for one in fields(cls) if one.name in stored})
        except (OSError, ValueError, TypeError) as error:
            raise CheckpointError(
                f"{path} is missing or damaged ({error}). Copy the checkpoint again."
            ) from error
