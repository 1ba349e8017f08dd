"""The facts of a training run, saved beside its weights for the card and for resuming."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypedDict

from .. import __version__
from ..data.writing import write_whole
from ..errors import CheckpointError

RUN_FILE = "training_run.json"


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


@cache
def package_versions() -> dict[str, str]:
    return {"demo-trainer": __version__, **{name: version(name) for name in ("transformers", "torch")}}


class Comparison(TypedDict):
    """A student against the first tagger, on the `validation` or the `labelled` sentences."""

    sentences: str
    student_f1: float
    first_tagger_f1: float


class Teaching(TypedDict, total=False):
    """What a model learned from besides its support set. It is for the card, and steers nothing."""

    unlabeled_sentences: int
    teacher: str
    label_words: dict[str, list[str]]
    label_words_source: str
    teacher_model: str | None
    proposer_steps: int
    invented_names: int
    trust: dict[str, str]
    comparison: Comparison
    kept_first_tagger: bool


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
    warm_start: str | None = None
    frozen_layers: int = 0
    # A new head was only `fitted`, or `started` so before layers were trained, or began at the `priors`.
    head: str | None = None
    names: dict[str, list[str]] = field(
        default_factory=dict
    )  # What each type's row of the head started from.
    language: str | None = None  # That of the user's text, if it picked the model.
    optimizer: dict[str, float | None] = field(default_factory=dict)
    distillation: Teaching = field(default_factory=lambda: Teaching())

    @property
    def identity(self) -> tuple[object, ...]:
        """What all checkpoints of one run have in common."""
        return self.data_sha256, self.base_model, self.seed, self.planned_steps, self.learning_rate

    @property
    def dataset_name(self) -> str | None:
        """`dataset`, or its last part if it is a local path."""
        path = Path(self.dataset or "")
        is_local = path.is_absolute() or (len(path.parts) > 1 and os.path.exists(os.path.expanduser(path)))
        return path.name if is_local else self.dataset

    def add_teaching(self, data: object, facts: Teaching) -> None:
        """Resuming then needs the same `data` and `facts` too."""
        self.distillation, self.data_sha256 = facts, digest(self.data_sha256, data, facts)

    def add_card_metadata(self, metadata: dict[str, Any]) -> None:
        """Take the arguments of `Trainer.create_model_card`."""
        given = {key: value for key, value in metadata.items() if value is not None}
        self.dataset = given.pop("dataset", self.dataset)
        self.base_model = given.pop("finetuned_from", self.base_model)
        if "dataset_tags" in given:
            given["datasets"] = given.pop("dataset_tags")
        for stock_only in ("model_name", "tasks", "dataset_args"):
            given.pop(stock_only, None)
        self.card_metadata.update(given)

    def save(self, folder: Path) -> None:
        stored = asdict(self) | {"dataset": self.dataset_name}
        write_whole(folder / RUN_FILE, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            return cls(**{one.name: stored[one.name] for one in fields(cls) if one.name in stored})
        except (OSError, ValueError, TypeError) as error:
            raise CheckpointError(
                f"{path} is missing or damaged ({error}). Copy the checkpoint again."
            ) from error
