"""The flags that name a run's model and its data, whatever its task."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from datasets import Dataset

from ..data.sampling import fixed_sample
from ..data.unlabeled import Text, read_column
from ..demonstrations.record import given_options
from ..training.config import option


@dataclass
class Splits:
    """The data of a run. From Python, the first two may have any form that the trainers take."""

    support: Dataset | None
    validation: Dataset | None = None
    tests: dict[str, Dataset] = field(default_factory=dict)
    name: str | None = None  # For the card, which must not show local paths.
    split_seed: int | None = None
    is_papers: bool | None = None


@dataclass
class Inputs:
    model_name_or_path: str | None = option(None, "A Hub id or folder; by default one that suits the task.")
    model_revision: str | None = option(None, "The branch, tag or commit of that model.")
    train_file: str | None = option(
        None, "Labelled examples, in any format that `inspect` reads. Of several files, a later label wins."
    )
    text_columns: list[str] | None = option(None, "The column of texts, or the two of a pair, if unusual.")
    folds: int | None = option(None, "Also cross-validate with this many folds, to estimate the score.")
    validation_file: str | None = option(None, "If given, it chooses the checkpoint, unless told otherwise.")
    test_file: str | None = option(None, "Examples to score the final model on.")
    dataset_name: str | None = option(
        None, "A Hub dataset; for tagging, also a folder under data_dir/tagging."
    )
    dataset_config_name: str | None = option(None, "The configuration of that Hub dataset.")
    dataset_revision: str | None = option(None, "Its branch, tag or commit.")
    data_dir: str | None = option(None, "A folder of corpora; by default $DEMO_TRAINER_DATA.")
    encoding: str | None = option(None, "The files' encoding, such as cp1252; by default it is detected.")
    k_shot: int | None = option(
        None, "Sample this many examples per type; by default all, or 16 of a --task."
    )
    split_seed: int = option(42, "The seed of that sample.")
    max_test_samples: int | None = option(None, "Score a fixed random sample of the test set.")
    max_validation_samples: int | None = option(None, "Use a fixed random sample of the validation set.")

    def __post_init__(self) -> None:
        self.free_output: str | None = None  # If no folder was named: the first one to try.

    @property
    def train_files(self) -> list[Path]:
        """The command line gives `train_file` as a list."""
        given: str | list[str] = self.train_file or []
        return [Path(one) for one in (given if isinstance(given, list) else [given])]

    @property
    def hub_options(self) -> dict[str, Any]:
        return given_options({"name": self.dataset_config_name, "revision": self.dataset_revision})

    def read_unlabeled(self, path: str) -> list[Text]:
        return read_column(Path(path), self.text_columns, self.encoding)

    def sampled(self, splits: Splits) -> Splits:
        splits.validation = splits.validation and fixed_sample(splits.validation, self.max_validation_samples)
        splits.tests = {
            name: fixed_sample(rows, self.max_test_samples) for name, rows in splits.tests.items()
        }
        return splits
