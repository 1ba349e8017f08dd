"""The flags that say what a job trains, and on what, whatever its task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.sampling import fixed_sample
from ..data.unlabeled import Text, read_column
from ..demonstrations.record import given_options
from ..errors import DemoTrainerError
from ..modeling.loading import DEFAULT_MODEL
from ..training.config import option
from .files import CV_FILE, write_results
from .folds import assign_folds, cross_validate
from .training import Outcome, Splits, run_job


@dataclass
class Job(ABC):
    model_name_or_path: str = option(DEFAULT_MODEL, "A Hub id or folder.")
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
    encoding: str | None = option(None, "The files' encoding, if it is not UTF-8, UTF-16 or Windows-1252.")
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
        given: Any = self.train_file or []
        return [Path(one) for one in (given if isinstance(given, list) else [given])]

    @property
    def hub_options(self) -> dict[str, Any]:
        return given_options({"name": self.dataset_config_name, "revision": self.dataset_revision})

    def read_unlabeled(self, path: str) -> list[Text]:
        return read_column(Path(path), self.text_columns, self.encoding)

    @abstractmethod
    def splits(self, args: Any) -> Splits: ...

    @abstractmethod
    def run(self, args: Any) -> Outcome: ...

    def _sampled(self, splits: Splits) -> Splits:
        splits.validation = splits.validation and fixed_sample(splits.validation, self.max_validation_samples)
        splits.tests = {
            name: fixed_sample(rows, self.max_test_samples) for name, rows in splits.tests.items()
        }
        return splits

    def _run(self, args: Any, splits: Splits, **options: Any) -> Outcome:
        places = None if self.folds is None else assign_folds(splits.support, self.folds, self.split_seed)
        size = options.pop("ensemble_size", 1)
        if places and size > 1:
            raise DemoTrainerError("Cross-validation trains single models. Drop --folds or --ensemble_size.")
        options["model_init_kwargs"] = {"revision": self.model_revision}
        outcome = run_job(self.model_name_or_path, args, splits, size, **options)
        if places:
            estimate = cross_validate(self.model_name_or_path, args, splits.support, places, **options)
            write_results(args, estimate, CV_FILE)
            outcome.results["cross_validation"] = estimate
        return outcome
